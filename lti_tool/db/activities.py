"""Activities, their questions, and each question's marks."""

from datetime import datetime
from hashlib import blake2s
from typing import Any
from uuid import uuid4

from sqlalchemy import ForeignKey, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.base import PERSONAL, Row
from lti_tool.db.courses import Course, Person


class Activity(Row):
    __tablename__ = "activity"
    __table_args__ = (UniqueConstraint("course_id", "link_id"),)

    course_id: Mapped[int] = mapped_column(ForeignKey("course.id"))
    #: The name by which the LMS's link refers to this activity.
    uuid: Mapped[str] = mapped_column(unique=True, default=lambda: uuid4().hex)
    #: The LMS's id for its link. None until the first launch.
    link_id: Mapped[str | None]
    title: Mapped[str]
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
    #: When its text, key, points or marks last changed, and the id of the person who changed them.
    revised_at: Mapped[datetime | None]
    reviser_id: Mapped[int | None]
    #: The language that its answers are in, where they show it.
    detected_language: Mapped[str | None]
    #: The settings in which this question differs from its course.
    preferences: Mapped[dict[str, Any]] = mapped_column(default=dict)
    #: On a copy, the question whose key and marks it has yet to receive.
    copied_from_id: Mapped[int | None] = mapped_column(ForeignKey("question.id", ondelete="SET NULL"))
    #: The engine's description of each cluster. It quotes answers.
    clusters: Mapped[list[dict[str, Any]]] = mapped_column(default=list, info=PERSONAL)
    model_version: Mapped[str | None]
    #: Groups are made afresh while the teacher has asked for that more often than it was done.
    regroups_asked: Mapped[int] = mapped_column(default=0)
    regroups_done: Mapped[int] = mapped_column(default=0)

    activity: Mapped[Activity] = relationship(back_populates="questions")
    marks: Mapped[list["Mark"]] = relationship(
        primaryjoin="and_(Question.id == Mark.question_id, ~Mark.removed)",
        order_by="Mark.id",
        cascade="all, delete-orphan",
    )


class Mark(Row):
    __tablename__ = "mark"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    name: Mapped[str]
    points: Mapped[float]
    feedback: Mapped[str] = mapped_column(default="")
    #: Its share of the question's points before rounding, as of the last time that those changed.
    exact_share: Mapped[float | None]
    #: Deleted. It is kept for the log, and so that deleting can be undone.
    removed: Mapped[bool] = mapped_column(server_default=false())

    def rescale(self, old: float, new: float) -> None:
        """Follow the question's points from `old` to `new`. Roundings do not add up over several changes."""
        if self.exact_share is None or round(self.exact_share * old, 2) != self.points:
            self.exact_share = self.points / old
        self.points = round(self.exact_share * new, 2)
