"""The method of Basu, Jacobs and Vanderwende (2013) as published, and their LDA baseline, to compare the engine with.

The sentence encoder stands in for their LSA, and idf comes from the question's own answers.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.corpora import Graded
from nlp.arrays import Array
from nlp.reading.wording import wording_of
from nlp.running.inference import Inference
from nlp.running.texts import read_texts
from nlp.types import Question

CLUSTERS = 10
SUBCLUSTERS = 5
MISFIT_DISTANCE = 0.5
ROUNDS = 30
# From each question, this many training pairs that are together.
PAIRS = 500


class Method:
    """Its groupings are (answers, 2) group numbers and, with a key, each answer's automatic label."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference

    def fit(self, groupings: list[tuple[Question, list[str], Array]]) -> Self:
        """Learn from answers sorted into groups by hand, with two pairs that are apart for each that is together."""
        rng = np.random.default_rng(0)
        tables = []
        labels = []
        for question, texts, groups in groupings:
            features = self._features(question, texts)[0]
            pairs = np.column_stack(np.triu_indices(len(texts), 1))
            together = (groups[pairs[:, 0]] == groups[pairs[:, 1]]) & (groups[pairs[:, 0]] >= 0)
            joined = rng.choice(np.flatnonzero(together), PAIRS)
            apart = rng.choice(np.flatnonzero(~together), 2 * PAIRS)
            chosen = np.append(joined, apart)
            tables.append(features[*pairs[chosen].T])
            labels.append(together[chosen])
        self._model = LogisticRegression(max_iter=1000).fit(np.vstack(tables), np.concatenate(labels))
        return self

    def medoids(self, graded: Graded) -> tuple[Array, Array | None]:
        similarity, _ = self._similarity(graded)
        return _grouped(graded, similarity, lambda rows, parts: k_medoids(1 - similarity[np.ix_(rows, rows)], parts))

    def topics(self, graded: Graded) -> tuple[Array, Array | None]:
        similarity, counts = self._similarity(graded)

        def likeliest_topic(rows: Array, parts: int) -> Array:
            return LatentDirichletAllocation(parts, random_state=0).fit_transform(counts[rows]).argmax(axis=1)

        return _grouped(graded, similarity, likeliest_topic)

    def _similarity(self, graded: Graded) -> tuple[Array, Array]:
        features, counts = self._features(graded.question, [*graded.texts, *graded.question.key])
        by_pair = features.reshape(-1, features.shape[-1])
        together = self._model.predict_proba(by_pair)[:, 1]
        return together.reshape(features.shape[:2]), counts

    def _features(self, question: Question, answers: list[str]) -> tuple[Array, Array]:
        """Return the paper's seven features (answers, answers, 7), and the counts of base forms."""
        texts = read_texts(Question(question.prompt), [wording_of(answer) for answer in answers], self._inference)
        demoted = [[term for term in terms if term not in texts.prompt_terms] for terms in texts.terms]
        counts = CountVectorizer(analyzer=list).fit_transform(demoted).toarray()
        present = counts > 0
        idf = np.log(len(answers) / present.sum(axis=0))
        sizes = present.sum(axis=1)
        lowered = np.array([answer.lower() for answer in answers])
        lengths = np.char.str_len(lowered)
        words = TfidfVectorizer(analyzer=list).fit_transform(demoted)
        letters = TfidfVectorizer(analyzer="".join).fit_transform(demoted)
        features = {
            "difference in length": np.abs(np.subtract.outer(lengths, lengths)) / 100,
            "shared base forms": 2 * (present @ present.T.astype(float)) / np.add.outer(sizes, sizes).clip(1),
            "highest shared idf": np.array([(present[:, own] * idf[own]).max(axis=1, initial=0) for own in present]),
            "tf-idf of words": (words @ words.T).toarray(),
            "tf-idf of letters": (letters @ letters.T).toarray(),
            "same string": np.equal.outer(lowered, lowered),
            "meaning": texts.meaning @ texts.meaning.T,
        }
        return np.stack(list(features.values()), axis=-1), counts


def k_medoids(distances: Array, parts: int) -> Array:
    """Return each item's cluster. The last one's medoid is imaginary, and takes what fits no other."""
    clusters = np.random.default_rng(0).integers(parts - 1, size=len(distances))
    for _ in range(ROUNDS):
        to_medoids = np.full((len(distances), parts), np.inf)
        to_medoids[:, -1] = MISFIT_DISTANCE
        for cluster in np.unique(clusters[clusters < parts - 1]):
            members = np.flatnonzero(clusters == cluster)
            medoid = members[distances[np.ix_(members, members)].sum(axis=1).argmin()]
            to_medoids[:, cluster] = distances[:, medoid]
        moved = to_medoids.argmin(axis=1)
        _feed_starved(moved, to_medoids.min(axis=1), parts)
        if (moved == clusters).all():
            break
        clusters = moved
    return clusters


def _feed_starved(clusters: Array, gaps: Array, parts: int) -> None:
    """Give a cluster of one item or none the outliers of the most lopsided cluster."""
    sizes = np.bincount(clusters, minlength=parts)[:-1]
    donors = {one: gaps[clusters == one] for one in np.flatnonzero(sizes > 1)}
    skew = {one: own.mean() / max(np.median(own), 1e-9) for one, own in donors.items()}
    for starved, donor in zip(np.flatnonzero(sizes <= 1), sorted(skew, key=skew.get, reverse=True), strict=False):
        if skew[donor] > 1:
            clusters[(clusters == donor) & (gaps > 2 * donors[donor].mean())] = starved


def _grouped(graded: Graded, similarity: Array, split: Callable[[Array, int], Array]) -> tuple[Array, Array | None]:
    size = len(graded.texts)
    groups = np.ones((size, 2), int)
    groups[:, 0] += split(np.arange(size), CLUSTERS)
    for cluster in np.unique(groups[:, 0]):
        members = np.flatnonzero(groups[:, 0] == cluster)
        groups[members, 1] += split(members, SUBCLUSTERS)
    if not graded.question.key:
        return groups, None
    _, group_of = np.unique(groups, axis=0, return_inverse=True)
    correctness = np.bincount(group_of, similarity[:size, size:].max(axis=1)) / np.bincount(group_of)
    return groups, correctness[group_of] > 0.5
