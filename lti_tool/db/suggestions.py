"""What the engine makes of a question's answers. No grade depends on it, and the next analysis makes it again."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base, Row


class Suggestion(Base):
    """For one answer and criterion, decided or not. Read it through `grading.marking.suggested`."""

    __tablename__ = "suggestion"

    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id", ondelete="CASCADE"), primary_key=True)
    criterion_id: Mapped[int] = mapped_column(
        ForeignKey("criterion.id", ondelete="CASCADE"), primary_key=True, index=True
    )
    #: What the criterion said when the answer was read: `grading.marking.suggested.statements`.
    statements: Mapped[str]

    #: The likeliest mark, also when it is unsure.
    mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id", ondelete="SET NULL"))
    #: That the answer has the item or reaches any level. For an answer as a whole, that it passes.
    probability: Mapped[float | None]
    #: None while only its passage has been found.
    sure: Mapped[bool | None]
    #: Why it is unsure: a message to translate.
    reason: Mapped[str | None]
    #: From 1, on the few wordings that are most worth deciding next.
    rank: Mapped[int | None]
    #: The key entry or graded answer that an answer as a whole most resembles.
    nearest: Mapped[str | None] = mapped_column(info=PERSONAL)

    #: Its passage is `text[start:end]`, and these are that passage's groups. Those of whole answers are in `Answer`.
    start: Mapped[int | None]
    end: Mapped[int | None]
    cluster: Mapped[int | None]
    subcluster: Mapped[int | None]


class StoredGuide(Row):
    """Updates one criterion's suggestions without the models."""

    __tablename__ = "guide"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), index=True)
    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id", ondelete="CASCADE"), unique=True)
    #: What the criterion's stored suggestions come from: `grading.suggesting.bases`.
    basis: Mapped[str]
    #: The fingerprint of the answers whose passages were grouped, and of the settings for that.
    grouping: Mapped[str] = mapped_column(default="")
    #: The engine's description of each cluster of passages. It quotes answers.
    clusters: Mapped[list[dict[str, Any]]] = mapped_column(default=list, info=PERSONAL)
    packed: Mapped[bytes] = mapped_column(deferred=True, info=PERSONAL)


class ProposalList(Row):
    """Points of the key and of the class that could become items."""

    __tablename__ = "proposal_list"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), unique=True)
    #: The fingerprint of the key and the rubric that they were drafted for. Empty until they have been.
    basis: Mapped[str] = mapped_column(default="")
    #: The fingerprint of the answers that they were drafted from.
    sample: Mapped[str] = mapped_column(default="")
    proposals: Mapped[list[dict[str, Any]]] = mapped_column(default=list, info=PERSONAL)
