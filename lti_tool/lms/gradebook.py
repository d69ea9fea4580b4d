"""What a release needs from any place that grades go to."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol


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

    @property
    def untouched(self) -> bool:
        return self.automatic or (self.points is None and not self.comment)

    def cell(self) -> dict[str, Any]:
        """What a teacher is shown, and agrees to replace, in a form that survives JSON."""
        parts = {item: list(part) for item, part in self.parts.items()}
        return {"points": self.points, "maximum": self.maximum, "comment": self.comment, "parts": parts}

    def out_of(self, maximum: float) -> float:
        return round((self.points or 0) * maximum / self.maximum, 2)

    def same_points(self, other: "Grade") -> bool:
        """Equal to two decimals, though the LMS may have rescaled the grade to its column."""
        if self.points is None or other.points is None:
            return self.points is other.points
        gap = abs(self.points / self.maximum - other.points / other.maximum)
        return gap * max(self.maximum, other.maximum) < 0.0051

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
