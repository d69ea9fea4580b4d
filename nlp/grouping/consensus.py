"""How much each wording has in common with the rest of the class. Right answers agree; wrong ones mostly differ."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from nlp.arrays import Array, blocks, commonest
from nlp.grouping.metric import Metric

# The class is represented by this many wordings.
SAMPLE = 700
# The distance over which another answer's weight falls to 1/e: in the axis of how crowded a place is, and in support.
NEAR = 1.5
WIDE = 3.0
# Every wording has the support of this much of an answer, so that a lone one has a logarithm.
LEAST_SUPPORT = 0.05
# Support counts half in a class of this size, and less in a smaller one.
HALF_TRUSTED = 20


@dataclass(frozen=True)
class Consensus:
    axes: tuple[Array, ...]
    """Extra axes for the metric, which set the class's main ideas apart from its fringe."""
    support: Array
    """(wordings,): from -1 to 1, how many other students wrote something similar, against the average wording."""

    @classmethod
    def of(cls, metric: Metric, counts: Array) -> Self:
        size = len(metric.texts.spoken)
        students = counts.sum()
        if students < 2:
            return cls((), np.zeros(len(counts)))
        sample = commonest(np.arange(len(counts)), counts, SAMPLE)
        weights = counts[sample].astype(np.float32)
        remoteness, near, wide = np.empty((3, size), np.float32)
        for block in blocks(size):
            distances = metric.distances(np.arange(size)[block], sample)
            remoteness[block] = distances @ weights / weights.sum()
            near[block] = np.exp(distances / -NEAR) @ weights
            wide[block] = np.exp(distances / -WIDE) @ weights
        # Only the sampled wordings have counted themselves.
        own = np.zeros(size, np.float32)
        own[sample] = 1
        from_others = (wide - own).clip(0)[: len(counts)]
        log_support = np.log(from_others + LEAST_SUPPORT)
        trust = float(1 / (1 + (HALF_TRUSTED / students) ** 2))
        axes = (trust * remoteness, trust * np.log(near + 1 - own))
        return cls(axes, trust * np.tanh(log_support - log_support.mean()))
