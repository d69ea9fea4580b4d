"""Clusters and subclusters of wordings, and the placing of late ones into groups that must stay."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from nlp.arrays import Array, commonest
from nlp.grouping.metric import Metric
from nlp.reading.near_misses import References
from nlp.reading.tally import BLANK
from nlp.running.texts import Texts
from nlp.types import Options

# As in Basu, Jacobs and Vanderwende (2013): few enough for a teacher to take in.
MAX_CLUSTERS = 10
MAX_SUBCLUSTERS = 5
# A larger class is grouped on this many wordings, and each of the rest joins its nearest.
MAX_ANCHORS = 1500

Group = tuple[int, int]


@dataclass(frozen=True)
class Groups:
    numbers: Array
    """(wordings, 2): cluster and subcluster, from 1."""
    misfit_cluster: int
    """It may be empty."""
    blank: Group
    """Where blank answers go: a subcluster of their own among the misfits."""


def form_groups(metric: Metric, counts: Array, options: Options, blanks: bool) -> Groups:
    """Group wordings that `counts` students wrote. Groups are numbered by falling size, with the misfits last."""
    if not len(counts):
        return Groups(np.zeros((0, 2), int), 1, (1, 1))
    everything = np.arange(len(counts))
    anchors = commonest(everything, counts, MAX_ANCHORS)
    distances = metric.distances(anchors, anchors)
    misfit = _alone(metric, distances, counts[anchors], options)
    limit = options.clusters or min(MAX_CLUSTERS, _suited_to(counts))
    if misfit.any() or blanks:
        limit -= 1
    if limit == 0:
        misfit[:] = True

    clusters = np.zeros(len(anchors), int)
    clusters[~misfit] = _split(distances, counts[anchors], np.flatnonzero(~misfit), limit)
    misfit_cluster = int(clusters.max()) + 1
    clusters[misfit] = misfit_cluster
    numbers = np.zeros((len(counts), 2), int)
    verbatim, lookalike = _likeness_to_key(metric.texts)
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        rows = anchors[members]
        # Blanks take the misfits' first subcluster, and lookalikes of the key may need a last one.
        for_blanks = int(blanks and cluster == misfit_cluster)
        for_lookalikes = int(verbatim[rows].any() and lookalike[rows].any())
        parts = min(MAX_SUBCLUSTERS - for_blanks - for_lookalikes, _suited_to(counts[rows]))
        numbers[rows, 0] = cluster
        numbers[rows, 1] = for_blanks + _split(distances, counts[anchors], members, parts)
    others = np.setdiff1d(everything, anchors)
    closest, _ = metric.nearest(others, anchors)
    numbers[others] = numbers[closest]
    _set_apart(numbers, lookalike & _in_groups_of(numbers, verbatim))
    return Groups(numbers, misfit_cluster, (misfit_cluster, 1))


def _suited_to(counts: Array) -> int:
    """Return how many groups suit these students: as many as a group then has members."""
    return math.ceil(math.sqrt(counts.sum()))


def _set_apart(numbers: Array, chosen: Array) -> None:
    """Move the `chosen` wordings of each cluster to a new subcluster of it."""
    for cluster in np.unique(numbers[chosen, 0]):
        inside = numbers[:, 0] == cluster
        numbers[inside & chosen, 1] = numbers[inside, 1].max() + 1


def extend_groups(metric: Metric, counts: Array, options: Options, settled: Mapping[int, Group]) -> Groups:
    """Put each wording that `settled` lacks beside its nearest settled wording, or among the misfits."""
    placed = np.array(sorted(settled.keys() - {BLANK}), int)
    late = np.setdiff1d(np.arange(len(counts)), placed)
    numbers = np.zeros((len(counts), 2), int)
    numbers[placed] = np.array([settled[row] for row in placed], int).reshape(-1, 2)
    anchors = commonest(placed, counts, MAX_ANCHORS)
    misfits = _misfit_cluster(metric, counts, options, anchors, settled)
    last = max((subcluster for cluster, subcluster in settled.values() if cluster == misfits), default=0)
    for_late = last + 1 if last < MAX_SUBCLUSTERS else last
    numbers[late] = misfits, for_late
    if len(placed):
        closest, gaps = metric.nearest(late, anchors)
        fits = metric.similarity(gaps) >= options.similarity_threshold
        verbatim, lookalike = _likeness_to_key(metric.texts)
        joined = numbers.copy()
        joined[late[fits]] = numbers[closest[fits]]
        mistakable = lookalike & _in_groups_of(joined, verbatim)
        fits &= ~mistakable[late]
        numbers[late[fits]] = numbers[closest[fits]]
    misfit_subclusters = numbers[numbers[:, 0] == misfits, 1]
    blank = settled.get(BLANK) or (misfits, int(misfit_subclusters.max(initial=0)) + 1)
    return Groups(numbers, misfits, blank)


def _likeness_to_key(texts: Texts) -> tuple[Array, Array]:
    """Return which wordings are the key's own, and which would be taken for it if they shared its subcluster."""
    if not texts.key:
        return np.zeros(texts.size, bool), np.zeros(texts.size, bool)
    key = References(texts.key_wordings)
    return texts.verbatim, np.array([key.resembles(wording) for wording in texts.class_wordings])


def _in_groups_of(numbers: Array, chosen: Array) -> Array:
    """Which wordings share a subcluster with a `chosen` one."""
    groups = set(map(tuple, numbers[chosen].tolist()))
    return np.array([tuple(group) in groups for group in numbers.tolist()])


def _misfit_cluster(
    metric: Metric, counts: Array, options: Options, anchors: Array, settled: Mapping[int, Group]
) -> int:
    """Group numbers don't say which cluster was the misfits', but its wordings do. Without one, take a new number."""
    clusters = np.array([settled[row][0] for row in anchors], int)
    alone = _alone(metric, metric.distances(anchors, anchors), counts[anchors], options)
    if BLANK in settled:
        clusters = np.append(clusters, settled[BLANK][0])
        alone = np.append(alone, True)
    mostly_alone = [cluster for cluster in set(clusters) if alone[clusters == cluster].mean() >= 0.5]
    if not mostly_alone:
        return max(cluster for cluster, _ in settled.values()) + 1
    return int(max(mostly_alone, key=lambda cluster: (alone[clusters == cluster].sum(), cluster)))


def _alone(metric: Metric, distances: Array, counts: Array, options: Options) -> Array:
    """Which wordings one student wrote and no other wording resembles."""
    to_others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances).min(axis=1, initial=np.inf)
    alone: Array = (counts == 1) & (metric.similarity(to_others) < options.similarity_threshold)
    # When most answers are unlike each other, being so says nothing.
    return alone if 2 * alone.sum() <= len(alone) else np.zeros_like(alone)


def _split(distances: Array, counts: Array, members: Array, parts: int) -> Array:
    """Cut `members` into at most `parts` by Ward's method, numbered from 1 by falling number of students."""
    if len(members) < 2:
        return np.ones(len(members), int)
    squared = squareform(distances[np.ix_(members, members)], checks=False)
    tree = linkage(np.sqrt(squared), "ward")
    labels = fcluster(tree, parts, "maxclust") - 1
    by_size = np.argsort(-np.bincount(labels, counts[members]), kind="stable")
    numbers: Array = np.argsort(by_size)[labels] + 1
    return numbers
