"""What a gradebook stores. The rules for changing it belong to each flavour."""

import math
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any


@dataclass
class Result:
    """Canvas's record of the last score message. The tool reads this back, not the gradebook."""

    score: float | None = None
    maximum: float | None = None
    comment: str | None = None


@dataclass
class Grade:
    score: float | None = None
    comments: list[str] = field(default_factory=list)
    attempts: int = 0
    submitted_at: datetime | None = None
    late: bool = False
    #: The answer that SpeedGrader would show.
    submission_text: str | None = None
    overridden: bool = False
    #: What the activity itself gave, which Moodle keeps under an override.
    raw_score: float | None = None
    raw_comments: list[str] = field(default_factory=list)
    #: What the timestamp of the next score message is compared with.
    modified: datetime | None = None
    result: Result = field(default_factory=Result)

    def lift_override(self) -> None:
        """A teacher unticks "Overridden" in Moodle."""
        if self.overridden:
            self.overridden = False
            self.score = self.raw_score
            self.comments = list(self.raw_comments)


@dataclass
class Column:
    id: str
    label: str
    maximum: float
    resource_id: str | None = None
    tag: str | None = None
    link_id: str | None = None
    #: Made through AGS, rather than together with an activity.
    added_by_tool: bool = False
    grades: dict[str, Grade] = field(default_factory=dict)
    locked: set[str] = field(default_factory=set)


def number(value: Any) -> float | None:
    """A finite number or numeric string, as both LMSes accept; otherwise None."""
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) and not isinstance(value, bool) else None


def moment(value: Any) -> datetime | None:
    """An ISO 8601 time, in UTC where it names no zone; otherwise None."""
    try:
        parsed = datetime.fromisoformat(value)
    except (TypeError, ValueError):
        return None
    return parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)
