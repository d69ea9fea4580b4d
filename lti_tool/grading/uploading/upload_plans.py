"""What taking a file, or removing uploaded answers, would do to each question. The preview shows just this."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.authoring.activities import LONGEST_PROMPT, QuestionDraft
from lti_tool.grading.intake.versions import Change
from lti_tool.grading.marking import marks
from lti_tool.grading.marking.clashes import Clash, Grade
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import released
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import upload_checks, upload_moves, upload_questions, upload_rubrics, upload_ticks
from lti_tool.grading.uploading.upload_moves import Move, Stored
from lti_tool.grading.uploading.upload_rubrics import RubricPlan
from lti_tool.grading.uploading.uploads import Matching, Section

#: Which of the uploaded answers that a file lacks are removed: those that it withdraws, none, or all.
WITHDRAWN = "withdrawn"
NONE = "none"
ALL = "all"


@dataclass(frozen=True)
class Choice:
    """What the teacher wants done with one of the file's questions."""

    #: A question's id, or the draft of a new one.
    target: int | QuestionDraft
    remove: str = WITHDRAWN
    #: She has been told that the file seems to be another assignment's, and wants it taken.
    insists: bool = False


@dataclass
class Plan:
    """For one question. `question` is None while that is yet to be added, and removed while it is yet to return."""

    question: Question | None
    moves: list[Move]
    clash: Clash
    #: How many of those whose answer or grade changes have had a grade released.
    released: int
    section: Section | None = None
    choice: Choice | None = None
    #: For `prompt` and `key`, where they change: the value before and after.
    edits: dict[str, Any] = field(default_factory=dict)
    #: The ids of those whose uploaded answers the file lacks, and of those among them whose it withdraws.
    missing: Collection[int] = ()
    withdrawn: Collection[int] = ()
    #: The file seems to be of another assignment or quiz than the question's answers.
    foreign: bool = False
    #: The question that already has the answers which would go to another.
    doubles: Question | None = None
    removes_question: bool = False
    #: If the file has one.
    rubric: RubricPlan | None = None

    @property
    def draft(self) -> QuestionDraft | None:
        """If the answers go to a new question: that, with the file's key."""
        if self.section and self.choice and isinstance(self.choice.target, QuestionDraft):
            return replace(self.choice.target, key="\n".join(self.section.key))
        return None

    @cached_property
    def people(self) -> defaultdict[str, list[int | None]]:
        """Person ids by `Change`, and under "scored" and "ticked" those who get a grade or ticks from the file."""
        people = defaultdict(list)
        for move in self.moves:
            if move.row or move.step.change != Change.NONE:
                people[str(move.step.change)].append(move.person_id)
            if move.score is not None:
                people["scored"].append(move.person_id)
            if move.ticks:
                people["ticked"].append(move.person_id)
        return people

    @property
    def ignores_scores(self) -> bool:
        """A grade by a rubric is the sum of its marks, so a score cannot stand for it."""
        by_rubric = self.rubric is not None or (self.question is not None and self.question.has_rubric)
        return by_rubric and any(move.row and move.row["score"] is not None for move in self.moves)

    @property
    def only_adds(self) -> bool:
        overwrites_text = any(before for before, _ in self.edits.values())
        overwrites_grades = self._overwritten or self.clash or (self.rubric and self.rubric.overwrites)
        return not (overwrites_grades or overwrites_text or self.foreign or self.doubles or self.removes_question)

    @property
    def seal(self) -> str:
        """Changes with anything that would be overwritten."""
        question_ids = [question and question.id for question in (self.question, self.doubles)]
        rubric = self.rubric.before if self.rubric and self.rubric.overwrites else None
        about = (question_ids, self.foreign, self.removes_question, self.edits, rubric and rubric.seal)
        return fingerprint((about, self._overwritten, self.clash.seal))

    @cached_property
    def _overwritten(self) -> list[tuple[int, str, float | None]]:
        overwritten: list[tuple[int, str, float | None]] = []
        for move in self.moves:
            old = move.step.old
            if old is None or not move.affects_grade:
                continue
            # A first grade for an answer that stays overwrites nothing, and what its ticks do is in the clash.
            if move.step.change != Change.NONE or (old.mark_ids and move.score is not None):
                overwritten.append((old.id, move.step.change, move.score))
        return sorted(overwritten)


def draft_for(activity: Activity, section: Section) -> QuestionDraft:
    prompt = section.prompt[:LONGEST_PROMPT] or activity.title
    return QuestionDraft(prompt=prompt, points=f"{section.points:g}")


class Planner:
    def __init__(self, db: Session, activity: Activity, viewer: Viewer) -> None:
        self._db = db
        self._activity = activity
        self._viewer = viewer
        self._in_files = takings.last_in_file(db, activity)
        self._released = released.recipients(db, activity)

    def for_file(self, matching: Matching, choices: Mapping[int, Choice] | None) -> dict[int, Plan]:
        """By the position of each chosen section. Without choices, for those that the tool proposes."""
        activity = self._activity
        recognised = upload_questions.recognise(self._db, activity, matching)
        if choices is None:
            choices = self._proposed(matching, recognised)
        questions = {question.id: question for question in activity.questions}
        plans = {}
        for place in range(len(matching.sections)):
            choice = choices.get(place)
            if choice is None:
                continue
            if isinstance(choice.target, QuestionDraft):
                question = upload_questions.removed_twin(activity, choice.target)
            elif choice.target in questions:
                question = questions[choice.target]
            else:
                continue
            plans[place] = self._for_section(matching, place, question, choice, recognised.get(place))
        return plans

    def for_removal(self, question: Question, person_ids: Collection[int] | None) -> Plan:
        """Of these people's uploaded answers or, with None, of the question and all its answers."""
        stored = Stored(self._db, self._activity, question)
        people = stored.current.keys() if person_ids is None else stored.uploaded.keys() & person_ids
        plan = self._plan(question, [stored.removal(person_id) for person_id in sorted(people)])
        plan.removes_question = person_ids is None
        return plan

    def _proposed(self, matching: Matching, recognised: Mapping[int, Question]) -> dict[int, Choice]:
        if self._activity.questions:
            return {place: Choice(question.id) for place, question in recognised.items()}
        written = {place: section for place, section in enumerate(matching.sections) if not section.optional}
        return {place: Choice(draft_for(self._activity, section)) for place, section in written.items()}

    def _for_section(
        self, matching: Matching, place: int, question: Question | None, choice: Choice, recognised: Question | None
    ) -> Plan:
        section = matching.sections[place]
        stored = Stored(self._db, self._activity, question)
        moves = upload_moves.moves_of(stored, matching, section)
        missing = upload_moves.missing_from(stored, moves)
        without_work = missing.keys() & matching.without_work
        withdrawn = upload_moves.moved_away(stored, moves, missing) | without_work
        going = {WITHDRAWN: withdrawn, ALL: set(missing)}.get(choice.remove, set())
        # Removals come first, so that an interrupted taking leaves no answer with two students.
        removals = [stored.removal(person_id) for person_id in sorted(going)]
        in_file = self._in_files.get(question.id, {}) if question else {}
        rubric = upload_rubrics.planned(question, section, in_file.get("rubric", []))
        if rubric:
            upload_ticks.add_to(self._db, question, rubric, moves)
        plan = self._plan(question, removals + [move for move in moves if move.person_id not in going], rubric)
        plan.section = section
        plan.choice = choice
        plan.missing = list(missing)
        plan.withdrawn = sorted(withdrawn)
        if question:
            plan.edits = upload_questions.edits(
                question, section, in_file, quiz=matching.summary.quiz, recognised=question is recognised
            )
            plan.foreign = upload_checks.is_foreign(stored, matching, section, moves)
        if recognised and recognised is not question:
            there = Stored(self._db, self._activity, recognised)
            plan.doubles = recognised if upload_checks.has_these_answers(there, matching, section) else None
        return plan

    def _plan(self, question: Question | None, moves: list[Move], rubric: RubricPlan | None = None) -> Plan:
        overwritten = [move for move in moves if move.step.old and move.affects_grade]
        clash = self._clash(question, overwritten, rubric) if question else Clash()
        concerned = {move.person_id for move in overwritten if move.step.change != Change.NONE or not move.ticks}
        concerned |= {regrade.person_id for regrade in clash.regrades}
        return Plan(question, moves, clash, len(concerned & self._released), rubric=rubric)

    def _clash(self, question: Question, moves: Sequence[Move], rubric: RubricPlan | None) -> Clash:
        worded = upload_rubrics.grades_under(question, rubric.after if rubric else None)
        marks_now = {mark.id: mark for mark in question.marks}
        moved = {move.step.old.id: move for move in moves if move.step.old}
        cells: dict[tuple[int, int], Grade | None] = {}
        for answer_id, move in moved.items():
            following = {marks_now[own].criterion_id: worded.get(own) for own in move.kept_mark_ids}
            following |= self._from_the_file(question, move, rubric, worded)
            for mark in (marks_now[own] for own in move.old_mark_ids):
                if following.get(mark.criterion_id) != Grade.of(mark):
                    cells[answer_id, mark.criterion_id] = following.get(mark.criterion_id)
        clash = upload_rubrics.regrading(self._db, self._viewer, cells)
        if rubric is None or not rubric.changes:
            return clash
        by_the_rubric = upload_rubrics.clash_of(self._db, self._viewer, question, rubric.after).regrades
        return clash + Clash(tuple(own for own in by_the_rubric if own.answer_id not in moved))

    def _from_the_file(
        self, question: Question, move: Move, rubric: RubricPlan | None, worded: Mapping[int, Grade]
    ) -> dict[int, Grade | None]:
        """What its score or its ticks give, by the id of each criterion that the question already has."""
        if move.score is not None:
            grade = marks.grade_for_score(question, move.score, self._activity.course.language)
            return {marks.whole_of(question).id: grade}
        given: dict[int, Grade | None] = {}
        for item, tick in move.ticks.items():
            criterion = rubric.criterion(item) if rubric else None
            if criterion and criterion.id:
                given[criterion.id] = worded[criterion.marks[tick].id or 0]
        return given
