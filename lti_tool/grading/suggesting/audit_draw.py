"""Choosing the cards that an audit shows, and what each amount of effort can prove. It needs no database."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import NamedTuple

from lti_tool.grading.suggesting import sampling

#: About how many cards the teacher may choose to grade.
EFFORTS = (20, 40, 80)
#: An audit is offered only if grading everything by hand would take at least this many times its cards.
LEAST_SAVING = 1.5
#: A larger audit is advised where it takes no more than this share of those cards.
ADVISED_SHARE = 0.1


class Card(NamedTuple):
    """What one key decides."""

    criterion_id: int
    wording: str


#: The ids of the answers on each card.
Population = Mapping[Card, Sequence[int]]


class Offer(NamedTuple):
    effort: int
    #: The bound that the audit gives if the teacher agrees with every suggestion, and about how many it is on.
    at_best: int
    unchecked: int
    advised: bool


class Draw(NamedTuple):
    #: The cards that took part in the draw, and the suggestions that were drawn, each a card and an answer's id.
    pooled: set[Card]
    drawn: set[tuple[Card, int]]
    #: When each card is shown. The others are not.
    turns: dict[Card, int]


def saves(cards: int, effort: int) -> bool:
    return LEAST_SAVING * effort <= cards


def advised_effort(cards: int) -> int | None:
    """None where no audit would save her work."""
    least = EFFORTS[0]
    if not saves(cards, least):
        return None
    return max(effort for effort in EFFORTS if effort == least or effort <= ADVISED_SHARE * cards)


def offers(population: Population, audit_number: int) -> list[Offer]:
    offered = []
    for effort in EFFORTS:
        if saves(len(population), effort):
            plan = _plan(population, effort)
            at_best = sampling.bound(audit_number, [sampling.Sample(plan.pool, plan.draws)])
            is_advised = effort == advised_effort(len(population))
            offered.append(Offer(effort, at_best, plan.pool - plan.draws, is_advised))
    return offered


def draw(population: Population, effort: int, chance: Random) -> Draw:
    """A common wording's card is shown outright, and any other if one of its answers is drawn."""
    plan = _plan(population, effort)
    common = {card for card, answer_ids in population.items() if len(answer_ids) >= plan.common_from}
    pool = [(card, answer_id) for card in population if card not in common for answer_id in population[card]]
    drawn = chance.sample(pool, plan.draws)
    shown = sorted(common.union(card for card, _ in drawn))
    # Shuffled, so that the order gives no suggestion away. But she keeps one criterion in mind at a time.
    chance.shuffle(shown)
    criteria = list(dict.fromkeys(card.criterion_id for card in population))
    shown.sort(key=lambda card: criteria.index(card.criterion_id))
    return Draw(population.keys() - common, set(drawn), turns={card: turn for turn, card in enumerate(shown)})


def _plan(population: Population, effort: int) -> sampling.Plan:
    return sampling.plan([len(answer_ids) for answer_ids in population.values()], effort)
