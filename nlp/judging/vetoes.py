"""Rules that hold a sure suggestion back, by their reasons. None of them can make a suggestion sure.

Each `against` function maps a reason to the wordings that it applies to.
"""

from collections.abc import Mapping

import numpy as np

from nlp.arrays import Array
from nlp.judging import signs
from nlp.judging.signs import Features

# A contradiction more probable than this counts as one.
LIKELY_CONTRADICTION = 0.5
# Where the words show no contradiction, one must be this probable both ways.
LIKELY_REJECTION = 0.8
# A wording that has this much more of one of the key's clauses than of another has left that other out.
OMITTED_CLAUSE = 0.75
# Texts that share more than this of their terms are in the same words, so what one lacks was left out.
MOSTLY_THE_KEY = 0.7


def any_of(vetoes: Mapping[str, Array]) -> Array:
    vetoed: Array = np.any(list(vetoes.values()), axis=0)
    return vetoed


def against_any_pass(features: Features) -> dict[str, Array]:
    """These stand until she grades the wording itself, because a graded neighbour hides just such differences."""
    # Nearly any paragraph has an "or", a number or an opposite of some word in a model answer.
    judged = features["judged"]
    return {
        "It may contradict the key.": signs.contradiction(features) > LIKELY_CONTRADICTION,
        "It has the opposite of a word in the key.": features["reverses"] & judged,
        "It has another number than the key.": features["changes_number"] & judged,
        "It has the key's words in other roles.": features["swaps_roles"] & features["is_claim"],
        "It offers more than one answer.": features["hedges"] & judged,
        "It only lists terms.": features["lists_keywords"],
        "It only repeats the question.": features["echoes_question"],
        "It was too long to read in full.": features["abridged"],
        "A word in it may be a misspelling or another term.": features["guessed"],
    }


def against_pass_by_key(features: Features) -> dict[str, Array]:
    """Her grades on similar wordings can overcome these."""
    is_half = (signs.clause_gap(features) >= OMITTED_CLAUSE) & (features["shortfall"] > 0)
    # Taking the key's side settles a fact. A sentence with alternatives may be about something else, or ask for more.
    side_is_enough = features["sided"] & (signs.is_fact(features) | ~features["has_alternatives"])
    is_excerpt = features["precision"] > MOSTLY_THE_KEY
    return {
        "It drops a denial of the key.": signs.drops_denial(features) & (features["recall"] > MOSTLY_THE_KEY),
        "It may be only part of the key.": is_half & (is_excerpt | ~features["sided"]),
        "It takes both sides.": features["wavers"],
        "It resembles the key but may not imply it.": (features["entails"] < 0) & ~side_is_enough,
    }


def against_fail_by_key(features: Features) -> dict[str, Array]:
    """A right answer may share nothing with the key, so a sure fail needs something said against it."""
    contradicted = signs.contradiction(features) > LIKELY_CONTRADICTION
    opposed = features["opposes"] & contradicted
    on_other_side = features["sided"] & contradicted & ~features["has_alternatives"]
    rejected = signs.flat_rejection(features) > LIKELY_REJECTION
    evades = signs.offers_both_sides(features)
    # Between longer texts, the words and the models both find contradictions that are none.
    refuted = (opposed | on_other_side | rejected | features["misses_number"] | evades) & features["is_claim"]
    return {
        "Its number may be the key's, rounded or in another unit.": signs.may_be_same_number(features) & ~opposed,
        "It may be comparing both sides.": features["wavers"] & ~evades,
        "It may agree with another entry of the key.": features["fits_another"],
        "It may be right in other words.": ~refuted,
    }
