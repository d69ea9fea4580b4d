"""What speaks for a wording and what against it: the inputs of the regressions, from nlp.judging.key_features.

A sign only says which way it points. How much it counts is fitted, and may be nothing.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from nlp.arrays import Array

Features = Mapping[str, Array]

# A key entry of up to this many terms is one fact, with no parts for an answer to leave out.
FACT_TERMS = 4
# The models take a key's alternatives for contradictions. Unless the words show one, it counts up to these log-odds.
UNSHOWN_CONTRADICTION = -1


def signs_for(features: Features) -> dict[str, Array]:
    entails = expit(features["entails"])
    # The class's support only fills in where the key has not spoken, so a popular opposite gains nothing.
    left_open = (1 - entails) * ~(differs(features) & features["is_claim"])
    as_measured = ("recall", "precision", "weakest_clause", "agrees", "loose_recall", "loose_precision")
    by_the_models = ("denial", "entails", "entailed", "review_entails")
    return {name: features[name] for name in (*as_measured, *by_the_models)} | {
        "same_meaning": 1 - features["meaning"],
        "same_terms": 1 - features["terms"],
        "same_letters": 1 - features["letters"],
        "is_fact": is_fact(features),
        "entails_fact": entails * is_fact(features),
        "turned_round": turned_round(features) * features["recall"],
        "completeness": features["completeness"] * has_parts(features),
        "open_support": features["support"] * left_open,
    }


def signs_against(features: Features) -> dict[str, Array]:
    is_claim = features["is_claim"]
    one_entry = ~features["has_alternatives"]
    ceiling = np.where(differs(features) | one_entry, np.inf, UNSHOWN_CONTRADICTION)
    # How much it looks like the key with something left out, where its words take no side of the key's.
    excerpt = features["precision"] * ~features["agrees"]
    only_follows = expit(features["entailed"]) * (1 - expit(features["entails"]))
    not_on_review = expit(-features["review_entails"]) * features["reviewed"]
    unnoticed = np.maximum(features["entails"] - features["contradicted"], 0)
    as_measured = ("shortfall", "misses_number", "echoes_question", "lists_keywords", "missing_term")
    of_claims = ("reverses", "wavers", "hedges")
    return {
        **{name: features[name] for name in as_measured},
        **{name: features[name] & is_claim for name in of_claims},
        "review_contradicts": features["review_contradicts"],
        "contradicts": np.minimum(features["contradicts"], ceiling),
        "contradicted": np.minimum(features["contradicted"], ceiling),
        # The models often overlook a minus or a further digit.
        "misses_number_unnoticed": features["misses_number"] * unnoticed * is_fact(features),
        "offers_both_sides": offers_both_sides(features),
        "flatly_rejected": flat_rejection(features),
        "contradicts_in_keys_words": contradiction(features) * features["recall"] * one_entry,
        "swaps_roles": other_roles(features),
        "swaps_keys_words": other_roles(features) * features["recall"],
        "omits_agreeing": clause_gap(features) * features["precision"] * only_follows * features["agrees"],
        "drops_denial": drops_denial(features) * features["recall"],
        "says_less": only_follows * excerpt,
        "says_less_on_review": not_on_review * expit(features["entailed"]) * features["precision"],
    }


def is_fact(features: Features) -> Array:
    fact: Array = features["is_claim"] & (features["terms_in_key"] <= FACT_TERMS)
    return fact


def has_parts(features: Features) -> Array:
    """Whether the wording can be partly right. A fact, or a side taken, is right or wrong."""
    parts: Array = ~(is_fact(features) | features["sided"])
    return parts


def differs(features: Features) -> Array:
    """Whether the words themselves take another side than the key's, or give another number."""
    different: Array = features["opposes"] | features["changes_number"]
    return different


def turned_round(features: Features) -> Array:
    """Whether a claim has the key's roles in the other order, with a passive or an antonym to make up for that."""
    turned: Array = features["is_claim"] & features["swaps_roles"] & (features["changes_voice"] | features["reverses"])
    return turned


def other_roles(features: Features) -> Array:
    """Whether a claim has changed the key's order or its voice, but not both."""
    reordered = features["swaps_roles"] & ~turned_round(features)
    other: Array = features["is_claim"] & (reordered | (features["changes_voice"] & features["keeps_order"]))
    return other


def offers_both_sides(features: Features) -> Array:
    """Whether a short wording hedges or lists terms, with the opposite of the key's among them."""
    evades = features["hedges"] | features["lists_keywords"]
    both: Array = (features["wavers"] | features["opposes"]) & evades & features["is_claim"]
    return both


def entailment(features: Features) -> Array:
    """The log-odds that the wording implies the key."""
    return _with_review(features["entails"], features["review_entails"], features)


def contradiction(features: Features) -> Array:
    """The probability of a contradiction, in whichever way it is higher."""
    either_way = np.maximum(features["contradicts"], features["contradicted"])
    probability: Array = expit(_with_review(either_way, features["review_contradicts"], features))
    return probability


def _with_review(at_first: Array, on_review: Array, features: Features) -> Array:
    """The two models err in different places, so where both have spoken their log-odds are averaged."""
    return np.where(features["reviewed"], (at_first + on_review) / 2, at_first)


def flat_rejection(features: Features) -> Array:
    """The probability of a contradiction both ways, where the words give no cause to doubt it."""
    doubted = features["has_alternatives"] | features["agrees"] | may_be_same_number(features)
    probability: Array = expit(features["contradicts"]) * expit(features["contradicted"]) * ~doubted
    return probability


def may_be_same_number(features: Features) -> Array:
    """The models convert no units and allow no rounding: to them 480 seconds contradict 8 minutes."""
    same: Array = features["changes_number"] & ~features["misses_number"]
    return same


def drops_denial(features: Features) -> Array:
    dropped: Array = features["key_denies"] & ~features["denies"] & ~features["agrees"]
    return dropped


def clause_gap(features: Features) -> Array:
    """From 0 to 1: how much more it has of one of the key's clauses than of another."""
    gap: Array = features["strongest_clause"] - features["weakest_clause"]
    return gap
