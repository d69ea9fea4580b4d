"""Moving, splitting and merging groups. No grade changes: decisions name answers, not groups."""

from sqlalchemy import select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches, lock
from lti_tool.db.decisions import Scope
from lti_tool.grading import tasks
from lti_tool.grading.board import Group, split
from lti_tool.messages import N_, UserError


def move(db: Session, question: Question, group: Group, destination: Group | None) -> int:
    """Put a wording, a subcluster or a whole cluster in another cluster, or in a new one. Returns its number.

    The caller holds the question's lock.
    """
    if group.scope in (None, Scope.ANSWER, Scope.SUGGESTIONS) or not all(entry.cluster for entry in group.entries):
        raise UserError(N_("Choose a wording, a subgroup or a group to move."))
    if destination is None:
        number = _make_room(db, question)
    elif destination.scope == Scope.CLUSTER and not f"{group.key}-".startswith(f"{destination.key}-"):
        number = destination.entries[0].cluster or 0
    else:
        raise UserError(N_("Choose another group to move it to."))

    here = select(Answer.subcluster, Answer.moved).filter_by(question_id=question.id, current=True, cluster=number)
    present = db.execute(here.distinct()).all()
    last = max((subcluster or 0 for subcluster, _ in present), default=0)
    # Single wordings gather in one subcluster. Subclusters stay apart, so that a merge can be taken back.
    gathers = group.scope == Scope.WORDING and {moved for sub, moved in present if sub == last} == {True}
    parts = split(group.entries, lambda entry: (entry.subcluster or 0) if group.scope == Scope.CLUSTER else 0)
    for subcluster, part in enumerate(sorted(parts), last if gathers else last + 1):
        for ids in batches([entry.id for entry in parts[part]]):
            place = {"cluster": number, "subcluster": subcluster, "moved": True}
            db.connection().execute(update(Answer).where(Answer.id.in_(ids)).values(place))
    # This is her later wish, so a regrouping that she asked for before it is called off.
    question.regroups_done = question.regroups_asked
    tasks.request(db, tasks.Kind.ANALYSE, question.id)
    return number


def regroup(db: Session, question: Question) -> None:
    """Make the groups afresh. No grade changes: decisions name answers, not groups."""
    lock(db, question)
    question.regroups_asked += 1
    tasks.request(db, tasks.Kind.ANALYSE, question.id)


def _make_room(db: Session, question: Question) -> int:
    """The number for a new cluster. The misfits stay last, which is where the engine looks for them."""
    placed = select(Answer.cluster).filter_by(question_id=question.id, current=True).where(Answer.cluster.is_not(None))
    last = max(number or 0 for number in db.scalars(placed.distinct()))
    described = [cluster for cluster in question.clusters if cluster["number"] <= last]
    # Said here, or the next analysis might take a small last cluster for the misfits'.
    new = {"representative": "", "words": [], "misfits": False}
    if not any(cluster["number"] == last and cluster["misfits"] for cluster in described):
        question.clusters = [*described, new | {"number": last + 1}]
        return last + 1
    db.connection().execute(update(Answer).filter_by(question_id=question.id, cluster=last).values(cluster=last + 1))
    *others, misfits = sorted(described, key=lambda cluster: cluster["number"])
    question.clusters = [*others, new | {"number": last}, misfits | {"number": last + 1}]
    return last
