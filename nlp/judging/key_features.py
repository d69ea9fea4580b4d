"""How each wording stands to the key, in terms that mean the same for any question."""

from dataclasses import fields

import numpy as np

from nlp.arrays import Array
from nlp.grouping.metric import differences
from nlp.judging import guards, overlap, roles
from nlp.judging.completeness import company, completeness
from nlp.judging.entailment import CONTRADICTS, ENTAILS, log_odds, relate
from nlp.judging.synonyms import synonym_features
from nlp.reading.abridging import SENTENCE_END
from nlp.reading.languages import RULES
from nlp.reading.polarity import Comparison, compare
from nlp.running.inference import Inference, Report
from nlp.running.texts import Texts

# The entailment models' contradictions are reliable only against keys of up to this many terms: one statement.
STATEMENT_TERMS = 12
# In choosing a wording's key entry, having all of its terms counts as much as this cosine.
COVERAGE_WEIGHT = 0.5
# A wording with up to this many terms more than a statement is one claim about it.
CLAIM_EXTRA_TERMS = 2
# A wording with more than this share of an entry's terms may be meant as that entry.
MUCH_OF_ENTRY = 0.5
# The models read so little of a longer wording that it may say anything elsewhere.
ESSAY_CHARACTERS = 1500

_GUARDS = (
    guards.says_nothing,
    guards.echoes_question,
    guards.hedges,
    guards.changes_unit,
    guards.lists_keywords,
    roles.swaps_roles,
    roles.changes_voice,
    roles.keeps_order,
)


def key_features(texts: Texts, inference: Inference, report: Report = lambda _: None) -> dict[str, Array]:
    """Return features (wordings,) whose weights carry over to a new question."""
    rows = np.arange(texts.size)
    key = np.arange(texts.size, len(texts.spoken))
    recalls = np.array([[overlap.coverage(texts, entry, row) for entry in key.tolist()] for row in rows.tolist()])
    # Each wording meets one entry, the closest, however many the key has.
    cosines = texts.meaning[rows] @ texts.meaning[key].T
    closest = (cosines + COVERAGE_WEIGHT * recalls).argmax(axis=1)
    entries = key[closest]
    term_counts = np.array([len(terms) for terms in texts.terms])

    features = {name: gaps[rows, closest] for name, gaps in differences(texts, rows, key).items()}
    features |= _polarity_features(texts, entries)
    for guard in _GUARDS:
        features[guard.__name__] = np.array([guard(texts, row, entry) for row, entry in enumerate(entries)])
    clauses = [overlap.clause_coverage(texts, entry, row) for row, entry in enumerate(entries)]
    features |= {
        "entry": entries,
        "has_alternatives": np.full(texts.size, len(key) > 1),
        "fits_another": np.array([_fits_another(texts, row, entries[row], recalls[row]) for row in rows.tolist()]),
        "weakest_clause": np.array([min(shares) for shares in clauses]),
        "strongest_clause": np.array([max(shares) for shares in clauses]),
        "key_denies": texts.negated[entries] > 0,
        "denies": texts.negated[rows] > 0,
        "guessed": texts.guessed,
        "recall": recalls.max(axis=1),
        "precision": np.array([overlap.coverage(texts, row, entry) for row, entry in enumerate(entries)]),
        "shortfall": np.maximum(texts.log_length[entries] - texts.log_length[rows], 0),
        "abridged": np.array([len(text) > ESSAY_CHARACTERS for text in texts.spoken[: texts.size]]),
        "terms_in_key": term_counts[entries],
        "terms_in_wording": term_counts[rows],
        "completeness": completeness(texts),
        "company": np.full(texts.size, company(texts)),
        "is_statement": np.array([_is_statement(texts, entry) for entry in key.tolist()])[closest],
    }
    claims = features["is_statement"] & (term_counts[rows] <= term_counts[entries] + CLAIM_EXTRA_TERMS)
    sided = claims & (features["agrees"] | features["opposes"] | features["changes_number"])
    relations = relate(texts, entries, sided, inference, report)
    features |= synonym_features(texts, np.flatnonzero(relations.judged), entries, inference)
    forward = log_odds(relations.forward)
    backward = log_odds(relations.backward)
    return features | {
        "is_claim": claims,
        "sided": sided,
        "entails": forward[:, ENTAILS],
        "entailed": backward[:, ENTAILS],
        "contradicts": forward[:, CONTRADICTS],
        "contradicted": backward[:, CONTRADICTS],
        "denial": relations.denial,
        "judged": relations.judged,
    }


def _polarity_features(texts: Texts, entries: Array) -> dict[str, Array]:
    """Return one feature for each field of a `Comparison`."""
    rules = RULES[texts.question.language]
    sides = [compare(texts.stances[row], texts.stances[entry], rules) for row, entry in enumerate(entries)]
    return {field.name: np.array([getattr(side, field.name) for side in sides]) for field in fields(Comparison)}


def _fits_another(texts: Texts, row: int, closest: int, recalls: Array) -> bool:
    """Whether the wording has much of an entry other than its closest, and opposes nothing in that one."""
    rules = RULES[texts.question.language]
    others = set(texts.size + np.flatnonzero(recalls > MUCH_OF_ENTRY)) - {closest}
    return any(not compare(texts.stances[row], texts.stances[entry], rules).opposes for entry in others)


def _is_statement(texts: Texts, entry: int) -> bool:
    one_claim = not SENTENCE_END.search(texts.spoken[entry]) and not guards.offers_choice(texts, entry)
    return one_claim and len(texts.terms[entry]) <= STATEMENT_TERMS
