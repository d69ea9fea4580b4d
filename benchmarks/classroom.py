"""A question and its teacher in a database in memory, for benchmarks that go through the grading functions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from sqlalchemy import insert
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.base import Base
from lti_tool.db.courses import Course, Person
from lti_tool.db.database import connect
from lti_tool.grading.marking import rubrics
from lti_tool.grading.people.visibility import Viewer, viewer_of
from nlp.reading.wording import wording_of


class Classroom(NamedTuple):
    db: Session
    question: Question
    teacher: Viewer


@contextmanager
def classroom(texts: Sequence[str], items: Sequence[tuple[str, float]] = ()) -> Iterator[Classroom]:
    """The answers' ids count from 1. `items` are statements and their points; with none it is graded as a whole."""
    database = connect("sqlite://")
    Base.metadata.create_all(database)
    with Session(database, expire_on_commit=False) as db:
        # No platform or student is needed.
        db.connection().exec_driver_sql("PRAGMA foreign_keys=OFF")
        activity = Activity(course=Course(platform_id=1, lms_id="c"), title="")
        question = Question(activity=activity, position=0, prompt="", points=1)
        question.all_criteria = rubrics.first_criteria(1, "en")
        teacher = Person(course_id=1, lms_id="t")
        db.add_all([question, teacher])
        db.flush()
        rubrics.apply(db, question, rubrics.Draft(1, tuple(rubrics.item(*item) for item in items)))
        answers = [
            {"id": number, "person_id": number, "question_id": question.id, "text": text, "wording": wording_of(text)}
            for number, text in enumerate(texts, 1)
        ]
        db.execute(insert(Answer), answers)
        yield Classroom(db, question, viewer_of(db, teacher, activity))
    database.dispose()
