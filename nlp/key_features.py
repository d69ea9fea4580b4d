"""What the key says about each wording before the teacher has graded any."""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np
from rapidfuzz import fuzz
from scipy.special import expit, logit

from nlp import guards
from nlp.arrays import Array
from nlp.entailment import SENTENCE_END, relate
from nlp.inference import Inference, Report
from nlp.languages import RULES
from nlp.metric import differences
from nlp.polarity import compare
from nlp.texts import QUESTION_WORD_WEIGHT, Texts
from nlp.weights import Weights

# The probability for a wording that is itself in the key.
VERBATIM = 0.995
# Terms at least this alike, out of 100, count as one term misspelt.
SPELLING = 80
# So do terms that start with the same this many letters, or name the same end of a scale.
STEM = 6
# The weights were fitted on keys of up to about this many terms. A longer key is a model answer, of which a pass may
# need only a part, so the odds are drawn toward even in proportion.
FAMILIAR_KEY_TERMS = 20
# The probability of being right when the words and the entailment model agree, and the most without that.
CLEAR, UNCLEAR = 0.97, 0.93
# The entailment model's contradictions are reliable only against keys of up to this many terms: one statement.
STATEMENT_TERMS = 12
# A key entry of up to this many terms is one fact, with no parts for an answer to leave out.
FACT_TERMS = 4
# How far apart, in the metric, lie a sure pass and a sure fail; and wordings that the key does and doesn't entail.
PASS_AXIS = 4.0
ENTAILMENT_AXIS = 0.8


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    p_plain: Array
    """The same without the class's support or a rule's lift, which only stand in for the teacher's grades."""
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    axes: tuple[Array, ...] = ()
    """Extra axes for the metric, each with a value for every wording and then every key entry."""


def key_features(texts: Texts, inference: Inference, report: Report = lambda _: None) -> dict[str, Array]:
    """Return features (wordings,) that mean the same for any question, so weights carry over to a new one."""
    rows, key = np.arange(texts.size), np.arange(texts.size, len(texts.spoken))
    # Each wording meets one entry, the closest in meaning, however many the key has.
    entries = texts.size + (texts.meaning[: texts.size] @ texts.meaning[texts.size :].T).argmax(axis=1)
    forward, backward = (way.clip(1e-3, 1 - 1e-3) for way in relate(texts, entries, inference, report))
    gaps = differences(texts, rows, key)
    rules = RULES[texts.question.language]
    sides = [compare(texts.stances[row], texts.stances[entry], rules) for row, entry in enumerate(entries)]
    checks = (guards.says_nothing, guards.echoes_question, guards.hedges, guards.lists_keywords)
    return {
        **{name: gap[rows, entries - texts.size] for name, gap in gaps.items()},
        **{field.name: np.array([getattr(side, field.name) for side in sides]) for field in fields(sides[0])},
        **{one.__name__: np.array([one(texts, row, entry) for row, entry in enumerate(entries)]) for one in checks},
        "entails": logit(forward[:, 0]),
        "entailed": logit(backward[:, 0]),
        "contradicts": logit(forward[:, 2]),
        "contradicted": logit(backward[:, 2]),
        "recall": np.array([max(_coverage(texts, entry, row) for entry in key.tolist()) for row in rows.tolist()]),
        "precision": np.array([_coverage(texts, row, entry) for row, entry in enumerate(entries)]),
        "shortfall": np.maximum(texts.log_length[entries] - texts.log_length[rows], 0),
        "terms_in_key": np.array([len(texts.terms[entry]) for entry in entries]),
        "one_claim": np.array([_is_one_claim(texts, entry) for entry in key.tolist()])[entries - texts.size],
        "terms_in_answer": np.array([len(terms) for terms in texts.terms[: texts.size]]),
    }


def weigh_key(texts: Texts, features: Mapping[str, Array], support: Array, weights: Weights) -> KeyEvidence:
    """Estimate each wording's odds, and be sure only where its words and the entailment model say the same.

    `support` is the class's, from nlp.consensus.
    """
    entails, entailed, contradicts, contradicted = (
        expit(features[name]) for name in ("entails", "entailed", "contradicts", "contradicted")
    )
    either, both = np.maximum(contradicts, contradicted), np.minimum(contradicts, contradicted)
    opposes, wavers, evades = features["opposes"], features["wavers"], features["hedges"] | features["lists_keywords"]
    suspect = evades | features["echoes_question"] | features["changes_number"] | features["reverses"] | (either > 0.5)
    is_statement = features["one_claim"] & (features["terms_in_key"] <= STATEMENT_TERMS)
    is_fact = is_statement & (features["terms_in_key"] <= FACT_TERMS)
    is_brief = features["terms_in_answer"] <= features["terms_in_key"] + 2

    log_odds = weights.key.log_odds(features)
    familiarity = np.minimum(1, FAMILIAR_KEY_TERMS / features["terms_in_key"])
    p_pass = expit(weights.support.log_odds({"key": log_odds, "support": support}) * familiarity)
    # The training answers seldom name a fact in other words, or use the key's words to say its opposite, so the
    # regression overrates shared words. A key's entries are alternatives, which the model takes for contradictions.
    p_pass = np.maximum(p_pass, 0.8 * entails * (is_fact & is_brief & ~suspect))
    shown = np.where(opposes | features["changes_number"], 1, features["recall"] * (len(texts.key) == 1))
    against = np.maximum(0.8 * either * shown, 0.5 * (evades & opposes)) * np.where(is_statement, 1, 0.3)
    # Neither shared words nor popularity make an answer certain.
    p_pass = (p_pass * (1 - against)).clip(1 - UNCLEAR, UNCLEAR)

    right = (entails > 0.9) | (features["agrees"] & (entailed > 0.9) & is_statement)
    right &= (expit(log_odds) > np.where(is_fact & is_brief, 0.6, 0.88)) & (familiarity == 1)
    right &= ~(suspect | wavers)
    wrong = np.where(wavers, evades, opposes & ((contradicted > 0.9) | (both > 0.8))) & is_statement
    wrong |= features["misses_number"] & is_fact & (len(texts.key) == 1)
    wrong = (wrong & is_brief) | features["says_nothing"]
    p_pass = np.select([wrong, right], [1 - CLEAR, CLEAR + (1 - CLEAR) * expit(log_odds) / 2], p_pass)

    p_plain = np.where(wrong, 1 - CLEAR, expit(log_odds * familiarity) * (1 - against))

    key = set(texts.spoken[texts.size :])
    verbatim = np.array([text in key for text in texts.spoken[: texts.size]])
    p_pass[verbatim], p_plain[verbatim], suspect[verbatim] = VERBATIM, VERBATIM, False

    def axis(length: float, values: Array, of_key: float) -> Array:
        return length * np.append(values, [of_key] * len(texts.key)).astype(np.float32)

    relations = ((entails, 1), (entailed, 1), (contradicts, 0))
    return KeyEvidence(
        p_pass,
        p_plain,
        suspect,
        (axis(PASS_AXIS, p_pass, VERBATIM), *(axis(ENTAILMENT_AXIS, *one) for one in relations)),
    )


def _is_one_claim(texts: Texts, entry: int) -> bool:
    return not SENTENCE_END.search(texts.spoken[entry]) and not guards.offers_choice(texts, entry)


def _coverage(texts: Texts, of: int, by: int) -> float:
    """The share of one text's terms that the other has too, or has in another spelling or form."""
    places = RULES[texts.question.language].places
    terms, others = (sorted(set(texts.terms[row])) for row in (of, by))
    kin = {places.get(term) or term[:STEM] for term in others if term.isalpha()}

    def found(term: str) -> float:
        if term in others or not term.isalpha():  # 100 is no misspelling of 1000.
            return term in others
        # Nor is "independent" one of "dependent".
        spellings = (fuzz.ratio(term, other, score_cutoff=SPELLING) for other in others if other[:2] == term[:2])
        return max(max(spellings, default=0), SPELLING * ((places.get(term) or term[:STEM]) in kin)) / 100

    weights = [QUESTION_WORD_WEIGHT if term in texts.prompt_terms else 1 for term in terms]
    return sum(weight * found(term) for weight, term in zip(weights, terms, strict=True)) / sum(weights)
