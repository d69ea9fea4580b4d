"""What goes into the engine and what comes out. Standard library only, so any process can import it."""

from dataclasses import dataclass
from typing import Literal

Language = Literal["en", "it"]
Pipeline = Literal["groups", "passfail"]
Suggestion = Literal["pass", "fail", "unsure"]


@dataclass(frozen=True)
class Question:
    prompt: str = ""
    key: tuple[str, ...] = ()
    """Accepted answers. Any one of them is enough for a pass."""
    language: Language = "en"


@dataclass(frozen=True)
class Options:
    pipeline: Pipeline = "groups"
    pass_threshold: float = 0.6
    """A teacher's score at or above this is a pass."""
    fail_below: float = 0.05
    """Suggest a fail when `p_pass` is at or below this."""
    pass_above: float = 0.9
    """Suggest a pass when `p_pass` is at or above this."""
    similarity_threshold: float = 0.5
    """An answer less similar than this to every group is a misfit."""
    clusters: int | None = None
    """The most clusters to make, the misfits' included. None suits the number to the class."""

    def __post_init__(self) -> None:
        if not 0 <= self.fail_below <= self.pass_above <= 1:
            raise ValueError("The thresholds must satisfy 0 <= fail_below <= pass_above <= 1.")
        if self.clusters is not None and self.clusters < 1:
            raise ValueError("There must be at least one cluster.")


@dataclass(frozen=True)
class Answer:
    text: str
    score: float | None = None
    """The teacher's grade from 0 to 1, where she has given one."""
    group: tuple[int, int] | None = None
    """The cluster and subcluster it must stay in.

    If any answer has one, the others join those groups or the misfits, and nothing is regrouped.
    """


@dataclass(frozen=True)
class Result:
    cluster: int | None
    """From 1. None under the pass/fail pipeline."""
    subcluster: int | None
    """From 1 within its cluster."""
    p_pass: float | None
    """None with neither a key nor any score."""
    suggestion: Suggestion
    ask_rank: int | None
    """1, 2, 3… on one answer each of the ungraded wordings most worth grading next."""
    typicality: float
    """From 0 to 1: how close it lies to the centre of its subcluster."""
    nearest: str | None
    """The key entry or graded answer that it most resembles."""


@dataclass(frozen=True)
class Cluster:
    number: int
    representative: str
    words: tuple[str, ...]
    """A few words that set it apart from the other clusters."""
    misfits: bool


@dataclass(frozen=True)
class Analysis:
    results: list[Result]
    """One per answer, in input order."""
    clusters: list[Cluster]
    model_version: str
