"""Erasing a student or a course, and the retention period."""

import sqlite3
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timedelta
from typing import Any
from uuid import uuid4

from sqlalchemy import Column, ColumnElement, Table, delete, exists, select, true, union, update
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity, Question
from lti_tool.db.answers import Answer
from lti_tool.db.audits import Audit
from lti_tool.db.base import Base, now
from lti_tool.db.courses import ERASED, Course, Person, Visit
from lti_tool.db.graph import Rows, belonging_to, delete_rows
from lti_tool.db.locks import lock
from lti_tool.db.outputs import Chunk
from lti_tool.db.platforms import Grant
from lti_tool.db.suggestions import Suggestion
from lti_tool.db.tasks import Task, TaskState
from lti_tool.grading.marking import reanalysis
from lti_tool.grading.people import erased
from lti_tool.jobs import tasks
from lti_tool.jobs.kinds import Kind
from lti_tool.runtime.tool import Tool

#: Seconds for which emptying SQLite's log may wait for readers. Every writer waits as long.
_CHECKPOINT_WAIT = 0.05
#: Starts the name of an empty file for each erasure whose copies are still in that log.
_REMINDER = "erasure-unfinished-"
_TABLES = Base.metadata.tables
#: Columns that say whose row it is. Any other reference to a person says who acted, and is the course's history.
OWNERSHIP = ("person_id", "student_id", "staff_id")


def _names_an_actor(column: Column[Any]) -> bool:
    return column.references(_TABLES["person"].c.id) and column.name not in OWNERSHIP


def _holds_personal_data(table: Table) -> bool:
    return any(column.info.get("personal") for column in table.c)


def rows_of_people(which: ColumnElement[bool]) -> Rows:
    return belonging_to(_TABLES["person"], which, lambda column: not _names_an_actor(column))


def rows_of_course(course: Course) -> Rows:
    return belonging_to(_TABLES["course"], Course.id == course.id)


def derived_tables() -> list[Table]:
    """Those that hold personal data about a question's whole class."""
    personal = filter(_holds_personal_data, _TABLES.values())
    owned = rows_of_people(true())
    return [table for table in personal if "question_id" in table.c and table not in owned]


def erase_person(db: Session, person: Person) -> None:
    """For good: no later pull or roster of the course brings them back."""
    course = db.get_one(Course, person.course_id)
    lock(db, course)
    erased.remember(db, person)
    erase_people(db, course, Person.id == person.id)


def erase_people(db: Session, course: Course, which: ColumnElement[bool]) -> None:
    """Erase the course's people who meet the condition, and all that was derived from their answers."""
    which &= Person.course_id == course.id
    questions = _hold(db, course, which)
    rows = rows_of_people(which)
    del rows[_TABLES["person"]]
    delete_rows(db, rows)
    _delete_or_anonymise(db, which)
    _drop_unused_grants(db, course)
    _drop_uploads(db, course)
    derived = derived_tables()
    for question in questions:
        _forget_derived(db, question, derived)


def erase_course(db: Session, course: Course) -> None:
    erase_people(db, course, true())
    delete_rows(db, rows_of_course(course))


def apply_retention(tool: Tool) -> None:
    """Erase the people of each course to which nothing was added in the retention period. Questions and marks stay."""
    if not tool.settings.retention_days:
        return
    since = now() - timedelta(days=tool.settings.retention_days)
    with tool.session() as db:
        holds_people = exists().where(Person.course_id == Course.id, erased.NOT_ERASED)
        in_use = exists().where(Visit.course_id == Course.id, Visit.expires_at > since)
        for course in db.scalars(select(Course).where(holds_people, ~in_use, Course.created_at < since)).all():
            if not _added_to_since(db, course, since):
                erase_people(db, course, true())
                commit(tool, db)


def commit(tool: Tool, db: Session) -> None:
    """Commit an erasure. SQLite's files keep copies of its rows until `clear_copies` has succeeded."""
    tasks.commit(tool, db)
    if tool.database.dialect.name == "sqlite":
        (tool.settings.data_dir / f"{_REMINDER}{uuid4().hex}").touch()


def clear_copies(tool: Tool) -> bool:
    """Empty SQLite's write-ahead log after an erasure. False while a reader from before the erasure needs it."""
    reminders = list(tool.settings.data_dir.glob(f"{_REMINDER}*"))
    if not reminders:
        return True
    with closing(sqlite3.connect(tool.database.url.database or "", timeout=_CHECKPOINT_WAIT)) as connection:
        ((blocked, _, _),) = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    if blocked:
        return False
    for reminder in reminders:
        reminder.unlink(missing_ok=True)
    return True


def _hold(db: Session, course: Course, which: ColumnElement[bool]) -> Sequence[Question]:
    """Keep out whatever could store more about these people. Returns the questions that their erasure touches."""
    lock(db, course)
    lock(db, *db.scalars(select(Activity).filter_by(course_id=course.id)))
    # Those they answered, and those in other courses that learn from their answers as examples.
    rows = rows_of_people(which)
    mentions = [select(table.c.question_id).where(rows[table]) for table in rows if "question_id" in table.c]
    questions = db.scalars(select(Question).where(Question.id.in_(union(*mentions))).order_by(Question.id)).all()
    lock(db, *questions)
    return questions


def _delete_or_anonymise(db: Session, which: ColumnElement[bool]) -> None:
    """Someone who graded stays in the history, as nobody in particular."""
    db.execute(update(Audit).where(Audit.releaser_id.in_(select(Person.id).where(which))).values(releaser_id=None))
    actor_columns = [column for table in _TABLES.values() for column in table.c if _names_an_actor(column)]
    never_acted = [~exists().where(column == Person.id) for column in actor_columns]
    db.execute(delete(Person).where(which, *never_acted))
    for person in db.scalars(select(Person).where(which)).all():
        person.lms_id = f"{ERASED}{person.id}"
        person.name = person.email = ""
        person.native_id = person.sections = person.role = None


def _drop_unused_grants(db: Session, course: Course) -> None:
    """A teacher's consent serves all her courses, and goes with the last of them."""
    still_here = select(Person.lms_id).join(Course).filter_by(platform_id=course.platform_id)
    db.execute(delete(Grant).where(Grant.platform_id == course.platform_id, Grant.lms_id.not_in(still_here)))


def _drop_uploads(db: Session, course: Course) -> None:
    """A file that waits in its preview may hold anybody's rows."""
    uploads = _TABLES["upload"]
    activities = select(Activity.id).filter_by(course_id=course.id)
    delete_rows(db, belonging_to(uploads, uploads.c.activity_id.in_(activities)))


def _added_to_since(db: Session, course: Course, since: datetime) -> bool:
    for table, its_own in rows_of_course(course).items():
        if "created_at" in table.c and db.scalar(select(exists().where(its_own, table.c.created_at > since))):
            return True
    return False


def _forget_derived(db: Session, question: Question, derived: list[Table]) -> None:
    """Vectors and what was learned mix the whole class, so they all go, and are made again from who is left."""
    # A worker that is reading the old answers loses its claim, and so stores nothing more.
    running = update(Task).filter_by(state=TaskState.RUNNING).values(state=TaskState.QUEUED, job_id=None)
    chunks = select(Chunk.id).filter_by(question_id=question.id)
    db.execute(running.filter_by(kind=Kind.ANALYSE, subject_id=question.id))
    db.execute(running.filter_by(kind=Kind.READ).where(Task.subject_id.in_(chunks)))
    for table in derived:
        delete_rows(db, belonging_to(table, table.c.question_id == question.id))
    answers = select(Answer.id).filter_by(question_id=question.id)
    db.execute(update(Suggestion).where(Suggestion.answer_id.in_(answers)).values(nearest=None))
    question.clusters = []
    reanalysis.request(db, question.id)
