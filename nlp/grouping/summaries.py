"""What a teacher sees of a group at a glance: its central answer, its telling words, and which members are odd."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np

from nlp.arrays import Array, commonest
from nlp.grouping.groups import Group
from nlp.grouping.metric import Metric
from nlp.reading.tally import BLANK, Tally
from nlp.running.texts import Texts
from nlp.types import Cluster

# A cluster is described by up to this many words.
WORDS = 4
# Each must set it apart by more than this share of what the best one does.
LEAST_LEAD = 0.25
# A group's centre is sought among this many of its commonest wordings.
CENTRE_SAMPLE = 300


Members = Counter[int]
"""How many of a group's answers have each wording. A teacher may spread one wording over several groups."""


def typicalities(metric: Metric, rows: Sequence[int], groups: Sequence[Group]) -> list[float]:
    """Return each answer's similarity to the centre of its subcluster, scaled so that the centre has 1."""
    subclusters: dict[Group, Members] = defaultdict(Counter)
    for row, group in zip(rows, groups, strict=True):
        if row != BLANK:
            subclusters[group][row] += 1
    found = {}
    for group, members in subclusters.items():
        own = np.array(sorted(members))
        distances = metric.distances(own, np.array([_centre(metric, members)]))[:, 0].astype(float)
        scaled = metric.similarity(distances) / metric.similarity(np.zeros(1))
        found[group] = dict(zip(own.tolist(), scaled.tolist(), strict=True))
    return [1.0 if row == BLANK else found[group][row] for row, group in zip(rows, groups, strict=True)]


def describe(metric: Metric, tally: Tally, groups: Sequence[Group], misfit_cluster: int) -> list[Cluster]:
    """Describe the clusters that the answers are in, by rising number."""
    clusters: dict[int, Members] = {number: Counter() for number, _ in sorted(set(groups))}
    for row, (number, _) in zip(tally.rows, groups, strict=True):
        if row != BLANK:
            clusters[number][row] += 1
    words = _telling_words(metric.texts, clusters)
    return [
        Cluster(number, _representative(metric, tally, own) if own else "", words[number], number == misfit_cluster)
        for number, own in clusters.items()
    ]


def _representative(metric: Metric, tally: Tally, members: Members) -> str:
    """Return the centre in its commonest spelling: a misspelling that is read the same lies just as near."""
    spoken = metric.texts.spoken
    centre = spoken[_centre(metric, members)]
    alike = [row for row in sorted(members) if spoken[row] == centre]
    return tally.shown[max(alike, key=lambda row: (members[row], tally.wordings[row] == centre))]


def _centre(metric: Metric, members: Members) -> int:
    """Return the medoid: the wording closest to all the group's answers."""
    rows: Array
    rows, counts = np.array(sorted(members.items())).T
    sample = commonest(np.arange(len(rows)), counts, CENTRE_SAMPLE)
    candidates = rows[sample]
    remoteness = np.sqrt(metric.distances(candidates, candidates)) @ counts[sample]
    return int(candidates[remoteness.argmin()])


def _telling_words(texts: Texts, clusters: dict[int, Members]) -> dict[int, tuple[str, ...]]:
    """Return, for each cluster, words that many of its answers have and few others do, as students spelt them."""
    inside: dict[int, Counter[str]] = {number: Counter() for number in clusters}
    overall = Counter[str]()
    spellings = Counter[tuple[str, str | None]]()
    for number, members in clusters.items():
        for row, count in members.items():
            # A mended word may not be what the student wrote or meant.
            if texts.mended[row]:
                continue
            inside[number].update(dict.fromkeys(texts.terms[row], count))
            spellings.update({(word, texts.term_of[row][word]): count for word in texts.words[row]})
        overall.update(inside[number])
    by_rising_use = sorted(spellings, key=lambda pair: (spellings[pair], pair[0]))
    spelling = {term: word for word, term in by_rising_use}
    everyone = sum(members.total() for members in clusters.values())

    words = {}
    for number, own in inside.items():
        size = clusters[number].total()
        rest = max(everyone - size, 1)
        # How much commoner each term is inside the cluster than outside.
        lead = {term: count / size - (overall[term] - count) / rest for term, count in own.items() if term in spelling}
        best = sorted(lead, key=lambda term: (-lead[term], term))[:WORDS]
        words[number] = tuple(spelling[term] for term in best if lead[term] > max(0, LEAST_LEAD * lead[best[0]]))
    return words
