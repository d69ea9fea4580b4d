"""Activities and their questions."""

from datetime import datetime
from hashlib import blake2s
from typing import Any
from uuid import uuid4

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.base import PERSONAL, Row
from lti_tool.db.courses import Course, Person
from lti_tool.db.rubrics import Criterion, Mark, Section


class Activity(Row):
    __tablename__ = "activity"
    __table_args__ = (UniqueConstraint("course_id", "link_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("course.id"))
    #: The name by which the LMS's link refers to this activity.
    uuid: Mapped[str] = mapped_column(unique=True, default=lambda: uuid4().hex)
    #: The LMS's id for its link. None until the first launch.
    link_id: Mapped[str | None]
    title: Mapped[str]
    #: What the LMS last called it.
    lms_title: Mapped[str | None]
    pipeline: Mapped[str] = mapped_column(default="groups")
    column_url: Mapped[str | None]
    #: Its answers come from an assignment or quiz in the LMS, so students do not answer in the tool.
    pulled: Mapped[bool] = mapped_column(default=False)
    #: The LMS hides who wrote what, and so does every page and file here.
    anonymous: Mapped[bool] = mapped_column(default=False)
    #: When the tool stops taking answers, and the time zone in which the teacher set that.
    closes_at: Mapped[datetime | None]
    time_zone: Mapped[str] = mapped_column(default="UTC")
    #: Counts changes to the questions, so that a form made from older ones can be refused.
    revision: Mapped[int] = mapped_column(default=0)

    course: Mapped[Course] = relationship()
    questions: Mapped[list["Question"]] = relationship(
        primaryjoin="and_(Activity.id == Question.activity_id, ~Question.removed)",
        back_populates="activity",
        order_by="Question.position",
    )
    removed_questions: Mapped[list["Question"]] = relationship(
        primaryjoin="and_(Activity.id == Question.activity_id, Question.removed)",
        order_by="Question.id",
        viewonly=True,
    )

    def follow_title(self, lms_title: str) -> None:
        """Take the LMS's title when that changes. Until then, one that a teacher gave here stays."""
        if lms_title and lms_title != self.lms_title:
            self.title = self.lms_title = lms_title

    def name_of(self, person: Person) -> str:
        """What staff may call a student. The code is the same on every page, and differs between activities."""
        if not self.anonymous:
            return person.label
        # Keyed on what no teacher sees, so that it cannot be worked out from the roster.
        secret = f"{self.uuid} {self.created_at.isoformat()} {person.id}"
        return "#" + blake2s(secret.encode(), digest_size=4).hexdigest()

    @property
    def question_ids(self) -> list[int]:
        return [question.id for question in self.questions]

    @property
    def points(self) -> float:
        return round(sum(question.points for question in self.questions), 2)


class Question(Row):
    __tablename__ = "question"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), index=True)
    position: Mapped[int]
    prompt: Mapped[str]
    key: Mapped[list[str]] = mapped_column(default=list)
    points: Mapped[float]
    #: Out of the activity. It is kept for the drafts, answers and decisions that refer to it.
    removed: Mapped[bool] = mapped_column(server_default=false())
    #: When its text, key, points or rubric last changed, and the id of the person who changed them.
    revised_at: Mapped[datetime | None]
    reviser_id: Mapped[int | None]
    #: The language that its answers are in, where they show it.
    detected_language: Mapped[str | None]
    #: The settings in which this question differs from its course.
    preferences: Mapped[dict[str, Any]] = mapped_column(default=dict)
    #: On a copy, the question whose key and rubric it has yet to receive.
    copied_from_id: Mapped[int | None] = mapped_column(ForeignKey("question.id", ondelete="SET NULL"))
    #: The engine's description of each cluster. It quotes answers.
    clusters: Mapped[list[dict[str, Any]]] = mapped_column(default=list, info=PERSONAL)
    model_version: Mapped[str | None]
    #: Groups are made afresh while the teacher has asked for that more often than it was done.
    regroups_asked: Mapped[int] = mapped_column(default=0)
    regroups_done: Mapped[int] = mapped_column(default=0)

    activity: Mapped[Activity] = relationship(back_populates="questions")
    #: With the removed ones.
    all_criteria: Mapped[list[Criterion]] = relationship(order_by=Criterion.id, cascade="all, delete-orphan")
    sections: Mapped[list[Section]] = relationship(order_by=Section.id, cascade="all, delete-orphan")

    @property
    def criteria(self) -> tuple[Criterion, ...]:
        """Its rubric, in order. There is always at least one."""
        live = (criterion for criterion in self.all_criteria if not criterion.removed)
        return tuple(sorted(live, key=lambda criterion: criterion.position))

    @property
    def whole(self) -> Criterion | None:
        """The criterion that holds the marks for an answer as a whole."""
        return next((criterion for criterion in self.criteria if criterion.is_whole), None)

    @property
    def has_rubric(self) -> bool:
        """Whether it is graded on anything but the whole."""
        return not all(criterion.is_whole for criterion in self.criteria)

    @property
    def marks(self) -> tuple[Mark, ...]:
        return tuple(mark for criterion in self.criteria for mark in criterion.marks)
