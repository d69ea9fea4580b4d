"""The shipped weights: logistic regressions stored as JSON. `python -m benchmarks.fit` rebuilds them."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nlp.arrays import Array

PATH = Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Regression:
    intercept: float
    coefficients: Mapping[str, float]

    def log_odds(self, features: Mapping[str, Array]) -> Array:
        first, *others = (weight * features[name] for name, weight in self.coefficients.items())
        return sum(others, first + self.intercept)


@dataclass(frozen=True)
class Weights:
    metric: Regression
    """Whether two answers belong together, from nlp.grouping.metric.differences."""
    key: Regression
    """Whether an answer passes, from nlp.judging.key_features."""
    support: Regression
    """The same, from the key's log-odds and the support of the class."""
    long_key: Regression
    """The same against a model answer, from the log-odds that a short key would give."""


@cache
def shipped_weights() -> Weights:
    parts = {name: Regression(**part) for name, part in json.loads(PATH.read_bytes()).items()}
    return Weights(**parts)
