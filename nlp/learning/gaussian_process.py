"""The learner of the groups pipeline: it learns from her grades, and chooses what to ask her next. NumPy only.

A Gaussian process classifier over the learned metric. Its prior is what the key says, so it works with no grades at
all, and each grade corrects the wordings near it.

The method is that of Rasmussen and Williams, Gaussian Processes for Machine Learning (2006).
"""

from typing import Self

import numpy as np

from nlp.arrays import Array
from nlp.learning.propagation import normal_below, propagate
from nlp.learning.space import Space

# The kernel's variances: how far the key may be off for a wording and its neighbours, and for the whole question.
LOCAL_VARIANCE = 60.0
SHARED_VARIANCE = 15.0
# The distance over which a grade's influence falls to 1/e.
REACH = 20.0
# A teacher now and then grades alike answers differently, so a margin that rests on her grades loses this share.
CAUTION = 0.2
# A grade that is all but certain has a variance near 0, which is divided by.
_LEAST_VARIANCE = 1e-9


class GaussianProcess:
    def __init__(self, space: Space, prior: Array) -> None:
        """`prior` (wordings,) is the probit of each wording's probability of a pass before any grade."""
        self._space = space
        self._prior_mean = prior * np.sqrt(1 + LOCAL_VARIANCE + SHARED_VARIANCE)

    def fit(self, rows: Array, passed: Array, distances: Array) -> Self:
        self._to_graded = _kernel(distances)
        kernel = self._to_graded[rows].astype(float)
        inverse, coefficients = propagate(kernel, self._prior_mean[rows], passed)
        # Every wording's predictive variance and mean.
        self._explained = self._to_graded @ inverse.astype(np.float32)
        removed = np.einsum("ij,ij->i", self._explained, self._to_graded)
        variance = (LOCAL_VARIANCE + SHARED_VARIANCE - removed).clip(0)
        # The probit of each wording's probability of a pass.
        self._margin = (self._prior_mean + self._to_graded @ coefficients) / np.sqrt(1 + variance)
        self._learned = removed / (LOCAL_VARIANCE + SHARED_VARIANCE)
        return self

    def predict(self) -> Array:
        return normal_below(self._margin * (1 - CAUTION * self._learned))

    def most_informative(self, rows: Array, counts: Array, stakes: Array, how_many: int) -> list[int]:
        """Choose those whose grades remove the most error. Each choice assumes that the earlier ones are graded."""
        covariance = _kernel(self._space.distances(rows, rows)) - self._explained[rows] @ self._to_graded[rows].T
        p_pass = normal_below(self._margin[rows])
        # The square of the normal density.
        density = np.exp(-(self._margin[rows] ** 2)) / (2 * np.pi)
        open_counts = counts.astype(float)
        chosen: list[int] = []
        for _ in range(min(how_many, len(rows))):
            # The expected fall in squared error: all of the wording's own, and a share of its neighbours'.
            spread = 1 + covariance.diagonal()
            shrink = density / (spread * (p_pass * (1 - p_pass)).clip(_LEAST_VARIANCE))
            sensitivity = (open_counts * density / spread).astype(np.float32)
            neighbours = sensitivity @ covariance**2 - sensitivity * covariance.diagonal() ** 2
            gain = stakes * (open_counts * p_pass * (1 - p_pass) + shrink * neighbours)
            best = int(np.where(open_counts > 0, gain, -np.inf).argmax())
            chosen.append(int(rows[best]))
            open_counts[best] = 0
            # Condition on the chosen wording, as on an observation with noise of variance 1.
            covariance -= np.outer(covariance[best], covariance[best] / spread[best])
        return chosen


def _kernel(distances: Array) -> Array:
    kernel: Array = LOCAL_VARIANCE * np.exp(distances / -REACH) + SHARED_VARIANCE
    return kernel
