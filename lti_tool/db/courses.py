"""Courses, their people, and the visits that launches open."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.base import PERSONAL, Base, Row
from lti_tool.db.platforms import Platform

#: Starts the `lms_id` of someone who was erased, and stays in the history as nobody in particular.
ERASED = "erased-"


class Course(Row):
    __tablename__ = "course"
    __table_args__ = (UniqueConstraint("platform_id", "lms_id"),)

    platform_id: Mapped[int] = mapped_column(ForeignKey("platform.id"))
    lms_id: Mapped[str]
    #: The id in the LMS's own API, where it differs: Canvas's number.
    native_id: Mapped[str | None]
    title: Mapped[str] = mapped_column(default="")
    #: Of the feedback that a release composes, and of answers that do not show their own.
    language: Mapped[str] = mapped_column(default="en")
    #: The course's other settings, where they differ from the defaults in `grading.marking.engine_settings`.
    preferences: Mapped[dict[str, Any]] = mapped_column(default=dict)
    roster_url: Mapped[str | None]
    columns_url: Mapped[str | None]

    platform: Mapped[Platform] = relationship()


class Person(Row):
    """Someone in one course. The same human in another course is another row."""

    __tablename__ = "person"
    __table_args__ = (UniqueConstraint("course_id", "lms_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("course.id"))
    #: LTI's user id.
    lms_id: Mapped[str] = mapped_column(info=PERSONAL)
    #: The id in the LMS's own pages and exports, where it differs: Canvas's number.
    native_id: Mapped[str | None] = mapped_column(info=PERSONAL)
    name: Mapped[str] = mapped_column(default="", info=PERSONAL)
    email: Mapped[str] = mapped_column(default="", info=PERSONAL)
    #: "staff", "student" or "designer", from the last launch. None for someone known only from the roster, or who left.
    role: Mapped[str | None]
    #: The time of her last launch as staff.
    launched_at: Mapped[datetime | None]
    #: What the roster called her when it was last asked about this member of staff, and when that was.
    listed_as: Mapped[str | None]
    verified_at: Mapped[datetime | None]
    #: Whether the roster, or a later launch, lists this person as a student.
    enrolled: Mapped[bool] = mapped_column(default=False)
    #: Canvas's ids of their sections, from the last launch or roster, each between commas: ",5,6,".
    sections: Mapped[str | None]
    #: Staff whom the LMS limits to a section or group see only the students in their `sections` or their `Reach`.
    limited: Mapped[bool] = mapped_column(default=False)

    @property
    def api_id(self) -> str:
        return self.native_id or self.lms_id

    @property
    def label(self) -> str:
        return self.name or self.email or self.lms_id


class Reach(Base):
    """A student whom a limited member of staff may see and grade."""

    __tablename__ = "reach"

    staff_id: Mapped[int] = mapped_column(ForeignKey("person.id"), primary_key=True)
    student_id: Mapped[int] = mapped_column(ForeignKey("person.id"), primary_key=True)


class ErasedPerson(Base):
    """Keeps a pull from bringing back someone who was erased."""

    __tablename__ = "erased_person"

    course_id: Mapped[int] = mapped_column(ForeignKey("course.id"), primary_key=True)
    #: A hash of one of their LMS ids.
    digest: Mapped[str] = mapped_column(primary_key=True)


class Visit(Base):
    """One launch: one person, in one course, in one role. Its id is the launch's nonce, which makes that single-use."""

    __tablename__ = "visit"

    id: Mapped[str] = mapped_column(primary_key=True)
    expires_at: Mapped[datetime] = mapped_column(index=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), index=True)
    course_id: Mapped[int] = mapped_column(ForeignKey("course.id"))
    #: None while a teacher is adding or picking an activity.
    activity_id: Mapped[int | None] = mapped_column(ForeignKey("activity.id"))
    role: Mapped[str]
    locale: Mapped[str]
    #: When the LMS stops taking this person's work.
    locks_at: Mapped[datetime | None]
    #: The frame in which the LMS stores values for browsers that give the tool no storage.
    storage_target: Mapped[str | None]
    #: What the reply to a deep-linking launch needs.
    deep_link: Mapped[dict[str, Any] | None]
    #: The key of the LMS's assignment or quiz on whose page the launch was made.
    beside: Mapped[str | None]

    person: Mapped[Person] = relationship(lazy="joined")
    course: Mapped[Course] = relationship(lazy="joined")
