"""Asking the LMS what a member of staff may grade, and whom. Where it may limit her, she waits for its answer."""

from dataclasses import asdict
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from lti_tool.db.activities import Activity
from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person, Reach, Visit
from lti_tool.db.database import get_or_create, insert_new
from lti_tool.db.locks import lock
from lti_tool.db.sources import LmsPermissions
from lti_tool.grading.launch import visits
from lti_tool.grading.people import roles, roster
from lti_tool.grading.sources import pulled_sources
from lti_tool.jobs import tasks
from lti_tool.jobs.runs import Run
from lti_tool.lms.claims import Member
from lti_tool.lms.errors import LmsError
from lti_tool.lms.sources import Offer, Rights
from lti_tool.platforms import credentials

#: An answer this much older than a launch serves it while the new one is on its way.
GRACE = timedelta(minutes=15)


def of(db: Session, visit: Visit) -> LmsPermissions | None:
    """Her permissions, if they are recent enough for this visit or no newer ones can be had."""
    permissions = _latest(db, visit.person_id)
    if permissions is None:
        return None
    launched_at = visit.expires_at - visits.LIFETIME
    recent = permissions.checked_at > launched_at - GRACE
    return permissions if recent or not visit.course.platform.encrypted_secret else None


def covers(db: Session, visit: Visit) -> bool:
    """Whether the visit's activity may be shown."""
    activity = db.get(Activity, visit.activity_id or 0)
    if activity is None:
        return True
    if source := pulled_sources.of(db, activity):
        permissions = of(db, visit)
        return permissions is not None and source.key in permissions.keys
    return _knows_her_groups(db, visit, activity)


def check(run: Run) -> None:
    """Ask whether she is still staff and, where pulling is set up, what she may grade."""
    db = run.db
    staff = db.get_one(Person, run.subject_id)
    course = db.get_one(Course, staff.course_id)
    asked_at = now()
    listing = roles.listing(run.tool, course, staff)
    if not course.platform.encrypted_secret:
        roles.follow(db, staff, listing, asked_at)
        return
    try:
        catalogue = credentials.catalogue_for(run.tool, db, staff)
        offers = catalogue.offers()
        rights = catalogue.rights(sorted(pulled_sources.pulled_keys(db, course.id)))
    except LmsError:
        # An expired token takes nobody's grades away: her launch still says staff, within the limits last known.
        if permissions := _latest(db, staff.id):
            permissions.checked_at = now()
        if listing == roles.ABSENT:
            roles.follow(db, staff, listing, asked_at)
        run.commit()
        raise
    lock(db, course)
    _store(db, staff, offers, rights)
    # Moodle's roster calls a non-editing teacher a learner.
    roles.follow(db, staff, roles.STAFF if rights.grades else listing, asked_at)


def _latest(db: Session, person_id: int) -> LmsPermissions | None:
    return db.scalar(select(LmsPermissions).filter_by(person_id=person_id))


def _knows_her_groups(db: Session, visit: Visit, activity: Activity) -> bool:
    """For an activity of the tool's own. Where a launch names no limits, only the LMS's API can tell them."""
    if not credentials.tells_groups(visit.course.platform) or not activity.questions:
        return True
    if visit.person.limited:
        return of(db, visit) is not None
    wrote_it = all(question.reviser_id == visit.person_id for question in activity.questions)
    if wrote_it or _latest(db, visit.person_id):
        return True
    # A token that fails tells as little as none, unless the course has already been graded with it.
    task = tasks.find(db, tasks.Kind.PERMISSIONS, visit.person_id)
    return bool(task and task.cause) and not pulled_sources.pulled_keys(db, visit.course_id)


def _store(db: Session, staff: Person, offers: list[Offer], rights: Rights) -> None:
    def ids_of(students: list[Member] | None) -> list[int] | None:
        """None stands for everyone."""
        if students is None:
            return None
        return sorted(roster.people_for(db, staff.course_id, students).values())

    in_the_course = ids_of(rights.in_the_course)
    staff.limited = in_the_course is not None
    db.execute(delete(Reach).filter_by(staff_id=staff.id))
    insert_new(db, Reach, [{"staff_id": staff.id, "student_id": person_id} for person_id in in_the_course or []])

    empty = {"checked_at": now(), "offers": [], "keys": []}
    permissions = get_or_create(db, LmsPermissions, empty, person_id=staff.id)
    # What the LMS no longer lists stays open to her as it last was.
    still_hers = [key for key in rights.unlisted if key in permissions.keys]
    old_limits = {key: limit for key, limit in permissions.limits.items() if key in still_hers}
    permissions.limits = old_limits | {key: ids_of(students) for key, students in rights.limits.items()}
    permissions.keys = [*rights.keys, *still_hers]
    permissions.offers = [asdict(offer) for offer in offers]
    permissions.checked_at = now()
