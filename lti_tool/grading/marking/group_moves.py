"""Moving, splitting and merging groups, and taking that back. No grade changes: decisions name answers, not groups.

The caller holds the question's lock.
"""

from collections import defaultdict

from sqlalchemy import select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Scope
from lti_tool.db.edits import Edit, EditKind
from lti_tool.grading.marking import edits, group_layout, reanalysis, regrouping
from lti_tool.grading.marking.board import Board
from lti_tool.grading.marking.group_layout import Spot
from lti_tool.grading.marking.groups import Group
from lti_tool.grading.people.visibility import Viewer
from lti_tool.messages import N_, UserError

_MOVABLE = (Scope.CLUSTER, Scope.SUBCLUSTER, Scope.MATCHES, Scope.WORDING)


def cluster_named(board: Board, name: str) -> Group | None:
    """A destination is named by one of its answers, because a colleague may have renumbered the groups.

    None stands for a new cluster.
    """
    if name == "new":
        return None
    for cluster in board.clusters:
        if any(str(entry.id) == name for entry in cluster.entries):
            return cluster
    raise UserError(N_("Choose another group to move it to."))


def move(db: Session, question: Question, author: Viewer, group: Group, destination: Group | None) -> Edit | None:
    """Put a wording, a subcluster or a whole cluster in another cluster, or a new one. None if it is there already."""
    author.check_sees_everyone()
    if group.scope not in _MOVABLE or not all(entry.cluster for entry in group.entries):
        raise UserError(N_("Choose a wording, a subgroup or a group to move."))
    if destination is not None and destination.scope != Scope.CLUSTER:
        raise UserError(N_("Choose another group to move it to."))
    before = _whereabouts(db, question, {entry.id for entry in group.entries})
    origins = group_layout.numbers(before["spots"])
    number = destination.entries[0].cluster if destination else None
    emptied = set(before["emptied"]) - {before["misfits"]}
    is_a_cluster = len(origins) == 1 and origins <= emptied
    if origins == {number} or (destination is None and is_a_cluster):
        return None

    # This is the later wish, so a regrouping that was asked for before it is called off.
    regrouping.call_off(db, question, author)
    number = number or group_layout.add_cluster(db, question)
    group_layout.write(db, _arrivals(db, question, group, number))
    reanalysis.request(db, question.id)
    return edits.record(db, question, author, EditKind.MOVE, edits.latest_regrouping(db, question), before)


def still_placed_by(db: Session, question: Question, move: Edit) -> set[int]:
    """The move's answers that nobody has moved or regrouped since. Undo and redo leave the others alone."""
    if move.subject_id != edits.latest_regrouping(db, question):
        return set()
    answer_ids = group_layout.answers_in(move.before["spots"])
    same_groups = edits.in_force(question, EditKind.MOVE).filter_by(subject_id=move.subject_id)
    for later in db.scalars(same_groups.where(Edit.id > move.id)):
        answer_ids -= group_layout.answers_in(later.before["spots"])
    return answer_ids


def reverse(db: Session, question: Question, author: Viewer, move: Edit, *, undone: bool) -> None:
    """Put the answers back where they were before the move, or before its undo."""
    earlier = edits.displaced(db, move)
    spots = group_layout.only(earlier["spots"], still_placed_by(db, question, move))
    spots = _with_late_twins(db, question, spots)
    present = _whereabouts(db, question, group_layout.answers_in(spots))
    edits.record_reversal(db, move, author, undone=undone, before=present)

    for old_number in sorted(group_layout.numbers(spots)):
        number = _number_now(db, question, old_number, earlier)
        group_layout.write(db, [spot | {"cluster": number} for spot in spots if spot["cluster"] == old_number])
    _close_gap(db, question, present["emptied"])
    reanalysis.request(db, question.id)


def _whereabouts(db: Session, question: Question, answer_ids: set[int]) -> edits.State:
    """Where these answers are, which clusters they would leave empty, and which is the misfits'."""
    everyone = group_layout.read(db, question)
    staying = group_layout.only(everyone, group_layout.answers_in(everyone) - answer_ids)
    return {
        "spots": group_layout.only(everyone, answer_ids),
        "emptied": sorted(group_layout.numbers(everyone) - group_layout.numbers(staying)),
        "misfits": group_layout.misfits(question, everyone),
    }


def _arrivals(db: Session, question: Question, group: Group, number: int) -> list[Spot]:
    """Single wordings gather in one subcluster. A merged cluster's subclusters stay apart."""
    there = [spot for spot in group_layout.read(db, question) if spot["cluster"] == number]
    last = max((spot["subcluster"] or 0 for spot in there), default=0)
    last_is_gathered = {spot["moved"] for spot in there if spot["subcluster"] == last} == {True}
    first = last if group.scope == Scope.WORDING and last_is_gathered else last + 1
    parts = group.parts if group.scope == Scope.CLUSTER else [group]
    return [
        Spot(cluster=number, subcluster=subcluster, moved=True, answer_ids=[entry.id for entry in part.entries])
        for subcluster, part in enumerate(parts, first)
    ]


def _with_late_twins(db: Session, question: Question, spots: list[Spot]) -> list[Spot]:
    """An answer that came in since goes with the others of its wording."""
    wordings = dict(db.execute(select(Answer.id, Answer.wording).where(group_layout.placed(question))).all())
    twins = defaultdict(list)
    for answer_id, wording in wordings.items():
        twins[wording].append(answer_id)
    widened = []
    for spot in group_layout.only(spots, set(wordings)):
        own = {wordings[answer_id] for answer_id in spot["answer_ids"]}
        widened.append(spot | {"answer_ids": [answer_id for wording in own for answer_id in twins[wording]]})
    return widened


def _number_now(db: Session, question: Question, number: int, earlier: edits.State) -> int:
    """Today's number for a cluster of `earlier`. One that is gone is made again."""
    everyone = group_layout.read(db, question)
    misfits = group_layout.misfits(question, everyone)
    was_misfits = number == earlier["misfits"]
    if was_misfits and misfits:
        return misfits
    in_use = number in group_layout.numbers(everyone)
    if in_use and number != misfits and number not in earlier["emptied"]:
        return number
    if in_use or (misfits and number > misfits):
        number = group_layout.add_cluster(db, question)
    group_layout.describe(question, number, misfit=was_misfits)
    return number


def _close_gap(db: Session, question: Question, emptied: list[int]) -> None:
    """The misfits take back the number that they gave up for a cluster which is now gone."""
    everyone = group_layout.read(db, question)
    misfits = group_layout.misfits(question, everyone)
    if misfits and misfits - 1 in set(emptied) - group_layout.numbers(everyone):
        group_layout.renumber(db, question, misfits, misfits - 1)
