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
# How far apart a sure pass and a sure fail lie in the metric.
AXIS = 3.0


@dataclass(frozen=True)
class KeyEvidence:
    p_pass: Array
    doubt_pass: Array
    """Wordings that need a teacher's eye before they pass, however likely that seems."""
    doubt_fail: Array
    axis: Array | None
    """The metric's extra axis, with a value for each wording and key entry."""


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
        no_doubt = np.zeros(texts.size, bool)
        return KeyEvidence(np.full(texts.size, 0.5), no_doubt, no_doubt, None)
    features = key_features(texts, inference, report)
    p_pass = expit(regression.log_odds(features))
    entries = closest_entries(texts)
    verbatim = np.isin(texts.spoken[: texts.size], texts.spoken[texts.size :])
    suspect = np.array([_is_suspect(texts, row, entry) for row, entry in enumerate(entries)])
    p_pass = np.where(verbatim, VERBATIM, p_pass)
    axis = AXIS * np.append(p_pass, [VERBATIM] * len(texts.key))
    return KeyEvidence(p_pass, suspect & ~verbatim, np.zeros(texts.size, bool), axis)


def _coverage(texts: Texts, of: int, by: int) -> float:
    """The share of one text's terms that the other has too."""
    terms = sorted(set(texts.terms[of]))
    weights = [QUESTION_WORD_WEIGHT if term in texts.prompt_terms else 1 for term in terms]
    alike = process.cdist(terms, list(set(texts.terms[by])), scorer=fuzz.ratio, score_cutoff=SPELLING).max(axis=1)
    return float(np.average(alike / 100, weights=weights))


def _is_suspect(texts: Texts, row: int, entry: int) -> bool:
    """Whether the wording resembles the key in one of the ways that fool models."""
    terms, expected = set(texts.terms[row]), set(texts.terms[entry])
    alternatives = RULES[texts.question.language].alternatives
    copies_question = terms <= texts.prompt_terms and not terms <= expected <= texts.prompt_terms
    hedges = not alternatives.isdisjoint(texts.words[row]) and alternatives.isdisjoint(texts.words[entry])
    own_numbers, key_numbers = ({term for term in some if term[-1].isdigit()} for some in (terms, expected))
    changes_number = bool(own_numbers - key_numbers and key_numbers - own_numbers)
    return copies_question or hedges or changes_number
