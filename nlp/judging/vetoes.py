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
# A text with stand-ins for less than this share of the other's terms is mostly in other words.
SHARED_TERMS = 0.6
# A key's term is missing if nothing comes nearer to it than this.
MISSING_TERM = 0.8
# The log-odds of an entailment, and of a contradiction both ways, that the models seldom reach by mistake.
CLEAR_ENTAILMENT = 2
CLEAR_CONTRADICTION = 3
# The log-odds of an entailment that will do where the words take the side of a short fact.
POSSIBLE_ENTAILMENT = -1.5
# A text of up to this many terms is a name or a bare verdict.
BARE_TERMS = 2
# With more support than this, a wording is one of the class's main ideas.
POPULAR = 0.3


def any_of(vetoes: Mapping[str, Array]) -> Array:
    vetoed: Array = np.any(list(vetoes.values()), axis=0)
    return vetoed


def against_any_pass(features: Features) -> dict[str, Array]:
    """These stand until she grades the wording itself, because a graded neighbour hides just such differences."""
    # Nearly any paragraph has an "or", a number or an opposite of some word in a model answer.
    judged = features["judged"]
    is_passive = signs.turned_round(features) & signs.is_fact(features) & features["changes_voice"]
    reordered = features["swaps_roles"] & features["is_claim"] & ~is_passive
    return {
        "It may contradict the key.": signs.contradiction(features) > LIKELY_CONTRADICTION,
        "It has the opposite of a word in the key.": features["reverses"] & judged,
        "It has another number than the key.": features["changes_number"] & judged,
        "It may have another unit than the key.": features["changes_unit"] & features["is_claim"],
        "It has the key's words in other roles.": reordered | signs.other_roles(features),
        "It offers more than one answer.": features["hedges"] & judged,
        "It only lists terms.": features["lists_keywords"],
        "It only repeats the question.": features["echoes_question"],
        "It was too long to read in full.": features["abridged"],
        "A word in it may be a misspelling or another term.": features["guessed"],
    }


def against_pass_by_key(features: Features) -> dict[str, Array]:
    """Her grades on similar wordings can overcome these."""
    is_half = (signs.clause_gap(features) >= OMITTED_CLAUSE) & (features["shortfall"] > 0)
    is_excerpt = features["precision"] > MOSTLY_THE_KEY
    is_sentence = features["terms_in_key"] > signs.FACT_TERMS
    among_sentences = _among_sentences(features)
    lacks_terms = (features["missing_term"] > MISSING_TERM) | (features["loose_recall"] < SHARED_TERMS)
    needs_terms = np.where(among_sentences, is_sentence | is_excerpt, is_sentence & ~features["sided"])
    # Taking the key's side settles a short fact. A sentence may be about something else, or ask for more.
    side_is_enough = features["sided"] & (features["terms_in_key"] < signs.FACT_TERMS) & ~among_sentences
    is_loose = among_sentences | ~signs.is_fact(features)
    needed = np.select([is_loose, features["agrees"]], [CLEAR_ENTAILMENT, POSSIBLE_ENTAILMENT], 0)
    return {
        "It drops a denial of the key.": signs.drops_denial(features) & (features["recall"] > MOSTLY_THE_KEY),
        "It may be only part of the key.": is_half & (is_excerpt | ~features["sided"]),
        "It lacks a term of the key.": lacks_terms & needs_terms,
        "It takes both sides.": features["wavers"],
        "It resembles the key but may not imply it.": (signs.entailment(features) < needed) & ~side_is_enough,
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
    # Nor do they know the subject, so a sentence in words of its own may be the key's point seen from another side.
    own_words = features["loose_precision"] < SHARED_TERMS
    both_ways = np.minimum(features["contradicts"], features["contradicted"])
    unclear = (both_ways < CLEAR_CONTRADICTION) & (features["terms_in_wording"] > BARE_TERMS)
    is_open = unclear | (features["support"] > POPULAR)
    # Beside a key of alternative sentences, only one of them turned into its opposite is known to be wrong.
    unlike_any = _among_sentences(features) & (own_words | (both_ways < 0))
    return {
        "Its number may be the key's, rounded or in another unit.": signs.may_be_same_number(features) & ~opposed,
        "It may be comparing both sides.": (features["wavers"] & ~evades) | signs.turned_round(features),
        "It may agree with another entry of the key.": features["fits_another"],
        "It may be right in other words.": ~refuted | (own_words & is_open) | unlike_any,
    }


def _among_sentences(features: Features) -> Array:
    """Whether the entry is one of several that are more than names. Such a key rarely lists every right answer."""
    among: Array = features["has_alternatives"] & (features["terms_in_key"] > BARE_TERMS)
    return among
