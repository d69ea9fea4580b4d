"""Trying a platform's connection, for `groupgrade doctor`. The doctor speaks English."""

from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from sqlalchemy.orm import Session

from lti_tool.db.platforms import Platform
from lti_tool.lms.connection import Connection
from lti_tool.lms.dynamic_registration import SCOPE
from lti_tool.lms.errors import ConsentNeeded
from lti_tool.messages import UserError
from lti_tool.platforms import credentials
from lti_tool.runtime.tool import Tool

#: Seconds. The tool dates its requests 30 seconds back, so an LMS further behind than that refuses them.
MOST_SKEW = 25


def check(tool: Tool, db: Session, platform: Platform) -> list[tuple[str, bool, str]]:
    """What was checked, whether it passed, and how to mend it."""
    connection = tool.connection(platform)
    trials: dict[str, Callable[[], str | None]] = {
        "public keys": connection.check_keys,
        "clock": lambda: _clock(connection),
        "access token for grades and the roster": lambda: connection.check_grant(SCOPE),
    }
    if platform.api_client_id:
        trials["API key"] = lambda: _api_key(tool, platform)
    elif platform.encrypted_secret:
        trials["service token and its functions"] = lambda: _service(tool, platform)
    results = []
    for name, trial in trials.items():
        try:
            fault = trial()
        except UserError as error:
            fault = str(error)
        results.append((name, not fault, fault or ""))
    return results


def _clock(connection: Connection) -> str | None:
    date = connection.send("GET", connection.registration.jwks_url).headers.get("Date")
    skew = (parsedate_to_datetime(date).replace(tzinfo=UTC) - datetime.now(UTC)).total_seconds() if date else 0
    if abs(skew) <= MOST_SKEW:
        return None
    return f"The LMS's clock is {abs(skew):.0f} s {'ahead' if skew > 0 else 'behind'}. Run NTP on both servers."


def _service(tool: Tool, platform: Platform) -> str | None:
    missing = credentials.moodle_service(tool, platform).missing_functions()
    return f"Add these functions to the external service in Moodle: {', '.join(missing)}." if missing else None


def _api_key(tool: Tool, platform: Platform) -> None:
    # Canvas looks at the key before the token, so a token that it has never given tests the key alone.
    with suppress(ConsentNeeded):
        credentials.canvas_key(tool, platform).refresh("none")
