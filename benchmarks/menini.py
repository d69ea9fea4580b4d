"""The SVM of Menini et al. (2019), with and without entailment, to compare the engine with.

The sentence encoder's vectors, of whole texts and of single words, stand in for their fastText vectors.
"""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import ot
from sklearn.metrics import f1_score
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import corpora
from benchmarks.corpora import Graded
from benchmarks.measures import row
from nlp import Engine, wording_of
from nlp.arrays import Array
from nlp.judging.key_features import key_features
from nlp.running.inference import Inference
from nlp.running.texts import read_texts

GRID = {"svc__C": [1, 10], "svc__gamma": [3e-4, 1e-3, 3e-3]}
# The grid is searched on every third training answer, since its time grows with their square.
GRID_STEP = 3
ENTAILMENT = ("entails", "entailed", "contradicts", "contradicted")


def svm(engine: Engine, inference: Inference, data: Path) -> Iterator[str]:
    sets = {
        "Unseen answers": corpora.scientsbank(data, "test-unseen-answers"),
        "Unseen questions": corpora.scientsbank(data, "test-unseen-questions"),
        "Italian safety": corpora.italian_safety(data),
        "Opposites, English": corpora.opposites(data, "en"),
        "Opposites, Italian": corpora.opposites(data, "it"),
    }
    table, truth = _examples(corpora.scientsbank(data, "train"), inference)
    tests = [_examples(questions, inference) for questions in sets.values()]
    yield row("Macro-F1", *sets)
    for name, columns in (("The paper's SVM", slice(-len(ENTAILMENT))), ("With entailment", slice(None))):
        search = GridSearchCV(make_pipeline(StandardScaler(), SVC()), GRID, scoring="f1_macro", cv=_folds(truth))
        search.fit(table[::GRID_STEP, columns], truth[::GRID_STEP])
        model = search.best_estimator_.fit(table[:, columns], truth)
        scores = [f1_score(passed, model.predict(own[:, columns]), average="macro") for own, passed in tests]
        yield row(name, *(f"{score:.2f}" for score in scores))


def _examples(questions: list[Graded], inference: Inference) -> tuple[Array, Array]:
    table = np.vstack([_features(graded, inference) for graded in questions])
    truth = np.concatenate([graded.passed for graded in questions])
    return table, truth


def _folds(truth: Array) -> list[tuple[Array, Array]]:
    fold = np.arange(len(truth[::GRID_STEP])) % 3
    return [(np.flatnonzero(fold != one), np.flatnonzero(fold == one)) for one in range(3)]


def _features(graded: Graded, inference: Inference) -> Array:
    """Return a row for each answer, against the key's first entry, with entailment in the last columns."""
    texts = read_texts(graded.question, [wording_of(text) for text in graded.texts], inference)
    tokens = [
        [word for word in words if term_of[word]] or terms
        for words, term_of, terms in zip(texts.words, texts.term_of, texts.terms, strict=True)
    ]
    vocabulary = sorted({word for words in tokens + texts.terms for word in words})
    vector_of = dict(zip(vocabulary, inference.embed(vocabulary).astype(float), strict=True))

    def compare(answer: list[str], key: list[str]) -> list[float]:
        """Overlap, cosine and Word Mover's Distance."""
        own, expected = (np.array([vector_of[word] for word in words]) for words in (answer, key))
        means = [vectors.mean(axis=0) / np.linalg.norm(vectors.mean(axis=0)) for vectors in (own, expected)]
        moved = ot.emd2([], [], np.sqrt((2 - 2 * own @ expected.T).clip(0)))
        return [len(set(answer) & set(key)) / len(set(key)), means[0] @ means[1], moved]

    key = texts.size
    against_key = key_features(texts, inference)
    return np.column_stack(
        [
            texts.meaning[:key],
            np.tile(np.append(texts.meaning[key], texts.negated[key]), (key, 1)),
            texts.negated[:key],
            [compare(tokens[one], tokens[key]) + compare(texts.terms[one], texts.terms[key]) for one in range(key)],
            against_key["opposes"],  # Covers the paper's negating prefixes.
            *(against_key[name] for name in ENTAILMENT),
        ]
    )
