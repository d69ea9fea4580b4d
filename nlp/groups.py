"""Clusters and subclusters of wordings, and the placing of late ones into groups that must stay."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from nlp.arrays import Array
from nlp.metric import Metric
from nlp.types import Options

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


def commonest(rows: Array, counts: Array, limit: int = MAX_ANCHORS) -> Array:
    """Return at most `limit` of `rows`: those most students wrote, with ties broken by a seeded shuffle."""
    shuffled = np.random.default_rng(0).permutation(rows)
    return np.sort(shuffled[np.argsort(-counts[shuffled], kind="stable")[:limit]])


def form_groups(metric: Metric, counts: Array, options: Options, blanks: bool) -> Groups:
    """Group wordings that `counts` students wrote. Groups are numbered by falling size, with the misfits last."""
    if not len(counts):
        return Groups(np.zeros((0, 2), int), 1, (1, 1))
    everything = np.arange(len(counts))
    anchors = commonest(everything, counts, MAX_ANCHORS)
    distances = metric.distances(anchors, anchors)
    misfit = _alone(metric, distances, counts[anchors], options)
    if misfit.mean() > 0.5:  # When most answers are unlike each other, being so says nothing.
        misfit[:] = False
    limit = options.clusters or min(MAX_CLUSTERS, math.ceil(math.sqrt(counts.sum())))
    if misfit.any() or blanks:
        limit -= 1
    if limit == 0:
        misfit[:] = True

    clusters = np.zeros(len(anchors), int)
    clusters[~misfit] = _split(distances, counts[anchors], np.flatnonzero(~misfit), limit)
    clusters[misfit] = misfit_cluster = int(clusters.max()) + 1
    numbers = np.zeros((len(counts), 2), int)
    for cluster in np.unique(clusters):
        members = np.flatnonzero(clusters == cluster)
        taken = int(blanks and cluster == misfit_cluster)
        parts = min(MAX_SUBCLUSTERS - taken, math.ceil(math.sqrt(counts[anchors[members]].sum())))
        numbers[anchors[members], 0] = cluster
        numbers[anchors[members], 1] = taken + _split(distances, counts[anchors], members, parts)
    others = np.setdiff1d(everything, anchors)
    numbers[others] = numbers[metric.nearest(others, anchors)[0]]
    return Groups(numbers, misfit_cluster, (misfit_cluster, 1))


def extend_groups(metric: Metric, counts: Array, options: Options, settled: Array, blank: Group | None) -> Groups:
    """Put each wording whose row of `settled` is (0, 0) beside its nearest settled wording, or among the misfits."""
    numbers = settled.copy()
    placed, late = np.flatnonzero(settled[:, 0]), np.flatnonzero(settled[:, 0] == 0)
    in_use = {(int(cluster), int(subcluster)) for cluster, subcluster in settled[placed]} | {blank or (0, 0)}
    last, last_subcluster = max(in_use)
    has_blanks = blank is not None and blank[0] == last
    if not has_blanks and (last == 1 or not _holds_misfits(metric, counts, options, settled[:, 0] == last)):
        last, last_subcluster = last + 1, 0
    numbers[late] = last, min(last_subcluster + 1, MAX_SUBCLUSTERS)
    if len(placed):
        closest, gaps = metric.nearest(late, commonest(placed, counts))
        fits = metric.similarity(gaps) >= options.similarity_threshold
        numbers[late[fits]] = settled[closest[fits]]
    return Groups(numbers, last, blank or (last, int(numbers[numbers[:, 0] == last, 1].max(initial=0)) + 1))


def _holds_misfits(metric: Metric, counts: Array, options: Options, members: Array) -> bool:
    """Group numbers don't say whether the last cluster was the misfits', but its wordings do."""
    rows = commonest(np.flatnonzero(members), counts)
    return bool(_alone(metric, metric.distances(rows, rows), counts[rows], options).mean() >= 0.5)


def _alone(metric: Metric, distances: Array, counts: Array, options: Options) -> Array:
    """Which wordings one student wrote and no other wording resembles."""
    to_others = np.where(np.eye(len(distances), dtype=bool), np.inf, distances).min(axis=1)
    alone: Array = (counts == 1) & (metric.similarity(to_others) < options.similarity_threshold)
    return alone


def _split(distances: Array, counts: Array, members: Array, parts: int) -> Array:
    """Cut `members` into at most `parts` by Ward's method, numbered from 1 by falling number of students."""
    if len(members) < 2:
        return np.ones(len(members), int)
    tree = linkage(np.sqrt(squareform(distances[np.ix_(members, members)], checks=False)), "ward")
    labels = fcluster(tree, parts, "maxclust") - 1
    by_size = np.argsort(-np.bincount(labels, counts[members]), kind="stable")
    numbers: Array = np.argsort(by_size)[labels] + 1
    return numbers
