"""What students have typed and not handed in, and when they typed what they did hand in."""

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base


class AnswerDraft(Base):
    """Kept here because a frame may have no storage, and a shared computer must keep nothing. Staff never see it."""

    __tablename__ = "answer_draft"

    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), primary_key=True)
    text: Mapped[str] = mapped_column(info=PERSONAL)
    #: When it was typed, in milliseconds since 1970. Of two texts the later one stands.
    typed_at: Mapped[int] = mapped_column(BigInteger, server_default="1")


class HandedInText(Base):
    """When a student typed her current answer, so that an older text that arrives later cannot replace it."""

    __tablename__ = "handed_in_text"

    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), primary_key=True)
    typed_at: Mapped[int] = mapped_column(BigInteger)
