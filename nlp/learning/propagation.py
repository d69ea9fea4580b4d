"""Expectation propagation for a Gaussian process classifier with a probit likelihood. NumPy only.

It follows Rasmussen and Williams, Gaussian Processes for Machine Learning (2006). Each grade is stood in for by a
Gaussian site, with a `precision` and a `pull`, which is its mean times that precision.
"""

import math

import numpy as np

from nlp.arrays import Array

# A fixed number of rounds makes the time of a decision predictable.
_ROUNDS = 6
# Sites that all update at once overshoot, so each keeps this share of its last value.
_DAMPING = 0.25
# A grade that surprises nobody has a precision near 0, which is divided by.
_LEAST_PRECISION = 1e-6
# Not far beyond this many standard deviations the normal distribution underflows.
_LARGEST_MARGIN = 30


def propagate(kernel: Array, prior_mean: Array, passed: Array) -> tuple[Array, Array]:
    """Return `inverse` and `coefficients` for graded wordings. All update together, so their order is immaterial.

    For a wording whose kernel to them is k, the mean rises by k @ coefficients, and the variance falls by
    k @ inverse @ k.
    """
    sign = np.where(passed, 1, -1)
    precision = np.zeros(len(passed))
    pull = np.zeros(len(passed))
    # The cavity: each wording's belief without its own grade, with the mean counted from the prior's.
    mean = np.zeros(len(passed))
    variance = kernel.diagonal()
    for _ in range(_ROUNDS):
        # Match the moments of cavity times likelihood, and take the cavity out again.
        step, shrink = _surprise(prior_mean + mean, variance, sign)
        new_precision = (shrink / (1 - shrink * variance)).clip(_LEAST_PRECISION)
        new_pull = new_precision * mean + step * (1 + new_precision * variance)
        precision = _DAMPING * precision + (1 - _DAMPING) * new_precision
        pull = _DAMPING * pull + (1 - _DAMPING) * new_pull
        # The new cavities, all from one inverse, as leave-one-out predictions.
        inverse = np.linalg.inv(kernel + np.diag(1 / precision))
        coefficients = inverse @ (pull / precision)
        mean = pull / precision - coefficients / inverse.diagonal()
        variance = 1 / inverse.diagonal() - 1 / precision
    return inverse, coefficients


def normal_below(values: Array) -> Array:
    """The standard normal distribution function. SciPy has it, but is slow for a web process to import."""
    return np.array([math.erfc(value) / 2 for value in (values / -math.sqrt(2)).tolist()], float)


def _surprise(mean: Array, variance: Array, sign: Array) -> tuple[Array, Array]:
    """Return the slope and the negated curvature of a grade's log-likelihood, as functions of the mean."""
    spread = np.sqrt(1 + variance)
    margin = (sign * mean / spread).clip(-_LARGEST_MARGIN, _LARGEST_MARGIN)
    ratio = np.exp(-(margin**2) / 2) / (np.sqrt(2 * np.pi) * normal_below(margin))
    return sign * ratio / spread, ratio * (margin + ratio) / spread**2
