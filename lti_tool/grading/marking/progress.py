"""How far the grading of a question has got, among the answers that one member of staff sees."""

from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Standing
from lti_tool.grading.marking import standing
from lti_tool.grading.people.visibility import Viewer


class Tally(NamedTuple):
    answers: int = 0
    #: Those with a mark on every criterion.
    graded: int = 0


def tallies(db: Session, question_ids: Collection[int], viewer: Viewer) -> dict[int, Tally]:
    """By question id, for the questions that have answers."""
    counted = (
        select(Answer.question_id, func.count(), func.count().filter(standing.is_graded()))
        .where(Answer.question_id.in_(question_ids), Answer.current, viewer.sees(Answer.person_id))
        .group_by(Answer.question_id)
    )
    return {question_id: Tally(answers, graded) for question_id, answers, graded in db.execute(counted)}


def decided(db: Session, question: Question, viewer: Viewer) -> Counter[int]:
    """How many answers have a mark on each criterion, by its id."""
    counts = select(Standing.criterion_id, func.count()).join(Answer).where(seen(question, viewer))
    return Counter(dict(db.execute(counts.group_by(Standing.criterion_id)).all()))


def in_order(db: Session, question: Question, viewer: Viewer) -> dict[int, bool]:
    """Whether each answer is graded, by its id."""
    each = select(Answer.id, standing.is_graded()).where(seen(question, viewer))
    return dict(db.execute(each.order_by(Answer.id)).all())


def seen(question: Question, viewer: Viewer) -> ColumnElement[bool]:
    """For a query of answers: the question's current ones that she may see."""
    return (Answer.question_id == question.id) & Answer.current & viewer.sees(Answer.person_id)
