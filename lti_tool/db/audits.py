"""Audits: suggestions as they stood, and the random sample of them that a teacher grades blind."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Base, Row


class Audit(Row):
    __tablename__ = "audit"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), index=True)
    #: From 1 within its question. Each audit is allowed a smaller chance of a wrong bound than the last.
    number: Mapped[int]
    #: The key, rubric and settings that its suggestions came from: `grading.suggesting.bases`.
    basis: Mapped[str]
    #: What each of its criteria said, by id: `grading.marking.suggested.statements`.
    statements: Mapped[dict[str, Any]]
    stopped: Mapped[bool] = mapped_column(default=False)

    #: Who lets suggestions for answers after `last_answer_id` be released. None while nobody does.
    releaser_id: Mapped[int | None] = mapped_column(ForeignKey("person.id"))
    last_answer_id: Mapped[int | None]
    #: Why that ended by itself, until a teacher has taken note: a message to translate.
    lapse: Mapped[str | None]


class AuditedAnswer(Base):
    """One suggestion."""

    __tablename__ = "audited_answer"

    audit_id: Mapped[int] = mapped_column(ForeignKey("audit.id", ondelete="CASCADE"), primary_key=True)
    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), primary_key=True, index=True)
    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id"), primary_key=True)
    mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id", ondelete="SET NULL"))
    #: Whether it was among the less certain half, which the teacher settles if the audit finds too many wrong.
    weak: Mapped[bool]
    #: When the teacher is asked about its wording and criterion. None if she is not.
    turn: Mapped[int | None]
    #: Whether it took part in the draw, and whether it was drawn. The commonest wordings are asked about anyway.
    pooled: Mapped[bool]
    drawn: Mapped[bool]
    #: Names its pool, in a stored audit that drew from several.
    pool: Mapped[str] = mapped_column(default="")
