"""`groupgrade doctor`."""

from collections.abc import Iterator
from pathlib import Path

import click
import requests

from lti_tool.cli import course_doctor
from lti_tool.cli.startup import ROW_NUMBER, data_dir_option, open_existing_tool, read_settings
from lti_tool.db.courses import Course
from lti_tool.engines import engine_for
from lti_tool.jobs.health import health
from lti_tool.lms.registration import check_address
from lti_tool.messages import UserError
from lti_tool.platforms import platform_checks, registry
from lti_tool.runtime.tool import Tool

#: What was checked, whether it passed, and how to mend it.
Check = tuple[str, bool, str]
#: Seconds to wait for the tool's own address.
_TIMEOUT = 10


@click.command()
@click.option("--course", type=ROW_NUMBER, help="A test course's number, from `groupgrade privacy courses`.")
@click.option("--teacher", help="In whose name: an LMS id or email address.  [default: who opened the tool there last]")
@click.option("--student", help="Also write a trial grade for this one student: an LMS id or email address.")
@click.option("--yes", is_flag=True, help="Do not ask before writing.")
@data_dir_option
def doctor(course: int | None, teacher: str | None, student: str | None, yes: bool, data_dir: Path | None) -> None:
    """Check the database, keys, queue, models and each platform, and say how to mend what fails.

    With --course, try instead all that the tool reads from that course, and print a report without personal data.
    """
    if course is None and (teacher, student) != (None, None):
        raise click.UsageError("--teacher and --student need --course.")
    tool = open_existing_tool(read_settings(data_dir=data_dir))
    checks = course_doctor.checks(tool, course, teacher, student, asks=not yes) if course else _checks(tool)
    failed = False
    for subject, passed, remedy in checks:
        click.echo(f"ok    {subject}" if passed else f"FAIL  {subject}\n      {remedy}")
        failed |= not passed
    with tool.session() as db:
        for platform in [db.get_one(Course, course).platform] if course else registry.active(db):
            for warning in platform_checks.warnings(tool, platform):
                click.echo(f"warn  Platform {platform.id}: {warning}")
    raise SystemExit(int(failed))


def _checks(tool: Tool) -> Iterator[Check]:
    up = health(tool)
    yield "The database is migrated, and the secret opens the signing key", up["database"], "Check the database."
    yield "The queue answers", up["queue"], "Start `groupgrade serve`, or check GROUPGRADE_REDIS_URL."
    yield "Model and LMS workers are running", up["workers"], "Start `groupgrade serve` or `groupgrade worker`."
    yield _models(tool)
    yield _address(tool)
    with tool.session() as db:
        registered = registry.active(db)
        yield "An LMS is registered", bool(registered), "See `groupgrade platform --help`."
        for platform in registered:
            for subject, passed, remedy in course_doctor.of_platform(tool, db, platform):
                yield f"Platform {platform.id}: {subject}", passed, remedy


def _models(tool: Tool) -> Check:
    from nlp.models import ModelError
    from nlp.types import Answer, Question

    subject = "The models load and run"
    try:
        # A plain contradiction goes to both entailment models.
        engine_for(tool.settings).analyse(Question("Which colour?", ("It is blue",)), [Answer("It is not blue")])
    except ModelError as error:
        return subject, False, str(error)
    return subject, True, ""


def _address(tool: Tool) -> Check:
    url = f"{tool.settings.base_url}/lti/jwks"
    subject = f"This tool's public keys are at {url}"
    try:
        check_address(url)
        reply = requests.get(url, timeout=_TIMEOUT, allow_redirects=False)
        published = [key["kid"] for key in reply.json()["keys"]]
    except (UserError, requests.RequestException, LookupError, TypeError) as error:
        cause = error if isinstance(error, UserError) else f"No keys came back ({type(error).__name__})."
        return subject, False, f"{cause} Check GROUPGRADE_BASE_URL, the proxy and its certificate."
    return subject, tool.signing_key().kid in published, "Another installation answers there."
