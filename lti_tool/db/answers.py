"""What students wrote, and how it came in."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey, Index, UniqueConstraint, column, false
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Row


class Answer(Row):
    """One version of one student's text. The text never changes: a new one is a new row, and an old one may return."""

    __tablename__ = "answer"
    __table_args__ = (
        Index(
            "one_current_answer",
            "question_id",
            "person_id",
            unique=True,
            sqlite_where=column("current"),
            postgresql_where=column("current"),
        ),
    )

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"), index=True)
    text: Mapped[str] = mapped_column(info=PERSONAL)
    wording: Mapped[str] = mapped_column(info=PERSONAL)
    current: Mapped[bool] = mapped_column(default=True)
    #: Whether an earlier version had a grade when this one came in.
    changed: Mapped[bool] = mapped_column(default=False)
    #: Whether it came in after grading had begun.
    late: Mapped[bool] = mapped_column(default=False)

    #: Whether it came in an export that drops formatting.
    flattened: Mapped[bool] = mapped_column(server_default=false())
    #: The score that a file last gave it. A later file's score counts only if it is another.
    file_score: Mapped[float | None] = mapped_column(info=PERSONAL)

    #: "picture" or "file" if one came with the text. Such an answer has a wording of its own, and no model sees it.
    attached: Mapped[str | None]
    #: Tells different pictures or files of the same names apart. None where the source could not.
    fingerprint: Mapped[str | None] = mapped_column(info=PERSONAL)
    #: The LMS's page that shows them.
    address: Mapped[str | None] = mapped_column(info=PERSONAL)

    # Its place among the groups of whole answers, which no grade depends on.
    cluster: Mapped[int | None]
    subcluster: Mapped[int | None]
    #: Whether a teacher put it in its group.
    moved: Mapped[bool] = mapped_column(default=False)
    typicality: Mapped[float | None]


class Attachment(Row):
    """A picture or file of an answer, from an uploaded archive."""

    __tablename__ = "attachment"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), index=True)
    name: Mapped[str] = mapped_column(info=PERSONAL)
    content: Mapped[bytes] = mapped_column(info=PERSONAL, deferred=True)


class HandIn(Row):
    """A student answered in the tool. `created_at` is the first time, which is what the LMS is told."""

    __tablename__ = "hand_in"
    __table_args__ = (UniqueConstraint("activity_id", "person_id"),)

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"))
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    saved_at: Mapped[datetime]
    reported: Mapped[bool] = mapped_column(default=False)


class Upload(Row):
    """A file's rows, kept while the teacher looks at the preview."""

    __tablename__ = "upload"

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id"), index=True)
    filename: Mapped[str]
    #: The seconds between the file's saving and its upload, if the browser told.
    file_age: Mapped[int] = mapped_column(server_default="0")
    rows: Mapped[list[dict[str, Any]]] = mapped_column(info=PERSONAL, deferred=True)
