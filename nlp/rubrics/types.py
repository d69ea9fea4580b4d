"""What goes into grading with a rubric and what comes out. Standard library only, so any process can import it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

from nlp.types import Cluster, Suggestion

Span = tuple[int, int]
"""`text[start:end]`, in characters."""
Mark = int
"""0 where an answer reaches none of a criterion's levels, else the number of its level, from 1. A tick is 0 or 1."""


@dataclass(frozen=True)
class Level:
    statement: str
    """What an answer at this level says: "The window is halved"."""
    points: float
    """Negative for a mistake."""

    def __post_init__(self) -> None:
        if not self.statement.strip() or not math.isfinite(self.points):
            raise ValueError("A level needs a statement and a finite number of points.")


@dataclass(frozen=True)
class Criterion:
    levels: tuple[Level, ...]
    """From the lowest up. An answer gets the last one whose statement it makes, or mark 0, which is worth nothing."""

    def __post_init__(self) -> None:
        if not self.levels:
            raise ValueError("A criterion needs at least one level.")

    @classmethod
    def item(cls, statement: str, points: float = 1) -> Self:
        """A criterion that an answer has or lacks."""
        return cls((Level(statement, points),))

    @property
    def points(self) -> tuple[float, ...]:
        """What each mark is worth."""
        return 0.0, *(level.points for level in self.levels)


def full_points(rubric: Sequence[Criterion]) -> float:
    """What a grade by this rubric is out of. See `totals.Scale`."""
    earnable = sum(max(criterion.points) for criterion in rubric)
    losable = -sum(min(criterion.points) for criterion in rubric)
    return earnable or max(1, losable)


@dataclass(frozen=True)
class RubricAnswer:
    text: str
    marks: tuple[Mark | None, ...] = ()
    """The teacher's mark for each criterion, or None where she has not decided. Empty if she has decided none."""


@dataclass(frozen=True, slots=True)
class MarkHint:
    probabilities: tuple[float, ...]
    """Of each mark."""
    sure: bool
    reason: str | None = None
    """Why a rule holds it back, if one does."""

    @property
    def mark(self) -> Mark:
        """The likeliest, even when not `sure`."""
        return self.probabilities.index(max(self.probabilities))

    @property
    def probability(self) -> float:
        """That the answer has the item, or reaches any level."""
        return 1 - self.probabilities[0]


@dataclass(frozen=True)
class CriterionAdvice:
    hints: Mapping[str, MarkHint]
    """By wording."""
    ask: list[str]
    """Up to 20 wordings that are unsure on this criterion, the most doubtful first."""
    expected_wrong: float
    """How many undecided answers probably have another mark than their likeliest."""


@dataclass(frozen=True)
class RubricResult:
    hints: tuple[MarkHint, ...]
    """One for each criterion."""
    score: float
    """From 0 to 1: what the likeliest marks are worth."""
    p_pass: float
    suggestion: Suggestion
    ask_rank: int | None
    """1, 2, 3… on one answer each of the wordings most worth grading next."""


@dataclass(frozen=True)
class PassageGroups:
    """The answers grouped by what they say on one criterion."""

    groups: list[tuple[int, int]]
    """Each answer's cluster and subcluster, from 1, in input order."""
    clusters: list[Cluster]
    """Their representatives are passages."""
    passages: list[Span | None]
    """Each answer's passage, in input order: the one for its likeliest level. Only a blank has None."""


@dataclass(frozen=True)
class Proposal:
    """A point that could become an item."""

    statement: str
    """In the words of the key or of a student."""
    from_key: bool
    count: int
    """About how many answers make it."""
