"""Deciding, undoing and redoing. The log only grows; each answer's mark is worked out from it."""

from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import exists, func, insert, literal, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope
from lti_tool.grading import clashes, marks, standing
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


def give(
    db: Session,
    question: Question,
    author: Viewer,
    scope: Scope,
    answer_ids: Sequence[int],
    mark: Mark,
    *,
    confirmed: str | None,
) -> Decision | None:
    """Decide through the clash check, under the question's lock. `confirmed` is the seal of the clash that was shown.

    Returns None, and logs nothing, if the decision would change nothing.
    """
    db.flush()
    clashes.of_giving(db, author, scope, answer_ids, mark).check(confirmed)
    if not _is_news(db, author, scope, answer_ids, mark):
        return None
    return record(db, question, author, scope, answer_ids, mark)


def _is_news(db: Session, author: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark) -> bool:
    """Whether it would win on some answer that does not have just this decision from her already."""
    differs = Answer.mark_id.is_distinct_from(mark.id) | (Answer.scope != scope) | (Answer.grader_id != author.id)
    changing = exists().where(standing.yields_to(scope), differs)
    return any(db.scalar(select(changing.where(Answer.id.in_(batch)))) for batch in batches(answer_ids))


def set_undone(
    db: Session, author: Viewer, decision_ids: Collection[int], *, undone: bool, confirmed: str | None
) -> None:
    """Undo or redo decisions together, through the clash check. The caller holds their questions' locks."""
    beyond = exists().where(Answer.id.in_(standing.covered_by(decision_ids)), ~author.sees(Answer.person_id))
    if db.scalar(select(beyond)):
        raise UserError(N_("That mark went to students whom you no longer see, so you cannot undo or redo it."))
    clashes.of_reversing(db, author, decision_ids, undone=undone).check(confirmed)
    turning = select(Decision.id).where(Decision.id.in_(decision_ids), standing.is_undone() != undone)
    for decision_id in db.scalars(turning).all():
        db.add(Reversal(decision_id=decision_id, author_id=author.id, undone=undone))
    db.flush()
    standing.settle(db, decision_ids)


def record(
    db: Session, question: Question, author: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark
) -> Decision:
    """Log a decision that has passed the clash check. The caller holds the question's lock."""
    db.flush()
    decision = Decision(
        question_id=question.id, author_id=author.id, scope=scope, mark_id=mark.id, model_version=question.model_version
    )
    db.add(decision)
    db.flush()
    for batch in batches(answer_ids):
        rows = select(literal(decision.id), Answer.id).where(Answer.id.in_(batch))
        db.connection().execute(insert(DecidedAnswer).from_select(["decision_id", "answer_id"], rows))
    won = update(Answer).where(Answer.id.in_(standing.covered_by([decision.id])), standing.yields_to(scope))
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
    standing.settle(db, [decision.id])
    return decision


def next_reversals(db: Session, question: Question, author: Viewer) -> tuple[int | None, int | None]:
    """The ids of the decisions that undo and redo would act on."""
    mine = select(Decision.id).filter_by(question_id=question.id, author_id=author.id, automatic=False)
    undo = db.scalar(mine.where(~standing.is_undone()).order_by(Decision.id.desc()).limit(1))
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
    own = select(Decision, standing.is_undone()).filter_by(id=decision_id, question_id=question.id, author_id=author.id)
    if not (found := db.execute(own).first()):
        return None
    decision, undone = found
    counts = select(func.count(), func.count().filter(Answer.mark_id == decision.mark_id), func.min(Answer.id))
    return Effect(decision, undone, *db.execute(counts.where(Answer.id.in_(standing.covered_by([decision.id])))).one())
