"""From marks to a grade between 0 and 1, and to the probability of a pass."""

from collections.abc import Sequence

import numpy as np

from nlp.arrays import Array, blocks
from nlp.rubrics.types import Criterion, Mark, full_points
from nlp.types import Options

# Totals that are closer than one part in this many count as one, which bounds the work for a long rubric.
_RESOLUTION = 1000


class Scale:
    """Full marks are the best mark of every criterion.

    A rubric of mistakes alone has nothing to earn, so there an answer starts with 1 point, or with all that can be lost
    if that is more.
    """

    def __init__(self, rubric: Sequence[Criterion]) -> None:
        earnable = sum(max(criterion.points) for criterion in rubric)
        full = full_points(rubric)
        self._start = 0.0 if earnable else 1.0
        self._shares = [[points / full for points in criterion.points] for criterion in rubric]

    def score(self, marks: Sequence[Mark]) -> float:
        total = self._start + sum(shares[mark] for shares, mark in zip(self._shares, marks, strict=True))
        return min(1.0, max(0.0, total))

    def p_pass(self, probabilities: Sequence[Array], options: Options) -> Array:
        """`probabilities` has (answers, marks) for each criterion. Criteria are taken to be independent."""
        parts = [
            self._p_pass([own[block] for own in probabilities], options) for block in blocks(len(probabilities[0]))
        ]
        return np.concatenate(parts).clip(0, 1)

    def _p_pass(self, probabilities: list[Array], options: Options) -> Array:
        totals = np.array([self._start])
        chances = np.ones((1, len(probabilities[0])))
        for shares, own in zip(self._shares, probabilities, strict=True):
            sums = np.add.outer(totals, shares).ravel()
            joint = (chances[:, None] * own.T).reshape(len(sums), -1)
            _, first, place = np.unique(np.round(sums * _RESOLUTION), return_index=True, return_inverse=True)
            totals = sums[first]
            chances = np.zeros((len(totals), joint.shape[1]))
            np.add.at(chances, place, joint)
        passing: Array = chances[[options.is_pass(max(0, total)) for total in totals]].sum(axis=0)
        return passing
