"""Learning from the teacher's grades on this question, and choosing what to ask her next. NumPy only.

A Gaussian process classifier over the learned metric. Its prior is what the key says, so it works with no grades at
all, and each grade corrects the wordings near it.

The likelihood is a probit, and the posterior is approximated by expectation propagation. Equations are numbered as in
Rasmussen and Williams, Gaussian Processes for Machine Learning (2006), section 3.6. Their site parameters tau and nu
are `precision` and `pull` here.
"""

import math
from typing import Self

import numpy as np

from nlp.arrays import Array
from nlp.learning.space import Space

# The kernel's variances: how far the key may be off for a wording and its neighbours, and for the whole question.
LOCAL_VARIANCE = 60.0
SHARED_VARIANCE = 15.0
# The distance over which a grade's influence falls to 1/e.
REACH = 12.0
# A fixed number of rounds makes the time of a decision predictable.
_ROUNDS = 6
# Sites that all update at once overshoot, so each keeps this share of its last value.
_DAMPING = 0.25
# A grade that surprises nobody has a precision near 0, which is divided by.
_LEAST_PRECISION = 1e-6
# The same goes for the variance of a grade that is all but certain.
_LEAST_VARIANCE = 1e-9
# Not far beyond this many standard deviations the normal distribution underflows.
_LARGEST_MARGIN = 30


class Learner:
    def __init__(self, space: Space, prior: Array) -> None:
        """`prior` (wordings,) is the probit of each wording's probability of a pass before any grade."""
        self._space = space
        self._prior_mean = prior * np.sqrt(1 + LOCAL_VARIANCE + SHARED_VARIANCE)

    def fit(self, rows: Array, passed: Array, distances: Array) -> Self:
        """Learn from graded wordings, by expectation propagation. All update together, so their order is immaterial.

        `distances` (wordings, rows) are from every wording to the graded ones.
        """
        self._to_graded = _kernel(distances)
        kernel = self._to_graded[rows].astype(float)
        prior_mean = self._prior_mean[rows]
        sign = np.where(passed, 1, -1)
        precision = np.zeros(len(rows))
        pull = np.zeros(len(rows))
        # The cavity: each wording's belief without its own grade, with the mean counted from the prior's.
        mean = np.zeros(len(rows))
        variance = kernel.diagonal()
        for _ in range(_ROUNDS):
            # Match the moments of cavity times likelihood (3.58), and take the cavity out again (3.59).
            step, shrink = _surprise(prior_mean + mean, variance, sign)
            new_precision = (shrink / (1 - shrink * variance)).clip(_LEAST_PRECISION)
            new_pull = new_precision * mean + step * (1 + new_precision * variance)
            precision = _DAMPING * precision + (1 - _DAMPING) * new_precision
            pull = _DAMPING * pull + (1 - _DAMPING) * new_pull
            # The new cavities (3.56), all from one inverse, as the leave-one-out predictions of (5.12).
            inverse = np.linalg.inv(kernel + np.diag(1 / precision))
            coefficients = inverse @ (pull / precision)
            mean = pull / precision - coefficients / inverse.diagonal()
            variance = 1 / inverse.diagonal() - 1 / precision
        # Every wording's predictive variance (3.61) and mean (3.60).
        self._explained = self._to_graded @ inverse.astype(np.float32)
        removed = np.einsum("ij,ij->i", self._explained, self._to_graded)
        variance = (LOCAL_VARIANCE + SHARED_VARIANCE - removed).clip(0)
        # The probit of each wording's probability of a pass (3.63).
        self._margin = (self._prior_mean + self._to_graded @ coefficients) / np.sqrt(1 + variance)
        return self

    def predict(self) -> Array:
        """Return each wording's probability of a pass."""
        return normal_below(self._margin)

    def most_informative(self, rows: Array, counts: Array, stakes: Array, how_many: int) -> list[int]:
        """Choose among ungraded `rows`, which `counts` students wrote, those whose grades remove the most error.

        Each one's gain is weighed by its `stakes`. Each choice assumes that the earlier ones have been graded, so
        any first few make a varied batch.
        """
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
            # Condition on the chosen wording, as on an observation with noise of variance 1 (A.6).
            covariance -= np.outer(covariance[best], covariance[best] / spread[best])
        return chosen


def _kernel(distances: Array) -> Array:
    kernel: Array = LOCAL_VARIANCE * np.exp(distances / -REACH) + SHARED_VARIANCE
    return kernel


def normal_below(values: Array) -> Array:
    """The standard normal distribution function. SciPy has it, but is slow for a web process to import."""
    return np.array([math.erfc(value) / 2 for value in (values / -math.sqrt(2)).tolist()], float)


def _surprise(mean: Array, variance: Array, sign: Array) -> tuple[Array, Array]:
    """Return the slope and the negated curvature of a grade's log-likelihood, as functions of the mean."""
    spread = np.sqrt(1 + variance)
    margin = (sign * mean / spread).clip(-_LARGEST_MARGIN, _LARGEST_MARGIN)
    ratio = np.exp(-(margin**2) / 2) / (np.sqrt(2 * np.pi) * normal_below(margin))
    return sign * ratio / spread, ratio * (margin + ratio) / spread**2
