"""The append-only log of what teachers decided."""

from enum import IntEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import Base, Row


class Scope(IntEnum):
    """What a decision was about. The higher number is the narrower scope, and wins."""

    SUGGESTIONS = 10
    CLUSTER = 20
    SUBCLUSTER = 30
    MATCHES = 35
    WORDING = 40
    ANSWER = 50


class Decision(Row):
    __tablename__ = "decision"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    scope: Mapped[int]
    mark_id: Mapped[int] = mapped_column(ForeignKey("mark.id"))
    #: Of the groups and suggestions that the author had before her. None before the first analysis.
    model_version: Mapped[str | None]
    #: Made by the tool for a later answer, as the author allowed after an audit.
    automatic: Mapped[bool] = mapped_column(default=False)


class DecidedAnswer(Base):
    """The answers that a decision covered when it was made. Groups may change later; this list does not."""

    __tablename__ = "decided_answer"

    decision_id: Mapped[int] = mapped_column(ForeignKey("decision.id"), primary_key=True)
    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), primary_key=True, index=True)


class Reversal(Row):
    """An undo or a redo. A decision's latest reversal says whether it counts."""

    __tablename__ = "reversal"

    decision_id: Mapped[int] = mapped_column(ForeignKey("decision.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    undone: Mapped[bool]
