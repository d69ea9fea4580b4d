"""How far the grading of a question has got, among the answers that one member of staff sees."""

from collections import Counter

from sqlalchemy import ColumnElement, func, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.decisions import Standing
from lti_tool.grading.marking import standing
from lti_tool.grading.people.visibility import Viewer


def tally(db: Session, question: Question, viewer: Viewer) -> tuple[int, int]:
    """How many answers are graded on every criterion, and how many there are."""
    counts = select(func.count().filter(standing.is_graded()), func.count(Answer.id))
    graded, answered = db.execute(counts.where(_seen(question, viewer))).one()
    return graded, answered


def decided(db: Session, question: Question, viewer: Viewer) -> Counter[int]:
    """How many answers have a mark on each criterion, by its id."""
    counts = select(Standing.criterion_id, func.count()).join(Answer).where(_seen(question, viewer))
    return Counter(dict(db.execute(counts.group_by(Standing.criterion_id)).all()))


def in_order(db: Session, question: Question, viewer: Viewer) -> dict[int, bool]:
    """Whether each answer is graded, by its id."""
    each = select(Answer.id, standing.is_graded()).where(_seen(question, viewer))
    return dict(db.execute(each.order_by(Answer.id)).all())


def _seen(question: Question, viewer: Viewer) -> ColumnElement[bool]:
    return (Answer.question_id == question.id) & Answer.current & viewer.sees(Answer.person_id)
