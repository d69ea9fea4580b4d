"""What goes into the engine and what comes out. Standard library only, so any process can import it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

Language = Literal["en", "it"]
Pipeline = Literal["groups", "passfail"]
Suggestion = Literal["pass", "fail", "unsure"]
Tagger = Literal["simple", "stanza"]


@dataclass(frozen=True)
class Question:
    prompt: str = ""
    key: tuple[str, ...] = ()
    """Accepted answers. Any one of them is enough for a pass."""
    language: Language = "en"


@dataclass(frozen=True)
class Options:
    pipeline: Pipeline = "groups"
    """The first makes groups and learns by a Gaussian process. The second makes none, and learns by an SVM."""
    pass_threshold: float = 0.6
    """A teacher's score at or above this is a pass."""
    fail_below: float = 0.05
    """Suggest a fail when `p_pass` is at or below this."""
    pass_above: float = 0.95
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

    def is_pass(self, score: float) -> bool:
        # The margin lets 0.3 + 0.3 + 0.3 points reach 0.9.
        return score >= self.pass_threshold - 1e-9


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
    score: float | None = None
    """The likeliest grade from 0 to 1, even when `unsure`. None where `p_pass` is."""
    reason: str | None = None
    """Why a rule holds an `unsure` suggestion back, where one does. One English sentence."""


@dataclass(frozen=True)
class Cluster:
    number: int
    representative: str
    words: tuple[str, ...]
    """A few words that set it apart from the other clusters."""
    misfits: bool


@dataclass(frozen=True, slots=True)
class Hint:
    p_pass: float | None
    """None with neither a key nor any mark."""
    suggestion: Suggestion
    mark: int | None
    """The likeliest of the teacher's marks, even when `unsure`. None if she has none on that side of the pass mark."""
    nearest: str | None
    """The key entry or graded answer that it most resembles."""
    score: float | None = None
    """The likeliest grade from 0 to 1, even when `unsure`. None where `p_pass` is."""
    reason: str | None = None
    """Why a rule holds an `unsure` suggestion back, where one does. One English sentence."""


@dataclass(frozen=True)
class Advice:
    hints: Mapping[str, Hint]
    """By wording."""
    ask: list[str]
    """Up to 20 ungraded wordings, the one most worth grading first."""
    expected_wrong: float
    """How many ungraded answers are probably on the wrong side of probability 0.5."""


class Adviser(Protocol):
    """What callers need of `nlp.guide.Guide`, which is built on these types and on NumPy."""

    @property
    def has_key(self) -> bool: ...

    def advise(self, marks: Mapping[str, int], scores: Mapping[int, float], options: Options = ...) -> Advice: ...

    def to_bytes(self) -> bytes: ...


@dataclass(frozen=True)
class Analysis:
    results: list[Result]
    """One per answer, in input order."""
    clusters: list[Cluster]
    model_version: str
    guide: Adviser | None = field(default=None, compare=False, repr=False)
    """An `nlp.guide.Guide`, for new suggestions after each decision. None only with no answers."""


class OutputStore(Protocol):
    """Where model outputs are kept. Keys are 16-byte hashes, and a key's value never needs replacing."""

    def get_many(self, keys: Sequence[bytes]) -> dict[bytes, bytes]:
        """Return the values of those keys that it has."""

    def put_many(self, items: Mapping[bytes, bytes]) -> None: ...
