"""The clash check: which standing grades a change would replace or drop. Whatever changes grades asks here first.

A page shows the `lines` of a clash and posts its `seal` back. Under the question's lock the clash is worked out again,
and `check` lets the change through only if it is still the one that was shown.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, select
from sqlalchemy.orm import Session

from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import among, batches
from lti_tool.db.decisions import Decision, Scope, Standing
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import standing
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError


class Grade(NamedTuple):
    """A mark as it is worded, and the name of the colleague who gave it. None means the viewer herself."""

    name: str
    points: float
    feedback: str
    colleague: str | None = None

    @classmethod
    def of(cls, mark: Mark, colleague: str | None = None) -> "Grade":
        return cls(mark.label, float(mark.points), mark.feedback or "", colleague)


class Regrade(NamedTuple):
    """What would happen to one mark of one answer. With no `new` it would be left undecided."""

    answer_id: int
    criterion_id: int
    person_id: int
    old: Grade
    new: Grade | None


@dataclass(frozen=True)
class Clash:
    """It holds no database rows, so it can be shown after a rollback. Clashes add up with `+`."""

    regrades: tuple[Regrade, ...] = ()

    def __len__(self) -> int:
        return len(self.regrades)

    def __add__(self, other: "Clash") -> "Clash":
        return Clash(self.regrades + other.regrades)

    @property
    def answer_ids(self) -> set[int]:
        return {regrade.answer_id for regrade in self.regrades}

    @property
    def lines(self) -> list[tuple[Grade, Grade | None, int]]:
        """Each old and new grade with how many answers it concerns, the commonest first."""
        counts = Counter((regrade.old, regrade.new) for regrade in self.regrades)
        return [(old, new, count) for (old, new), count in counts.most_common()]

    @property
    def with_colleagues(self) -> "Clash":
        """The part that would replace or drop a colleague's grade, or bring one back."""
        return Clash(tuple(filter(_involves_a_colleague, self.regrades)))

    @property
    def seal(self) -> str:
        in_order = sorted(self.regrades, key=lambda regrade: (regrade.answer_id, regrade.criterion_id))
        return fingerprint(in_order)

    def check(self, confirmed: str | None) -> None:
        """Pass if no grade would change, or if `confirmed` is the seal of just these changes."""
        if self.regrades and confirmed != self.seal:
            raise Unconfirmed(self)


class Unconfirmed(UserError):
    """A change would replace or drop grades that its author has not been shown."""

    def __init__(self, clash: Clash) -> None:
        message = N_("This would change grades that you were not shown (%(count)s), so nothing was done. Look again.")
        super().__init__(message, count=len(clash))
        self.clash = clash


def of_giving(db: Session, viewer: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark) -> Clash:
    """For a new decision. An answer with a narrower decision keeps its grade."""
    replaced = standing.yields_to(scope) & (Standing.criterion_id == mark.criterion_id) & (Standing.mark_id != mark.id)
    conditions = (replaced & Answer.id.in_(batch) for batch in batches(answer_ids))
    return _all_become(db, viewer, conditions, Grade.of(mark))


def of_dropping(db: Session, viewer: Viewer, answer_ids: Sequence[int]) -> Clash:
    """For answers that are to be removed, or replaced by another text."""
    return _all_become(db, viewer, (Answer.id.in_(batch) for batch in batches(answer_ids)), None)


def of_rewording(db: Session, viewer: Viewer, mark: Mark, new: Grade) -> Clash:
    """For an edit of a mark, which regrades all who have it."""
    if new == Grade.of(mark):
        return Clash()
    return _all_become(db, viewer, [Standing.mark_id == mark.id], new)


def of_reversing(db: Session, viewer: Viewer, decision_ids: Collection[int], *, undone: bool) -> Clash:
    """For undoing decisions, or redoing them."""
    reversed_ = Decision.id.in_(decision_ids)
    counts_now = ~standing.is_undone()
    counts = (counts_now & ~reversed_) if undone else (counts_now | reversed_)
    covered = Answer.id.in_(standing.covered_by(decision_ids).correlate(None))
    return _of_log(db, viewer, covered, standing.rulings(db, covered, counts))


def of_clearing(db: Session, viewer: Viewer, scope: int, answer_ids: Sequence[int], criterion: Criterion) -> Clash:
    """For clearing the decisions of this scope and of narrower ones."""
    which = among(Answer.id, answer_ids)
    clearings = [standing.Ruling(answer_id, criterion.id, None, scope, viewer.id) for answer_id in answer_ids]
    return _of_log(db, viewer, which, standing.rulings(db, which) + clearings)


def _of_log(db: Session, viewer: Viewer, which: ColumnElement[bool], log: list[standing.Ruling]) -> Clash:
    """What would change if this were the log of these answers."""
    winners = standing.winners(log)
    grades = _Grades(db, viewer)
    regrades = []
    for answer_id, criterion_id, person_id, mark_id, grader_id in db.execute(_standing(viewer).where(which)).all():
        winner = winners.get((answer_id, criterion_id))
        if winner is None or winner.mark_id != mark_id:
            new = grades.of(winner.mark_id, winner.grader_id) if winner else None
            regrades.append(Regrade(answer_id, criterion_id, person_id, grades.of(mark_id, grader_id), new))
    return Clash(tuple(regrades))


class _Grades:
    """Words each pair of mark and grader once, however many answers have it."""

    def __init__(self, db: Session, viewer: Viewer) -> None:
        self._db = db
        self._viewer = viewer
        self._worded: dict[tuple[int | None, int | None], Grade] = {}

    def of(self, mark_id: int | None, grader_id: int | None) -> Grade:
        if (mark_id, grader_id) not in self._worded:
            colleague = None if grader_id == self._viewer.id else self._db.get_one(Person, grader_id).label
            self._worded[mark_id, grader_id] = Grade.of(self._db.get_one(Mark, mark_id), colleague)
        return self._worded[mark_id, grader_id]


def _all_become(db: Session, viewer: Viewer, conditions: Iterable[ColumnElement[bool]], new: Grade | None) -> Clash:
    grades = _Grades(db, viewer)
    regrades = []
    for condition in conditions:
        rows = db.execute(_standing(viewer).where(condition)).all()
        for answer_id, criterion_id, person_id, mark_id, grader_id in rows:
            regrades.append(Regrade(answer_id, criterion_id, person_id, grades.of(mark_id, grader_id), new))
    return Clash(tuple(regrades))


def _standing(viewer: Viewer) -> Select[int, int, int, int, int]:
    """The marks that count now, on the answers that she sees."""
    columns = select(Answer.id, Standing.criterion_id, Answer.person_id, Standing.mark_id, Standing.grader_id)
    marks = columns.join(Standing).join(Criterion, Criterion.id == Standing.criterion_id)
    return marks.where(Answer.current, ~Criterion.removed, viewer.sees(Answer.person_id))


def _involves_a_colleague(regrade: Regrade) -> bool:
    return any(grade is not None and grade.colleague is not None for grade in (regrade.old, regrade.new))
