"""Deciding, undoing and redoing. The log only grows; each answer's mark is worked out from it."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, Select, func, insert, literal, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope
from lti_tool.grading import marks
from lti_tool.grading.board import Entry, Group
from lti_tool.grading.reach import Viewer
from lti_tool.messages import N_, UserError

#: What a teacher can do about a clash.
KEEP, REPLACE = "keep", "replace"


class Clash(Exception):
    """A decision would change grades that colleagues gave."""

    def __init__(self, group: Group, mark: Mark, theirs: Sequence[Entry]) -> None:
        self.target, self.mark_id = group.target, mark.id
        #: How many answers, by colleague and mark id.
        self.theirs = Counter((entry.colleague_id, entry.mark_id) for entry in theirs)
        #: How many other answers the decision would reach.
        self.others = sum((entry.scope or 0) <= (group.scope or 0) for entry in group.entries) - len(theirs)


def decide(
    db: Session, question: Question, author: Viewer, group: Group, mark_id: int | None, on_clash: str | None = None
) -> Decision | None:
    """Give a mark to a group, found under the question's lock. Returns None if that left nothing to decide."""
    mark, scope = marks.of(question, mark_id), group.scope
    if scope is None:
        raise UserError(N_("These answers differ, so grade them one wording at a time."))
    # A late answer must not get the group's mark while those who wrote the same were singled out for another.
    singled_out = {e.wording for e in group.entries if scope < (e.scope or 0) < Scope.ANSWER and e.mark_id != mark.id}
    covered = [entry for entry in group.entries if entry.mark_id or entry.wording not in singled_out]
    # Nobody has judged an accepted suggestion, so replacing one overrules no colleague.
    theirs = [
        entry
        for entry in covered
        if entry.colleague_id and entry.mark_id != mark.id and Scope.SUGGESTIONS < (entry.scope or 0) <= scope
    ]
    if theirs and on_clash not in (KEEP, REPLACE):
        raise Clash(group, mark, theirs)
    kept = {entry.id for entry in theirs} if on_clash == KEEP else set()
    answer_ids = [entry.id for entry in covered if entry.id not in kept]
    return record(db, question, author, scope, answer_ids, mark) if answer_ids else None


def record(
    db: Session, question: Question, author: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark
) -> Decision:
    """Log a decision. The caller holds the question's lock."""
    db.flush()
    decision = Decision(
        question_id=question.id, author_id=author.id, scope=scope, mark_id=mark.id, model_version=question.model_version
    )
    db.add(decision)
    db.flush()
    for batch in batches(answer_ids):
        rows = select(literal(decision.id), Answer.id).where(Answer.id.in_(batch))
        db.connection().execute(insert(DecidedAnswer).from_select(["decision_id", "answer_id"], rows))
    # It is the latest, so it wins wherever nothing narrower stands.
    won = update(Answer).where(Answer.id.in_(_covered(decision)), func.coalesce(Answer.scope, 0) <= scope)
    db.connection().execute(won.values(mark_id=mark.id, scope=scope, grader_id=author.id))
    return decision


def reverse(db: Session, question: Question, author: Viewer, decision_id: int | None, *, undone: bool) -> Decision:
    """Undo or redo one of the author's own decisions. Naming it makes a double click harmless."""
    lock(db, question)
    decision = db.scalar(select(Decision).filter_by(id=decision_id, question_id=question.id, author_id=author.id))
    if decision is None:
        raise UserError(N_("You made no such decision."))
    db.add(Reversal(decision_id=decision.id, author_id=author.id, undone=undone))
    db.flush()
    _settle(db, decision)
    return decision


def next_reversals(db: Session, question: Question, author: Viewer) -> tuple[int | None, int | None]:
    """The ids of the decisions that undo and redo would act on."""
    mine = select(Decision.id).filter_by(question_id=question.id, author_id=author.id, automatic=False)
    undo = db.scalar(mine.where(~_undone()).order_by(Decision.id.desc()).limit(1))
    # Redo walks back up the run of undone decisions, skipping those that a newer decision has left behind.
    newest = mine.with_only_columns(func.max(Decision.created_at))
    undone_since = select(Reversal.decision_id).where(Reversal.created_at > newest.correlate(None).scalar_subquery())
    redo = mine.where(Decision.id > (undo or 0), Decision.id.in_(undone_since)).order_by(Decision.id).limit(1)
    return undo, db.scalar(redo)


class Effect(NamedTuple):
    """What one decision comes to now."""

    decision: Decision
    undone: bool
    #: How many answers it covers, and how many of those have its mark.
    covered: int
    marked: int
    first_answer_id: int


def effect(db: Session, question: Question, author: Viewer, decision_id: int) -> Effect | None:
    own = select(Decision, _undone()).filter_by(id=decision_id, question_id=question.id, author_id=author.id)
    if not (found := db.execute(own).first()):
        return None
    decision, undone = found
    counts = select(func.count(), func.count().filter(Answer.mark_id == decision.mark_id), func.min(Answer.id))
    return Effect(decision, undone, *db.execute(counts.where(Answer.id.in_(_covered(decision)))).one())


def _covered(decision: Decision) -> Select[int]:
    return select(DecidedAnswer.answer_id).filter_by(decision_id=decision.id)


def _undone() -> ColumnElement[bool]:
    latest = select(Reversal.undone).where(Reversal.decision_id == Decision.id).order_by(Reversal.id.desc()).limit(1)
    return func.coalesce(latest.correlate(Decision).scalar_subquery(), False)


def _settle(db: Session, decision: Decision) -> None:
    """Give each answer under `decision` its narrowest standing decision's mark, the latest among equals."""

    def winning(column: ColumnElement[int]) -> ColumnElement[int]:
        standing = select(column).join(DecidedAnswer).where(DecidedAnswer.answer_id == Answer.id, ~_undone())
        return standing.order_by(Decision.scope.desc(), Decision.id.desc()).limit(1).correlate(Answer).scalar_subquery()

    columns = {"mark_id": Decision.mark_id, "scope": Decision.scope, "grader_id": Decision.author_id}
    values = {name: winning(column.expression) for name, column in columns.items()}
    db.connection().execute(update(Answer).where(Answer.id.in_(_covered(decision))).values(values))
