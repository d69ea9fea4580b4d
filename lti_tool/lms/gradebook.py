"""What a release needs from any place that grades go to."""

from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any, Protocol

#: The most by which rounding to two decimals moves a number, with room for floating point.
_ROUNDING = 0.0051


def goes_by_question(attempt: dict[str, Any] | None) -> bool:
    """Whether this work gets points per question, as in a Classic Quiz. The LMS then works out the total itself."""
    return "worth" in (attempt or {})


@dataclass(frozen=True)
class Grade:
    """A gradebook cell. `points` is None when it is empty."""

    points: float | None = None
    maximum: float = 1.0
    comment: str = ""
    #: Points and feedback by question, for an LMS that keeps them so.
    parts: dict[str, tuple[float | None, str]] = field(default_factory=dict)
    #: The `Work.attempt` that was graded.
    attempt: dict[str, Any] = field(default_factory=dict)
    changed_at: datetime | None = None
    #: The cell holds only what the LMS worked out by itself.
    automatic: bool = False
    #: The LMS does not show it to the student yet.
    hidden: bool = False
    #: The cell may hold feedback that the LMS does not reveal.
    obscure: bool = False

    @property
    def untouched(self) -> bool:
        return self.automatic or (self.points is None and not self.comment and not self.obscure)

    def cell(self) -> dict[str, Any]:
        """What a teacher is shown, and agrees to replace, in a form that survives JSON."""
        parts = {item: list(part) for item, part in self.parts.items()}
        return {"points": self.points, "maximum": self.maximum, "comment": self.comment, "parts": parts}

    def out_of(self, maximum: float) -> float:
        return round((self.points or 0) * maximum / self.maximum, 2)

    def scaled_to(self, maximum: float) -> "Grade":
        return replace(self, points=None if self.points is None else self.out_of(maximum), maximum=maximum)

    def same_points(self, other: "Grade") -> bool:
        """Whether `other`, put on this grade's scale, is equal to it to two decimals."""
        if self.points is None or other.points is None:
            return self.points is other.points
        return abs(self.points - other.points * self.maximum / other.maximum) < _ROUNDING

    def same_comment(self, other: "Grade") -> bool:
        return self.comment.split() == other.comment.split()


class Gradebook(Protocol):
    """One column, assignment or quiz. Every method may raise an `LmsError`."""

    def read(self, user_id: str, grade: Grade) -> Grade:
        """What is now in the place where `grade` would go."""

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        """Store `grade`. `current` is what `read` has just returned."""

    def shows(self, found: Grade, grade: Grade) -> bool:
        """Whether `found` is what writing `grade` leaves in this LMS."""

    def holds(self, found: Grade, grade: Grade) -> bool:
        """Whether all that a write would replace in `found` is `grade`'s own. A write may only add comments."""

    def overridden(self, user_id: str) -> bool:
        """Whether a teacher's grade stands over the cell that was last read, so that no write would show."""
