"""An LMS's own way of grading a question: a rubric, a marking guide, or a scale."""

from dataclasses import dataclass
from typing import Any, NamedTuple


@dataclass(frozen=True)
class Level:
    id: str
    name: str
    points: float


@dataclass(frozen=True)
class Row:
    id: str
    title: str
    levels: tuple[Level, ...]
    #: The LMS takes any points from 0 to the best level's, as in a marking guide. Otherwise only a level's own.
    free: bool = False

    @property
    def points(self) -> float:
        return max(level.points for level in self.levels)


class Filling(NamedTuple):
    """What one student got in one row."""

    #: None for points that are no level's.
    level_id: str | None
    points: float
    remark: str = ""


@dataclass(frozen=True)
class Rubric:
    """Its points are the LMS's own figures for each level, which need not add up to the assignment's maximum."""

    rows: tuple[Row, ...]
    #: The LMS works the grade out from the rows, so every row must be filled in, and they must add up to the grade.
    binding: bool = True
    #: It is one row, whose levels are the only grades that the LMS takes. Nothing is filled in.
    scale: bool = False

    @property
    def points(self) -> float:
        return round(sum(row.points for row in self.rows), 5)

    @classmethod
    def of_scale(cls, *steps: Level) -> "Rubric":
        """For a scale, or for complete and incomplete."""
        return cls((Row("scale", "", steps),), scale=True)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Rubric":
        """The reverse of `dataclasses.asdict`."""
        rows = []
        for row in stored["rows"]:
            levels = tuple(Level(**level) for level in row["levels"])
            rows.append(Row(row["id"], row["title"], levels, row["free"]))
        return cls(tuple(rows), stored["binding"], stored["scale"])
