"""What the key says about each wording before the teacher has graded any."""

from dataclasses import dataclass

import numpy as np
from rapidfuzz import fuzz, process
from scipy.special import expit, logit

from nlp.arrays import Array
from nlp.inference import Inference, Report
from nlp.languages import RULES
from nlp.metric import differences
from nlp.texts import QUESTION_WORD_WEIGHT, Texts
from nlp.weights import Regression

# The probability for a wording that is itself in the key.
VERBATIM = 0.995
# Terms at least this alike, out of 100, count as one term misspelt.
SPELLING = 80
# The weights were fitted on keys of up to about this many terms. A longer key is a model answer, of which a pass may
# need only a part, so the odds are drawn toward even in proportion.
FAMILIAR_KEY_TERMS = 20
# How far apart, in the metric, lie a sure pass and a sure fail; and wordings that the key does and doesn't entail.
PASS_AXIS = 4.0
ENTAILMENT_AXIS = 1.5


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    suspect: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    axes: tuple[Array, ...] = ()
    """Extra axes for the metric, each with a value for every wording and then every key entry."""


def closest_entries(texts: Texts) -> Array:
    """Return the row of the key entry closest in meaning to each wording."""
    closest: Array = texts.size + (texts.meaning[: texts.size] @ texts.meaning[texts.size :].T).argmax(axis=1)
    return closest


def key_features(texts: Texts, inference: Inference, report: Report | None = None) -> dict[str, Array]:
    """Return features (wordings,) that mean the same for any question, so weights carry over to a new one."""
    rows, entries = np.arange(texts.size), closest_entries(texts)
    # Entailment is nearly all of the engine's time, so each wording meets one entry, however many the key has.
    pairs = [(texts.spoken[row], texts.spoken[entry]) for row, entry in enumerate(entries)]
    both_ways = inference.entail(pairs + [pair[::-1] for pair in pairs], report)
    forward, backward = both_ways.clip(1e-3, 1 - 1e-3).reshape(2, -1, 3)
    gaps = differences(texts, rows, np.arange(texts.size, len(texts.spoken)))
    return {name: gap[rows, entries - texts.size] for name, gap in gaps.items()} | {
        "entails": logit(forward[:, 0]),
        "entailed": logit(backward[:, 0]),
        "contradicts": logit(forward[:, 2]),
        "contradicted": logit(backward[:, 2]),
        "recall": np.array([_coverage(texts, entry, row) for row, entry in enumerate(entries)]),
        "precision": np.array([_coverage(texts, row, entry) for row, entry in enumerate(entries)]),
        "shortfall": np.maximum(texts.log_length[entries] - texts.log_length[rows], 0),
    }


def consult_key(texts: Texts, inference: Inference, regression: Regression, report: Report | None) -> KeyEvidence:
    """Without a key, every wording stands at even odds."""
    if not texts.key or not texts.size:
        return KeyEvidence(np.full(texts.size, 0.5), np.zeros(texts.size, bool))
    features, entries = key_features(texts, inference, report), closest_entries(texts)
    entails, entailed, contradicts, contradicted = (
        expit(features[name]) for name in ("entails", "entailed", "contradicts", "contradicted")
    )
    familiarity = np.minimum(1, FAMILIAR_KEY_TERMS / np.exp(texts.log_length[entries]))
    p_pass = expit(regression.log_odds(features) * familiarity)
    # The training answers seldom use the key's words to say its opposite, so the regression overrates shared words.
    p_pass *= 1 - features["recall"] * (contradicts + contradicted) / 2
    suspect = np.array([_is_suspect(texts, row, entry) for row, entry in enumerate(entries)])
    suspect |= np.maximum(contradicts, contradicted) > 0.5

    key = set(texts.spoken[texts.size :])
    verbatim = np.array([text in key for text in texts.spoken[: texts.size]])
    p_pass[verbatim], suspect[verbatim] = VERBATIM, False

    def axis(length: float, values: Array, of_key: float) -> Array:
        return length * np.append(values, [of_key] * len(texts.key)).astype(np.float32)

    relations = ((entails, 1), (entailed, 1), (contradicts, 0))
    return KeyEvidence(
        p_pass, suspect, (axis(PASS_AXIS, p_pass, VERBATIM), *(axis(ENTAILMENT_AXIS, *one) for one in relations))
    )


def _coverage(texts: Texts, of: int, by: int) -> float:
    """The share of one text's terms that the other has too."""
    terms = sorted(set(texts.terms[of]))
    weights = [QUESTION_WORD_WEIGHT if term in texts.prompt_terms else 1 for term in terms]
    others = list(set(texts.terms[by]))
    alike = process.cdist(terms, others, scorer=fuzz.ratio, score_cutoff=SPELLING) / 100
    # 100 is no misspelling of 1000, nor "independent" of "dependent".
    starts = [[term[:2] if term.isalpha() else term for term in some] for some in (terms, others)]
    return float(np.average((alike * np.equal.outer(*starts)).max(axis=1), weights=weights))


def _is_suspect(texts: Texts, row: int, entry: int) -> bool:
    """Whether the wording resembles the key in one of the ways that fool models."""
    terms, expected = set(texts.terms[row]), set(texts.terms[entry])
    alternatives = RULES[texts.question.language].alternatives
    copies_question = terms <= texts.prompt_terms and not terms <= expected <= texts.prompt_terms
    hedges = not alternatives.isdisjoint(texts.words[row]) and alternatives.isdisjoint(texts.words[entry])
    own_numbers, key_numbers = ({term for term in some if term[-1].isdigit()} for some in (terms, expected))
    changes_number = bool(own_numbers - key_numbers and key_numbers - own_numbers)
    return copies_question or hedges or changes_number
