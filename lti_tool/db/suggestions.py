"""What the engine leaves behind for updating its suggestions without the models."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Row


class StoredGuide(Row):
    """Derived from a question's answers. It may be deleted: the next analysis makes another."""

    __tablename__ = "guide"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), unique=True)
    #: The key and settings that the answers' stored suggestions come from: `grading.suggesting.suggestions.basis`.
    basis: Mapped[str]
    packed: Mapped[bytes] = mapped_column(deferred=True, info=PERSONAL)
