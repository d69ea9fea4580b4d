"""Partial credit: how likely each of the teacher's scores is for each wording. NumPy only.

A learner says which side of the pass line a wording is on. A conditional logit then shares that side's probability
among its scores. `python -m benchmarks.marks` prints its weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nlp.arrays import Array
from nlp.types import Options

WEIGHTS = {"votes": 0.29, "gap": -2.11, "by_key": 1.63, "full": 1.34, "uses": 0.01}
# The distance over which a graded wording's vote for its mark falls to 1/e.
VOTE_REACH = 2.0
# A score that no neighbour has keeps this share of the votes, and one that she never gave this much of a use.
LEAST_VOTES = 0.03
LEAST_USES = 0.3
# The regression on her scores: the distance over which one's influence falls to 1/e, and its noise.
SCORE_REACH = 12.0
SCORE_NOISE = 0.2


@dataclass(frozen=True, eq=False)
class Scoring:
    by_key: Array
    """(wordings,): the expected score from the key alone."""
    examples: Array
    """The graded wordings."""
    given: Array
    """(examples,): their scores."""
    distances: Array
    """(wordings, examples)"""

    @cached_property
    def expected(self) -> Array:
        """(wordings,): the key's expected score, corrected by a kernel regression on how far off it was."""
        # The constant lets her be more lenient, or stricter, with the whole class.
        kernel = np.exp(self.distances / -SCORE_REACH) + 1
        noisy = kernel[self.examples] + SCORE_NOISE * np.eye(len(self.examples))
        correction = kernel @ np.linalg.solve(noisy, self.given - self.by_key[self.examples])
        expected: Array = (self.by_key + correction).clip(0, 1)
        return expected

    @property
    def has_partial_credit(self) -> bool:
        return bool(((self.given > 0) & (self.given < 1)).any())

    @cached_property
    def levels(self) -> Array:
        """The scores that a wording may get: those that she has given, none and full."""
        return np.union1d(self.given, [0.0, 1.0])

    def chances(self, p_pass: Array, options: Options, weights: Mapping[str, float] = WEIGHTS) -> Array:
        """Return (wordings, levels): the probability of each score."""
        odds = np.exp(sum(weight * self._features[name] for name, weight in weights.items()))
        passing = passing_of(self.levels, options)
        same_side = passing[:, None] == passing
        of_side = np.where(passing, p_pass[:, None], 1 - p_pass[:, None])
        chances: Array = of_side * odds / (odds @ same_side)
        return chances

    @cached_property
    def _features(self) -> dict[str, Array]:
        """Return each as (wordings, levels)."""
        levels = self.levels
        ballots = self.given[:, None] == levels
        everyone = np.ones((len(self.by_key), 1))
        usual_by_key = self.by_key[self.examples].sum() / max(len(self.examples), 1)
        return {
            "votes": np.log(votes(self.distances, ballots) + LEAST_VOTES),
            "gap": np.abs(self.expected[:, None] - levels),
            "by_key": np.outer(self.by_key - usual_by_key, levels),
            "full": everyone * (levels == 1),
            "uses": everyone * np.log(ballots.sum(axis=0) + LEAST_USES),
        }


def passing_of(scores: Array, options: Options) -> Array:
    return np.array([options.is_pass(score) for score in scores.tolist()], bool)


def votes(distances: Array, ballots: Array) -> Array:
    """Return (wordings, choices): each choice's share of the votes. `ballots` is (examples, choices)."""
    beyond_nearest = distances - distances.min(axis=1, keepdims=True, initial=np.inf)
    strength = np.exp(beyond_nearest / -VOTE_REACH)
    shares: Array = strength / strength.sum(axis=1, keepdims=True) @ ballots.astype(np.float32)
    return shares
