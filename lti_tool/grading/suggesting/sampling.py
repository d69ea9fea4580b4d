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
        bad = self.wrong + undrawn
        good = self.pool - bad
        all_samples = _log_choose(self.pool, self.draws)
        chances = [0.0] * (most + 1)
        possible = range(max(0, self.draws - good), min(bad, self.draws, most) + 1)
        for found in possible:
            such_samples = _log_choose(bad, found) + _log_choose(good, self.draws - found)
            chances[found] = exp(such_samples - all_samples)
        return chances


def plans(counts: Mapping[str, list[int]], effort: int) -> dict[str, Plan]:
    """Share about `effort` wordings between the suggestions. `counts` has each one's students per wording."""
    planned = {}
    left = float(effort)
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
    # A pool that is drawn whole takes no risk.
    if len(partial) < 2:
        each = [most_wrong(sample, risk(number)) for sample in samples]
        return each, sum(each)
    # Two samples make three claims: one about each, and one about both.
    each_risk = risk(number) / 3
    each = [most_wrong(sample, each_risk) for sample in samples]
    return each, _most_wrong_together(partial, each, each_risk)


def risk(number: int) -> float:
    """1/2 + 1/6 + 1/12 + … stays below 1, so all bounds hold together however often the teacher audits."""
    return RISK / (number * (number + 1))


def most_wrong(sample: Sample, risk: float) -> int:
    """The most wrong answers among those not drawn that the sample does not rule out."""

    def is_plausible(undrawn: int) -> bool:
        return sum(sample.chances(undrawn, sample.wrong)) > risk

    return max(0, _last(sample.pool - sample.draws, is_plausible))


def _most_wrong_together(samples: Sequence[Sample], limits: Sequence[int], risk: float) -> int:
    """Both are seldom at their own limits at once: that would have put more wrong answers in the two samples."""
    first, second = samples
    first_limit, second_limit = limits
    found = first.wrong + second.wrong

    def beside(undrawn: int) -> int:
        """The most that the second pool can hide if the first hides `undrawn`, or -1."""
        # Entry k is the chance that the first sample has at most `found - k` wrong answers.
        at_most = list(accumulate(first.chances(undrawn, found)))[::-1]

        def is_plausible(others: int) -> bool:
            return sum(map(mul, second.chances(others, found), at_most)) > risk

        return _last(second_limit, is_plausible)

    # `beside` only falls, so a stretch of values can be charged with its first one's, which errs on the safe side.
    stride = first_limit // _STRETCHES + 1
    most = 0
    for start in range(0, first_limit + 1, stride):
        end = min(start + stride - 1, first_limit)
        others = beside(start)
        if others >= 0:
            most = max(most, end + others)
    return most


def _last(limit: int, holds: Callable[[int], bool]) -> int:
    """The last number up to `limit` of which a condition holds that stays false once it is, or -1."""
    return bisect_left(range(limit + 1), True, key=lambda number: not holds(number)) - 1


def _plan(counts: list[int], wordings: float) -> Plan:
    """Draw the share of the answers that meets, on average, this many wordings."""
    total = sum(counts)
    sizes = Counter(counts)

    def wordings_met(draws: int) -> float:
        missed = 1 - draws / total
        return sum(many * (1 - missed**size) for size, many in sizes.items())

    share = 1.0
    if wordings < len(counts):
        share = bisect_left(range(total), wordings, lo=1, key=wordings_met) / total
    common_from = _SURELY_DRAWN / share
    pool = sum(count for count in counts if count < common_from)
    draws = max(1, round(pool * share))
    return Plan(common_from, pool, min(pool, draws))


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
