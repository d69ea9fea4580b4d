"""An activity's closing time, which the teacher types on her own clock."""

from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from lti_tool.db.activities import Activity
from lti_tool.db.base import now
from lti_tool.db.courses import Visit
from lti_tool.messages import N_, UserError

#: As a browser's `datetime-local` field sends it.
_TYPED = "%Y-%m-%dT%H:%M"
#: Any other year is a slip of the finger.
_YEARS = range(2000, 2200)

PAST = N_("That time is past, so nobody could hand in any more. Choose another, or confirm it.")


@cache
def time_zones() -> list[str]:
    return sorted(zone for zone in available_timezones() if "/" in zone or zone == "UTC")


def shown(activity: Activity) -> str:
    if activity.closes_at is None:
        return ""
    return activity.closes_at.astimezone(ZoneInfo(activity.time_zone)).strftime(_TYPED)


def set_time(activity: Activity, typed: str, time_zone: str, *, may_be_past: bool) -> None:
    if not typed:
        activity.closes_at = None
        return
    if time_zone not in time_zones():
        raise UserError(N_("Choose the time zone of the closing time."))
    try:
        # When the clocks go back a time comes twice, and students get the later one.
        local = datetime.strptime(typed, _TYPED).replace(tzinfo=ZoneInfo(time_zone), fold=1)
    except ValueError:
        local = None
    if local is None or local.year not in _YEARS:
        raise UserError(N_("Give the closing time as a date and a time of day."))
    moment = local.astimezone(UTC)
    if moment.astimezone(local.tzinfo).time() != local.time():
        raise UserError(N_("The clocks skip that closing time when summer time begins. Choose another."))
    if moment <= now() and moment != activity.closes_at and not may_be_past:
        raise UserError(PAST)
    activity.closes_at = moment
    activity.time_zone = time_zone


def has_closed(activity: Activity) -> bool:
    return activity.closes_at is not None and activity.closes_at <= now()


def deadline(activity: Activity, visit: Visit) -> datetime | None:
    """The teacher's closing time or the LMS's lock date for this student, whichever comes first."""
    return min(filter(None, (activity.closes_at, visit.locks_at)), default=None)
