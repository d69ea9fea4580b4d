"""Which decision wins on an answer and criterion: the narrowest that is not undone, and the latest among equals."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, delete, exists, func, insert, literal, select
from sqlalchemy.orm import Session

from lti_tool.db.answers import Answer
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope, Standing
from lti_tool.db.rubrics import Criterion, Mark

#: An answer's id and a criterion's.
Cell = tuple[int, int]
_COLUMNS = ("answer_id", "criterion_id", "mark_id", "scope", "grader_id")


class Ruling(NamedTuple):
    """One decision, as it bears on one answer."""

    answer_id: int
    criterion_id: int
    #: None clears the decisions of this scope and of narrower ones.
    mark_id: int | None
    scope: int
    grader_id: int
    automatic: bool = False
    #: Its mark has left the rubric. What it had replaced does not come back.
    void: bool | None = None


def is_undone(at: datetime | None = None) -> ColumnElement[bool]:
    """For a query of decisions: whether each is undone now, or was at that time."""
    reversals = select(Reversal.undone).where(Reversal.decision_id == Decision.id)
    if at is not None:
        reversals = reversals.where(Reversal.created_at <= at)
    latest = reversals.order_by(Reversal.id.desc()).limit(1)
    return func.coalesce(latest.correlate(Decision).scalar_subquery(), False)


def on(criterion: Criterion | None) -> ColumnElement[bool]:
    """Joins answers to their `Standing` on one criterion. With None, no answer has any."""
    criterion_id = criterion.id if criterion else 0
    return (Standing.answer_id == Answer.id) & (Standing.criterion_id == criterion_id)


def is_begun() -> ColumnElement[bool]:
    """For a query of answers: those with a mark on any of their question's criteria."""
    own = exists().where(Standing.answer_id == Answer.id, Standing.criterion_id == Criterion.id, ~Criterion.removed)
    return own.correlate(Answer)


def is_graded() -> ColumnElement[bool]:
    """For a query of answers: those with a mark on every one of their question's criteria."""
    decided = exists().where(Standing.answer_id == Answer.id, Standing.criterion_id == Criterion.id)
    live = exists().where(Criterion.question_id == Answer.question_id, ~Criterion.removed)
    return ~live.where(~decided.correlate(Answer, Criterion)).correlate(Answer)


def yields_to(scope: Scope) -> ColumnElement[bool]:
    """For a query with `Standing`: where a new decision would win. It is the latest, so only narrower ones stay."""
    return func.coalesce(Standing.scope, 0) <= scope


def would_yield(standing_scope: int | None, scope: Scope) -> bool:
    """`yields_to`, for an answer that has been read already."""
    return (standing_scope or 0) <= scope


def rulings(db: Session, which: ColumnElement[bool], counts: ColumnElement[bool] | None = None) -> list[Ruling]:
    """On `which` answers, oldest first. `counts` says which decisions take part, if not today's."""
    decided = (Decision.criterion_id, Decision.mark_id, Decision.scope, Decision.author_id, Decision.automatic)
    log = (
        select(Answer.id, *decided, Mark.removed)
        .join_from(Answer, DecidedAnswer)
        .join(Decision, Decision.id == DecidedAnswer.decision_id)
        .outerjoin(Mark, Mark.id == Decision.mark_id)
        .where(which, ~is_undone() if counts is None else counts)
    )
    return list(map(Ruling._make, db.connection().execute(log.order_by(Decision.id)).all()))


def winners(log: Iterable[Ruling]) -> dict[Cell, Ruling]:
    """Where no decision stands, the cell is left out."""
    by_scope: defaultdict[Cell, dict[int, Ruling]] = defaultdict(dict)
    for ruling in log:
        cell = (ruling.answer_id, ruling.criterion_id)
        if ruling.void:
            by_scope[cell] = {}
        elif ruling.mark_id is None:
            by_scope[cell] = {scope: wider for scope, wider in by_scope[cell].items() if scope < ruling.scope}
        else:
            by_scope[cell][ruling.scope] = ruling
    return {cell: latest[max(latest)] for cell, latest in by_scope.items() if latest}


def winners_at(db: Session, at: datetime, which: ColumnElement[bool]) -> dict[Cell, Ruling]:
    """The decisions that won at that time, also on criteria and with marks that have been removed since."""
    counted_then = (Decision.created_at <= at) & ~is_undone(at)
    return winners(ruling._replace(void=False) for ruling in rulings(db, which, counted_then))


def covered_by(decision_ids: Collection[int]) -> Select[int]:
    """The ids of the answers that these decisions name."""
    return select(DecidedAnswer.answer_id).where(DecidedAnswer.decision_id.in_(decision_ids))


def settle_newest(db: Session, decision: Decision) -> None:
    """As `settle`, for a mark that was just given. That needs no search of the log."""
    covered = covered_by([decision.id])
    on_its_criterion = Standing.criterion_id == decision.criterion_id
    lost = delete(Standing).where(on_its_criterion, Standing.answer_id.in_(covered), yields_to(Scope(decision.scope)))
    db.connection().execute(lost)
    narrower = exists().where(on_its_criterion, Standing.answer_id == DecidedAnswer.answer_id)
    values = (decision.criterion_id, decision.mark_id, decision.scope, decision.author_id)
    won = covered.add_columns(*map(literal, values)).where(~narrower)
    db.connection().execute(insert(Standing).from_select(_COLUMNS, won))


def settle(db: Session, answer_ids: Select[int]) -> None:
    """Bring these answers in step with the log."""
    db.flush()
    chosen = answer_ids.correlate(None)
    won = winners(rulings(db, Answer.id.in_(chosen)))
    db.connection().execute(delete(Standing).where(Standing.answer_id.in_(chosen)))
    rows = [dict(zip(_COLUMNS, ruling, strict=False)) for ruling in won.values()]
    if rows:
        db.connection().execute(insert(Standing), rows)
