"""The statistics of an audit: how large a sample to draw, and what it says about the answers that were not drawn.

Answers are drawn, not wordings, so the number of wrong ones in the sample is exactly hypergeometric although one
grade serves all who wrote the same. Every size is fixed before the draw, from the wordings' counts alone.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import exp, lgamma, sqrt
from operator import mul
from typing import NamedTuple

#: The chance that any bound of any of a question's audits is too low.
RISK = 0.05
#: A wording that would be drawn this many times on average is graded outright, and kept out of the draw.
_SURELY_DRAWN = 3
#: Keeps the joint bound quick for a large class.
_STRETCHES = 60


@dataclass(frozen=True)
class Plan:
    """For the answers with one suggestion."""

    #: Wordings that at least this many students wrote are graded outright.
    common_from: float
    #: How many other answers there are, and how many of them to draw.
    pool: int
    draws: int


class Sample(NamedTuple):
    pool: int
    draws: int
    #: How many of those drawn were wrong.
    wrong: int = 0

    def chances(self, undrawn: int, most: int) -> list[float]:
        """Of drawing 0, 1, … `most` wrong answers, if the pool has `undrawn` more than were found."""
        bad, everything = self.wrong + undrawn, _log_choose(self.pool, self.draws)
        return [
            exp(_log_choose(bad, k) + _log_choose(self.pool - bad, self.draws - k) - everything)
            if self.draws - (self.pool - bad) <= k <= min(bad, self.draws)
            else 0.0
            for k in range(most + 1)
        ]


def plans(counts: Mapping[str, list[int]], effort: int) -> dict[str, Plan]:
    """Share about `effort` wordings between the suggestions. `counts` has each one's students per wording."""
    planned, left = {}, float(effort)
    waiting = sorted(counts, key=lambda suggestion: len(counts[suggestion]))
    for position, suggestion in enumerate(waiting):
        # A bound falls as 1/share, so shares by the square root of size give the least sum of bounds.
        roots = [sqrt(len(counts[name])) for name in waiting[position:]]
        wordings = min(len(counts[suggestion]), left * roots[0] / sum(roots))
        planned[suggestion] = _plan(counts[suggestion], wordings)
        left -= wordings
    return planned


def bounds(number: int, samples: Sequence[Sample]) -> tuple[list[int], int]:
    """The most wrong answers left undrawn in each of one or two samples, and in all, in a question's n-th audit."""
    partial = [sample for sample in samples if sample.draws < sample.pool]
    # Two samples make three claims. A pool that is drawn whole takes no risk.
    each_risk = risk(number) / (3 if len(partial) == 2 else 1)
    each = [most_wrong(sample, each_risk) for sample in samples]
    return each, _most_wrong_together(partial, each, each_risk) if len(partial) == 2 else sum(each)


def risk(number: int) -> float:
    """1/2 + 1/6 + 1/12 + … stays below 1, so all bounds hold together however often the teacher audits."""
    return RISK / (number * (number + 1))


def most_wrong(sample: Sample, risk: float) -> int:
    """The most wrong answers among those not drawn that the sample does not rule out."""
    return max(0, _last(sample.pool - sample.draws, lambda undrawn: sum(sample.chances(undrawn, sample.wrong)) > risk))


def _most_wrong_together(samples: Sequence[Sample], limits: Sequence[int], risk: float) -> int:
    """Both are seldom at their own limits at once: that would have put more wrong answers in the two samples."""
    (first, second), found = samples, sum(sample.wrong for sample in samples)

    def beside(undrawn: int) -> int:
        at_most = list(accumulate(first.chances(undrawn, found)))[::-1]
        return _last(limits[1], lambda others: sum(map(mul, second.chances(others, found), at_most)) > risk)

    # `beside` only falls, so a stretch of values can be charged with its first one's, which errs on the safe side.
    stride = limits[0] // _STRETCHES + 1
    stretches = ((min(start + stride - 1, limits[0]), beside(start)) for start in range(0, limits[0] + 1, stride))
    return max((end + others for end, others in stretches if others >= 0), default=0)


def _last(limit: int, holds: Callable[[int], bool]) -> int:
    """The last number up to `limit` of which a condition holds that stays false once it is, or -1."""
    return bisect_left(range(limit + 1), True, key=lambda number: not holds(number)) - 1


def _plan(counts: list[int], wordings: float) -> Plan:
    total, sizes = sum(counts), Counter(counts)

    def expected(draws: int) -> float:
        return sum(many * (1 - (1 - draws / total) ** size) for size, many in sizes.items())

    everything = wordings >= len(counts)
    share = 1 if everything else bisect_left(range(total), wordings, lo=1, key=expected) / total
    pool = sum(count for count in counts if count < _SURELY_DRAWN / share)
    return Plan(_SURELY_DRAWN / share, pool, min(pool, max(1, round(pool * share))))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
