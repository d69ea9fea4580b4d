"""Where answers sit among a question's groups: reading that, writing it, and numbering the groups."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import TypedDict

from sqlalchemy import ColumnElement, select, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.database import batches


class Spot(TypedDict):
    """Answers that share a subcluster, as the log stores them."""

    cluster: int
    subcluster: int | None
    moved: bool
    answer_ids: list[int]


def placed(question: Question) -> ColumnElement[bool]:
    """For a query of answers: the question's current ones that are in a group."""
    return (Answer.question_id == question.id) & Answer.current & Answer.cluster.is_not(None)


def read(db: Session, question: Question) -> list[Spot]:
    query = select(Answer.cluster, Answer.subcluster, Answer.moved, Answer.id).where(placed(question))
    members = defaultdict(list)
    for cluster, subcluster, moved, answer_id in db.connection().execute(query.order_by(Answer.id)):
        members[cluster or 0, subcluster, moved].append(answer_id)
    return [
        Spot(cluster=cluster, subcluster=subcluster, moved=moved, answer_ids=answer_ids)
        for (cluster, subcluster, moved), answer_ids in members.items()
    ]


def write(db: Session, spots: Iterable[Spot]) -> None:
    for spot in spots:
        put = update(Answer).values(cluster=spot["cluster"], subcluster=spot["subcluster"], moved=spot["moved"])
        for batch in batches(spot["answer_ids"]):
            db.connection().execute(put.where(Answer.id.in_(batch)))


def answers_in(spots: Iterable[Spot]) -> set[int]:
    return {answer_id for spot in spots for answer_id in spot["answer_ids"]}


def only(spots: Iterable[Spot], answer_ids: set[int]) -> list[Spot]:
    """The part of the spots that these answers take up."""
    narrowed = []
    for spot in spots:
        if kept := [answer_id for answer_id in spot["answer_ids"] if answer_id in answer_ids]:
            narrowed.append(spot | {"answer_ids": kept})
    return narrowed


def numbers(spots: Iterable[Spot]) -> set[int]:
    return {spot["cluster"] for spot in spots}


def misfits(question: Question, spots: Sequence[Spot]) -> int | None:
    """The number of the misfits' cluster, if it is among the spots."""
    described = {cluster["number"] for cluster in question.clusters if cluster["misfits"]}
    return max(described & numbers(spots), default=None)


def describe(question: Question, number: int, *, misfit: bool) -> None:
    """Say what kind of cluster it is, or the next analysis might take a small one for the misfits'."""
    others = [cluster for cluster in question.clusters if cluster["number"] != number]
    question.clusters = [*others, {"number": number, "representative": "", "words": [], "misfits": misfit}]


def add_cluster(db: Session, question: Question) -> int:
    """The number for a new cluster. The misfits stay last, which is where the engine looks for them."""
    spots = read(db, question)
    number = max(numbers(spots), default=0) + 1
    if misfits(question, spots) == number - 1:
        renumber(db, question, number - 1, number)
        number -= 1
    describe(question, number, misfit=False)
    return number


def renumber(db: Session, question: Question, old: int, new: int) -> None:
    db.connection().execute(update(Answer).filter_by(question_id=question.id, cluster=old).values(cluster=new))
    kept = (cluster for cluster in question.clusters if cluster["number"] != new)
    question.clusters = [cluster | {"number": new} if cluster["number"] == old else cluster for cluster in kept]
