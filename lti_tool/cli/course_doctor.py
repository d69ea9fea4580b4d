"""What `groupgrade doctor` checks with the help of courses: all of one, or the addresses of each platform's."""

import shlex
from collections.abc import Iterator
from importlib.metadata import version

import click
from sqlalchemy import func, or_, select
from sqlalchemy.orm import Session

from lti_tool.cli import BadInput
from lti_tool.db.courses import Course, Person
from lti_tool.db.platforms import Platform
from lti_tool.lms.registration import origin
from lti_tool.platforms import platform_checks
from lti_tool.platforms.course_trial import CourseTrial
from lti_tool.runtime.registrations import registration_of
from lti_tool.runtime.tool import Tool

_WARNING = (
    "%(student)s gets full marks and a comment in “%(course)s”, wherever they have no grade yet, in the name of "
    "%(teacher)s. The tool cannot take that back. Is this a test course?"
)


def checks(
    tool: Tool, number: int, teacher: str | None, student: str | None, *, asks: bool
) -> Iterator[tuple[str, bool, str]]:
    """What was checked, whether it passed, and how to mend it. Only the question, on standard error, names anyone."""
    with tool.session() as db:
        course = db.get(Course, number)
        if course is None or course.platform.removed:
            raise BadInput("Open groupgrade in the course, then take its number from `groupgrade privacy courses`.")
        staff = _teacher(db, course, teacher)
        trial = CourseTrial(tool, db, staff)
        graded = None if student is None else trial.student_called(student)
        if graded and asks:
            names = {"student": graded.name or student, "course": course.title, "teacher": staff.label}
            click.confirm(_WARNING % names, abort=True, err=True)
        click.echo(f"groupgrade {version('groupgrade')} with {course.platform.family or 'an unknown LMS'}")
        for subject, passed, remedy in of_platform(tool, db, course.platform):
            yield f"Platform: {subject}", passed, remedy
        for subject, passed, detail in trial.findings(graded):
            yield (f"{subject}: {detail}" if passed else subject), passed, detail


def of_platform(tool: Tool, db: Session, platform: Platform) -> list[tuple[str, bool, str]]:
    return [*platform_checks.check(tool, db, platform), _service_addresses(db, platform)]


def _service_addresses(db: Session, platform: Platform) -> tuple[str, bool, str]:
    """Canvas names its account's primary domain in them, so launches can work while releases and rosters do not."""
    rows = db.execute(select(Course.roster_url, Course.columns_url).filter_by(platform_id=platform.id))
    named = {origin(url) for row in rows for url in row if url}
    unknown = sorted(named - registration_of(platform).origins)
    remedy = f"Its launches name {', '.join(unknown)}. If that is the LMS's own, run: {_adding(platform, unknown)}"
    return "the addresses of its services are registered", not unknown, remedy


def _adding(platform: Platform, sites: list[str]) -> str:
    """The command that registers it as it is, with these sites too."""
    options = [
        ("--issuer", platform.issuer),
        ("--client-id", platform.client_id),
        ("--auth-url", platform.auth_url),
        ("--token-url", platform.token_url),
        ("--jwks-url", platform.jwks_url),
        *(("--deployment-id", deployment) for deployment in platform.deployment_ids),
        *(("--site", site) for site in (*platform.sites, *sites)),
    ]
    return shlex.join(["groupgrade", "platform", "add", *(word for option in options for word in option)])


def _teacher(db: Session, course: Course, identifier: str | None) -> Person:
    """Without an identifier, whoever opened the tool there last."""
    staff = select(Person).filter_by(course_id=course.id, role="staff").order_by(Person.launched_at.desc().nulls_last())
    if identifier is not None:
        by_email = func.lower(func.nullif(Person.email, "")) == identifier.lower()
        staff = staff.where(or_(Person.lms_id == identifier, Person.native_id == identifier, by_email))
    if found := db.scalar(staff.limit(1)):
        return found
    raise BadInput("No such teacher has opened groupgrade in this course.")
