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
from lti_tool.grading.marking import clashes, marks
from lti_tool.grading.marking.clashes import Clash, Grade
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.release import released
from lti_tool.grading.sources import takings
from lti_tool.grading.uploading import upload_checks, upload_moves, upload_questions
from lti_tool.grading.uploading.upload_moves import Move, Stored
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

    @property
    def draft(self) -> QuestionDraft | None:
        """If the answers go to a new question: that, with the file's key."""
        if self.section and self.choice and isinstance(self.choice.target, QuestionDraft):
            return replace(self.choice.target, key="\n".join(self.section.key))
        return None

    @cached_property
    def people(self) -> defaultdict[str, list[int | None]]:
        """Person ids by `Change`, and under "scored" those who get a grade from the file."""
        people = defaultdict(list)
        for move in self.moves:
            if move.row or move.step.change != Change.NONE:
                people[str(move.step.change)].append(move.person_id)
            if move.score is not None:
                people["scored"].append(move.person_id)
        return people

    @property
    def only_adds(self) -> bool:
        overwrites_text = any(before for before, _ in self.edits.values())
        return not (self._overwritten or overwrites_text or self.foreign or self.doubles or self.removes_question)

    @property
    def seal(self) -> str:
        """Changes with anything that would be overwritten."""
        question_ids = [question and question.id for question in (self.question, self.doubles)]
        about = (question_ids, self.foreign, self.removes_question, self.edits)
        return fingerprint((about, self._overwritten, self.clash.seal))

    @cached_property
    def _overwritten(self) -> list[tuple[int, str, float | None]]:
        overwritten: list[tuple[int, str, float | None]] = []
        for move in self.moves:
            old = move.step.old
            if old is None or not move.affects_grade:
                continue
            # A first grade for an answer that stays overwrites nothing.
            if move.step.change != Change.NONE or old.mark_ids:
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
        plan = self._plan(question, removals + [move for move in moves if move.person_id not in going])
        plan.section = section
        plan.choice = choice
        plan.missing = list(missing)
        plan.withdrawn = sorted(withdrawn)
        if question:
            in_file = self._in_files.get(question.id, {})
            plan.edits = upload_questions.edits(
                question, section, in_file, quiz=matching.summary.quiz, recognised=question is recognised
            )
            plan.foreign = upload_checks.is_foreign(stored, matching, section, moves)
        if recognised and recognised is not question:
            there = Stored(self._db, self._activity, recognised)
            plan.doubles = recognised if upload_checks.has_these_answers(there, matching, section) else None
        return plan

    def _plan(self, question: Question | None, moves: list[Move]) -> Plan:
        overwritten = [move for move in moves if move.step.old and move.affects_grade]
        already_released = sum(move.person_id in self._released for move in overwritten)
        clash = self._clash(question, overwritten) if question else Clash()
        return Plan(question, moves, clash, already_released)

    def _clash(self, question: Question, moves: Sequence[Move]) -> Clash:
        by_id = {mark.id: mark for mark in question.marks}
        # By answer id and criterion id.
        next_grades: dict[int, dict[int, Grade]] = {}
        for move in moves:
            old = move.step.old
            mark_ids = move.step.kept.mark_ids if move.step.kept else ()
            if old and move.score is not None:
                grade = marks.grade_for_score(question, move.score, self._activity.course.language)
                next_grades[old.id] = {marks.whole_of(question).id: grade}
            elif old and mark_ids != old.mark_ids:
                next_grades[old.id] = {by_id[own].criterion_id: Grade.of(by_id[own]) for own in mark_ids}
        regrades = []
        for regrade in clashes.of_dropping(self._db, self._viewer, list(next_grades)).regrades:
            regrades.append(regrade._replace(new=next_grades[regrade.answer_id].get(regrade.criterion_id)))
        return Clash(tuple(regrades))
