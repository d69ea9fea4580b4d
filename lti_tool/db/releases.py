"""Releases, and the delivery of each to each student."""

from enum import StrEnum
from typing import Any

from sqlalchemy import ForeignKey, Index
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.base import PERSONAL, Row
from lti_tool.db.courses import Person
from lti_tool.messages import Message


class DeliveryState(StrEnum):
    WAITING = "waiting"
    #: Read back from the LMS.
    SENT = "sent"
    #: The LMS holds a grade that the tool did not put there, and the teacher has yet to choose.
    CONFLICT = "conflict"
    #: The teacher chose the LMS's grade.
    KEPT = "kept"
    FAILED = "failed"
    #: A later release took its place before it arrived.
    REPLACED = "replaced"


class GradebookColumn(Row):
    """What is known of an activity's own column, and what the teacher chose where its maximum is not her points."""

    __tablename__ = "gradebook_column"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), unique=True)
    #: As last read or, before that, as the LMS was asked to make it.
    maximum: Mapped[float | None]
    #: She chose to keep `maximum` and have grades scaled to it, when the activity had these points.
    scaled_from: Mapped[float | None]
    #: She chose to have the maximum changed to this, which a worker has yet to do.
    resize_to: Mapped[float | None]
    #: While a resize is under way: digests of those who had a true 0 before it, and the `passes` made since.
    repair: Mapped[dict[str, Any] | None]
    #: What went wrong with the last resize.
    cause: Mapped[Message | None]


class Release(Row):
    __tablename__ = "release"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))


class Delivery(Row):
    """One student's grade and feedback, frozen as the teacher released them."""

    __tablename__ = "delivery"
    __table_args__ = (Index(None, "activity_id", "person_id"), Index(None, "activity_id", "state", "attempts", "id"))

    release_id: Mapped[int] = mapped_column(ForeignKey("release.id"))
    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    points: Mapped[float] = mapped_column(info=PERSONAL)
    maximum: Mapped[float]
    comment: Mapped[str] = mapped_column(info=PERSONAL)
    #: Per question: `question_id`, `points`, `maximum`, `feedback`, and the details that `grading.release.parts` reads.
    parts: Mapped[list[dict[str, Any]]] = mapped_column(info=PERSONAL)
    #: For pulled work, the `Submission.attempt` that was graded.
    attempt: Mapped[dict[str, Any] | None] = mapped_column(info=PERSONAL)
    #: Where the LMS has a rubric or scale: its `seal`, and the `fillings` of its rows.
    rubric: Mapped[dict[str, Any] | None] = mapped_column(info=PERSONAL)
    #: The `Source.route` that it was released for. It goes by no other.
    route: Mapped[int] = mapped_column(server_default="0")
    #: The id of each answer that was graded, by question id.
    answers: Mapped[dict[str, Any]] = mapped_column(server_default="{}")
    #: The gradebook's maximum as the teacher was shown it. The grade goes to no column with a third maximum.
    column_maximum: Mapped[float | None]
    #: With whose rights it is sent: the release's author, or whoever last retried it or settled its conflict.
    sender_id: Mapped[int | None] = mapped_column(ForeignKey("person.id"))

    state: Mapped[str] = mapped_column(default=DeliveryState.WAITING)
    cause: Mapped[Message | None]
    attempts: Mapped[int] = mapped_column(default=0)
    #: Set before the request leaves, so that after a crash the LMS's grade is recognised as the tool's own.
    posted: Mapped[bool] = mapped_column(default=False)
    #: The LMS's grade as last read: a `Grade.cell`, and whether it is `hidden`, `obscure` or `overridden`.
    found: Mapped[dict[str, Any] | None] = mapped_column(info=PERSONAL)
    #: The gradebook's maximum at that reading. Another maximum means that the LMS may hold other points by now.
    read_maximum: Mapped[float | None]
    #: Whether the teacher agreed to replace exactly what was found.
    overwrite: Mapped[bool] = mapped_column(default=False)

    person: Mapped[Person] = relationship(foreign_keys=person_id)
