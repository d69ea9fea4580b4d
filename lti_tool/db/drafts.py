"""What students have typed and not handed in."""

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from lti_tool.db.base import PERSONAL, Base


class AnswerDraft(Base):
    """Kept here because a frame may have no storage, and a shared computer must keep nothing. Staff never see it."""

    __tablename__ = "answer_draft"

    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), primary_key=True)
    question_id: Mapped[int] = mapped_column(ForeignKey("question.id", ondelete="CASCADE"), primary_key=True)
    text: Mapped[str] = mapped_column(info=PERSONAL)
