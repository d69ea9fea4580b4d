"""Where an audit stands. That is read from the grades, so undoing or changing one changes the result."""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from sqlalchemy import ColumnElement, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit, AuditedAnswer
from lti_tool.db.database import among
from lti_tool.db.decisions import Scope, Standing
from lti_tool.db.rubrics import Criterion
from lti_tool.grading.marking import suggested
from lti_tool.grading.marking.entries import read_entries
from lti_tool.grading.marking.groups import Group
from lti_tool.grading.people.visibility import Viewer
from lti_tool.grading.suggesting import sampling

#: An audit fails if the teacher disagrees with more than this share of the suggestions that were drawn.
TOLERATED = 0.1


class Frozen(NamedTuple):
    """One of an audit's suggestions, and what has become of it."""

    answer_id: int
    criterion_id: int
    mark_id: int | None
    weak: bool
    turn: int | None
    pooled: bool
    drawn: bool
    pool: str
    current: bool
    given_id: int | None
    scope: int | None

    @property
    def overruled(self) -> bool:
        """Any mark other than the suggested one counts, also one of the same worth."""
        return self.given_id != self.mark_id

    @property
    def unchecked(self) -> bool:
        """Whether it is waiting, or has been accepted, and no teacher has judged it."""
        accepted = self.scope == Scope.SUGGESTIONS and not self.overruled
        return self.current and (self.given_id is None or accepted)


class Outcome(NamedTuple):
    #: The cards that she graded, and those on which she gave another mark than the one suggested.
    cards: int
    disagreed: int
    #: The suggestions that no teacher has judged, and how many of them may be wrong.
    unchecked: int
    most_wrong: int


class Turn(NamedTuple):
    criterion: Criterion
    wording: Group


class Progress:
    def __init__(self, db: Session, question: Question, audit: Audit) -> None:
        self.db = db
        self.question = question
        self.audit = audit

    @cached_property
    def sample(self) -> list[Frozen]:
        """The suggestions on its cards."""
        return self._read(AuditedAnswer.turn.is_not(None))

    @cached_property
    def everything(self) -> list[Frozen]:
        return self._read()

    def _read(self, *conditions: ColumnElement[bool]) -> list[Frozen]:
        frozen = [getattr(AuditedAnswer, name) for name in Frozen._fields[:-3]]
        its_grade = (Standing.answer_id == Answer.id) & (Standing.criterion_id == AuditedAnswer.criterion_id)
        rows = (
            select(*frozen, Answer.current, Standing.mark_id, Standing.scope)
            .join_from(AuditedAnswer, Answer)
            .outerjoin(Standing, its_grade)
            .where(AuditedAnswer.audit_id == self.audit.id, *conditions)
        )
        return list(map(Frozen._make, self.db.connection().execute(rows).all()))

    @cached_property
    def void(self) -> bool:
        """Whether one of its criteria has been reworded or removed, so that its sample proves nothing."""
        today = {str(criterion.id): suggested.statements(criterion) for criterion in self.question.criteria}
        return not self.audit.statements.items() <= today.items()

    @cached_property
    def _turns_left(self) -> set[int]:
        """A mark for a whole group does not show that this wording was read."""
        return {row.turn or 0 for row in self.sample if (row.scope or 0) < Scope.WORDING}

    @property
    def total(self) -> int:
        return len({row.turn for row in self.sample})

    @property
    def left(self) -> int:
        return len(self._turns_left)

    @property
    def under_way(self) -> bool:
        return not self.audit.stopped and not self.void and self.left > 0

    @property
    def finished(self) -> bool:
        return not self.audit.stopped and not self.void and self.left == 0

    @property
    def failed(self) -> bool:
        drawn = [row for row in self.sample if row.drawn]
        return self.finished and sum(row.overruled for row in drawn) > TOLERATED * len(drawn)

    @property
    def passed(self) -> bool:
        return self.finished and not self.failed

    def turn(self, viewer: Viewer) -> Turn | None:
        """The card to grade now."""
        if not self.under_way:
            return None
        number = min(self._turns_left)
        rows = [row for row in self.sample if row.turn == number]
        criterion = self.db.get_one(Criterion, rows[0].criterion_id)
        same = read_entries(self.db, viewer, criterion, among(Answer.id, [row.answer_id for row in rows]))
        return Turn(criterion, Group(f"audit-{self.audit.id}-{number}", Scope.WORDING, same)) if same else None

    @cached_property
    def outcome(self) -> Outcome:
        """Of a finished audit."""
        pools = defaultdict(list)
        for row in self.everything:
            if row.pooled:
                pools[row.pool].append(row)
        bound = sampling.bound(self.audit.number, [_sample_of(pool) for pool in pools.values()])
        disagreed = len({row.turn for row in self.sample if row.overruled})
        unchecked = sum(row.unchecked for row in self.everything)
        return Outcome(self.total, disagreed, unchecked, min(unchecked, bound))


def latest(db: Session, question: Question) -> Progress | None:
    audit = db.scalar(select(Audit).filter_by(question_id=question.id).order_by(Audit.number.desc()).limit(1))
    return Progress(db, question, audit) if audit else None


def distrusted(db: Session, question: Question) -> dict[int, set[int]]:
    """By criterion id, the answers whose suggestions a failed audit has turned into doubts."""
    progress = latest(db, question)
    answer_ids = defaultdict(set)
    if progress and progress.failed:
        for row in progress.everything:
            if row.weak and row.unchecked:
                answer_ids[row.criterion_id].add(row.answer_id)
    return answer_ids


def _sample_of(pool: list[Frozen]) -> sampling.Sample:
    drawn = [row for row in pool if row.drawn]
    return sampling.Sample(len(pool), len(drawn), wrong=sum(row.overruled for row in drawn))
