"""Turning a verified launch into a visit."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person, Visit
from lti_tool.db.database import get_or_create
from lti_tool.db.platforms import Platform
from lti_tool.db.revisions import act_as
from lti_tool.grading.launch import links
from lti_tool.grading.people import roles, roster
from lti_tool.lms.claims import Launch
from lti_tool.lms.errors import LaunchRefused
from lti_tool.messages import N_
from lti_tool.translations import language_of

LIFETIME = timedelta(hours=12)
_REPLAYED = N_("This launch has already been used.")


def open_visit(db: Session, platform: Platform, launch: Launch, nonce: str, storage_target: str | None) -> Visit:
    role, language = launch.member.role, language_of(launch.locale)
    if db.get(Visit, nonce):
        raise LaunchRefused(_REPLAYED)
    if role is None:
        _end_role(db, platform, launch)
        raise LaunchRefused(
            N_("groupgrade is for this course's teachers and students, and the LMS says you are neither.")
        )
    if launch.deep_link and role != "staff":
        raise LaunchRefused(N_("Only a teacher can add an activity."))

    platform.family = launch.family or platform.family
    course = get_or_create(db, Course, {"language": language}, platform_id=platform.id, lms_id=launch.course_id)
    course.title = launch.course_title or course.title
    # Moodle leaves these out of some launches.
    course.roster_url = launch.roster_url or course.roster_url
    course.columns_url = launch.columns_url or course.columns_url
    course.native_id = launch.native_course_id or course.native_id
    roster.adopt(db, course.id, [launch.member])
    person = get_or_create(db, Person, course_id=course.id, lms_id=launch.member.lms_id)
    roster.describe(person, launch.member)
    roles.take_from_launch(person, role)
    act_as(db, person.id)
    if role == "staff" and launch.member.sections:
        person.limited = launch.restricted
    activity = None if launch.deep_link or launch.picking else links.activity_for(db, course, person, launch)
    # The button beside an assignment is launched on every view of its page, so it asks the LMS nothing.
    if role == "staff" and not launch.beside:
        roles.ask_again(db, person)

    visit = Visit(
        id=nonce,
        expires_at=now() + LIFETIME,
        person=person,
        course=course,
        activity_id=activity.id if activity else None,
        role=role,
        locale=language,
        locks_at=launch.locks_at,
        storage_target=storage_target,
        deep_link=launch.deep_link,
        beside=launch.beside,
    )
    db.add(visit)
    try:
        db.flush()
    except IntegrityError:
        raise LaunchRefused(_REPLAYED) from None
    return visit


def _end_role(db: Session, platform: Platform, launch: Launch) -> None:
    """The launch is refused, but what it says of her stands."""
    course_id = db.scalar(select(Course.id).filter_by(platform_id=platform.id, lms_id=launch.course_id))
    if person := db.scalar(select(Person).filter_by(course_id=course_id, lms_id=launch.member.lms_id)):
        roles.take_from_launch(person, None)
        db.commit()


def branch(db: Session, visit: Visit, activity_id: int | None) -> Visit:
    """Another visit on the strength of the same launch, which ends when that one does."""
    same = ("expires_at", "person_id", "course_id", "role", "locale", "storage_target")
    other = Visit(id=secrets.token_hex(16), activity_id=activity_id, **{name: getattr(visit, name) for name in same})
    db.add(other)
    return other


def find(db: Session, visit_id: str) -> Visit | None:
    visit = db.get(Visit, visit_id)
    return visit if visit and visit.expires_at > now() and not visit.course.platform.removed else None


def role_has_ended(visit: Visit) -> bool:
    return visit.role != visit.person.role


def forget_expired(db: Session) -> None:
    db.execute(delete(Visit).where(Visit.expires_at < now()))
