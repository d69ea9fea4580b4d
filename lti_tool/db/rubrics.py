"""What a question is graded on: its criteria, their marks, and the sections that cap them."""

from enum import StrEnum

from sqlalchemy import ForeignKey, false
from sqlalchemy.orm import Mapped, mapped_column, relationship

from lti_tool.db.base import Row


class CriterionKind(StrEnum):
    #: Marks for the answer as a whole, such as Correct and Incorrect. A question has one at most.
    WHOLE = "whole"
    #: A statement that an answer lacks or has.
    ITEM = "item"
    #: A title, and marks that each state a level.
    LEVELS = "levels"


class Section(Row):
    """Criteria of which only the best few earn points: "any two of these"."""

    __tablename__ = "section"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    name: Mapped[str]
    most: Mapped[int]


class Criterion(Row):
    __tablename__ = "criterion"

    question_id: Mapped[int] = mapped_column(ForeignKey("question.id"), index=True)
    position: Mapped[int]
    kind: Mapped[str]
    statement: Mapped[str]
    section_id: Mapped[int | None] = mapped_column(ForeignKey("section.id", ondelete="SET NULL"))
    #: Out of the rubric. It is kept for the log, and so that removing can be undone.
    removed: Mapped[bool] = mapped_column(server_default=false())
    #: Its name in the LMS's own rubric, if it came from there.
    lms_id: Mapped[str | None]

    section: Mapped[Section | None] = relationship()
    #: With the deleted ones.
    all_marks: Mapped[list["Mark"]] = relationship(
        back_populates="criterion", order_by="Mark.id", cascade="all, delete-orphan", lazy="selectin"
    )

    @property
    def marks(self) -> tuple["Mark", ...]:
        return tuple(mark for mark in self.all_marks if not mark.removed)

    @property
    def is_whole(self) -> bool:
        return self.kind == CriterionKind.WHOLE

    @property
    def is_item(self) -> bool:
        return self.kind == CriterionKind.ITEM

    @property
    def lacks(self) -> "Mark":
        """An item's first mark, which is worth nothing."""
        return self.all_marks[0]

    @property
    def has(self) -> "Mark":
        """An item's second mark. A mistake's has negative points."""
        return self.all_marks[1]

    @property
    def ladder(self) -> tuple["Mark", ...]:
        """The marks in the order in which the engine numbers them."""
        return self.marks if self.is_item else tuple(sorted(self.marks, key=lambda mark: mark.points))


class Mark(Row):
    __tablename__ = "mark"

    criterion_id: Mapped[int] = mapped_column(ForeignKey("criterion.id"), index=True)
    #: Empty for an item's marks, which its statement names.
    name: Mapped[str]
    points: Mapped[float]
    feedback: Mapped[str] = mapped_column(default="")
    #: Its share of the question's points before rounding, as of the last time that those changed.
    exact_share: Mapped[float | None]
    #: Deleted. It is kept for the log, and so that deleting can be undone.
    removed: Mapped[bool] = mapped_column(server_default=false())
    #: Its name in the LMS's own rubric or scale, if it came from there.
    lms_id: Mapped[str | None]

    criterion: Mapped[Criterion] = relationship(back_populates="all_marks")

    @property
    def label(self) -> str:
        """Names it among all the question's marks, in any language."""
        criterion = self.criterion
        if criterion.is_item:
            box = "☑" if self is criterion.has else "☐"
            return f"{box} {criterion.statement}"
        return self.name if criterion.is_whole else f"{criterion.statement}: {self.name}"

    def share_of(self, question_points: float) -> float:
        """Before rounding, so that three thirds add up to the whole."""
        if self.exact_share is not None and round(self.exact_share * question_points, 2) == self.points:
            return self.exact_share
        return self.points / question_points

    def set_share(self, share: float, question_points: float) -> None:
        self.exact_share = share
        self.points = round(share * question_points, 2)

    def rescale(self, old: float, new: float) -> None:
        """Follow the question's points from `old` to `new`. Roundings do not add up over several changes."""
        self.set_share(self.share_of(old), new)
