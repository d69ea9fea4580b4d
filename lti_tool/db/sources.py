"""Assignments and quizzes that are pulled from the LMS, and who may see them."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Row


class Source(Row):
    """Where a pulled activity comes from. Its obstacle and notes are message templates without values."""

    __tablename__ = "source"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), unique=True)
    #: The LMS's name for it within the course.
    key: Mapped[str]
    #: With whose rights it is pulled.
    puller_id: Mapped[int | None] = mapped_column(ForeignKey("person.id"))
    #: Where an interrupted pull goes on, and how many students it has dealt with.
    cursor: Mapped[str | None]
    covered: Mapped[int] = mapped_column(default=0)
    pulled_at: Mapped[datetime | None]
    #: Answers that the latest pull found new or changed.
    news: Mapped[int] = mapped_column(default=0)
    #: What else it found changed, as messages for the teacher.
    changes: Mapped[list[dict[str, Any]]] = mapped_column(server_default="[]")
    #: What the original is worth in the LMS's gradebook.
    points: Mapped[float] = mapped_column(default=0)
    obstacle: Mapped[str | None]
    notes: Mapped[list[str]] = mapped_column(default=list)
    #: The LMS has no way of writing to the original.
    unwritable: Mapped[bool] = mapped_column(default=False)
    #: The teacher chose to get round the obstacle with a column of the tool's own.
    diverted: Mapped[bool] = mapped_column(default=False)
    #: Grows whenever grades begin or cease to go to such a column.
    route: Mapped[int] = mapped_column(server_default="0")
    #: Why that column makes the course's total wrong, and what to change.
    counts_twice: Mapped[str | None]

    @property
    def own_column(self) -> bool:
        return self.unwritable or self.diverted

    @property
    def movable(self) -> bool:
        """Whether grades go to a column although the original would now take them."""
        return self.diverted and not self.obstacle and not self.unwritable

    @property
    def blocked(self) -> bool:
        return self.obstacle is not None and not self.own_column


class SourceQuestion(Row):
    __tablename__ = "source_question"
    __table_args__ = (UniqueConstraint("activity_id", "item_id"),)

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"))
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"))
    #: The LMS's name for the question.
    item_id: Mapped[str]
    #: The `prompt`, `key` and any `rubric` that the LMS last gave, to tell its changes from the teacher's own.
    given: Mapped[dict[str, Any] | None]


class Submission(Row):
    """What a release needs to know of one student's pulled work. See `lms.sources.Work`."""

    __tablename__ = "submission"
    __table_args__ = (UniqueConstraint("activity_id", "person_id"),)

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), index=True)
    attempt: Mapped[dict[str, Any]] = mapped_column(info=PERSONAL)
    #: The questions that the student was dealt: the number that each had, by question id.
    numbers: Mapped[dict[str, Any]]
    rest_points: Mapped[float | None] = mapped_column(info=PERSONAL)
    rest_maximum: Mapped[float | None]
    team: Mapped[str | None]
    hold: Mapped[str | None] = mapped_column(info=PERSONAL)


class LmsPermissions(Row):
    """What the LMS last said that a member of staff may grade."""

    __tablename__ = "clearance"

    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), unique=True)
    checked_at: Mapped[datetime]
    offers: Mapped[list[dict[str, Any]]]
    #: The keys of the sources for which the LMS has said whom she may grade.
    keys: Mapped[list[str]]
    #: By key, the ids of the students whom she may grade there, or None for all. Other keys follow her `Reach`.
    limits: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
