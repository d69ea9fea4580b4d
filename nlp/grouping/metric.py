"""The learned metric: how unlikely two wordings are to belong together.

As in Basu, Jacobs and Vanderwende (2013), it is a logistic regression on features of the pair. Here every feature is
a squared Euclidean distance, so their weighted sum is one too, and Ward's method and Gaussian kernels apply to it.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import expit

from nlp.arrays import Array, blocks
from nlp.reading.languages import RULES
from nlp.reading.polarity import disputes
from nlp.running.texts import Texts
from nlp.weights import Regression

# Sentence vectors put opposites side by side, so this many disputed topics each get an axis this long.
DISPUTES = 8
DISPUTE_AXIS = 0.8
# A word that was read as a misspelling may be another term, so those wordings lie this far from the others.
GUESS_AXIS = 1.5


def wording_axes(texts: Texts) -> tuple[Array, ...]:
    """Axes for differences that the words show and the vectors hide."""
    sides = np.array(disputes(texts.stances, RULES[texts.question.language], DISPUTES), np.float32)
    guessed = np.pad(texts.guessed, (0, len(texts.key))).astype(np.float32)
    return *(DISPUTE_AXIS * sides), GUESS_AXIS * guessed


def differences(texts: Texts, rows: Array, columns: Array) -> dict[str, Array]:
    """Return each feature as (rows, columns), 0 for identical texts."""
    return {
        "meaning": 1 - texts.meaning[rows] @ texts.meaning[columns].T,
        "terms": 1 - (texts.term_weights[rows] @ texts.term_weights[columns].T).toarray(),
        "letters": 1 - (texts.letter_weights[rows] @ texts.letter_weights[columns].T).toarray(),
        "negation": _squared_gaps(texts.negated, rows, columns),
        "length": _squared_gaps(texts.log_length, rows, columns),
    }


@dataclass(frozen=True)
class Metric:
    texts: Texts
    regression: Regression
    axes: tuple[Array, ...] = ()
    """Extra axes, with one value for each text, that keep answers apart when the key tells them apart."""

    def distances(self, rows: Array, columns: Array) -> Array:
        """Return (rows, columns) squared distances, in log-odds lost against an identical pair."""
        distances = self.regression.intercept - self.regression.log_odds(differences(self.texts, rows, columns))
        if self.axes:
            distances += cdist(self._on_axes(rows), self._on_axes(columns), "sqeuclidean")
        return np.maximum(distances, 0)

    def _on_axes(self, rows: Array) -> Array:
        return np.column_stack([axis[rows] for axis in self.axes])

    def similarity(self, distances: Array) -> Array:
        """Return the probability that texts at these distances belong together."""
        probabilities: Array = expit(self.regression.intercept - distances)
        return probabilities

    def nearest(self, rows: Array, columns: Array) -> tuple[Array, Array]:
        """Return, for each row, the closest of `columns` and the distance to it."""
        closest = np.empty(len(rows), int)
        gaps = np.empty(len(rows))
        for block in blocks(len(rows)):
            distances = self.distances(rows[block], columns)
            closest[block] = columns[distances.argmin(axis=1)]
            gaps[block] = distances.min(axis=1)
        return closest, gaps


def _squared_gaps(values: Array, rows: Array, columns: Array) -> Array:
    gaps: Array = np.subtract.outer(values[rows], values[columns]) ** 2
    return gaps
