"""Partial credit: how likely each of the teacher's scores is for each wording. NumPy only.

A conditional logit weighs the scores against each other. `python -m benchmarks.marks` prints its weights.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nlp.arrays import Array
from nlp.types import Options

WEIGHTS = {
    "side": 0.32,
    "neighbours": 1.46,
    "uses": 0.04,
    "gap": -2.81,
    "by_key": 2.8,
    "full": 0.6,
    "full_by_rank": 0.43,
}
# The regressions on her scores: the distance over which one's influence falls to 1/e, and its noise.
REACH = 12.0
NOISE = 0.15
# A score that she never gave has this much of a use.
LEAST_USES = 0.3
# The learner's probabilities are kept this far from 0, which has no logarithm.
LEAST_CHANCE = 1e-3
# Added to the spread of the key's scores, so that a class which it can't tell apart is not ranked by accidents.
LEAST_SPREAD = 0.02
# The distance over which a graded wording's vote for its mark falls to 1/e.
VOTE_REACH = 2.0


@dataclass(frozen=True, eq=False)
class Scoring:
    p_pass: Array
    """(wordings,): the learner's."""
    by_key: Array
    """(wordings,): the expected score from the key alone."""
    examples: Array
    """The graded wordings."""
    given: Array
    """(examples,): their scores."""
    distances: Array
    """(wordings, examples)"""
    options: Options

    @property
    def has_partial_credit(self) -> bool:
        return bool(((self.given > 0) & (self.given < 1)).any())

    @cached_property
    def levels(self) -> Array:
        """The scores that a wording may get: those that she has given, none and full. The highest wins a tie."""
        return np.union1d(self.given, [0.0, 1.0])[::-1]

    @cached_property
    def expected(self) -> Array:
        """(wordings,): the key's expected score, corrected by how far off it was for the graded wordings."""
        expected: Array = self.by_key + self._regressed(self.given - self.by_key[self.examples])
        return expected.clip(0, 1)

    def chances(self, weights: Mapping[str, float] = WEIGHTS) -> Array:
        """Return (wordings, levels): the probability of each score."""
        if not self.has_partial_credit:
            return self._chance_of_side()
        odds = np.exp(sum(weight * self._features[name] for name, weight in weights.items()))
        chances: Array = odds / odds.sum(axis=1, keepdims=True)
        return chances

    def passing(self, scores: Array) -> Array:
        return np.array([self.options.is_pass(score) for score in scores.tolist()], bool)

    def nearest_marks(self, scores: Array, cast: Array, worth_of: Mapping[int, float]) -> list[int | None]:
        """Give each wording the mark that is worth most nearly its score, or None if none is on that side of the line.

        Between marks of the same worth the examples vote, whose own marks are `cast`.
        """
        marks = sorted(worth_of)
        if not marks:
            return [None] * len(scores)
        worth = np.array([worth_of[mark] for mark in marks])
        # An expected score may pass although a pass is unlikely, so there the learner names the side.
        passes = np.where(np.isin(scores, self.levels), self.passing(scores), self.p_pass >= 0.5)
        eligible = passes[:, None] == self.passing(worth)
        gaps = np.where(eligible, np.abs(scores[:, None] - worth), np.inf)
        closest = gaps == gaps.min(axis=1, keepdims=True)
        ballots = (cast[:, None] == np.array(marks)).astype(np.float32)
        votes = np.exp(self.distances / -VOTE_REACH) @ ballots
        chosen = np.where(closest, votes, -1).argmax(axis=1).tolist()
        return [marks[one] if some else None for one, some in zip(chosen, eligible.any(axis=1), strict=True)]

    def _chance_of_side(self) -> Array:
        return np.where(self.passing(self.levels), self.p_pass[:, None], 1 - self.p_pass[:, None])

    @cached_property
    def _features(self) -> dict[str, Array]:
        """Each is (wordings, levels), or (levels,) where it is the same for all."""
        ballots = self.given[:, None] == self.levels
        usual = ballots.mean(axis=0)
        above_graded = self.by_key - self.by_key[self.examples].mean()
        return {
            "side": np.log(self._chance_of_side().clip(LEAST_CHANCE)),
            "neighbours": usual + self._regressed(ballots - usual),
            "uses": np.log(ballots.sum(axis=0) + LEAST_USES),
            "gap": np.abs(self.expected[:, None] - self.levels),
            "by_key": np.outer(above_graded, self.levels),
            "full": self.levels == 1,
            "full_by_rank": np.outer(above_graded / (self.by_key.std() + LEAST_SPREAD), self.levels == 1),
        }

    def _regressed(self, values: Array) -> Array:
        """Carry values from the examples to every wording, by kernel ridge regression."""
        noisy = self._kernel[self.examples] + NOISE * np.eye(len(self.examples))
        regressed: Array = self._kernel @ np.linalg.solve(noisy, values).astype(self._kernel.dtype)
        return regressed

    @cached_property
    def _kernel(self) -> Array:
        # The constant lets her be more lenient, or stricter, with the whole class.
        kernel: Array = np.exp(self.distances / -REACH) + 1
        return kernel
