"""Students' requests to have a released grade looked at again."""

from datetime import datetime
from enum import StrEnum

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.answers import Answer
from lti_tool.db.base import PERSONAL, Row
from lti_tool.db.courses import Person
from lti_tool.db.rubrics import Criterion

#: The most by which a mark's points are off when they follow its question's to two decimals.
_ROUNDING = 0.0051


class LookState(StrEnum):
    OPEN = "open"
    AGREED = "agreed"
    DECLINED = "declined"


class SecondLook(Row):
    """About one criterion of one answer."""

    __tablename__ = "second_look"
    __table_args__ = (UniqueConstraint("answer_id", "criterion_id"),)

    activity_id: Mapped[int] = mapped_column(ForeignKey("activity.id", ondelete="CASCADE"), index=True)
    person_id: Mapped[int] = mapped_column(ForeignKey("person.id", ondelete="CASCADE"), index=True)
    answer_id: Mapped[int] = mapped_column(ForeignKey("answer.id", ondelete="CASCADE"))
    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id"), index=True)
    reason: Mapped[str] = mapped_column(info=PERSONAL)
    #: The criterion's statement, and its mark's points and feedback, as they were released.
    statement: Mapped[str] = mapped_column(server_default="")
    points: Mapped[float] = mapped_column(info=PERSONAL)
    feedback: Mapped[str] = mapped_column(info=PERSONAL)
    #: What the question was worth then. None means what it is worth now.
    maximum: Mapped[float | None]

    state: Mapped[str] = mapped_column(default=LookState.OPEN)
    #: The mark that the teacher agreed to, or her reason for declining.
    mark_id: Mapped[int | None] = mapped_column(ForeignKey("mark.id", ondelete="SET NULL"))
    note: Mapped[str] = mapped_column(default="", info=PERSONAL)
    settled_at: Mapped[datetime | None]

    answer: Mapped[Answer] = relationship(lazy="joined")
    person: Mapped[Person] = relationship()
    criterion: Mapped[Criterion] = relationship()

    def was_about(self, points: float, maximum: float, feedback: str) -> bool:
        """Whether this is the result that the student questioned, though the question may be worth more or less now."""
        factor = maximum / (self.maximum or maximum)
        same_points = abs(points - self.points * factor) <= _ROUNDING * max(1, factor)
        return same_points and feedback == self.feedback
