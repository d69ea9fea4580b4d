"""What the key says about each wording before the teacher has graded any, and the axes that follow from it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np

from nlp.arrays import Array
from nlp.judging.scorer import CLEAR, KeyScorer
from nlp.reading.near_misses import References
from nlp.running.texts import Texts
from nlp.running.tf_idf import QUESTION_WORD_WEIGHT
from nlp.weights import Weights

# The probability for a wording that is itself in the key.
VERBATIM = 0.995
# The most for the key's formula with other symbols, and the least for the key in other typography.
DOUBTFUL = 0.45
# How far apart, in the metric, lie a sure pass and a sure fail.
PASS_AXIS = 4.0
# The same for wordings that the key does and doesn't entail.
ENTAILMENT_AXIS = 0.8
# The same for wordings that share all their terms with the key and none.
COVERAGE_AXIS = 2.3
# This many of the key's terms get an axis each.
TERM_AXES = 32
# Together they add about this much to the mean squared distance.
TERM_DISTANCE = 4.0
# Added to the spread that they are scaled by, so that terms which hardly divide the class don't get long axes.
TERM_SMOOTHING = 0.3


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    p_plain: Array
    """The same without the class's support or a rule's lift, which only stand in for the teacher's grades."""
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

    @classmethod
    def without_key(cls, texts: Texts) -> Self:
        even_odds = np.full(texts.size, 0.5)
        return cls(
            p_pass=even_odds, p_plain=even_odds, suspect=texts.guessed, score=even_odds, reasons=[None] * texts.size
        )


def weigh_key(texts: Texts, features: Mapping[str, Array], support: Array, weights: Weights) -> KeyEvidence:
    """Estimate each wording's odds, and be sure only where two kinds of evidence agree.

    `support` is the class's, from nlp.grouping.consensus.
    """
    scorer = KeyScorer(texts, features, weights)
    key = References(texts.key_wordings)
    retyped = np.array([key.retypes(wording) for wording in texts.class_wordings])
    altered = np.array([key.alters_symbols(wording) for wording in texts.class_wordings])
    near_miss = np.array([key.near_miss(wording) for wording in texts.class_wordings])
    verbatim = texts.verbatim
    right = scorer.surely_right() & ~near_miss
    wrong = scorer.surely_wrong()

    def settle(estimate: Array) -> Array:
        """Each rule overrides those before it."""
        estimate = np.where(wrong, 1 - CLEAR, estimate)
        estimate = np.where(altered, np.minimum(estimate, DOUBTFUL), estimate)
        estimate = np.where(retyped, np.maximum(estimate, DOUBTFUL), estimate)
        return np.where(verbatim, VERBATIM, estimate)

    p_pass = settle(np.where(right, scorer.estimate_if_right(), scorer.estimate(support)))
    return KeyEvidence(
        p_pass=p_pass,
        p_plain=settle(scorer.plain_estimate()),
        suspect=scorer.suspect & ~verbatim,
        score=p_pass,
        reasons=[None] * texts.size,
        axes=(
            PASS_AXIS * _axis(texts, p_pass, of_key=VERBATIM),
            ENTAILMENT_AXIS * _axis(texts, scorer.entails, of_key=1),
            ENTAILMENT_AXIS * _axis(texts, scorer.entailed, of_key=1),
            ENTAILMENT_AXIS * _axis(texts, scorer.contradicts, of_key=0),
        ),
        word_axes=(
            COVERAGE_AXIS * _axis(texts, features["recall"], of_key=1),
            COVERAGE_AXIS * _axis(texts, features["precision"], of_key=1),
            *_term_axes(texts),
        ),
    )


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
