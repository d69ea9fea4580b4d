"""Learning from the teacher's grades on this question, and choosing what to ask her next.

A Gaussian process classifier over the learned metric. Its prior is what the key says, so it works with no grades at
all, and each grade corrects the wordings near it.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import log_ndtr, ndtr, ndtri

from nlp.arrays import Array
from nlp.metric import Metric, blocks

# The kernel's variances: how far the key may be off for a wording and its neighbours, and for the whole question.
LOCAL_VARIANCE = 30.0
SHARED_VARIANCE = 2.0
# The distance over which a grade's influence falls to 1/e.
REACH = 12.0
_ROUNDS = 20


class Learner:
    def __init__(self, metric: Metric, prior: Array) -> None:
        """`prior` (wordings,) is each wording's probability of a pass before any grade."""
        self._metric = metric
        self._prior_mean = ndtri(prior.clip(1e-4, 1 - 1e-4)) * np.sqrt(1 + LOCAL_VARIANCE + SHARED_VARIANCE)
        self.fit(np.empty(0, int), np.empty(0, bool))

    def fit(self, rows: Array, passed: Array) -> Self:
        """Learn from graded wordings, by expectation propagation. All update together, so their order is immaterial."""
        kernel, start = self._kernel(rows, rows), self._prior_mean[rows]
        precision, pull = np.zeros(len(rows)), np.zeros(len(rows))
        for _ in range(_ROUNDS):
            inverse, coefficients = _solve(kernel, precision, pull)
            mean, variance = kernel @ coefficients, kernel.diagonal() - ((kernel @ inverse) * kernel).sum(axis=1)
            # Each wording's belief without its own grade, and what that grade adds to it.
            other_variance = 1 / (1 / variance - precision)
            other_mean = other_variance * (mean / variance - pull)
            step, shrink = _surprise(start + other_mean, other_variance, np.where(passed, 1, -1))
            new_precision = shrink / (1 - shrink * other_variance)
            new_pull = new_precision * other_mean + step * (1 + new_precision * other_variance)
            precision, pull = (precision + new_precision) / 2, (pull + new_pull) / 2
        self._rows = rows
        self._inverse, self._coefficients = _solve(kernel, precision, pull)
        return self

    def predict(self) -> Array:
        """Return each wording's probability of a pass."""
        everything = np.arange(len(self._prior_mean))
        p_pass = np.empty(len(everything))
        for block in blocks(len(everything)):
            p_pass[block] = self._belief(everything[block]).p_pass
        return p_pass

    def most_informative(self, rows: Array, counts: Array, how_many: int) -> list[int]:
        """Choose among ungraded `rows`, which `counts` students wrote, those whose grades remove the most error.

        Each choice assumes that the earlier ones have been graded, so any first few make a varied batch.
        """
        belief = self._belief(rows)
        covariance = self._kernel(rows, rows) - belief.to_graded @ self._inverse @ belief.to_graded.T
        p_pass = belief.p_pass
        density = np.exp(-(ndtri(p_pass.clip(1e-9, 1 - 1e-9)) ** 2)) / (2 * np.pi)
        open_counts = counts.astype(float)
        chosen: list[int] = []
        for _ in range(min(how_many, len(rows))):
            # The expected fall in squared error: all of the wording's own, and a share of its neighbours'.
            spread = 1 + covariance.diagonal()
            shrink = density / (spread * (p_pass * (1 - p_pass)).clip(1e-9))
            sensitivity = open_counts * density / spread
            neighbours = sensitivity @ covariance**2 - sensitivity * covariance.diagonal() ** 2
            gain = open_counts * p_pass * (1 - p_pass) + shrink * neighbours
            best = int(np.where(open_counts > 0, gain, -np.inf).argmax())
            chosen.append(int(rows[best]))
            open_counts[best] = 0
            covariance -= np.outer(covariance[best], covariance[best] / spread[best])
        return chosen

    def _kernel(self, rows: Array, columns: Array) -> Array:
        distances = self._metric.distances(rows, columns).astype(float)
        kernel: Array = LOCAL_VARIANCE * np.exp(-distances / REACH) + SHARED_VARIANCE
        return kernel

    def _belief(self, rows: Array) -> "_Belief":
        to_graded = self._kernel(rows, self._rows)
        mean = self._prior_mean[rows] + to_graded @ self._coefficients
        variance = LOCAL_VARIANCE + SHARED_VARIANCE - ((to_graded @ self._inverse) * to_graded).sum(axis=1)
        return _Belief(ndtr(mean / np.sqrt(1 + variance)), to_graded)


@dataclass(frozen=True)
class _Belief:
    p_pass: Array
    to_graded: Array


def _solve(kernel: Array, precision: Array, pull: Array) -> tuple[Array, Array]:
    """Return (kernel + 1/precision)⁻¹, in a form that allows a precision of 0, and the posterior's coefficients."""
    scale = np.outer(np.sqrt(precision), np.sqrt(precision))
    inverse = scale * np.linalg.inv(np.eye(len(kernel)) + scale * kernel)
    return inverse, pull - inverse @ (kernel @ pull)


def _surprise(mean: Array, variance: Array, sign: Array) -> tuple[Array, Array]:
    """Return the slope and the negated curvature of a grade's log-likelihood, as functions of the mean."""
    spread = np.sqrt(1 + variance)
    margin = sign * mean / spread
    ratio = np.exp(-(margin**2) / 2 - log_ndtr(margin)) / np.sqrt(2 * np.pi)
    return sign * ratio / spread, ratio * (margin + ratio) / spread**2
