"""Giving marks, and undoing or redoing that. The log only grows; each answer's marks are worked out from it."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import exists, insert, literal, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope, Standing
from lti_tool.db.rubrics import Criterion, Mark
from lti_tool.grading.marking import clashes, standing
from lti_tool.grading.marking.entries import Entry
from lti_tool.grading.marking.groups import Group
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError

#: What a teacher can do about a clash.
KEEP = "keep"
REPLACE = "replace"
#: A mark, and the ids of the answers that get it.
Gift = tuple[Mark, Sequence[int]]


class Reply(NamedTuple):
    """What a teacher chose to do about a clash, and the seal of that clash."""

    choice: str | None = None
    seal: str | None = None

    def settles(self, clash: clashes.Clash) -> bool:
        # A reply without a seal is bound by the group's own, which covers its members and colleagues' marks.
        return self.choice in (KEEP, REPLACE) and self.seal in (clash.seal, None)


class Overruling(clashes.Unconfirmed):
    """A mark for a group would replace grades. They can be kept instead."""

    def __init__(self, clash: clashes.Clash, others: int) -> None:
        super().__init__(clash)
        #: How many other answers the mark would reach.
        self.others = others


def decide(
    db: Session, question: Question, author: Viewer, group: Group, mark: Mark, reply: Reply, *, shown_own: bool = True
) -> Decision | None:
    """Give a mark to a group, found under the question's lock. Returns None if that changes nothing.

    She is not asked about her own grades if the row that she chose showed them as they are.
    """
    scope = group.scope
    if scope is None:
        raise UserError(N_("These answers differ, so grade them one wording at a time."))
    covered = _covered(group.entries, scope, mark)
    answer_ids = [entry.id for entry in covered]
    clash = clashes.of_giving(db, author, scope, answer_ids, mark)
    # A search cuts across her groups, so the grades among its matches were given with other answers in mind.
    asked = clash.with_colleagues if shown_own and scope != Scope.MATCHES else clash
    if asked and not reply.settles(asked):
        reached = sum(standing.would_yield(entry.scope, scope) for entry in covered)
        raise Overruling(asked, others=reached - len(asked))
    if reply.choice == KEEP:
        answer_ids = sorted(set(answer_ids) - asked.answer_ids)
        clash = clashes.of_giving(db, author, scope, answer_ids, mark)
    return give(db, question, author, scope, answer_ids, mark, confirmed=clash.seal)


def _covered(entries: list[Entry], scope: Scope, mark: Mark) -> list[Entry]:
    if scope >= Scope.WORDING:
        return entries
    # A late answer must not get the group's mark while those who wrote the same were singled out for another.
    narrower = (entry for entry in entries if not standing.would_yield(entry.scope, scope))
    singled_out = {entry.wording for entry in narrower if entry.scope != Scope.ANSWER and entry.mark_id != mark.id}
    # The text of an answer with a picture or a file does not say what it is worth.
    readable = [entry for entry in entries if not entry.attached]
    return [entry for entry in readable if entry.mark_id or entry.wording not in singled_out]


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
    return give_together(db, question, author, scope, [(mark, answer_ids)], confirmed=confirmed)


def give_together(
    db: Session, question: Question, author: Viewer, scope: Scope, gifts: Sequence[Gift], *, confirmed: str | None
) -> Decision | None:
    """As `give`, for several marks in one step. Returns the step's first decision."""
    db.flush()
    clash_of(db, author, scope, gifts).check(confirmed)
    first = None
    for mark, answer_ids in gifts:
        if _is_news(db, author, scope, answer_ids, mark):
            decision = record(db, question, author, scope, answer_ids, mark)
            decision.step_id = first.id if first else None
            first = first or decision
    return first


def clash_of(db: Session, author: Viewer, scope: Scope, gifts: Sequence[Gift]) -> clashes.Clash:
    each = (clashes.of_giving(db, author, scope, answer_ids, mark) for mark, answer_ids in gifts)
    return sum(each, clashes.Clash())


def clear(
    db: Session, question: Question, author: Viewer, group: Group, criterion: Criterion, *, confirmed: str | None
) -> Decision | None:
    """Take away the exceptions within a group or, if it has none, its own mark. Wider decisions then show again."""
    scopes = {entry.scope for entry in group.entries if entry.scope}
    if not scopes:
        return None
    exceptions = [scope for scope in scopes if scope > (group.scope or 0)]
    scope = min(exceptions) if exceptions else max(scopes)
    answer_ids = [entry.id for entry in group.entries if (entry.scope or 0) >= scope]
    clash = clashes.of_clearing(db, author, scope, answer_ids, criterion)
    # The row of one wording shows all of her own that it would lose.
    asked = clash.with_colleagues if (group.scope or 0) >= Scope.WORDING else clash
    asked.check(confirmed)
    decision = _log(db, question, author, Decision(criterion_id=criterion.id, scope=scope), answer_ids)
    standing.settle(db, standing.covered_by([decision.id]))
    return decision


def _is_news(db: Session, author: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark) -> bool:
    """Whether it would win on some answer that does not have just this decision from her already."""
    the_same = (Standing.mark_id == mark.id) & (Standing.scope == scope) & (Standing.grader_id == author.id)
    unmoved = exists().where(standing.on(mark.criterion), the_same | ~standing.yields_to(scope))
    changing = select(Answer.id).where(~unmoved).limit(1)
    return any(db.scalar(changing.where(Answer.id.in_(batch))) for batch in batches(answer_ids))


def set_undone(
    db: Session, author: Viewer, decision_ids: Collection[int], *, undone: bool, confirmed: str | None
) -> None:
    """Undo or redo decisions together, through the clash check. The caller holds their questions' locks."""
    if cause := obstacle(db, author, decision_ids, undone=undone):
        raise UserError(cause)
    clashes.of_reversing(db, author, decision_ids, undone=undone).check(confirmed)
    turning = select(Decision.id).where(Decision.id.in_(decision_ids), standing.is_undone() != undone)
    for decision_id in db.scalars(turning).all():
        db.add(Reversal(decision_id=decision_id, author_id=author.id, undone=undone))
    db.flush()
    standing.settle(db, standing.covered_by(decision_ids))


def obstacle(db: Session, author: Viewer, decision_ids: Collection[int], *, undone: bool) -> str | None:
    """Why she cannot undo or redo these decisions, if she cannot."""
    beyond = exists().where(Answer.id.in_(standing.covered_by(decision_ids)), ~author.sees(Answer.person_id))
    if author.limited and db.scalar(select(beyond)):
        return N_("That mark went to students whom you no longer see, so you cannot undo or redo it.")
    deleted = exists().where(Decision.id.in_(decision_ids), Decision.mark_id == Mark.id, Mark.removed)
    if not undone and db.scalar(select(deleted)):
        return N_("This question has no such mark.")
    return None


def record(
    db: Session, question: Question, author: Viewer, scope: Scope, answer_ids: Sequence[int], mark: Mark
) -> Decision:
    """Log a decision that has passed the clash check. The caller holds the question's lock."""
    db.flush()
    decision = Decision(criterion_id=mark.criterion_id, mark_id=mark.id, scope=scope)
    _log(db, question, author, decision, answer_ids)
    standing.settle_newest(db, decision)
    return decision


def _log(db: Session, question: Question, author: Viewer, decision: Decision, answer_ids: Sequence[int]) -> Decision:
    decision.question_id = question.id
    decision.author_id = author.id
    decision.model_version = question.model_version
    db.add(decision)
    db.flush()
    for batch in batches(answer_ids):
        rows = select(literal(decision.id), Answer.id).where(Answer.id.in_(batch))
        db.connection().execute(insert(DecidedAnswer).from_select(["decision_id", "answer_id"], rows))
    return decision
