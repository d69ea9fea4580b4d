"""The statistics of an audit: how large a sample to draw, and what it says about the suggestions that were not drawn.

Suggestions are drawn, not cards, so the number of wrong ones in the sample is exactly hypergeometric although one card
serves all who wrote the same. Every size is fixed before the draw, from the cards' counts alone.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from math import exp, lgamma
from typing import NamedTuple

#: The chance that the bound of any of a question's audits is too low.
RISK = 0.05
#: A card that would be drawn this many times on average is graded outright, and kept out of the draw.
_SURELY_DRAWN = 3


class Plan(NamedTuple):
    #: Cards that stand for at least this many students are graded outright.
    common_from: float
    #: How many other suggestions there are, and how many of them to draw.
    pool: int
    draws: int


class Sample(NamedTuple):
    pool: int
    draws: int
    #: How many of those drawn were wrong.
    wrong: int = 0

    def chance(self, undrawn: int) -> float:
        """Of drawing no more wrong ones than were, if the pool has `undrawn` more than were found."""
        bad = self.wrong + undrawn
        good = self.pool - bad
        all_samples = _log_choose(self.pool, self.draws)
        chance = 0.0
        for found in range(max(0, self.draws - good), self.wrong + 1):
            such_samples = _log_choose(bad, found) + _log_choose(good, self.draws - found)
            chance += exp(such_samples - all_samples)
        return chance


def plan(counts: Sequence[int], cards: int) -> Plan:
    """Draw the share of the suggestions that meets, on average, this many cards. `counts` has each card's students."""
    total = sum(counts)
    sizes = Counter(counts)

    def cards_met(draws: int) -> float:
        missed = 1 - draws / total
        # Rounded, so that a whole number of cards is met by just that many draws.
        return round(sum(many * (1 - missed**size) for size, many in sizes.items()), 6)

    share = bisect_left(range(total), float(cards), lo=1, key=cards_met) / total
    common_from = _SURELY_DRAWN / share
    pool = sum(count for count in counts if count < common_from)
    draws = max(1, round(pool * share))
    return Plan(common_from, pool, min(pool, draws))


def bound(number: int, samples: Sequence[Sample]) -> int:
    """The most wrong suggestions left undrawn in a question's n-th audit. Its samples share the risk."""
    return sum(most_wrong(sample, risk(number) / len(samples)) for sample in samples)


def risk(number: int) -> float:
    """1/2 + 1/6 + 1/12 + … stays below 1, so all bounds hold together however often the teacher audits."""
    return RISK / (number * (number + 1))


def most_wrong(sample: Sample, risk: float) -> int:
    """The most wrong suggestions among those not drawn that the sample does not rule out."""
    possible = range(sample.pool - sample.draws + 1)
    first_ruled_out = bisect_left(possible, True, key=lambda undrawn: sample.chance(undrawn) <= risk)
    return max(0, first_ruled_out - 1)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
