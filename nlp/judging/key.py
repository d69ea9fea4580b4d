"""What the key says about each wording before the teacher has graded any, and the axes that follow from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from nlp.arrays import Array
from nlp.judging import scorer, vetoes
from nlp.judging.signs import Features, has_parts
from nlp.reading.near_misses import References
from nlp.running.texts import Texts
from nlp.running.tf_idf import QUESTION_WORD_WEIGHT
from nlp.types import Options
from nlp.weights import KeyWeights, Weights

# The probability for a wording that is itself in the key.
VERBATIM = 0.995
# The same for "I don't know" or a copy of the question, which are blanks in all but name.
AS_BLANK = 0.02
# The most for a pass that is held back, and one minus the least for a fail: inside the default thresholds.
UNCLEAR = 0.93
# No fitted chance comes closer than this to 0 or 1. The training answers are too few to show more.
LEAST_CHANCE = 0.01
# The most for the key's formula with other symbols, and the least for the key in other typography.
DOUBTFUL = 0.45
# How far apart, in the metric, lie a sure pass and a sure fail.
PASS_AXIS = 4.0
# The same for wordings that the key does and doesn't entail.
ENTAILMENT_AXIS = 1.2
# The same for wordings that share all their terms with the key and none.
COVERAGE_AXIS = 2.3
# This many of the key's terms get an axis each.
TERM_AXES = 32
# Together they add about this much to the mean squared distance.
TERM_DISTANCE = 4.0
# Added to the spread that they are scaled by, so that terms which hardly divide the class don't get long axes.
TERM_SMOOTHING = 0.3

NEAR_MISS = "It is very like the key, but differs in a word or a symbol."
UNMEASURED_PASS = "The key alone is not enough to pass an answer of this kind."
UNMEASURED_FAIL = "The key alone is not enough to fail an answer of this kind."


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    p_plain: Array
    """The same without the class's support, which only stands in for the teacher's grades."""
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    score: Array
    """The expected share of the points."""
    reasons: list[str | None]
    """Why a veto holds a sure suggestion back, where one does."""
    axes: tuple[Array, ...] = ()
    """Extra axes for the metric, each with a value for every wording and then every key entry."""
    word_axes: tuple[Array, ...] = ()
    """More, on the key's own words. They help in learning from grades, but would part synonyms in the groups."""
    has_parts: bool = False
    """Whether most wordings can be partly right."""

    @classmethod
    def without_key(cls, texts: Texts) -> Self:
        even_odds = np.full(texts.size, 0.5)
        return cls(
            p_pass=even_odds, p_plain=even_odds, suspect=texts.guessed, score=even_odds, reasons=[None] * texts.size
        )


def weigh_key(texts: Texts, features: Mapping[str, Array], support: Array, weights: Weights) -> KeyEvidence:
    """Estimate each wording's odds and score. `support` is the class's, from nlp.grouping.consensus."""
    features = {**features, "support": support}
    alone = {**features, "support": np.zeros(texts.size)}
    key = References(texts.key_wordings)
    retyped = np.array([key.retypes(wording) for wording in texts.class_wordings])
    altered = np.array([key.alters_symbols(wording) for wording in texts.class_wordings])
    near_miss = np.array([key.near_miss(wording) for wording in texts.class_wordings])
    verbatim = texts.verbatim

    lasting = vetoes.against_any_pass(features)
    no_pass, no_fail = _holds(features, weights.key)
    no_pass = {NEAR_MISS: near_miss} | no_pass

    def settle(chance: Array) -> Array:
        """Each rule overrides those before it."""
        floor = np.where(vetoes.any_of(no_fail), 1 - UNCLEAR, LEAST_CHANCE)
        ceiling = np.where(vetoes.any_of(lasting) | vetoes.any_of(no_pass), UNCLEAR, 1 - LEAST_CHANCE)
        chance = np.where(features["says_nothing"], AS_BLANK, chance.clip(floor, ceiling))
        chance = np.where(altered, np.minimum(chance, DOUBTFUL), chance)
        chance = np.where(retyped, np.maximum(chance, DOUBTFUL), chance)
        return np.where(verbatim, VERBATIM, chance)

    chance = scorer.chance_of_pass(features, weights.key)
    p_pass = settle(chance)
    score = scorer.expected_score(features, p_pass, weights.key)
    score = np.where(altered | (p_pass <= Options().fail_below), p_pass, score)
    held = {reason: applies & (chance >= 0.5) for reason, applies in lasting.items()}
    held |= {reason: applies & (chance >= Options().pass_above) for reason, applies in no_pass.items()}
    held |= {reason: applies & (chance <= Options().fail_below) for reason, applies in no_fail.items()}
    return KeyEvidence(
        p_pass=p_pass,
        p_plain=settle(scorer.chance_of_pass(alone, weights.key)),
        suspect=vetoes.any_of(lasting) & ~verbatim,
        score=np.select([verbatim, features["says_nothing"]], [1, 0], score),
        reasons=_first_reasons(held, exempt=verbatim | features["says_nothing"]),
        axes=(
            PASS_AXIS * _axis(texts, p_pass, of_key=VERBATIM),
            ENTAILMENT_AXIS * _axis(texts, expit(features["entails"]), of_key=1),
            ENTAILMENT_AXIS * _axis(texts, expit(features["entailed"]), of_key=1),
            ENTAILMENT_AXIS * _axis(texts, expit(features["contradicts"]), of_key=0),
        ),
        word_axes=(
            COVERAGE_AXIS * _axis(texts, features["recall"], of_key=1),
            COVERAGE_AXIS * _axis(texts, features["precision"], of_key=1),
            *_term_axes(texts),
        ),
        has_parts=bool(has_parts(features).mean() > 0.5),
    )


def _holds(features: Features, weights: KeyWeights) -> tuple[dict[str, Array], dict[str, Array]]:
    """Return what keeps the key alone from a sure pass, and from a sure fail: vetoes, and cases not measured."""
    cases = scorer.cases_of(features)
    no_pass = vetoes.against_pass_by_key(features) | {UNMEASURED_PASS: ~np.isin(cases, weights.sure_passes)}
    no_fail = vetoes.against_fail_by_key(features) | {UNMEASURED_FAIL: ~np.isin(cases, weights.sure_fails)}
    return no_pass, no_fail


def _first_reasons(held: Mapping[str, Array], exempt: Array) -> list[str | None]:
    reasons = np.full(len(exempt), None, object)
    for reason, applies in reversed(list(held.items())):
        reasons[applies & ~exempt] = reason
    return list(reasons)


def _axis(texts: Texts, of_wordings: Array, of_key: float) -> Array:
    return np.append(of_wordings, [of_key] * len(texts.key)).astype(np.float32)


def _term_axes(texts: Texts) -> tuple[Array, ...]:
    """Whether each text has each of the key's terms, so that grades can show which of them a pass needs."""
    terms = [set(own) for own in texts.terms]
    in_key = set().union(*terms[texts.size :])
    uses = Counter(term for own in terms for term in own & in_key)
    half = len(terms) / 2
    dividing = sorted(in_key, key=lambda term: (abs(uses[term] - half), term))[:TERM_AXES]
    axes = np.array([[term in own for own in terms] for term in dividing], np.float32)
    in_prompt = [term in texts.prompt_terms for term in dividing]
    axes[in_prompt] *= QUESTION_WORD_WEIGHT
    mean_squared_distance = 2 * axes.var(axis=1).sum()
    return tuple(axes * np.sqrt(TERM_DISTANCE / (mean_squared_distance + TERM_SMOOTHING)))
