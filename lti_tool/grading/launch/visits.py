"""Turning a verified launch into a visit."""

import secrets
from datetime import timedelta

from sqlalchemy import delete, select
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from lti_tool.db.activities import Question
from lti_tool.db.answers import Answer
from lti_tool.db.base import now
from lti_tool.db.courses import Course, Person, Visit
from lti_tool.db.database import get_or_create
from lti_tool.db.platforms import Platform
from lti_tool.db.revisions import act_as
from lti_tool.grading.launch import links
from lti_tool.grading.people import roles, roster
from lti_tool.lms.claims import DESIGNER, Launch
from lti_tool.lms.errors import LaunchRefused
from lti_tool.messages import N_
from lti_tool.translations import language_of

LIFETIME = timedelta(hours=12)
_REPLAYED = N_("This launch has already been used.")


class Onlooker(Exception):
    """Canvas shows the tool's places to designers, administrators and observers too, who have nothing to do there."""

    def __init__(self, launch: Launch) -> None:
        super().__init__()
        self.language = language_of(launch.locale)
        self.builds_courses = launch.administers or launch.member.role == DESIGNER
        self.beside = bool(launch.beside)


def open_visit(db: Session, platform: Platform, launch: Launch, nonce: str, storage_target: str | None) -> Visit:
    role = launch.member.role
    if db.get(Visit, nonce):
        raise LaunchRefused(_REPLAYED)
    if (role is None and launch.administers) or (role in (None, DESIGNER) and launch.picking):
        _end_role(db, platform, launch)
        raise Onlooker(launch)
    if role is None:
        _end_role(db, platform, launch)
        raise LaunchRefused(
            N_("groupgrade is for this course's teachers and students, and the LMS says you are neither.")
        )
    if launch.deep_link and role not in ("staff", DESIGNER):
        raise LaunchRefused(N_("Only a teacher can add an activity."))

    platform.family = launch.family or platform.family
    course = _course_of(db, platform, launch)
    person = _person_of(db, course, launch)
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
        locale=language_of(launch.locale),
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


def _course_of(db: Session, platform: Platform, launch: Launch) -> Course:
    """Created, or brought up to date."""
    defaults = {"language": language_of(launch.locale)}
    course = get_or_create(db, Course, defaults, platform_id=platform.id, lms_id=launch.course_id)
    course.title = launch.course_title or course.title
    # Moodle leaves these out of some launches.
    course.roster_url = launch.roster_url or course.roster_url
    course.columns_url = launch.columns_url or course.columns_url
    course.native_id = launch.native_course_id or course.native_id
    return course


def _person_of(db: Session, course: Course, launch: Launch) -> Person:
    """Created, or brought up to date. Whatever the launch goes on to change is done in their name."""
    member = launch.member
    roster.adopt(db, course.id, [member])
    person = get_or_create(db, Person, course_id=course.id, lms_id=member.lms_id)
    roster.describe(person, member)
    roles.take_from_launch(person, member.role)
    act_as(db, person.id)
    if member.role == "staff" and member.sections:
        person.limited = launch.restricted
    return person


def _end_role(db: Session, platform: Platform, launch: Launch) -> None:
    """The launch is refused, but what it says of her stands."""
    course_id = db.scalar(select(Course.id).filter_by(platform_id=platform.id, lms_id=launch.course_id))
    if person := db.scalar(select(Person).filter_by(course_id=course_id, lms_id=launch.member.lms_id)):
        roles.take_from_launch(person, launch.member.role)
        db.commit()


def branch(db: Session, visit: Visit, activity_id: int | None) -> Visit:
    """Another visit on the strength of the same launch, which ends when that one does."""
    other = Visit(
        id=secrets.token_hex(16),
        activity_id=activity_id,
        expires_at=visit.expires_at,
        person_id=visit.person_id,
        course_id=visit.course_id,
        role=visit.role,
        locale=visit.locale,
        storage_target=visit.storage_target,
    )
    db.add(other)
    return other


def find(db: Session, visit_id: str) -> Visit | None:
    visit = db.get(Visit, visit_id)
    if visit is None or visit.expires_at <= now() or visit.course.platform.removed:
        return None
    return visit


def role_has_ended(visit: Visit) -> bool:
    return visit.role != visit.person.role


def may_design(db: Session, visit: Visit) -> bool:
    """Once students have answered, a change to the questions can change their grades."""
    answered = select(Answer.id).join(Question).where(Question.activity_id == visit.activity_id)
    return not db.scalar(select(answered.exists()))


def forget_expired(db: Session) -> None:
    db.execute(delete(Visit).where(Visit.expires_at < now()))
