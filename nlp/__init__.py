"""Text in, groups and suggestions out: see docs/engine.md, and docs/rubrics.md for grading point by point.

Importing the package, `nlp.types`, `nlp.reading.wording` or `nlp.models` doesn't load NumPy; `nlp.Engine` does.
"""

from typing import TYPE_CHECKING

from nlp.reading.wording import wording_of
from nlp.rubrics.types import Criterion, Level, RubricAnswer
from nlp.types import Advice, Analysis, Answer, Cluster, Hint, Options, OutputStore, Question, Result

if TYPE_CHECKING:
    from nlp.engine import Engine

__all__ = [
    "Advice",
    "Analysis",
    "Answer",
    "Cluster",
    "Criterion",
    "Engine",
    "Hint",
    "Level",
    "Options",
    "OutputStore",
    "Question",
    "Result",
    "RubricAnswer",
    "wording_of",
]


def __getattr__(name: str) -> "type[Engine]":
    if name != "Engine":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from nlp.engine import Engine

    return Engine
