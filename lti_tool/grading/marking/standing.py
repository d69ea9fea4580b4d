"""Which decision wins on an answer: the narrowest that is not undone, and the latest among equals."""

from collections.abc import Collection
from datetime import datetime
from typing import TypeVar

from sqlalchemy import ColumnElement, Select, func, select, update
from sqlalchemy.orm import InstrumentedAttribute, Session

from lti_tool.db.answers import Answer
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope

T = TypeVar("T")


def is_undone(at: datetime | None = None) -> ColumnElement[bool]:
    """For a query of decisions: whether each is undone now, or was at that time."""
    reversals = select(Reversal.undone).where(Reversal.decision_id == Decision.id)
    if at is not None:
        reversals = reversals.where(Reversal.created_at <= at)
    latest = reversals.order_by(Reversal.id.desc()).limit(1)
    return func.coalesce(latest.correlate(Decision).scalar_subquery(), False)


def winning(column: InstrumentedAttribute[T], counts: ColumnElement[bool] | None = None) -> ColumnElement[T]:
    """For a query of answers: a column of the decision that wins. `counts` says which take part, if not today's."""
    covering = select(column).join(DecidedAnswer).where(DecidedAnswer.answer_id == Answer.id)
    standing = covering.where(~is_undone() if counts is None else counts)
    best_first = standing.order_by(Decision.scope.desc(), Decision.id.desc())
    return best_first.limit(1).correlate(Answer).scalar_subquery()


def yields_to(scope: Scope) -> ColumnElement[bool]:
    """For a query of answers: those on which a new decision would win. It is the latest, so only narrower ones stay."""
    return func.coalesce(Answer.scope, 0) <= scope


def would_yield(standing_scope: int | None, scope: Scope) -> bool:
    """`yields_to`, for an answer that has been read already."""
    return (standing_scope or 0) <= scope


def winners_at(db: Session, at: datetime, which: ColumnElement[bool]) -> dict[int, Decision]:
    """By answer id, in that order, the decision that won at that time. An answer that had no grade is left out."""
    counted_then = (Decision.created_at <= at) & ~is_undone(at)
    won = select(Answer.id, winning(Decision.id, counted_then).label("decision_id")).where(which).subquery()
    rows = db.execute(select(won.c.id, Decision).join(Decision, Decision.id == won.c.decision_id).order_by(won.c.id))
    return dict(rows.all())


def covered_by(decision_ids: Collection[int]) -> Select[int]:
    """The ids of the answers that these decisions name."""
    return select(DecidedAnswer.answer_id).where(DecidedAnswer.decision_id.in_(decision_ids))


def settle_newest(db: Session, decision: Decision) -> None:
    """As `settle`, for a decision that was just made. That needs no search of the log."""
    won = update(Answer).where(Answer.id.in_(covered_by([decision.id])), yields_to(Scope(decision.scope)))
    db.connection().execute(won.values(mark_id=decision.mark_id, scope=decision.scope, grader_id=decision.author_id))


def settle(db: Session, decision_ids: Collection[int]) -> None:
    """Bring the answers under these decisions in step with the log."""
    settled = update(Answer).values(
        mark_id=winning(Decision.mark_id), scope=winning(Decision.scope), grader_id=winning(Decision.author_id)
    )
    db.connection().execute(settled.where(Answer.id.in_(covered_by(decision_ids))))
