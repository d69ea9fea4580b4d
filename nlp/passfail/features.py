"""The features of Menini et al. (2019), section 4.1, for each wording and its key entry, with entailment added."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nlp.arrays import Array
from nlp.judging.synonyms import word_vectors
from nlp.running.inference import Inference
from nlp.running.texts import Texts

# These come from nlp.judging.key_features. "opposes" covers the paper's negating prefixes, and "meaning" its cosine
# between sentence vectors. The rest are additions, which help it carry over to new questions.
BORROWED = ("opposes", "meaning", "recall", "precision", "sided", "entails", "entailed", "contradicts", "contradicted")
# So are these: terms in other words, the side taken, and how it stands among the rest of the class.
ADDED = ("loose_recall", "missing_term", "agrees", "completeness", "support")
# And so is the review, which is 0 where there was none.
REVIEWED = ("review_entails", "review_contradicts")
# Only this many different words of a text get vectors, which bounds the time that one answer can take.
COMPARED_WORDS = 200


class Likeness(NamedTuple):
    """How the words of a wording stand to those of a key entry."""

    overlap: float
    """The share of the entry's words that the wording has."""
    cosine: float
    """Between the means of their word vectors."""
    moved_to_key: float
    """The relaxed Word Mover's Distance (Kusner et al. 2015): each word moves to the nearest in the other text."""
    moved_from_key: float


def pair_features(texts: Texts, against_key: Mapping[str, Array], inference: Inference) -> Array:
    """Return (wordings, features). Word vectors are fastText's where it was chosen, and else the encoder's."""
    entries = against_key["entry"]
    tokens = [_distinct(_content_words(texts, row)) for row in range(len(texts.words))]
    lemmas = [_distinct(terms) for terms in texts.terms]
    vector_of = word_vectors(tokens + lemmas, texts.question.language, inference)
    negation = texts.negated / np.exp(texts.log_length)
    return np.column_stack(
        [
            [_likeness(tokens[row], tokens[entry], vector_of) for row, entry in enumerate(entries)],
            [_likeness(lemmas[row], lemmas[entry], vector_of) for row, entry in enumerate(entries)],
            negation[: texts.size],
            negation[entries],
            texts.log_length[: texts.size],
            texts.log_length[entries],
            *(against_key[name] for name in BORROWED + ADDED + REVIEWED),
        ]
    )


def _content_words(texts: Texts, row: int) -> list[str]:
    """A text of only stop words or signs has its term in their place."""
    return [word for word in texts.words[row] if texts.term_of[row].get(word)] or texts.terms[row]


def _distinct(words: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(words))[:COMPARED_WORDS]


def _likeness(wording: list[str], entry: list[str], vector_of: Mapping[str, Array]) -> Likeness:
    own = np.array([vector_of[word] for word in wording])
    expected = np.array([vector_of[word] for word in entry])
    # The vectors have unit length.
    distances = np.sqrt((2 - 2 * own @ expected.T).clip(0))
    return Likeness(
        overlap=len(set(wording) & set(entry)) / len(entry),
        cosine=float(_direction(own) @ _direction(expected)),
        moved_to_key=distances.min(axis=1).mean(),
        moved_from_key=distances.min(axis=0).mean(),
    )


def _direction(vectors: Array) -> Array:
    total = vectors.sum(axis=0)
    direction: Array = total / np.linalg.norm(total)
    return direction
