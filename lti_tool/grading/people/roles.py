"""Rights end with the role. A launch says who is staff, and the LMS is asked again while she keeps a page open."""

from datetime import datetime, timedelta

from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person
from lti_tool.db.locks import lock
from lti_tool.jobs import tasks
from lti_tool.lms.errors import LmsError
from lti_tool.lms.roster import possible_staff
from lti_tool.runtime.tool import Tool

STAFF = "staff"
OTHER = "other"
ABSENT = "absent"
#: What the roster can say of someone, from most to least.
_STANDINGS = (STAFF, OTHER, ABSENT)
#: How long a role is trusted before the LMS is asked again.
TRUSTED_FOR = timedelta(minutes=10)


def take_from_launch(person: Person, role: str | None) -> None:
    """A visit that was opened in another role ends with this."""
    person.role = role
    person.enrolled = role == "student"
    person.listed_as = None
    if role == STAFF:
        person.launched_at = now()


def ask_again(db: Session, staff: Person) -> None:
    staff.verified_at = now()
    tasks.request(db, tasks.Kind.PERMISSIONS, staff.id)


def is_due(staff: Person) -> bool:
    last = max(filter(None, (staff.verified_at, staff.launched_at)), default=None)
    return last is None or last < now() - TRUSTED_FOR


def listing(tool: Tool, course: Course, staff: Person) -> str | None:
    """What the roster says of her now. None if it cannot be read."""
    if not course.roster_url or course.platform.removed:
        return None
    members = possible_staff(tool.connection(course.platform), course.platform.family, course.roster_url)
    try:
        her = next((member for member in members if member.lms_id == staff.lms_id), None)
    except LmsError:
        return None
    if her is None:
        return ABSENT
    return STAFF if her.role == STAFF else OTHER


def follow(db: Session, staff: Person, standing: str | None, asked_at: datetime) -> None:
    """End her role if the LMS says less of her than it did. An administrator is on no roster, and keeps hers."""
    lock(db, staff)
    launched_since = staff.launched_at and staff.launched_at > asked_at
    if standing is None or staff.role != STAFF or launched_since:
        return
    if staff.listed_as and _STANDINGS.index(standing) > _STANDINGS.index(staff.listed_as):
        staff.role = None
    staff.listed_as = standing
