"""What a release needs from any place that grades go to."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Protocol


@dataclass(frozen=True)
class Grade:
    """A gradebook cell. `points` is None when it is empty."""

    points: float | None = None
    maximum: float = 1.0
    comment: str = ""
    changed_at: datetime | None = field(default=None, compare=False)

    def same_points(self, other: "Grade") -> bool:
        """Equal to two decimals, though the LMS may have rescaled the grade to its column."""
        if self.points is None or other.points is None:
            return self.points is other.points
        gap = abs(self.points / self.maximum - other.points / other.maximum)
        return gap * max(self.maximum, other.maximum) < 0.0051

    def same_comment(self, other: "Grade") -> bool:
        return self.comment.split() == other.comment.split()


class Gradebook(Protocol):
    """One column. Users are named by their LTI id. Every method may raise an `LmsError`."""

    def read(self, user_id: str) -> Grade: ...

    def write(self, user_id: str, grade: Grade, current: Grade) -> None:
        """Store `grade`. `current` is what `read` has just returned."""

    def shows(self, found: Grade, grade: Grade) -> bool:
        """Whether `found` is what writing `grade` leaves in this LMS."""

    def report_hand_in(self, user_id: str, at: datetime) -> None:
        """Tell the LMS when the student answered, if it has a use for that. Safe to repeat."""
