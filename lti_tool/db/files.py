"""What an uploaded file says beside its answers."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base

#: The role of a person whom a worksheet names by participant number alone. The LMS knows no such user.
PARTICIPANT = "participant"


class UploadSummary(Base):
    """What the reader found. It goes when its upload does."""

    __tablename__ = "upload_summary"

    upload_id: Mapped[int] = mapped_column(ForeignKey("upload.id", ondelete="CASCADE"), primary_key=True)
    kind: Mapped[str]
    quiz: Mapped[bool]
    #: As `files.sheet.Sheet` has it.
    loss: Mapped[str | None]
    #: Prompt, key and points of each question. The upload's rows refer to them by position.
    questions: Mapped[list[dict[str, Any]]]
    warnings: Mapped[list[dict[str, Any]]]
    left_out: Mapped[list[dict[str, Any]]] = mapped_column(info=PERSONAL)


class UploadedFile(Base):
    """A picture or file in an archive that waits in its preview. The upload's rows refer to it by its number."""

    __tablename__ = "uploaded_file"

    upload_id: Mapped[int] = mapped_column(ForeignKey("upload.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(info=PERSONAL)
    content: Mapped[bytes] = mapped_column(info=PERSONAL, deferred=True)


class WorksheetRow(Base):
    """A student's row in the Moodle worksheet that a question's answers came from, as `files.sheet.Seat` has it."""

    __tablename__ = "worksheet_row"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[str] = mapped_column(info=PERSONAL)
    maximum: Mapped[float | None]
    graded: Mapped[bool]
    locked: Mapped[bool]
    #: When the worksheet was saved. Moodle keeps any grade that it was given after that.
    seen_at: Mapped[datetime]


class Undealt(Base):
    """A random question that a student's uploaded attempt did not have, and that so is no part of their total."""

    __tablename__ = "undealt"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), primary_key=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)
