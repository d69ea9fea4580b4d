"""`groupgrade privacy`."""

import json
import sys
import time
from pathlib import Path

import click
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from lti_tool.cli import BadInput
from lti_tool.cli.startup import ROW_NUMBER, data_dir_option, open_existing_tool, read_settings
from lti_tool.db.courses import Course, Person
from lti_tool.files.output.csv_output import write_csv
from lti_tool.grading.privacy import erasure, records
from lti_tool.runtime.tool import Tool

#: Seconds for which an erasure waits for other readers of the database.
PATIENCE = 30
#: Seconds between its tries.
_PAUSE = 0.2
_STILL_READ = (
    "The rows are deleted, but the database's files still hold copies, because another program is reading them. "
    "Close it. A running groupgrade then removes the copies by itself, and so does running this command again."
)
_course_option = click.option("--course", "number", type=ROW_NUMBER, help="A number from `groupgrade privacy courses`.")
_student_option = click.option("--student", help="An LMS id or email address. Without --course, in every course.")


@click.group()
def privacy() -> None:
    """Export or erase what is stored about a student or a course."""


@privacy.command()
@data_dir_option
def courses(data_dir: Path | None) -> None:
    """Show each course's number, platform, LMS id and title."""
    with open_existing_tool(read_settings(data_dir=data_dir)).session() as db:
        for course in db.scalars(select(Course).order_by(Course.id)):
            click.echo(f"{course.id}\t{course.platform_id}\t{_shown(course.lms_id)}\t{_shown(course.title)}")


@privacy.command()
@_course_option
@_student_option
@data_dir_option
def export(number: int | None, student: str | None, data_dir: Path | None) -> None:
    """Write a student's or a whole course's data to standard output, as JSON."""
    with open_existing_tool(read_settings(data_dir=data_dir)).session() as db:
        if student is None:
            found: object = records.of_course(db, _course(db, number))
        else:
            people = _people(db, number, student)
            found = [{"course": _course_title(db, person), **records.of_person(db, person)} for person in people]
    click.echo(json.dumps(found, indent=1, ensure_ascii=False, default=str))


@privacy.command()
@_course_option
@_student_option
@click.option("--yes", is_flag=True, help="Do not ask.")
@data_dir_option
def erase(number: int | None, student: str | None, yes: bool, data_dir: Path | None) -> None:
    """Erase a student or a whole course, for good. Grades in the LMS stay."""
    tool = open_existing_tool(read_settings(data_dir=data_dir))
    erasure.clear_copies(tool)
    with tool.session() as db:
        people = [] if student is None else _people(db, number, student)
        targets = [f"{person.label} in {_course_title(db, person)}" for person in people]
        what = _shown("; ".join(targets) or f"all of {_course(db, number).title}")
        if not yes:
            click.confirm(f"Erase {what}?", abort=True)
        for person in people:
            erasure.erase_person(db, person)
            # One course at a time: a transaction that went on to the next would take its locks out of order.
            erasure.commit(tool, db)
        if student is None:
            erasure.erase_course(db, _course(db, number))
            erasure.commit(tool, db)
    _wait_until_gone(tool)
    click.echo(f"Erased {what}.")


@privacy.command()
@_course_option
@data_dir_option
def log(number: int | None, data_dir: Path | None) -> None:
    """Write who decided and released what, and with which model, to standard output as CSV."""
    with open_existing_tool(read_settings(data_dir=data_dir)).session() as db:
        write_csv(sys.stdout, [records.LOG_COLUMNS, *records.log(db, _course(db, number))])


def _wait_until_gone(tool: Tool) -> None:
    end = time.monotonic() + PATIENCE
    while not erasure.clear_copies(tool):
        if time.monotonic() > end:
            raise click.ClickException(_STILL_READ)
        time.sleep(_PAUSE)


def _shown(text: str) -> str:
    """Without control characters, which a terminal would obey."""
    return "".join(character if character.isprintable() else " " for character in text)


def _course(db: Session, number: int | None) -> Course:
    if course := db.get(Course, number or 0):
        return course
    raise BadInput("Give --course with a number from `groupgrade privacy courses`.")


def _course_title(db: Session, person: Person) -> str:
    return _course(db, person.course_id).title


def _people(db: Session, number: int | None, student: str) -> list[Person]:
    named = or_(Person.lms_id == student, Person.native_id == student, func.lower(Person.email) == student.lower())
    query = select(Person).where(named).order_by(Person.id)
    if student and number:
        query = query.filter_by(course_id=_course(db, number).id)
    # An empty name would match everyone who has no address.
    people = list(db.scalars(query)) if student else []
    if not people:
        raise BadInput(f"Nobody has the id or address “{student}”.")
    # User 7 of one Moodle is not user 7 of another, and a family may share an address.
    accounts = {(_course(db, person.course_id).platform_id, person.lms_id) for person in people}
    if len(accounts) > 1:
        raise BadInput(f"“{student}” names more than one person. Give --course, and an LMS id.")
    return people
