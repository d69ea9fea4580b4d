"""What the models made of a question's answers. All of it can be computed again."""

from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base, Row


class ModelOutput(Base):
    """Kept here, not on a worker's disk, so that any worker can use it and erasure can reach it."""

    __tablename__ = "model_output"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), primary_key=True)
    key: Mapped[bytes] = mapped_column(primary_key=True, info=PERSONAL)
    value: Mapped[bytes] = mapped_column(info=PERSONAL)


class Chunk(Row):
    """Some of a large question's wordings, for one worker to read."""

    __tablename__ = "chunk"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    #: What they are read against, and the engine's version: `grading.suggesting.bases.reading` of each criterion.
    fingerprint: Mapped[str]
    #: `answer_ids`: one answer of each wording.
    work: Mapped[dict[str, Any]] = mapped_column(deferred=True, info=PERSONAL)
    last_answer_id: Mapped[int]
    read: Mapped[bool] = mapped_column(default=False)
