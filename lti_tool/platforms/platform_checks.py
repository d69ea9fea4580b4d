"""Trying a platform's connection, for `groupgrade doctor`. The doctor speaks English."""

from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from email.utils import parsedate_to_datetime

from sqlalchemy.orm import Session

from lti_tool.db.platforms import Platform
from lti_tool.lms.connection import BACKDATING, Connection
from lti_tool.lms.dynamic_registration import SCOPE
from lti_tool.messages import UserError
from lti_tool.platforms import credentials
from lti_tool.runtime.tool import Tool

#: Seconds. An LMS that is further behind than the tool dates its requests back refuses them, so warn a little before.
MOST_SKEW = BACKDATING - 5
#: Moodle's form gives a token 30 days unless it is told otherwise, so such a token is warned of from the first day.
EXPIRY_NOTICE = timedelta(days=45)


def check(tool: Tool, db: Session, platform: Platform) -> list[tuple[str, bool, str]]:
    """What was checked, whether it passed, and how to mend it."""
    connection = tool.connection(platform)
    trials: dict[str, Callable[[], str | None]] = {
        "public keys": connection.check_keys,
        "clock": lambda: _clock(connection),
        "access token for grades and the roster": lambda: connection.check_grant(SCOPE),
    }
    if credentials.are_stored(platform):
        family = credentials.family_of(platform)
        trials[family.credentials_name] = lambda: family.check_credentials(credentials.access_to(tool, platform))
    results = []
    for name, trial in trials.items():
        try:
            fault = trial()
        except UserError as error:
            fault = str(error)
        results.append((name, not fault, fault or ""))
    return results


def warnings(tool: Tool, platform: Platform) -> list[str]:
    """What works now, but not for long or not as well as it could."""
    if not credentials.are_stored(platform):
        return []
    family = credentials.family_of(platform)
    access = credentials.access_to(tool, platform)
    try:
        end = family.credentials_expiry(access)
        advice = family.credentials_advice(access)
    except UserError:
        # `check` reports credentials that do not work.
        return []
    if end is None or end - datetime.now(UTC) > EXPIRY_NOTICE:
        return advice
    return [f"The token expires on {end:%Y-%m-%d}. Replace it with one that has no “Valid until” date.", *advice]


def _clock(connection: Connection) -> str | None:
    date = connection.send("GET", connection.registration.jwks_url).headers.get("Date")
    if not date:
        return None
    lms_time = parsedate_to_datetime(date).replace(tzinfo=UTC)
    skew = (lms_time - datetime.now(UTC)).total_seconds()
    if abs(skew) <= MOST_SKEW:
        return None
    return f"The LMS's clock is {abs(skew):.0f} s {'ahead' if skew > 0 else 'behind'}. Run NTP on both servers."
