"""What a file's `rubric` does to a question's own, and which grades that changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pydantic import TypeAdapter
from rapidfuzz import fuzz
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.rubrics import CriterionKind
from lti_tool.db.takings import TakenQuestion
from lti_tool.grading.marking import clashes, grades, rubrics
from lti_tool.grading.marking.clashes import Clash, Grade
from lti_tool.grading.marking.rubrics import CriterionDraft, Draft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.sources.takings import Overtaken, Unseen
from lti_tool.grading.uploading.uploads import Item, Section
from nlp.reading.wording import wording_of

#: From 0 to 100: two statements that differ by a typo.
_NEARLY_THE_SAME = 90
_STORED = TypeAdapter(Draft)


@dataclass(frozen=True)
class RubricPlan:
    #: None for a question that is yet to be added.
    before: Draft | None
    after: Draft
    #: For each of the file's items, its position in `after`. None for one that she has since removed in the tool.
    places: list[int | None]

    @property
    def changes(self) -> bool:
        return self.before is None or self.before.seal != self.after.seal

    @property
    def dropped(self) -> list[CriterionDraft]:
        """The items and levels that leave the rubric."""
        staying = {criterion.id for criterion in self.after.criteria}
        earlier = self.before.criteria if self.before else ()
        return [own for own in earlier if own.id not in staying and own.kind != CriterionKind.WHOLE]

    @property
    def overwrites(self) -> bool:
        """Whether it changes a rubric that the question has."""
        earlier = self.before.criteria if self.before else ()
        return self.changes and any(own.kind != CriterionKind.WHOLE for own in earlier)

    @property
    def marks_coming_or_going(self) -> set[int]:
        return _mark_ids(self.before) ^ _mark_ids(self.after)

    def criterion(self, item: int) -> CriterionDraft | None:
        place = self.places[item]
        return None if place is None else self.after.criteria[place]


def planned(question: Question | None, section: Section, last: Sequence[Item]) -> RubricPlan | None:
    """`last` is the last file's rubric, with each item's `id`. Only what is new in the file arrives."""
    if not section.rubric:
        return None
    if question is None:
        items = tuple(rubrics.item(item["statement"], item["points"]) for item in section.rubric)
        return RubricPlan(None, Draft(section.points, items), list(range(len(items))))
    before = rubrics.draft_of(question)
    if _as_written(section.rubric) == _as_written(last):
        places = {criterion.id: place for place, criterion in enumerate(before.criteria)}
        return RubricPlan(before, before, [places.get(item["id"]) for item in last])

    from_the_file = _items(question, section, last)
    replaced = {criterion.id for criterion in from_the_file} | {item["id"] for item in last}
    # As with a key, the first file replaces what was typed, and later ones leave what she has added since.
    her_own = [own for own in before.criteria if own.id not in replaced and own.kind != CriterionKind.WHOLE and last]
    after = replace(before, criteria=(*from_the_file, *her_own))
    return RubricPlan(before, after, list(range(len(from_the_file))))


def _items(question: Question, section: Section, last: Sequence[Item]) -> list[CriterionDraft]:
    """The file's, out of the question's points. One that the question has keeps its ticks, feedback and section."""
    free = {own.id: rubrics.criterion_draft(question, own) for own in question.all_criteria if own.is_item}
    live_first = sorted((own for own in question.all_criteria if own.is_item), key=lambda own: own.removed)
    statements = [(item["statement"], item["id"]) for item in last] + [(own.statement, own.id) for own in live_first]
    twins = []
    for item in section.rubric:
        same = (own for statement, own in statements if wording_of(statement) == wording_of(item["statement"]))
        twins.append(free.pop(next((own for own in same if own in free), 0), None))

    drafts = []
    for item, same_item in zip(section.rubric, twins, strict=True):
        points = item["points"] * question.points / section.points
        twin = same_item or free.pop(_reworded(item, last, free), None)
        if twin is None:
            drafts.append(rubrics.item(item["statement"], points))
        else:
            lacks, has = twin.marks
            statement = same_item.statement if same_item else item["statement"]
            drafts.append(replace(twin, statement=statement, marks=(lacks, replace(has, points=points))))
    return drafts


def _reworded(item: Item, last: Sequence[Item], free: Mapping[int, CriterionDraft]) -> int:
    """The id of the last file's item that differs from this one by a typo, or 0."""
    alike = (own for own in last if fuzz.ratio(own["statement"], item["statement"]) >= _NEARLY_THE_SAME)
    return next((own["id"] for own in alike if own["id"] in free), 0)


def _as_written(items: Sequence[Item]) -> list[tuple[str, float]]:
    return [(item["statement"], item["points"]) for item in items]


def _mark_ids(draft: Draft | None) -> set[int]:
    criteria = draft.criteria if draft else ()
    return {mark.id for criterion in criteria for mark in criterion.marks if mark.id}


def grades_under(question: Question, draft: Draft | None) -> dict[int, Grade]:
    """By id, what each of the question's marks would be under this rubric. Those that it leaves out are missing."""
    marks = {mark.id: mark for criterion in question.all_criteria for mark in criterion.all_marks}
    if draft is None:
        return {mark.id: Grade.of(mark) for mark in question.marks}
    worded = {}
    for criterion in draft.scaled_to(question.points).criteria:
        for wanted in criterion.marks:
            if wanted.id:
                worded[wanted.id] = Grade.of(marks[wanted.id])._replace(points=round(wanted.points, 2))
    return worded


def clash_of(db: Session, viewer: Viewer, question: Question, draft: Draft) -> Clash:
    """The marks that this rubric would drop, or give other points."""
    worded = grades_under(question, draft)
    changing = {mark.id: mark for mark in question.marks if worded.get(mark.id) != Grade.of(mark)}
    if not changing:
        return Clash()
    given = grades.mark_ids(db, Answer.question_id == question.id, Answer.current.expression)
    cells = {
        (answer_id, changing[mark_id].criterion_id): worded.get(mark_id)
        for answer_id, mark_ids in given.items()
        for mark_id in mark_ids
        if mark_id in changing
    }
    return regrading(db, viewer, cells)


def regrading(db: Session, viewer: Viewer, cells: Mapping[tuple[int, int], Grade | None]) -> Clash:
    """`cells` has, by an answer's id and a criterion's, the grade that is to replace the one that stands."""
    standing = clashes.of_dropping(db, viewer, sorted({answer_id for answer_id, _ in cells})).regrades
    concerned = (own for own in standing if (own.answer_id, own.criterion_id) in cells)
    return Clash(tuple(own._replace(new=cells[own.answer_id, own.criterion_id]) for own in concerned))


def write(
    db: Session, viewer: Viewer, record: TakenQuestion, section: Section, plan: RubricPlan, shown: Clash
) -> list[int | None]:
    """Under the question's lock. Returns the id of the criterion of each of the file's items."""
    question = db.get_one(Question, record.question_id)
    if plan.before and plan.before.seal != rubrics.draft_of(question).seal:
        raise Overtaken
    if plan.changes:
        _apply(db, viewer, question, plan.after, shown)
    if plan.changes and plan.before and not record.added:
        change = [_STORED.dump_python(draft, mode="json") for draft in (plan.before, rubrics.draft_of(question))]
        record.edits = record.edits | {"rubric": change}
    ids = [None if place is None else question.criteria[place].id for place in plan.places]
    items = [item | {"id": criterion_id} for item, criterion_id in zip(section.rubric, ids, strict=True)]
    record.in_file = (record.in_file or {}) | {"rubric": items}
    return ids


def earlier(question: Question, edits: Mapping[str, Any]) -> Draft | None:
    """The rubric that undoing a taking brings back. None if the file changed none, or she has changed it since."""
    if "rubric" not in edits:
        return None
    before, after = map(_STORED.validate_python, edits["rubric"])
    return before if after.seal == rubrics.draft_of(question).seal else None


def undo(db: Session, viewer: Viewer, question: Question, edits: Mapping[str, Any], shown: Clash) -> None:
    if draft := earlier(question, edits):
        _apply(db, viewer, question, draft, shown)


def _apply(db: Session, viewer: Viewer, question: Question, draft: Draft, shown: Clash) -> None:
    """A colleague may have graded since the preview."""
    seen = {(own.answer_id, own.criterion_id) for own in shown.regrades}
    lost = [own for own in clash_of(db, viewer, question, draft).regrades if own.new is None]
    if any((own.answer_id, own.criterion_id) not in seen for own in lost):
        raise Unseen
    rubrics.apply(db, question, draft)
