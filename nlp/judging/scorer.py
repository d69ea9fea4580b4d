"""From a wording's signs to its chance of a pass and its expected score, by the fitted regressions.

The signs mean different things for "it falls" and for a paragraph, so each kind of wording has its own regression.
"""

import numpy as np
from scipy.special import expit

from nlp.arrays import Array
from nlp.judging import signs
from nlp.judging.signs import Features
from nlp.weights import KeyWeights

# A key entry with more terms is a model answer, of which a pass may need only a part.
MODEL_ANSWER_TERMS = 30


def kinds_of(features: Features) -> Array:
    """Return each wording's kind.

    A "claim" is a short wording against a short entry, and is "sided" if its words take a side on a denial, a scale
    or a number. A longer one is an "explanation", or an "essay" if its entry is a model answer.
    """
    is_essay = features["terms_in_key"] > MODEL_ANSWER_TERMS
    return np.select([features["sided"], features["is_claim"], is_essay], ["sided", "claim", "essay"], "explanation")


def regressions_of(features: Features) -> Array:
    """Return the name of each wording's regression. Beside a review the other signs count differently."""
    kinds = kinds_of(features)
    return np.where(features["reviewed"], np.char.add(kinds, ", reviewed"), kinds)


def cases_of(features: Features) -> Array:
    """Return each wording's regression, and whether the key has alternatives. Sureness is measured for each case."""
    keys = np.where(features["has_alternatives"], ", several entries", ", one entry")
    return np.char.add(regressions_of(features), keys)


def all_signs(features: Features) -> dict[str, Array]:
    return signs.signs_for(features) | signs.signs_against(features)


def chance_of_pass(features: Features, weights: KeyWeights) -> Array:
    inputs = all_signs(features)
    names = regressions_of(features)
    log_odds = np.zeros(len(names))
    for name, regression in weights.passes.items():
        log_odds = np.where(names == name, regression.log_odds(inputs), log_odds)
    chance: Array = expit(features["scorer_share"] * log_odds + features["correction"])
    return chance


def credit_signs(features: Features) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return the signs for a high score and against it. Without classmates, a wording starts from less."""
    return signs.signs_for(features), signs.signs_against(features) | {"alone": 1 - features["company"]}


def expected_score(features: Features, p_pass: Array, weights: KeyWeights) -> Array:
    in_favour, against = credit_signs(features)
    credit = expit(weights.credit.log_odds(in_favour | against))
    return np.where(signs.has_parts(features), credit, p_pass)
