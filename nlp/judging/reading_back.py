"""A second review, from the key entry to the wording, for languages that the reviewer was not trained on.

Its verdicts there are too strict and often wrong. Its late vectors of the wording's words know better, so a regression
on those corrects the scorer. `python -m benchmarks.reading_back` rebuilds the shipped ones.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from nlp.arrays import Array
from nlp.judging.review import beside_question
from nlp.judging.signs import Features
from nlp.models import REVIEWER
from nlp.running.inference import Inference, Report
from nlp.running.texts import Texts
from nlp.types import Language


@dataclass(frozen=True)
class Correction:
    scorer_share: Array
    """What the scorer's own log-odds still count for."""
    intercept: Array
    direction: Array


def path_of(language: Language) -> Path:
    return Path(__file__).with_name(f"reading-back-{language}.npz")


@cache
def shipped_correction(language: Language) -> Correction | None:
    if not path_of(language).exists():
        return None
    with np.load(path_of(language), allow_pickle=False) as arrays:
        return Correction(**arrays)


def vectors_read_back(texts: Texts, features: Features, inference: Inference, report: Report | None = None) -> Array:
    """Return (reviewed wordings, width): how the reviewer sees each of them after its key entry."""
    rows = np.flatnonzero(features["reviewed"]).tolist()
    pairs = [beside_question(texts, row, features["entry"][row]) for row in rows]
    _, vectors = inference.entail_with_vectors(REVIEWER, [(entry, wording) for wording, entry in pairs], report)
    return vectors


def correction_features(texts: Texts, features: Features, inference: Inference, report: Report) -> dict[str, Array]:
    """Return features (wordings,) in place of a review's, or none if the language has no correction."""
    correction = shipped_correction(texts.question.language)
    if correction is None:
        return {}
    reviewed = features["reviewed"]
    log_odds = np.zeros(texts.size)
    log_odds[reviewed] = vectors_read_back(texts, features, inference, report) @ correction.direction
    return {
        "scorer_share": np.where(reviewed, correction.scorer_share, 1),
        "correction": np.where(reviewed, log_odds + correction.intercept, 0),
    }
