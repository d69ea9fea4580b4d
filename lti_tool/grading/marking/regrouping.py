"""Making a question's groups afresh, and taking that back. It changes no grade, but it drops teachers' moves."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from sqlalchemy import exists, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Person
from lti_tool.db.edits import Edit, EditKind
from lti_tool.db.locks import lock
from lti_tool.fingerprints import fingerprint
from lti_tool.grading.marking import edits, group_layout, reanalysis, standing
from lti_tool.grading.marking.engine_settings import options_of
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError


@dataclass(frozen=True)
class Moves:
    """Moved answers that would lose their places. It holds no database rows, so it can be shown after a rollback."""

    #: How many each colleague moved, by name.
    theirs: Counter[str]
    own: int
    #: Those whose move is older than the log.
    unsigned: int
    seal: str

    def __len__(self) -> int:
        return self.theirs.total() + self.own + self.unsigned

    def check(self, confirmed: str | None) -> None:
        if self and confirmed != self.seal:
            raise Unconfirmed(self)


class Unconfirmed(UserError):
    """Regrouping would drop moves that its author has not been shown."""

    def __init__(self, moves: Moves) -> None:
        super().__init__(N_("This would drop moves between groups (%(count)s), so nothing was done."), count=len(moves))
        self.moves = moves


def start(db: Session, author: Viewer, questions: Iterable[Question], *, confirmed: str | None) -> list[Edit]:
    """Regroup these questions. `confirmed` is the seal of the moves that were shown. Returns the steps it made."""
    author.check_sees_everyone()
    by_id = sorted(questions, key=lambda question: question.id)
    for question in by_id:
        lock(db, question)
    affected = [question for question in by_id if _has_settled_groups(db, question) and not _is_waiting(question)]
    movers: dict[int, int | None] = {}
    for question in affected:
        movers |= _movers(db, question)
    _moves(db, author, movers).check(confirmed)

    steps = []
    for question in affected:
        previous = edits.latest_regrouping(db, question)
        steps.append(edits.record(db, question, author, EditKind.REGROUP, previous, _groups(db, question)))
    for question in by_id:
        if question in affected or _is_waiting(question):
            question.regroups_asked += 1
        reanalysis.request(db, question.id)
    return steps


def call_off(db: Session, question: Question, author: Viewer) -> None:
    """Undo a regrouping that the worker has not finished. The caller holds the question's lock, here and below."""
    if not _is_waiting(question):
        return
    if regrouping_id := edits.latest_regrouping(db, question):
        edits.record_reversal(db, db.get_one(Edit, regrouping_id), author, undone=True, before=_groups(db, question))
    question.regroups_done = question.regroups_asked


def can_reverse(db: Session, question: Question, regrouping: Edit, *, undone: bool) -> bool:
    """Not once a colleague has regrouped after it."""
    return edits.latest_regrouping(db, question) == (regrouping.id if undone else regrouping.subject_id)


def reverse(
    db: Session, question: Question, author: Viewer, regrouping: Edit, *, undone: bool, confirmed: str | None
) -> None:
    """Put back the groups from before the regrouping, or from before its undo."""
    earlier = edits.displaced(db, regrouping)
    present = _groups(db, question)
    # Undoing one that the worker has not finished leaves every answer where it is.
    if not (undone and present["waiting"]):
        _moves(db, author, _movers(db, question)).check(confirmed)
    edits.record_reversal(db, regrouping, author, undone=undone, before=present)
    reanalysis.request(db, question.id)
    if earlier["waiting"]:
        question.regroups_asked += 1
        return
    question.regroups_done = question.regroups_asked
    # The analysis finds a place for the answers that have come in since.
    unplaced = update(Answer).values(cluster=None, subcluster=None, moved=False)
    db.connection().execute(unplaced.where(Answer.question_id == question.id))
    group_layout.write(db, earlier["spots"])
    question.clusters = []
    for number in group_layout.numbers(earlier["spots"]):
        group_layout.describe(question, number, misfit=number == earlier["misfits"])


def _is_waiting(question: Question) -> bool:
    return question.regroups_asked != question.regroups_done


def _has_settled_groups(db: Session, question: Question) -> bool:
    """Until someone grades or moves an answer, every analysis groups afresh anyway. Under pass/fail none does."""
    worked_on = exists().where(group_layout.placed(question), Answer.moved | standing.is_begun())
    return options_of(question).pipeline == "groups" and bool(db.scalar(select(worked_on)))


def _groups(db: Session, question: Question) -> edits.State:
    spots = group_layout.read(db, question)
    return {"spots": spots, "misfits": group_layout.misfits(question, spots), "waiting": _is_waiting(question)}


def _movers(db: Session, question: Question) -> dict[int, int | None]:
    """Who moved each moved answer, by its id."""
    logged = {}
    for move in edits.moves_in_force(db, question):
        logged.update(dict.fromkeys(group_layout.answers_in(move.before["spots"]), move.author_id))
    moved = db.scalars(select(Answer.id).where(group_layout.placed(question), Answer.moved))
    return {answer_id: logged.get(answer_id) for answer_id in moved}


def _moves(db: Session, viewer: Viewer, movers: dict[int, int | None]) -> Moves:
    counts = Counter(movers.values())
    theirs: Counter[str] = Counter()
    for person_id in counts.keys() - {viewer.id, None}:
        theirs[db.get_one(Person, person_id).label] += counts[person_id]
    seal = fingerprint(sorted(movers.items()))
    return Moves(theirs, own=counts[viewer.id], unsigned=counts[None], seal=seal)
