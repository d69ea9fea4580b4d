"""One way through a question: what the teacher should do now, and about how much is left."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable
from enum import StrEnum
from functools import cached_property
from operator import attrgetter
from typing import NamedTuple

from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.marking import reanalysis
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.marking.entries import Entry, read_sheet, split
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import acceptance, advice, audit_draw, audit_progress, audits, bases, proposals

#: She decides this many wordings on a criterion before any of its suggestions is trusted.
FIRST_ANSWERS = 5
#: For the estimate of what is left: about this share of the doubts outlasts each of those first answers.
DOUBTS_KEPT = 0.85
#: Short answers repeat if there are no more wordings than this share of them.
REPEATING = 0.9
#: A step names this many of its next asks.
MOST_ASKS = 20


class Kind(StrEnum):
    #: There is no answer yet, or the engine is reading those that are left.
    WAIT = "wait"
    #: The answers are long, and have neither a rubric nor a grade: offer one. Skipping this value declines it.
    RUBRIC = "rubric"
    #: They are short and repeat, and some groups are ungraded. Skipping this value declines it.
    GROUPS = "groups"
    #: Grade these answers on every criterion.
    ANSWERS = "answers"
    #: Settle these unsure suggestions, one criterion at a time.
    DOUBTS = "doubts"
    #: Start an audit, or go on with it.
    AUDIT = "audit"
    ACCEPT = "accept"
    #: What she skipped, and sure suggestions too few to audit.
    REST = "rest"
    DONE = "done"


class Ask(NamedTuple):
    """It stands for all the answers with that wording."""

    answer_id: int
    #: None asks for the whole answer, on every criterion.
    criterion_id: int | None = None

    @property
    def key(self) -> str:
        """Names it among those that she has skipped."""
        return f"{self.answer_id}-{self.criterion_id}" if self.criterion_id else str(self.answer_id)


class Left(NamedTuple):
    """An estimate: each decision teaches the model, and so settles or raises other doubts."""

    answers: int = 0
    doubts: int = 0
    checks: int = 0


class NextStep(NamedTuple):
    kind: Kind
    asks: list[Ask]
    left: Left


class _Open(NamedTuple):
    """A wording that is undecided on a criterion."""

    criterion: Criterion
    entry: Entry

    @property
    def ask(self) -> Ask:
        return Ask(self.entry.id, self.criterion.id)

    @property
    def urgency(self) -> tuple[bool, float, float]:
        """Sorts the one most worth deciding first."""
        return bool(self.entry.sure), self.entry.rank or float("inf"), self.entry.certainty


def next_step(
    db: Session, question: Question, viewer: Viewer, skipped: Collection[str] = (), *, asking: bool = True
) -> NextStep:
    """It reads the stored suggestions, so refresh those after each decision. `skipped` has keys of asks.

    A page that only says what is left is not `asking`. That spares choosing the first answers, which takes longest.
    """
    return _Way(db, question, viewer, skipped).next_step(asking=asking)


class _Way:
    def __init__(self, db: Session, question: Question, viewer: Viewer, skipped: Collection[str]) -> None:
        self._db = db
        self._question = question
        self._viewer = viewer
        self._skipped = skipped
        self._sheet = read_sheet(db, question, viewer)
        self._answers = self._sheet[question.criteria[0]]
        self._audit = None if viewer.limited else audit_progress.latest(db, question)
        task = reanalysis.task_of(db, question)
        self._is_reading = bool(task and task.busy)

    def next_step(self, *, asking: bool) -> NextStep:
        if self._audit and self._audit.under_way:
            return NextStep(Kind.AUDIT, [], Left(checks=self._audit.left))
        if not self._open:
            return NextStep(Kind.DONE if self._answers else Kind.WAIT, [], Left())
        if self._suits_a_rubric():
            return NextStep(Kind.RUBRIC, [], Left())
        if self._is_being_read_first():
            return NextStep(Kind.WAIT, [], Left())
        if groups := self._ungraded_groups():
            return NextStep(Kind.GROUPS, groups, Left(answers=len(groups)))
        return self._learning(asking=asking) or self._finishing()

    @cached_property
    def _open(self) -> list[_Open]:
        """In the rubric's order."""
        found = []
        for criterion, entries in self._sheet.items():
            firsts = {entry.wording: entry for entry in reversed(entries) if entry.mark_id is None}
            found += [_Open(criterion, entry) for entry in sorted(firsts.values(), key=attrgetter("id"))]
        return found

    @cached_property
    def _ready(self) -> list[_Open]:
        """All but those that the engine is about to read."""
        return [cell for cell in self._open if cell.entry.sure is not None] if self._is_reading else self._open

    @cached_property
    def _askable(self) -> list[_Open]:
        return [cell for cell in self._ready if not self._is_skipped(cell.ask)] if self._skipped else self._ready

    def _is_skipped(self, ask: Ask) -> bool:
        return ask.key in self._skipped or Ask(ask.answer_id).key in self._skipped

    @cached_property
    def _untaught(self) -> dict[Criterion, int]:
        """How many more wordings she should decide on each criterion before its suggestions are trusted."""
        missing = {}
        for criterion, entries in self._sheet.items():
            taught = {entry.wording for entry in entries if entry.mark_id and entry.by_a_teacher} - {""}
            missing[criterion] = max(0, FIRST_ANSWERS - len(taught))
        return missing

    @cached_property
    def _is_begun(self) -> bool:
        return any(entry.mark_id for entries in self._sheet.values() for entry in entries)

    def _suits_a_rubric(self) -> bool:
        if self._question.has_rubric or self._is_begun or self._viewer.limited or Kind.RUBRIC in self._skipped:
            return False
        return proposals.are_long(entry.text for entry in self._answers)

    def _is_being_read_first(self) -> bool:
        """The first answers are graded on every criterion, so they wait for the last."""
        has_unread_criterion = any(all(entry.sure is None for entry in own) for own in self._sheet.values())
        return self._is_reading and has_unread_criterion and all(self._untaught.values())

    def _ungraded_groups(self) -> list[Ask]:
        question = self._question
        if question.has_rubric or options_of(question).pipeline != "groups" or Kind.GROUPS in self._skipped:
            return []
        wordings = {entry.wording for entry in self._answers}
        if len(wordings) > REPEATING * len(self._answers) or proposals.are_long(entry.text for entry in self._answers):
            return []
        coherent = {cluster["number"] for cluster in question.clusters if not cluster["misfits"]}
        members = split(self._answers, attrgetter("cluster"))
        asks = []
        for number in sorted(coherent & members.keys()):
            ungraded = [entry for entry in members[number] if entry.mark_id is None]
            # Stragglers in a group that she has been through are asked about one by one.
            if len(ungraded) > len(members[number]) / 2:
                asks.append(Ask(ungraded[0].id, question.criteria[0].id))
        return asks

    def _learning(self, *, asking: bool) -> NextStep | None:
        """While the model has doubts, or has yet to see how she grades."""
        doubts = self._doubts()
        if first := self._first_answers_left():
            afterwards = min(len(self._open) - first * len(self._sheet), len(doubts) * DOUBTS_KEPT**first)
            left = self._estimate(first, max(0, round(afterwards)))
            return NextStep(Kind.ANSWERS, self._first_answers(first) if asking else [], left)
        wholes, singles = self._cheapest(doubts)
        left = self._estimate(len(wholes), len(singles))
        if wholes:
            return NextStep(Kind.ANSWERS, wholes[:MOST_ASKS], left)
        return NextStep(Kind.DOUBTS, singles[:MOST_ASKS], left) if singles else None

    def _first_answers_left(self) -> int:
        """None for a criterion that was added later: earlier answers are checked on that one alone."""
        written = {cell.entry.wording for cell in self._askable} - {""}
        return min(len(written), *self._untaught.values())

    def _first_answers(self, how_many: int) -> list[Ask]:
        written = [cell for cell in self._askable if cell.entry.wording]
        answer_ids: dict[str, int] = {}
        for cell in sorted(written, key=attrgetter("urgency")):
            answer_ids.setdefault(cell.entry.wording, cell.entry.id)
        best = advice.answers_worth_grading(self._db, self._question, how_many + len(self._skipped))
        order = dict.fromkeys(wording for wording in (*best, *answer_ids) if wording in answer_ids)
        return [Ask(answer_ids[wording]) for wording in order][:how_many]

    def _doubts(self) -> list[_Open]:
        """Criterion by criterion, the most doubtful first. On one that she has hardly decided, some sure ones too."""
        doubts = []
        by_criterion = defaultdict(list)
        for cell in self._askable:
            by_criterion[cell.criterion].append(cell)
        for criterion, cells in by_criterion.items():
            unsure = [cell for cell in cells if not cell.entry.sure]
            is_enough = len(unsure) >= self._untaught[criterion]
            most_urgent_first = sorted(unsure if is_enough else cells, key=attrgetter("urgency"))
            doubts += most_urgent_first[: max(len(unsure), self._untaught[criterion])]
        return doubts

    def _cheapest(self, cells: list[_Open]) -> tuple[list[Ask], list[Ask]]:
        """Return the answers that are no longer than their passages among these, and the cells of the others."""
        undecided = Counter(cell.entry.wording for cell in self._open)
        by_wording = defaultdict(list)
        for cell in cells:
            by_wording[cell.entry.wording].append(cell.entry)
        wholes = {}
        for wording, entries in sorted(by_wording.items(), key=lambda pair: -_doubt(pair[1])):
            in_passages = sum(len(entry.excerpt) for entry in entries)
            if undecided[wording] > 1 and in_passages >= len(entries[0].text):
                wholes[wording] = Ask(entries[0].id)
        return list(wholes.values()), [cell.ask for cell in cells if cell.entry.wording not in wholes]

    def _estimate(self, answers: int, doubts: int) -> Left:
        rest = max(0, len(self._open) - answers * len(self._sheet) - doubts)
        is_audited = self._audit and self._audit.passed
        checks = 0 if is_audited else audit_draw.advised_effort(rest) or rest
        return Left(answers, doubts, checks)

    def _finishing(self) -> NextStep:
        """Every suggestion that is left is sure, skipped or unread."""
        are_current = bases.are_current(self._db, self._question)
        if self._is_reading and not are_current:
            return NextStep(Kind.WAIT, [], Left())
        if not self._ready:
            return NextStep(Kind.WAIT, [], Left())
        wholes, singles = self._cheapest(self._ready)
        if are_current and not self._viewer.limited:
            if acceptance.of(self._audit, self._sheet):
                return NextStep(Kind.ACCEPT, [], Left())
            effort = audit_draw.advised_effort(len(audits.waiting(self._db, self._question, self._sheet)))
            # One key confirms a short answer on every criterion, which can be less work than any audit.
            if effort and effort < len(wholes) + len(singles):
                return NextStep(Kind.AUDIT, [], Left(checks=effort))
        asks = sorted(wholes + singles, key=self._is_skipped)
        return NextStep(Kind.REST, asks[:MOST_ASKS], Left(answers=len(wholes), checks=len(singles)))


def _doubt(entries: Iterable[Entry]) -> float:
    return sum(1 - entry.certainty for entry in entries)
