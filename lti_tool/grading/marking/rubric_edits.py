"""A teacher's changes to a rubric, as steps that can be undone. The caller holds the question's lock."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from pydantic import TypeAdapter
from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.decisions import Standing
from lti_tool.db.edits import Edit, EditKind
from lti_tool.db.rubrics import Criterion
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import edits, grades, rubrics
from lti_tool.grading.marking.rubrics import Draft
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError

_LOGGED = TypeAdapter(Draft)


@dataclass(frozen=True)
class Consequences:
    """What a change to a rubric does to the answers that have marks."""

    #: How many complete grades go up, go down, and wait for a new criterion.
    raised: int
    lowered: int
    reopened: int
    #: How many become complete, because the criterion that they waited for goes.
    completed: int
    #: How many marks stop counting.
    dropped: int
    #: By name, on how many of those answers each colleague has decided something.
    colleagues: Counter[str]
    seal: str

    def __bool__(self) -> bool:
        return any((self.raised, self.lowered, self.reopened, self.completed, self.dropped))


class Unconfirmed(UserError):
    """The change has consequences that its author has not been shown. The caller rolls it back."""

    def __init__(self, consequences: Consequences) -> None:
        super().__init__(N_("This changes grades, so it needs your confirmation."))
        self.consequences = consequences


class Overtaken(UserError):
    def __init__(self) -> None:
        super().__init__(
            N_("Someone has changed this rubric since you opened it. Saving again replaces their version.")
        )


class _Result(NamedTuple):
    mark_ids: tuple[int, ...]
    #: None while a criterion is undecided.
    points: float | None


def save(
    db: Session, question: Question, author: Viewer, draft: Draft, *, seen: str | None, confirmed: str | None
) -> Edit | None:
    """None if it changes nothing. `seen` is the seal of the draft that her form was filled from."""
    author.check_sees_everyone()
    before = rubrics.draft_of(question)
    # A form that is sent twice names no ids for what it added the first time.
    if draft.seal == before.seal or (seen != before.seal and draft.copied().seal == before.copied().seal):
        return None
    if seen != before.seal:
        raise Overtaken
    _apply(db, question, author, draft, confirmed)
    after = rubrics.draft_of(question)
    return edits.record(db, question, author, EditKind.RUBRIC, None, _state(before), _state(after))


def can_reverse(question: Question, author: Viewer, step: Edit, *, undone: bool) -> bool:
    """Only while the rubric is as the step, or its undo, left it."""
    left = _LOGGED.validate_python(step.after if undone else step.before)
    return not author.limited and left.seal == rubrics.draft_of(question).seal


def reverse(
    db: Session, question: Question, author: Viewer, step: Edit, *, undone: bool, confirmed: str | None
) -> None:
    wanted = _LOGGED.validate_python(step.before if undone else step.after)
    _apply(db, question, author, wanted, confirmed)
    edits.record_reversal(db, step, author, undone=undone)


def _apply(db: Session, question: Question, author: Viewer, draft: Draft, confirmed: str | None) -> None:
    before = _results(db, question)
    graders = _graders(db, question)
    rubrics.apply(db, question, draft)
    after = _results(db, question)
    consequences = _consequences(db, author, before, after, graders)
    if consequences and consequences.seal != confirmed:
        raise Unconfirmed(consequences)


def _results(db: Session, question: Question) -> dict[int, _Result]:
    scheme = grades.Scheme(question)
    markings = grades.markings(db, Answer.question_id == question.id, Answer.current.expression)
    results = {}
    for marking in set(markings.values()):
        points = scheme.points(marking) if scheme.is_complete(marking) else None
        results[marking] = _Result(marking.mark_ids, points)
    return {answer_id: results[marking] for answer_id, marking in markings.items()}


def _graders(db: Session, question: Question) -> list[tuple[int, int]]:
    """The ids of each answer and of each person who has a mark standing on it."""
    pairs = select(Standing.answer_id, Standing.grader_id).join(Criterion, Criterion.id == Standing.criterion_id)
    live = pairs.where(Criterion.question_id == question.id, ~Criterion.removed)
    return [(answer_id, grader_id) for answer_id, grader_id in db.execute(live.distinct())]


def _consequences(
    db: Session, author: Viewer, before: dict[int, _Result], after: dict[int, _Result], graders: list[tuple[int, int]]
) -> Consequences:
    counts: Counter[str] = Counter()
    affected = {}
    for answer_id, old in before.items():
        new = after[answer_id]
        dropped = len(set(old.mark_ids) - set(new.mark_ids))
        if dropped or old.points != new.points:
            affected[answer_id] = (old.points, new.points, dropped)
            counts["dropped"] += dropped
            counts[_change(old.points, new.points)] += 1
    theirs = Counter(grader for answer_id, grader in graders if answer_id in affected and grader != author.id)
    return Consequences(
        raised=counts["raised"],
        lowered=counts["lowered"],
        reopened=counts["reopened"],
        completed=counts["completed"],
        dropped=counts["dropped"],
        colleagues=Counter({db.get_one(Person, grader).label: count for grader, count in theirs.items()}),
        seal=fingerprint(sorted(affected.items())),
    )


def _change(old: float | None, new: float | None) -> str:
    if old == new:
        return "same"
    if old is None:
        return "completed"
    if new is None:
        return "reopened"
    return "raised" if new > old else "lowered"


def _state(draft: Draft) -> edits.State:
    state: edits.State = _LOGGED.dump_python(draft, mode="json")
    return state
