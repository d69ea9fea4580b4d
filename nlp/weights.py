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
class KeyWeights:
    """The regressions read nlp.judging.signs. Kinds and cases are those of nlp.judging.scorer."""

    passes: Mapping[str, Regression]
    """Whether an answer passes, for each kind of wording."""
    credit: Regression
    """Its share of the points, where it can be partly right."""
    sure_passes: list[str]
    """The cases in which sure passes were measured to be right, on enough answers to questions left out of the fit."""
    sure_fails: list[str]


@dataclass(frozen=True)
class Weights:
    metric: Regression
    """Whether two answers belong together, from nlp.grouping.metric.differences."""
    key: KeyWeights


@cache
def shipped_weights() -> Weights:
    stored = json.loads(PATH.read_bytes())
    key = stored["key"]
    passes = {kind: Regression(**part) for kind, part in key["passes"].items()}
    key_weights = KeyWeights(passes, Regression(**key["credit"]), key["sure_passes"], key["sure_fails"])
    return Weights(Regression(**stored["metric"]), key_weights)
