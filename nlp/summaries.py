"""What a teacher sees of a group at a glance: its central answer, its telling words, and which members are odd."""

from collections import Counter

import numpy as np

from nlp.arrays import Array
from nlp.groups import commonest
from nlp.languages import RULES
from nlp.metric import Metric
from nlp.texts import Texts

WORDS = 4
# A group's centre is sought among this many of its commonest wordings.
CENTRE_SAMPLE = 300


def centre(metric: Metric, counts: Array, members: Array) -> int:
    """Return the medoid: the wording closest to all the group's answers."""
    sample = commonest(members, counts, CENTRE_SAMPLE)
    return int(sample[(np.sqrt(metric.distances(sample, sample)) @ counts[sample]).argmin()])


def typicalities(metric: Metric, counts: Array, numbers: Array) -> Array:
    """Return each wording's similarity to the centre of its subcluster, scaled so that the centre has 1."""
    distances = np.zeros(len(counts))
    groups, group_of = np.unique(numbers, axis=0, return_inverse=True)
    for group in range(len(groups)):
        members = np.flatnonzero(group_of == group)
        distances[members] = metric.distances(members, np.array([centre(metric, counts, members)]))[:, 0]
    scaled: Array = metric.similarity(distances) / metric.similarity(np.zeros(1))
    return scaled


def telling_words(texts: Texts, counts: Array, clusters: Array) -> dict[int, tuple[str, ...]]:
    """Return, for each cluster, words that many of its answers have and few others do, as students spelt them."""
    rules = RULES[texts.question.language]
    inside: dict[int, Counter[str]] = {int(cluster): Counter() for cluster in np.unique(clusters)}
    spellings: Counter[str] = Counter()
    for row, (cluster, count) in enumerate(zip(clusters.tolist(), counts.tolist(), strict=True)):
        inside[cluster].update(dict.fromkeys(texts.terms[row], count))
        spellings.update(dict.fromkeys(texts.words[row], count))
    spelling = {rules.term(word): word for word, _ in reversed(spellings.most_common())}
    overall = sum(inside.values(), Counter[str]())

    words = {}
    for cluster, own in inside.items():
        size = counts[clusters == cluster].sum()
        rest = max(counts.sum() - size, 1)
        lead = {term: count / size - (overall[term] - count) / rest for term, count in own.items() if term in spelling}
        best = sorted(lead, key=lambda term: (-lead[term], term))[:WORDS]
        words[cluster] = tuple(spelling[term] for term in best if lead[term] > max(0, lead[best[0]] / 4))
    return words
