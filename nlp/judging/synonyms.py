"""Which of a key entry's terms a wording has in other words, by the terms' own vectors."""

from collections.abc import Iterable

import numpy as np

from nlp.arrays import Array
from nlp.judging import overlap
from nlp.running.inference import Inference
from nlp.running.texts import Texts
from nlp.running.tf_idf import term_weight
from nlp.types import Language

# Unrelated words have about this cosine, so a word begins to stand in for another above it.
UNRELATED_COSINE = 0.4
# Only this many different terms of a text get vectors, which bounds the time that one answer can take.
COMPARED_TERMS = 100
# So does reading only this many characters of a word.
WORD_CHARACTERS = 50

_NAMES = ("loose_recall", "loose_precision", "missing_term")


def word_vectors(texts: Iterable[list[str]], language: Language, inference: Inference) -> dict[str, Array]:
    """Return a unit vector for each word of the `texts`."""
    vocabulary = sorted({word for words in texts for word in words})
    vectors = inference.meanings([word[:WORD_CHARACTERS] for word in vocabulary], language)
    return dict(zip(vocabulary, vectors, strict=True))


def synonym_features(texts: Texts, rows: Array, entries: Array, inference: Inference) -> dict[str, Array]:
    """Return features (wordings,), which are 0 outside `rows`. `entries` has every wording's key entry.

    The "loose" ones are shares of either text's terms that the other has a stand-in for. The last says, from 0 to 1,
    how far the entry's worst matched term is from having one.
    """
    terms = {row: list(dict.fromkeys(texts.terms[row]))[:COMPARED_TERMS] for row in np.union1d(rows, entries[rows])}
    vector_of = word_vectors(terms.values(), texts.question.language, inference)
    vectors = {row: np.array([vector_of[term] for term in own]) for row, own in terms.items()}

    def share_and_gap(of: int, by: int) -> tuple[float, float]:
        cosines = (vectors[of] @ vectors[by].T).max(axis=1)
        by_meaning = (cosines - UNRELATED_COSINE) / (1 - UNRELATED_COSINE)
        found = np.maximum(by_meaning, overlap.found_terms(texts, terms[of], by))
        weights = np.array([term_weight(term, texts.prompt_terms) for term in terms[of]])
        return found @ weights / weights.sum(), (weights * (1 - found)).max()

    table = np.zeros((texts.size, len(_NAMES)))
    for row in rows.tolist():
        recall, missing = share_and_gap(entries[row], row)
        precision, _ = share_and_gap(row, entries[row])
        table[row] = recall, precision, missing
    return dict(zip(_NAMES, table.T, strict=True))
