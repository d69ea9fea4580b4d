"""What is stored about a student or a course, and the log of who decided and released what."""

from collections.abc import Iterator
from typing import Any

from sqlalchemy import Column, Executable, LargeBinary, RowMapping, select
from sqlalchemy.orm import Session, aliased

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.courses import Course, Person
from lti_tool.db.decisions import DecidedAnswer, Decision, Remark, Reversal, Scope, Standing
from lti_tool.db.graph import Rows
from lti_tool.db.releases import Delivery, Release
from lti_tool.db.rubrics import Criterion, Mark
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
    "criterion",
    "comment",
)
#: Sign-ins and vectors say nothing that the other tables do not.
_LEFT_OUT = ("visit", "model_output", "chunk")
#: Starts the name of each column that is stored encrypted.
_ENCRYPTED = "sealed"


def of_course(db: Session, course: Course) -> dict[str, list[dict[str, Any]]]:
    return _read(db, rows_of_course(course))


def of_person(db: Session, person: Person) -> dict[str, list[dict[str, Any]]]:
    """With the prompts and marks that the rows refer to, but no key and nobody else's words."""
    records = _read(db, rows_of_people(Person.id == person.id))
    for suggestion in records.get("suggestion", []):
        del suggestion["nearest"]
    own = select(Answer).filter_by(person_id=person.id).subquery()
    questions = select(Question.id, Question.prompt, Question.points).where(Question.id.in_(select(own.c.question_id)))
    given = select(Standing.mark_id).where(Standing.answer_id.in_(select(own.c.id)))
    marks = select(Mark.id, Criterion.statement, Mark.name, Mark.points, Mark.feedback).join(Mark.criterion)
    marks = marks.where(Mark.id.in_(given))
    return records | {"question": _as_dicts(db, questions), "mark": _as_dicts(db, marks)}


def log(db: Session, course: Course) -> list[list[str]]:
    """One row per student and event, oldest first, in `LOG_COLUMNS`. Marks are shown as they are worded now."""
    events = sorted(_events(db, course), key=lambda event: event["time"])
    return [_log_row(event) for event in events]


def _log_row(event: dict[str, Any]) -> list[str]:
    values = map(event.get, LOG_COLUMNS)
    return ["" if value is None else str(value) for value in values]


def _read(db: Session, rows: Rows) -> dict[str, list[dict[str, Any]]]:
    records = {}
    for table, condition in rows.items():
        if table.name in _LEFT_OUT:
            continue
        readable = select(*filter(_is_readable, table.c))
        if found := _as_dicts(db, readable.where(condition).order_by(*table.primary_key)):
            records[table.name] = found
    return records


def _is_readable(column: Column[Any]) -> bool:
    return not isinstance(column.type, LargeBinary) and not column.name.startswith(_ENCRYPTED)


def _as_dicts(db: Session, query: Executable) -> list[dict[str, Any]]:
    return [dict(row) for row in db.execute(query).mappings()]


def _events(db: Session, course: Course) -> Iterator[dict[str, Any]]:
    author = aliased(Person)
    student = aliased(Person)
    people = (author.lms_id.label("by"), student.lms_id.label("student"), Activity.title.label("activity"))
    decided = (
        select(*people, (Question.position + 1).label("question"), Decision.id.label("decision"), Decision.scope)
        .add_columns(Decision.mark_id, Decision.model_version.label("model"), Criterion.statement.label("criterion"))
        .select_from(Decision)
        .join(Question, Decision.question_id == Question.id)
        .join(Question.activity)
        .join(Criterion, Decision.criterion_id == Criterion.id)
        .join(DecidedAnswer, DecidedAnswer.decision_id == Decision.id)
        .join(Answer, DecidedAnswer.answer_id == Answer.id)
        .join(student, Answer.person_id == student.id)
        .where(Activity.course_id == course.id)
    )
    marks = {mark.id: _named(mark) for mark in _marks_of(db, course)}
    made = decided.add_columns(Decision.created_at.label("time")).join(author, Decision.author_id == author.id)
    for row in db.execute(made).mappings():
        yield _about_a_decision(row, marks, "decided" if row["mark_id"] else "cleared")
    reversals = (
        decided.add_columns(Reversal.created_at.label("time"), Reversal.undone)
        .join(Reversal, Reversal.decision_id == Decision.id)
        .join(author, Reversal.author_id == author.id)
    )
    for row in db.execute(reversals).mappings():
        yield _about_a_decision(row, marks, "undone" if row["undone"] else "redone")
    remarked = (
        select(*people, (Question.position + 1).label("question"), Remark.created_at.label("time"), Remark.comment)
        .add_columns((Remark.adjustment * Question.points).label("adjustment"))
        .select_from(Remark)
        .join(Answer, Remark.answer_id == Answer.id)
        .join(Question, Answer.question_id == Question.id)
        .join(Question.activity)
        .join(author, Remark.author_id == author.id)
        .join(student, Answer.person_id == student.id)
        .where(Activity.course_id == course.id)
    )
    for row in db.execute(remarked).mappings():
        yield {**row, "event": "remarked", "points": round(row["adjustment"], 2)}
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


def _about_a_decision(row: RowMapping, marks: dict[int, dict[str, Any]], event: str) -> dict[str, Any]:
    return {**row, **marks.get(row["mark_id"], {}), "event": event, "scope": Scope(row["scope"]).name.lower()}


def _marks_of(db: Session, course: Course) -> Iterator[Mark]:
    criteria = select(Criterion).join(Question, Criterion.question_id == Question.id).join(Question.activity)
    for criterion in db.scalars(criteria.where(Activity.course_id == course.id)).all():
        yield from criterion.all_marks


def _named(mark: Mark) -> dict[str, Any]:
    name = mark.name
    if mark.criterion.is_item:
        name = "has it" if mark is mark.criterion.has else "lacks it"
    return {"mark": name, "points": mark.points}
