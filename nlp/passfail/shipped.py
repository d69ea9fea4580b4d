"""The shipped SVM, as plain arrays. `python -m benchmarks.menini` rebuilds it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist

from nlp.arrays import Array, blocks

PATH = Path(__file__).with_name("svm.npz")


@dataclass(frozen=True)
class ShippedSvm:
    """An RBF machine on nlp.passfail.features. Platt's scaling is folded into its weights and intercept."""

    means: Array
    spreads: Array
    support_vectors: Array
    """(vectors, features), standardised."""
    weights: Array
    intercept: Array
    gamma: Array

    def standardised(self, features: Array) -> Array:
        standard: Array = (features - self.means) / self.spreads
        return standard

    def log_odds(self, features: Array) -> Array:
        """Return the log-odds of a pass for each row of `features`."""
        standard = self.standardised(features)
        log_odds = np.empty(len(features))
        for block in blocks(len(features)):
            kernel = np.exp(-self.gamma * cdist(standard[block], self.support_vectors, "sqeuclidean"))
            log_odds[block] = kernel @ self.weights + self.intercept
        return log_odds


@cache
def shipped_svm() -> ShippedSvm:
    with np.load(PATH, allow_pickle=False) as arrays:
        return ShippedSvm(**{name: array.astype(float) for name, array in arrays.items()})
