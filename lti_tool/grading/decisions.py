"""Deciding, undoing and redoing. The log only grows; each answer's mark is worked out from it."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, func, insert, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.database import lock
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope
from lti_tool.grading import marks
from lti_tool.grading.board import Board
from lti_tool.messages import N_, UserError


def decide(db: Session, question: Question, author: Person, key: str, seal: str, mark_id: int | None) -> Decision:
    """Give a mark to the group that the page showed as `key` with `seal`."""
    lock(db, question)
    mark, group = marks.of(question, mark_id), Board(db, question).find(key)
    if group is None or group.scope is None or group.seal != seal:
        raise UserError(
            N_("These answers changed since you saw them: new ones came in, or someone graded them. Look again.")
        )
    return record(db, question, author, group.scope, [entry.id for entry in group.entries], mark)


def record(
    db: Session, question: Question, author: Person, scope: Scope, answer_ids: Sequence[int], mark: Mark
) -> Decision:
    """Log a decision. The caller holds the question's lock."""
    db.flush()
    decision = Decision(question_id=question.id, author_id=author.id, scope=scope, mark_id=mark.id)
    db.add(decision)
    db.flush()
    db.execute(insert(DecidedAnswer), [{"decision_id": decision.id, "answer_id": id_} for id_ in answer_ids])
    _settle(db, decision)
    return decision


def reverse(db: Session, question: Question, author: Person, decision_id: int | None, *, undone: bool) -> None:
    """Undo or redo one of the author's own decisions. Naming it makes a double click harmless."""
    lock(db, question)
    decision = db.scalar(select(Decision).filter_by(id=decision_id, question_id=question.id, author_id=author.id))
    if decision is None:
        raise UserError(N_("You made no such decision."))
    db.add(Reversal(decision_id=decision.id, author_id=author.id, undone=undone))
    db.flush()
    _settle(db, decision)


def next_reversals(db: Session, question: Question, author: Person) -> tuple[int | None, int | None]:
    """The ids of the decisions that undo and redo would act on."""
    mine = select(Decision.id).filter_by(question_id=question.id, author_id=author.id)
    undo = db.scalar(mine.where(~_undone()).order_by(Decision.id.desc()).limit(1))
    # Redo walks back up the run of undone decisions, skipping those that a newer decision has left behind.
    newest = select(func.max(Decision.created_at)).filter_by(question_id=question.id, author_id=author.id)
    undone_since = select(Reversal.decision_id).where(Reversal.created_at > newest.correlate(None).scalar_subquery())
    redo = mine.where(Decision.id > (undo or 0), Decision.id.in_(undone_since)).order_by(Decision.id).limit(1)
    return undo, db.scalar(redo)


def _undone() -> ColumnElement[bool]:
    latest = select(Reversal.undone).where(Reversal.decision_id == Decision.id).order_by(Reversal.id.desc()).limit(1)
    return func.coalesce(latest.correlate(Decision).scalar_subquery(), False)


def _settle(db: Session, decision: Decision) -> None:
    """Give each answer under `decision` its narrowest standing decision's mark, the latest among equals."""

    def winning(column: ColumnElement[int]) -> ColumnElement[int]:
        standing = select(column).join(DecidedAnswer).where(DecidedAnswer.answer_id == Answer.id, ~_undone())
        return standing.order_by(Decision.scope.desc(), Decision.id.desc()).limit(1).correlate(Answer).scalar_subquery()

    covered = select(DecidedAnswer.answer_id).filter_by(decision_id=decision.id)
    db.connection().execute(
        update(Answer)
        .where(Answer.id.in_(covered))
        .values(mark_id=winning(Decision.mark_id.expression), scope=winning(Decision.scope.expression))
    )
