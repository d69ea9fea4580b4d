"""When a question is analysed again: after a change to its answers, its groups, or anything else the engine reads."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.tasks import Task
from lti_tool.grading.marking import engine_settings
from lti_tool.jobs import tasks


def request(db: Session, question_id: int, delay: float = 0) -> None:
    """Changes that come within `delay` seconds share one analysis."""
    tasks.request(db, tasks.Kind.ANALYSE, question_id, delay)


@contextmanager
def if_changed(db: Session, questions: Iterable[Question]) -> Iterator[None]:
    """Wrap whatever may change the text, key or settings of these questions, also through their activity or course."""
    before = {question: engine_settings.given_to_the_engine(question) for question in questions}
    yield
    for question, old in before.items():
        if engine_settings.given_to_the_engine(question) != old and has_answers(db, question):
            request(db, question.id)


def task_of(db: Session, question: Question) -> Task | None:
    return tasks.find(db, tasks.Kind.ANALYSE, question.id)


def has_answers(db: Session, question: Question) -> bool:
    return bool(db.scalar(select(exists().where(Answer.question_id == question.id))))
