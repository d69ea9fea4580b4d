"""The statistics of an audit: how large a sample to draw, and what it says about the answers that were not drawn.

Answers are drawn, not wordings, so the number of wrong ones in the sample is exactly hypergeometric although one
grade serves all who wrote the same. Every size is fixed before the draw, from the wordings' counts alone.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from math import exp, lgamma, sqrt

#: The chance that any bound of any of a question's audits is too low.
RISK = 0.05
#: A wording that would be drawn this many times on average is graded outright, and kept out of the draw.
_SURELY_DRAWN = 3


@dataclass(frozen=True)
class Plan:
    """For the answers with one suggestion."""

    #: Wordings that at least this many students wrote are graded outright.
    common_from: float
    #: How many other answers there are, and how many of them to draw.
    pool: int
    draws: int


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


def risk(number: int, samples: Iterable[tuple[int, int]]) -> float:
    """The risk that each (pool, draws) sample of a question's n-th audit may take.

    1/2 + 1/6 + 1/12 + … stays below 1, so all bounds hold together however often the teacher audits, and whatever
    makes her stop. A pool that is drawn whole takes no risk.
    """
    return RISK / (number * (number + 1)) / max(1, sum(draws < pool for pool, draws in samples))


def most_wrong(pool: int, draws: int, wrong: int, risk: float) -> int:
    """The most wrong answers among those not drawn that a sample with `wrong` of them does not rule out."""

    def ruled_out(undrawn: int) -> bool:
        bad, everything = wrong + undrawn, _log_choose(pool, draws)
        as_few = range(max(0, draws - (pool - bad)), wrong + 1)
        return sum(exp(_log_choose(bad, k) + _log_choose(pool - bad, draws - k) - everything) for k in as_few) <= risk

    return max(0, bisect_left(range(pool - draws + 1), True, key=ruled_out) - 1)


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
