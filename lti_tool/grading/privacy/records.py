"""What is stored about a student or a course, and the log of who decided and released what."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import ColumnElement, LargeBinary, Table, select
from sqlalchemy.orm import Session, aliased

from lti_tool.db.activities import Activity, Mark, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course, Person
from lti_tool.db.decisions import DecidedAnswer, Decision, Reversal, Scope
from lti_tool.db.releases import Delivery, Release
from lti_tool.grading.privacy.erasure import rows_of_course, rows_of_people

LOG_COLUMNS = (
    "time",
    "event",
    "by",
    "activity",
    "question",
    "student",
    "decision",
    "scope",
    "mark",
    "points",
    "model",
    "state",
)
#: Sign-ins and vectors say nothing that the other tables do not.
_LEFT_OUT = ("visit", "model_output", "chunk")


def of_course(db: Session, course: Course) -> dict[str, list[dict[str, Any]]]:
    return _read(db, rows_of_course(course))


def of_person(db: Session, person: Person) -> dict[str, list[dict[str, Any]]]:
    """With the prompts and marks that the rows refer to, but no key and nobody else's words."""
    records = _read(db, rows_of_people(Person.id == person.id))
    for answer in records.get("answer", []):
        del answer["nearest"]
    own = select(Answer).filter_by(person_id=person.id).subquery()
    context = {
        "question": select(Question.id, Question.prompt, Question.points).where(
            Question.id.in_(select(own.c.question_id))
        ),
        "mark": select(Mark.id, Mark.name, Mark.points, Mark.feedback).where(Mark.id.in_(select(own.c.mark_id))),
    }
    return records | {name: [dict(row) for row in db.execute(query).mappings()] for name, query in context.items()}


def log(db: Session, course: Course) -> list[list[str]]:
    """One row per student and event, oldest first, in `LOG_COLUMNS`. Marks are shown as they are worded now."""
    events = sorted(_events(db, course), key=lambda event: event["time"])
    return [["" if event.get(name) is None else str(event[name]) for name in LOG_COLUMNS] for event in events]


def _read(db: Session, rows: dict[Table, ColumnElement[bool]]) -> dict[str, list[dict[str, Any]]]:
    records = {}
    for table, condition in rows.items():
        if table.name not in _LEFT_OUT:
            shown = (c for c in table.c if not isinstance(c.type, LargeBinary) and not c.name.startswith("sealed"))
            found = db.execute(select(*shown).where(condition).order_by(*table.primary_key)).mappings()
            records[table.name] = [dict(row) for row in found]
    return {name: found for name, found in records.items() if found}


def _events(db: Session, course: Course) -> Iterator[dict[str, Any]]:
    author, student = aliased(Person), aliased(Person)
    people = (author.lms_id.label("by"), student.lms_id.label("student"), Activity.title.label("activity"))
    decided = (
        select(*people, (Question.position + 1).label("question"), Decision.id.label("decision"), Decision.scope)
        .add_columns(Mark.name.label("mark"), Mark.points, Decision.model_version.label("model"))
        .select_from(Decision)
        .join(Question, Decision.question_id == Question.id)
        .join(Question.activity)
        .join(Mark, Decision.mark_id == Mark.id)
        .join(DecidedAnswer, DecidedAnswer.decision_id == Decision.id)
        .join(Answer, DecidedAnswer.answer_id == Answer.id)
        .join(student, Answer.person_id == student.id)
        .where(Activity.course_id == course.id)
    )
    made = decided.add_columns(Decision.created_at.label("time")).join(author, Decision.author_id == author.id)
    for row in db.execute(made).mappings():
        yield {**row, "event": "decided", "scope": Scope(row["scope"]).name.lower()}
    reversed_ = decided.add_columns(Reversal.created_at.label("time"), Reversal.undone).join(
        Reversal, Reversal.decision_id == Decision.id
    )
    for row in db.execute(reversed_.join(author, Reversal.author_id == author.id)).mappings():
        yield {**row, "event": "undone" if row["undone"] else "redone", "scope": Scope(row["scope"]).name.lower()}
    released = (
        select(*people, Release.created_at.label("time"), Delivery.points, Delivery.state)
        .select_from(Delivery)
        .join(Release, Delivery.release_id == Release.id)
        .join(Activity, Delivery.activity_id == Activity.id)
        .join(author, Release.author_id == author.id)
        .join(student, Delivery.person_id == student.id)
        .where(Activity.course_id == course.id)
    )
    for row in db.execute(released).mappings():
        yield {**row, "event": "released"}
