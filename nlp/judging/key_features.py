"""How each wording stands to the key, in terms that mean the same for any question."""

from dataclasses import fields

import numpy as np
from rapidfuzz import fuzz
from scipy.special import logit

from nlp.arrays import Array
from nlp.grouping.metric import differences
from nlp.judging import guards
from nlp.judging.entailment import JUDGED_CHARACTERS, relate
from nlp.reading.abridging import SENTENCE_END
from nlp.reading.languages import RULES
from nlp.reading.polarity import Comparison, compare
from nlp.running.inference import Inference, Report
from nlp.running.texts import QUESTION_WORD_WEIGHT, Texts

# Terms at least this alike, out of 100, count as one term misspelt.
SPELLING = 80
# So do terms that start with the same this many letters, or name the same end of a scale.
STEM = 6
# The entailment models' contradictions are reliable only against keys of up to this many terms: one statement.
STATEMENT_TERMS = 12
# In choosing a wording's key entry, having all of its terms counts as much as this cosine.
COVERAGE_WEIGHT = 0.5


def key_features(texts: Texts, inference: Inference, report: Report = lambda _: None) -> dict[str, Array]:
    """Return features (wordings,) whose weights carry over to a new question."""
    rows, key = np.arange(texts.size), np.arange(texts.size, len(texts.spoken))
    recalls = np.array([[_coverage(texts, entry, row) for entry in key.tolist()] for row in rows.tolist()])
    # Each wording meets one entry, the closest, however many the key has.
    closest = (texts.meaning[rows] @ texts.meaning[key].T + COVERAGE_WEIGHT * recalls).argmax(axis=1)
    entries, rules = key[closest], RULES[texts.question.language]
    sides = [compare(texts.stances[row], texts.stances[entry], rules) for row, entry in enumerate(entries)]
    checks = (guards.says_nothing, guards.echoes_question, guards.hedges, guards.lists_keywords)
    lengths = np.array([len(terms) for terms in texts.terms])
    features = {
        **{name: gap[rows, closest] for name, gap in differences(texts, rows, key).items()},
        **{field.name: np.array([getattr(side, field.name) for side in sides]) for field in fields(Comparison)},
        **{one.__name__: np.array([one(texts, row, entry) for row, entry in enumerate(entries)]) for one in checks},
        "recall": recalls.max(axis=1),
        "precision": np.array([_coverage(texts, row, entry) for row, entry in enumerate(entries)]),
        "shortfall": np.maximum(texts.log_length[entries] - texts.log_length[rows], 0),
        "abridged": np.array([len(text) > JUDGED_CHARACTERS for text in texts.spoken[: texts.size]]),
        "terms_in_key": lengths[entries],
        "is_statement": np.array([_is_statement(texts, entry) for entry in key.tolist()])[closest],
    }
    claims = features["is_statement"] & (lengths[rows] <= lengths[entries] + 2)
    sided = claims & (features["agrees"] | features["opposes"] | features["changes_number"])
    forward, backward, denial = relate(texts, entries, claims, sided, inference, report)
    forward, backward = (logit(way.clip(1e-3, 1 - 1e-3)) for way in (forward, backward))
    return features | {
        "is_claim": claims,
        "sided": sided,
        "entails": forward[:, 0],
        "entailed": backward[:, 0],
        "contradicts": forward[:, 2],
        "contradicted": backward[:, 2],
        "denial": denial,
    }


def _is_statement(texts: Texts, entry: int) -> bool:
    one_claim = not SENTENCE_END.search(texts.spoken[entry]) and not guards.offers_choice(texts, entry)
    return one_claim and len(texts.terms[entry]) <= STATEMENT_TERMS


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
