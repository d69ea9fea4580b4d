"""Tf-idf vectors of texts, over their terms and over those terms' letter trigrams."""

from collections.abc import Collection

import numpy as np
from scipy import sparse
from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

# Repeating the question says little. Its words still count a little: in "Is it acid or base?" they are the answer.
QUESTION_WORD_WEIGHT = 0.3


def term_weight(term: str, prompt_terms: Collection[str]) -> float:
    return QUESTION_WORD_WEIGHT if term in prompt_terms else 1


def tf_idf(terms: list[list[str]], prompt_terms: Collection[str]) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return unit vectors (texts, terms) and (texts, trigrams). A repeated term counts once."""
    if not terms:  # scikit-learn refuses an empty class.
        nothing = sparse.csr_array((0, 0), dtype=np.float32)
        return nothing, nothing
    counts, vocabulary = _count(terms)
    term_counts = counts.sign() * np.array([term_weight(term, prompt_terms) for term in vocabulary])
    trigram_counts, _ = _count([_trigrams(term) for term in vocabulary])
    return _weighted(term_counts), _weighted(term_counts @ trigram_counts)


def _trigrams(term: str) -> list[str]:
    padded = f" {term} "
    return [padded[start : start + 3] for start in range(len(term))]


def _count(rows: list[list[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Return (rows, items) counts, and the items in the order that they first occur."""
    vocabulary = list(dict.fromkeys(item for row in rows for item in row))
    counts = CountVectorizer(analyzer=list, lowercase=False, vocabulary=vocabulary, dtype=float).transform(rows)
    return sparse.csr_array(counts), vocabulary


def _weighted(counts: sparse.sparray) -> sparse.csr_array:
    weights = sparse.csr_array(TfidfTransformer().fit_transform(counts), dtype=np.float32)
    return weights.sorted_indices()
