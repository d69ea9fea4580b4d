"""The append-only log of what teachers decided."""

from enum import IntEnum

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base, Row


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
    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id"), index=True)
    #: None clears the earlier decisions of this scope and of narrower ones.
    mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id"))
    #: Of decisions that were made together and are undone together, each but the first names the first.
    step_id: Mapped[int | None] = mapped_column(index=True)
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


class Standing(Base):
    """The decision that wins on one answer and criterion, kept in step with the log by `grading.marking.standing`."""

    __tablename__ = "standing"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), primary_key=True)
    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id"), primary_key=True, index=True)
    mark_id: Mapped[int] = mapped_column(ForeignKey("mark.id"), index=True)
    scope: Mapped[int]
    grader_id: Mapped[int]


class Remark(Row):
    """What a teacher adds for one student. An answer's latest counts."""

    __tablename__ = "remark"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id"), index=True)
    author_id: Mapped[int] = mapped_column(ForeignKey("person.id"))
    #: As a share of the question's points.
    adjustment: Mapped[float] = mapped_column(info=PERSONAL)
    comment: Mapped[str] = mapped_column(info=PERSONAL)
