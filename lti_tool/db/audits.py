"""Audits: suggestions as they stood, and the random sample of them that a teacher grades blind."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Base, Row


class Audit(Row):
    __tablename__ = "audit"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), index=True)
    #: From 1 within its question. Each audit is allowed a smaller chance of a wrong bound than the last.
    number: Mapped[int]
    #: The key and settings that its suggestions came from: `grading.suggesting.suggestions.basis`.
    basis: Mapped[str]
    pass_threshold: Mapped[float]
    stopped: Mapped[bool] = mapped_column(default=False)

    #: Who lets suggestions for answers after `last_answer_id` be released with these marks. None while nobody does.
    releaser_id: Mapped[int | None] = mapped_column(ForeignKey("person.id"))
    last_answer_id: Mapped[int | None]
    pass_mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id", ondelete="SET NULL"))
    fail_mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id", ondelete="SET NULL"))


class AuditedAnswer(Base):
    __tablename__ = "audited_answer"

    audit_id: Mapped[int] = mapped_column(ForeignKey("audit.id", ondelete="CASCADE"), primary_key=True)
    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), primary_key=True, index=True)
    suggestion: Mapped[str]
    #: When the teacher is asked about its wording. None if she is not.
    turn: Mapped[int | None]
    #: Whether it took part in the draw, and whether it was drawn. The commonest wordings are asked about anyway.
    pooled: Mapped[bool]
    drawn: Mapped[bool]
