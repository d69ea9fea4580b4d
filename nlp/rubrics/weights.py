"""The regressions of nlp.rubrics.evidence. `python -m benchmarks.rubrics DATA fit` rebuilds the shipped ones."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from nlp.arrays import Array
from nlp.types import Language
from nlp.weights import Regression

_PATH = Path(__file__).with_name("weights.json")
_DIRECTIONS_PATH = _PATH.with_name("directions.npz")


@dataclass(frozen=True)
class Stage:
    """One logistic regression, on named features and on a vector from inside the entailment model."""

    named: Regression
    direction: Array

    def log_odds(self, features: Mapping[str, Array], vectors: Array) -> Array:
        log_odds: Array = self.named.log_odds(features) + vectors @ self.direction
        return log_odds


@dataclass(frozen=True)
class RubricWeights:
    """For one language, since each has its own entailment model."""

    glance: Regression
    """From `resemblance`."""
    alone: Stage
    """From that and `entailment`."""
    in_class: Stage
    """From those and `peers`."""


@cache
def shipped_rubric_weights(language: Language) -> RubricWeights:
    glance, *named = (Regression(**part) for part in json.loads(_PATH.read_bytes())[language].values())
    with np.load(_DIRECTIONS_PATH, allow_pickle=False) as directions:
        return RubricWeights(glance, *map(Stage, named, directions[language]))


def ship(weights: Mapping[Language, RubricWeights]) -> None:
    named = {}
    directions = {}
    for language, own in weights.items():
        stages = {"glance": own.glance, "alone": own.alone.named, "in_class": own.in_class.named}
        named[language] = {name: asdict(regression) for name, regression in stages.items()}
        directions[str(language)] = np.array([own.alone.direction, own.in_class.direction], np.float32)
    _PATH.write_text(json.dumps(named, indent=2) + "\n", encoding="utf-8")
    np.savez(_DIRECTIONS_PATH, allow_pickle=False, **directions)
