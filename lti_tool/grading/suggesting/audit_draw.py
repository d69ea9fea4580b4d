"""Choosing the wordings that an audit asks about, and what each amount of effort can show. It needs no database."""

from random import Random
from typing import NamedTuple

from lti_tool.grading.suggesting import sampling

#: About how many wordings the teacher may choose to grade.
EFFORTS = (20, 40, 80)

#: Answer ids by suggestion and wording.
Population = dict[str, dict[str, list[int]]]


class Offer(NamedTuple):
    effort: int
    #: The bound that the audit gives if the teacher agrees with every suggestion.
    at_best: int
    #: How many wordings there are, if this effort covers them all.
    everything: int | None = None


class Draw(NamedTuple):
    #: The ids of the answers that took part in the draw, and of those that were drawn.
    pooled: set[int]
    drawn: set[int]
    #: When each wording is asked about. The others are not.
    turns: dict[str, int]


def size(auditable: Population) -> int:
    """How many answers it has."""
    return sum(len(answer_ids) for wordings in auditable.values() for answer_ids in wordings.values())


def offers(auditable: Population, audit_number: int) -> list[Offer]:
    """Up to the first effort that covers every wording."""
    if not auditable:
        return []
    offered = []
    for effort in EFFORTS:
        plans = _plans(auditable, effort).values()
        if all(plan.draws == plan.pool for plan in plans):
            wordings = sum(map(len, auditable.values()))
            offered.append(Offer(effort, at_best=0, everything=wordings))
            break
        faultless = [sampling.Sample(plan.pool, plan.draws) for plan in plans]
        _, at_best = sampling.bounds(audit_number, faultless)
        offered.append(Offer(effort, at_best))
    return offered


def draw(auditable: Population, effort: int, chance: Random) -> Draw:
    """A common wording is asked about outright, and any other if one of its answers is drawn."""
    pooled: set[int] = set()
    drawn: set[int] = set()
    asked: set[str] = set()
    for suggestion, plan in _plans(auditable, effort).items():
        pool: dict[int, str] = {}
        for wording, answer_ids in auditable[suggestion].items():
            if len(answer_ids) >= plan.common_from:
                asked.add(wording)
            else:
                pool.update(dict.fromkeys(answer_ids, wording))
        sample = chance.sample(list(pool), plan.draws)
        pooled.update(pool)
        drawn.update(sample)
        asked.update(pool[answer_id] for answer_id in sample)
    # Shuffled, so that the order gives no suggestion away.
    shuffled = chance.sample(sorted(asked), len(asked))
    return Draw(pooled, drawn, turns={wording: turn for turn, wording in enumerate(shuffled)})


def _plans(auditable: Population, effort: int) -> dict[str, sampling.Plan]:
    students_per_wording = {}
    for suggestion, wordings in auditable.items():
        students_per_wording[suggestion] = [len(answer_ids) for answer_ids in wordings.values()]
    return sampling.plans(students_per_wording, effort)
