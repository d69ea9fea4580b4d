"""Learning from the teacher's grades on this question, and choosing what to ask her next. NumPy only.

A Gaussian process classifier over the learned metric. Its prior is what the key says, so it works with no grades at
all, and each grade corrects the wordings near it.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from nlp.arrays import Array, blocks
from nlp.space import Space

# The kernel's variances: how far the key may be off for a wording and its neighbours, and for the whole question.
LOCAL_VARIANCE = 30.0
SHARED_VARIANCE = 8.0
# The distance over which a grade's influence falls to 1/e.
REACH = 12.0
_ROUNDS = 6
_DAMPING = 0.25


class Learner:
    def __init__(self, space: Space, prior: Array) -> None:
        """`prior` (wordings,) is the probit of each wording's probability of a pass before any grade."""
        self._space = space
        self._prior_mean = prior * np.sqrt(1 + LOCAL_VARIANCE + SHARED_VARIANCE)

    def fit(self, rows: Array, passed: Array) -> Self:
        """Learn from graded wordings, by expectation propagation. All update together, so their order is immaterial."""
        kernel, start = self._kernel(rows, rows).astype(float), self._prior_mean[rows]
        precision, pull = np.zeros((2, len(rows)))
        # Each wording's belief without its own grade.
        mean, variance = np.zeros(len(rows)), kernel.diagonal()
        for _ in range(_ROUNDS):
            step, shrink = _surprise(start + mean, variance, np.where(passed, 1, -1))
            new_precision = (shrink / (1 - shrink * variance)).clip(1e-6)
            new_pull = new_precision * mean + step * (1 + new_precision * variance)
            precision = _DAMPING * precision + (1 - _DAMPING) * new_precision
            pull = _DAMPING * pull + (1 - _DAMPING) * new_pull
            inverse = np.linalg.inv(kernel + np.diag(1 / precision))
            coefficients = inverse @ (pull / precision)
            mean = pull / precision - coefficients / inverse.diagonal()
            variance = 1 / inverse.diagonal() - 1 / precision
        self._rows = rows
        self._inverse, self._coefficients = inverse.astype(np.float32), coefficients
        return self

    def predict(self) -> Array:
        """Return each wording's probability of a pass."""
        everything = np.arange(len(self._prior_mean))
        p_pass = np.empty(len(everything))
        for block in blocks(len(everything)):
            p_pass[block] = _normal_below(self._belief(everything[block]).margin)
        return p_pass

    def most_informative(self, rows: Array, counts: Array, how_many: int) -> list[int]:
        """Choose among ungraded `rows`, which `counts` students wrote, those whose grades remove the most error.

        Each choice assumes that the earlier ones have been graded, so any first few make a varied batch.
        """
        belief = self._belief(rows)
        covariance = self._kernel(rows, rows) - belief.to_graded @ self._inverse @ belief.to_graded.T
        p_pass = _normal_below(belief.margin)
        density = np.exp(-(belief.margin**2)) / (2 * np.pi)
        open_counts = counts.astype(float)
        chosen: list[int] = []
        for _ in range(min(how_many, len(rows))):
            # The expected fall in squared error: all of the wording's own, and a share of its neighbours'.
            spread = 1 + covariance.diagonal()
            shrink = density / (spread * (p_pass * (1 - p_pass)).clip(1e-9))
            sensitivity = (open_counts * density / spread).astype(np.float32)
            neighbours = sensitivity @ covariance**2 - sensitivity * covariance.diagonal() ** 2
            gain = open_counts * p_pass * (1 - p_pass) + shrink * neighbours
            best = int(np.where(open_counts > 0, gain, -np.inf).argmax())
            chosen.append(int(rows[best]))
            open_counts[best] = 0
            covariance -= np.outer(covariance[best], covariance[best] / spread[best])
        return chosen

    def _kernel(self, rows: Array, columns: Array) -> Array:
        kernel: Array = LOCAL_VARIANCE * np.exp(self._space.distances(rows, columns) / -REACH) + SHARED_VARIANCE
        return kernel

    def _belief(self, rows: Array) -> "_Belief":
        to_graded = self._kernel(rows, self._rows)
        mean = self._prior_mean[rows] + to_graded @ self._coefficients
        variance = LOCAL_VARIANCE + SHARED_VARIANCE - ((to_graded @ self._inverse) * to_graded).sum(axis=1)
        return _Belief(mean / np.sqrt(1 + variance.clip(0)), to_graded)


@dataclass(frozen=True)
class _Belief:
    margin: Array
    """The probit of the probability of a pass."""
    to_graded: Array


def _normal_below(values: Array) -> Array:
    return np.array([math.erfc(value) / 2 for value in (values / -math.sqrt(2)).tolist()], float)


def _surprise(mean: Array, variance: Array, sign: Array) -> tuple[Array, Array]:
    """Return the slope and the negated curvature of a grade's log-likelihood, as functions of the mean."""
    spread = np.sqrt(1 + variance)
    margin = (sign * mean / spread).clip(-30, 30)
    ratio = np.exp(-(margin**2) / 2) / (np.sqrt(2 * np.pi) * _normal_below(margin))
    return sign * ratio / spread, ratio * (margin + ratio) / spread**2
