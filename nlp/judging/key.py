"""What the key says about each wording before the teacher has graded any."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from nlp.arrays import Array
from nlp.reading.near_misses import References
from nlp.running.texts import QUESTION_WORD_WEIGHT, Texts
from nlp.weights import Weights

# The probability for a wording that is itself in the key.
VERBATIM = 0.995
# The weights were fitted on keys of up to about this many terms. A longer key is a model answer, of which a pass may
# need only a part, so the weights for long keys take over in proportion.
FAMILIAR_KEY_TERMS = 20
# The graders of the training answers were the strictest of any corpus, so the log-odds are raised by this much.
LENIENCY = 0.3
# The probability of being right when the words and the entailment models agree, and the most without that.
CLEAR, UNCLEAR = 0.97, 0.93
# The most for the key's formula with other symbols, and the least for the key in other typography.
DOUBTFUL = 0.45
# A key entry of up to this many terms is one fact, with no parts for an answer to leave out.
FACT_TERMS = 4
# How far apart, in the metric, lie a sure pass and a sure fail; wordings that the key does and doesn't entail; and
# those that share all their terms with it and none.
PASS_AXIS = 4.0
ENTAILMENT_AXIS = 0.8
COVERAGE_AXIS = 2.3
# This many of the key's terms get an axis each. Together they add about this much to the mean squared distance.
TERM_AXES, TERM_DISTANCE = 32, 4.0


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    p_plain: Array
    """The same without the class's support or a rule's lift, which only stand in for the teacher's grades."""
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    axes: tuple[Array, ...] = ()
    """Extra axes for the metric, each with a value for every wording and then every key entry."""
    word_axes: tuple[Array, ...] = ()
    """More, on the key's own words. They help in learning from grades, but would part synonyms in the groups."""


class _Reading:
    """What the features come to. Arrays are (wordings,)."""

    def __init__(self, texts: Texts, features: Mapping[str, Array], weights: Weights) -> None:
        self._features, self._weights, self._one_entry = features, weights, len(texts.key) == 1
        self.entails, self.entailed, self.contradicts, contradicted = (
            expit(features[name]) for name in ("entails", "entailed", "contradicts", "contradicted")
        )
        # From -1 where the wording and the key contradict each other to 1 where each entails the other.
        self._lean = (self.entails + self.entailed - self.contradicts - contradicted) / 2
        self._evades = features["hedges"] | features["lists_keywords"]
        self._differs = features["opposes"] | features["changes_number"]
        self._is_fact = features["is_claim"] & (features["terms_in_key"] <= FACT_TERMS)
        self._familiarity = np.minimum(1, FAMILIAR_KEY_TERMS / features["terms_in_key"])

        either = np.maximum(self.contradicts, contradicted)
        self.suspect = self._evades | features["echoes_question"] | (either > 0.5)
        self.suspect |= features["changes_number"] | features["reverses"] | features["abridged"] | texts.guessed
        # A key's entries are alternatives, which the models take for contradictions.
        ceiling = np.where(self._differs | self._one_entry, np.inf, -1)
        capped = {name: np.minimum(features[name], ceiling) for name in ("contradicts", "contradicted")}
        self.log_odds = weights.key.log_odds({**features, **capped})
        # The training answers seldom use the key's words to say its opposite, so the regression overrates them.
        shown = np.where(self._differs, 1, features["recall"] * self._one_entry)
        against = np.maximum(0.8 * either * shown, 0.5 * (self._evades & self._differs))
        self.discount = 1 - against * np.where(features["is_statement"], 1, 0.3)

    def probability(self, log_odds: Array) -> Array:
        for_long = self._weights.long_key.log_odds({"short_key": log_odds})
        blend: Array = expit(self._familiarity * log_odds + (1 - self._familiarity) * for_long)
        return blend

    def estimate(self, support: Array) -> Array:
        features, sided = self._features, self._features["sided"]
        p_pass = self.probability(self._weights.support.log_odds({"key": self.log_odds, "support": support}) + LENIENCY)
        # Nor do the training answers often say the same in other words, or by denying its opposite.
        reworded = np.maximum(0.8 * self.entails * self._is_fact, 0.65 * features["denial"] * features["is_statement"])
        p_pass = np.maximum(p_pass, reworded * ~self.suspect) * self.discount
        floor = np.where(sided & self._is_fact & ~(self._differs | self._evades), expit(3 * self._lean + 0.3), 0)
        ceiling = np.where(sided & features["reverses"], expit(3 * self._lean - 0.3), 1)
        # Neither shared words nor popularity make an answer certain.
        estimate: Array = p_pass.clip(floor, ceiling).clip(1 - UNCLEAR, UNCLEAR)
        return estimate

    def surely_right(self) -> Array:
        right: Array = (self.entails > 0.9) & (expit(self.log_odds) > np.where(self._is_fact, 0.6, 0.88))
        right |= self._features["sided"] & (self._lean > np.select([self._differs, self._is_fact], [0.65, 0.4], 0.5))
        right &= (self._familiarity == 1) & ~(self.suspect | self._features["wavers"])
        return right

    def surely_wrong(self) -> Array:
        features, lean = self._features, self._lean
        opposes, wavers, misses = features["opposes"], features["wavers"], features["misses_number"]
        wrong: Array = opposes & (lean < -0.5)
        if self._one_entry:
            # The models convert no units and allow no rounding: to them 480 seconds contradict 8 minutes.
            wrong |= (lean < np.where(features["sided"], -0.6, -0.9)) & (misses | ~features["changes_number"])
            wrong |= misses & self._is_fact
        wrong = np.where(wavers, self._evades, wrong | (opposes & features["lists_keywords"])) & features["is_claim"]
        wrong |= features["says_nothing"]
        return wrong


def weigh_key(texts: Texts, features: Mapping[str, Array], support: Array, weights: Weights) -> KeyEvidence:
    """Estimate each wording's odds, and be sure only where two kinds of evidence agree.

    `support` is the class's, from nlp.grouping.consensus.
    """
    reading = _Reading(texts, features, weights)
    wordings, entries = texts.wordings[: texts.size], texts.wordings[texts.size :]
    key = References(entries)
    verbatim = np.array([wording in entries for wording in wordings])
    retyped = np.array([key.retypes(wording) for wording in wordings])
    altered = np.array([key.alters_symbols(wording) for wording in wordings])
    right = reading.surely_right() & ~np.array([key.near_miss(wording) for wording in wordings])
    wrong = reading.surely_wrong()

    def settle(estimate: Array) -> Array:
        estimate = np.where(wrong, 1 - CLEAR, estimate)
        estimate = np.where(altered, np.minimum(estimate, DOUBTFUL), estimate)
        estimate = np.where(retyped, np.maximum(estimate, DOUBTFUL), estimate)
        return np.where(verbatim, VERBATIM, estimate)

    p_right = CLEAR + (1 - CLEAR) * expit(reading.log_odds) / 2
    p_pass = settle(np.where(right, p_right, reading.estimate(support)))
    p_plain = settle(reading.probability(reading.log_odds) * reading.discount)

    def axis(length: float, values: Array, of_key: float) -> Array:
        return length * np.append(values, [of_key] * len(texts.key)).astype(np.float32)

    relations = ((reading.entails, 1), (reading.entailed, 1), (reading.contradicts, 0))
    axes = (axis(PASS_AXIS, p_pass, VERBATIM), *(axis(ENTAILMENT_AXIS, *one) for one in relations))
    coverages = (axis(COVERAGE_AXIS, features[name], 1) for name in ("recall", "precision"))
    return KeyEvidence(p_pass, p_plain, reading.suspect & ~verbatim, axes, (*coverages, *_term_axes(texts)))


def _term_axes(texts: Texts) -> tuple[Array, ...]:
    """Whether each text has each of the key's terms, so that grades can show which of them a pass needs."""
    terms = [set(own) for own in texts.terms]
    in_key = set().union(*terms[texts.size :])
    uses = Counter(term for own in terms for term in own & in_key)
    dividing = sorted(in_key, key=lambda term: (abs(uses[term] - len(terms) / 2), term))[:TERM_AXES]
    axes = np.array([[term in own for own in terms] for term in dividing], np.float32)
    axes[[term in texts.prompt_terms for term in dividing]] *= QUESTION_WORD_WEIGHT
    return tuple(axes * np.sqrt(TERM_DISTANCE / (2 * axes.var(axis=1).sum() + 0.3)))
