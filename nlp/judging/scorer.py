"""From a wording's features against the key to its chance of a pass: the regressions, and rules for what they miss.

A wording's "lean" runs from -1, where it and the key contradict each other, to 1, where each entails the other.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import expit

from nlp.arrays import Array
from nlp.running.texts import Texts
from nlp.weights import Regression, Weights

# The probability of being right when the words and the entailment models agree.
CLEAR = 0.97
# The most without that: inside the default thresholds, so that the suggestion is "unsure".
UNCLEAR = 0.93
# The graders of the training answers were the strictest of any corpus, so the log-odds are raised by this much.
LENIENCY = 0.3

# The weights were fitted on keys of up to about this many terms. A longer key is a model answer, of which a pass may
# need only a part, so the weights for long keys take over in proportion.
FAMILIAR_KEY_TERMS = 20
# A key entry of up to this many terms is one fact, with no parts for an answer to leave out.
FACT_TERMS = 4

# A contradiction more probable than this makes a wording suspect.
LIKELY_CONTRADICTION = 0.5
# The most log-odds of a contradiction that count where the words show none and the key has several entries.
UNSHOWN_CONTRADICTION = -1
# The share of its chance that a wording loses by a certain contradiction which its words show too.
CONTRADICTION_PENALTY = 0.8
# The least share that it loses by hedging or listing terms while it differs from the key.
EVASION_PENALTY = 0.5
# Contradictions are reliable only against a single statement. Against another key the penalties count this much.
LOOSE_KEY_TRUST = 0.3

# The least chance of a wording that certainly entails a fact.
ENTAILED_FACT = 0.8
# The least chance of one that certainly denies the opposite of a statement.
DENIED_OPPOSITE = 0.65
# The lean bounds the chance of a wording that takes a side in words. These are the bound's log-odds for a lean of 1.
LEAN_LOG_ODDS = 3
# They shift by this much towards the side that the words take.
WORDS_LOG_ODDS = 0.3

# A sure pass needs this probability of entailment, and the regression's consent: less for a fact, which has no parts.
SURE_ENTAILMENT = 0.9
CONSENT = 0.88
CONSENT_TO_FACT = 0.6
# Or it takes a side in words and has this lean: less for a fact, and more if its words differ from the key's.
RIGHT_LEAN = 0.5
RIGHT_LEAN_OF_FACT = 0.4
RIGHT_LEAN_IF_DIFFERENT = 0.65
# A sure fail has a lean below this. The less its words say against the key, the surer the models must be.
WRONG_LEAN_IF_OPPOSED = -0.5
WRONG_LEAN_IF_SIDED = -0.6
WRONG_LEAN = -0.9


def supported_log_odds(regression: Regression, key_log_odds: Array, support: Array) -> Array:
    """Return the log-odds of a pass against a short key, given the class's support. `regression` is that for it."""
    return regression.log_odds({"key": key_log_odds, "support": support}) + LENIENCY


class KeyScorer:
    """`features` come from nlp.judging.key_features. Arrays are (wordings,)."""

    def __init__(self, texts: Texts, features: Mapping[str, Array], weights: Weights) -> None:
        self._features = features
        self._weights = weights
        self._one_entry = len(texts.key) == 1

        self.entails = expit(features["entails"])
        self.entailed = expit(features["entailed"])
        self.contradicts = expit(features["contradicts"])
        contradicted = expit(features["contradicted"])
        self._contradiction = np.maximum(self.contradicts, contradicted)
        self._lean = (self.entails + self.entailed - self.contradicts - contradicted) / 2

        self._evades = features["hedges"] | features["lists_keywords"]
        self._differs = features["opposes"] | features["changes_number"]
        self._is_fact = features["is_claim"] & (features["terms_in_key"] <= FACT_TERMS)
        self._familiarity = np.minimum(1, FAMILIAR_KEY_TERMS / features["terms_in_key"])
        self._log_odds = self._key_log_odds()

        self.suspect: Array = (
            self._evades
            | (self._contradiction > LIKELY_CONTRADICTION)
            | features["echoes_question"]
            | features["changes_number"]
            | features["reverses"]
            | features["abridged"]
            | texts.guessed
        )
        """Wordings that need a teacher's eye before they pass, however likely that seems."""

    def plain_estimate(self) -> Array:
        """Return the chance of a pass without the class's support or a rule's lift."""
        return self._discounted(self._probability(self._log_odds))

    def estimate(self, support: Array) -> Array:
        """Return the chance of a pass for wordings that are neither surely right nor surely wrong."""
        fitted = self._probability(supported_log_odds(self._weights.support, self._log_odds, support))
        lifted = np.maximum(fitted, self._reworded())
        bounded = self._within_lean(self._discounted(lifted))
        # Neither shared words nor popularity make an answer certain.
        return bounded.clip(1 - UNCLEAR, UNCLEAR)

    def estimate_if_right(self) -> Array:
        """Return the chance for surely right wordings: from CLEAR to halfway to 1, in the regression's order."""
        chance: Array = CLEAR + (1 - CLEAR) * expit(self._log_odds) / 2
        return chance

    def surely_right(self) -> Array:
        consent = np.where(self._is_fact, CONSENT_TO_FACT, CONSENT)
        follows = (self.entails > SURE_ENTAILMENT) & (expit(self._log_odds) > consent)

        least_lean = np.select(
            [self._differs, self._is_fact], [RIGHT_LEAN_IF_DIFFERENT, RIGHT_LEAN_OF_FACT], RIGHT_LEAN
        )
        takes_right_side = self._features["sided"] & (self._lean > least_lean)

        key_is_short = self._familiarity == 1
        held_back = self.suspect | self._features["wavers"]
        right: Array = (follows | takes_right_side) & key_is_short & ~held_back
        return right

    def surely_wrong(self) -> Array:
        features = self._features
        lists_the_opposite = features["opposes"] & features["lists_keywords"]
        # A wording that takes both sides may be comparing them, so it is wrong only if it hedges or lists.
        wrong_claim = np.where(features["wavers"], self._evades, self._refuted() | lists_the_opposite)
        wrong: Array = (wrong_claim & features["is_claim"]) | features["says_nothing"]
        return wrong

    def _refuted(self) -> Array:
        features = self._features
        refuted: Array = features["opposes"] & (self._lean < WRONG_LEAN_IF_OPPOSED)
        if self._one_entry:
            contradicted = self._lean < np.where(features["sided"], WRONG_LEAN_IF_SIDED, WRONG_LEAN)
            # The models convert no units and allow no rounding: to them 480 seconds contradict 8 minutes.
            may_be_same_number = features["changes_number"] & ~features["misses_number"]
            refuted |= contradicted & ~may_be_same_number
            refuted |= features["misses_number"] & self._is_fact
        return refuted

    def _key_log_odds(self) -> Array:
        """A key's entries are alternatives, which the models take for contradictions, so those are capped."""
        ceiling = np.where(self._differs | self._one_entry, np.inf, UNSHOWN_CONTRADICTION)
        capped = {name: np.minimum(self._features[name], ceiling) for name in ("contradicts", "contradicted")}
        return self._weights.key.log_odds({**self._features, **capped})

    def _probability(self, for_short_key: Array) -> Array:
        for_long_key = self._weights.long_key.log_odds({"short_key": for_short_key})
        blend: Array = expit(self._familiarity * for_short_key + (1 - self._familiarity) * for_long_key)
        return blend

    def _discounted(self, chance: Array) -> Array:
        """The training answers seldom use the key's words to say its opposite, so the regression overrates those."""
        shown_in_words = np.where(self._differs, 1, self._features["recall"] * self._one_entry)
        for_contradiction = CONTRADICTION_PENALTY * self._contradiction * shown_in_words
        for_evasion = EVASION_PENALTY * (self._evades & self._differs)
        trust = np.where(self._features["is_statement"], 1, LOOSE_KEY_TRUST)
        penalty = np.maximum(for_contradiction, for_evasion) * trust
        discounted: Array = chance * (1 - penalty)
        return discounted

    def _reworded(self) -> Array:
        """Return a least chance for saying the same in other words, which the training answers seldom do."""
        by_entailment = ENTAILED_FACT * self.entails * self._is_fact
        by_denial = DENIED_OPPOSITE * self._features["denial"] * self._features["is_statement"]
        least: Array = np.maximum(by_entailment, by_denial) * ~self.suspect
        return least

    def _within_lean(self, chance: Array) -> Array:
        """Where the words take a side, the entailment models know better than the regression."""
        sided = self._features["sided"]
        agrees_with_fact = sided & self._is_fact & ~(self._differs | self._evades)
        reverses = sided & self._features["reverses"]
        by_lean = LEAN_LOG_ODDS * self._lean
        floor = np.where(agrees_with_fact, expit(by_lean + WORDS_LOG_ODDS), 0)
        ceiling = np.where(reverses, expit(by_lean - WORDS_LOG_ODDS), 1)
        return chance.clip(floor, ceiling)
