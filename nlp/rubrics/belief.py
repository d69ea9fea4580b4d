"""Learning from the teacher's ticks for one statement, and choosing the answers that would teach most. NumPy only.

A Gaussian process classifier whose prior is the statement's own evidence. It can learn that the evidence is too strict
or too lenient for the whole class, that it matters more or less, and that it is wrong about a kind of passage.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nlp.arrays import Array
from nlp.learning.propagation import propagate

# The kernel's variances for those three things.
SHIFT_VARIANCE = 6.0
SLOPE_VARIANCE = 1.0
LOCAL_VARIANCE = 30.0
# Log-odds to one standard deviation of a probit. Probabilities are read off the logistic curve, whose tails are heavier
# and leave room for the odd tick that nothing could have foreseen.
_LOG_ODDS_IN_PROBIT = 1.7
# The variance of a tick that is all but certain is divided by.
_LEAST_VARIANCE = 1e-9


@dataclass(frozen=True)
class Evidence:
    """What the models made of one statement. Each array has a row for each wording."""

    log_odds: Array
    coordinates: Array
    opposed: Array
    """Whether its passage seems to say the opposite, in its words and to the entailment model."""
    entailed: Array
    """Whether that model finds that the statement follows."""


class Belief:
    def __init__(self, evidence: Evidence, rows: Array, ticks: Array) -> None:
        """`ticks` say whether the wordings in `rows` make the statement."""
        probits = evidence.log_odds / _LOG_ODDS_IN_PROBIT
        self._coordinates = evidence.coordinates
        self._lead = probits - probits.mean() if len(probits) else probits
        variance = SHIFT_VARIANCE + SLOPE_VARIANCE * self._lead**2 + LOCAL_VARIANCE
        mean = probits * np.sqrt(1 + variance)
        self._to_ticked = self._kernel(np.arange(len(probits)), rows)
        inverse, coefficients = propagate(self._to_ticked[rows], mean[rows], ticks)
        self._explained = self._to_ticked @ inverse
        variance -= np.einsum("ij,ij->i", self._explained, self._to_ticked)
        self.margin: Array = (mean + self._to_ticked @ coefficients) / np.sqrt(1 + variance.clip(0))
        """(wordings,): in standard deviations."""

    @cached_property
    def probabilities(self) -> Array:
        """(wordings,): that it makes the statement."""
        logistic: Array = (1 + np.tanh(_LOG_ODDS_IN_PROBIT * self.margin / 2)) / 2
        return logistic

    def covariance(self, rows: Array) -> Array:
        remaining: Array = self._kernel(rows, rows) - self._explained[rows] @ self._to_ticked[rows].T
        return remaining

    def _kernel(self, rows: Array, columns: Array) -> Array:
        here = self._coordinates[rows]
        there = self._coordinates[columns]
        squared = np.add.outer((here**2).sum(axis=1), (there**2).sum(axis=1)) - 2 * here @ there.T
        slope = SLOPE_VARIANCE * np.outer(self._lead[rows], self._lead[columns])
        kernel: Array = SHIFT_VARIANCE + slope + LOCAL_VARIANCE * np.exp(-squared.clip(0))
        return kernel


def most_informative(beliefs: Sequence[Belief], rows: Array, stakes: Array, how_many: int) -> list[int]:
    """Choose those of `rows` whose ticks should remove the most squared error, over all statements together.

    `stakes` (beliefs, rows) is how many undecided ticks each stands for. Each choice assumes that the earlier ones have
    been ticked, so any first few make a varied batch.
    """
    covariance = np.array([belief.covariance(rows) for belief in beliefs], np.float32)
    probabilities = np.array([belief.probabilities[rows] for belief in beliefs], np.float32)
    doubt = (probabilities * (1 - probabilities)).clip(_LEAST_VARIANCE)
    squared_slope = (_LOG_ODDS_IN_PROBIT * doubt) ** 2
    stakes = stakes.astype(np.float32)
    chosen: list[int] = []
    for _ in range(min(how_many, len(rows))):
        variance = covariance.diagonal(axis1=1, axis2=2)
        # How much a tick tells of its own wording's latent value, and how much each wording's error hangs on its own.
        precision = (stakes > 0) * squared_slope / ((1 + variance) * doubt)
        sensitivity = stakes * squared_slope / (1 + variance)
        others = (sensitivity[:, None] @ covariance**2)[:, 0] - sensitivity * variance**2
        gain = (stakes * doubt + precision * others).sum(axis=0)
        gain[chosen] = -np.inf
        best = int(gain.argmax())
        chosen.append(best)
        stakes[:, best] = 0
        link = covariance[:, best]
        covariance -= link[:, :, None] * (link * precision[:, best, None])[:, None]
    return [int(row) for row in rows[chosen]]
