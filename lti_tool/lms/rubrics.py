"""An LMS's own way of grading a question: a rubric, a marking guide, or a scale."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from lti_tool.fingerprints import fingerprint

#: The most by which rounding to two decimals moves a number, with room for floating point.
ROUNDING = 0.0051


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

    def level_at(self, points: float, preferred_id: str | None = None) -> Level | None:
        """Several levels may have the same points."""
        worth_that = [level for level in self.levels if abs(level.points - points) < ROUNDING]
        return min(worth_that, key=lambda level: level.id != preferred_id, default=None)

    def takes(self, points: float) -> bool:
        return self.level_at(points) is not None or (self.free and 0 <= points <= self.points)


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

    @property
    def is_strict(self) -> bool:
        """Whether the LMS needs more than plain points."""
        return not self.rows[0].free if self.scale else self.binding

    @property
    def seal(self) -> str:
        """Changes with any word or figure, since either may change what a level means."""
        rows = [(row.id, row.title, [(one.id, one.name, float(one.points)) for one in row.levels]) for row in self.rows]
        return fingerprint((rows, self.binding, self.scale))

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
