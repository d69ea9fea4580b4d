"""The measures of docs/results.md that no library provides."""

import numpy as np

from nlp.arrays import Array

FREE_ACTIONS = 3


def actions_left(groups: Array, truth: Array, labels: Array | None) -> int:
    """Basu et al.'s count of what an ideal teacher has left to do after three actions.

    She starts from the automatic `labels`, or from none, and keeps marking the cluster or subcluster that puts the most
    answers right, a cluster before any subcluster in it. Each answer still wrong then costs one action.
    """
    right = np.zeros(len(truth), bool) if labels is None else labels == truth
    choices = {(cluster, 0): groups[:, 0] == cluster for cluster in np.unique(groups[:, 0])}
    choices |= {tuple(group): (groups == group).all(axis=1) for group in np.unique(groups, axis=0)}
    actions = 0
    while choices:
        gains = {
            (group, mark): int((truth[members] == mark).sum() - right[members].sum())
            for group, members in choices.items()
            for mark in (True, False)
        }
        group, mark = max(gains, key=gains.__getitem__)
        if gains[group, mark] <= 0:
            break
        members = choices.pop(group)
        right[members] = truth[members] == mark
        choices.pop((group[0], 0), None)
        actions += 1
    return actions + int((~right).sum()) - FREE_ACTIONS


def calibration_error(truth: Array, p_pass: Array) -> float:
    """The mean gap between the probabilities and the share that passed, over ten equal ranges of probability."""
    ranges = np.minimum((10 * p_pass).astype(int), 9)
    return float(np.abs(np.bincount(ranges, p_pass - truth)).sum() / len(truth))


def row(*cells: object) -> str:
    """A row of a Markdown table."""
    return f"| {' | '.join(map(str, cells))} |"
