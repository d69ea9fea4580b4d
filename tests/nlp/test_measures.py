import numpy as np

from benchmarks.measures import FREE_ACTIONS, actions_left

GROUPS = np.array([(1, 1)] * 5 + [(1, 2)] * 2 + [(2, 1)] * 3)
TRUTH = np.array([True] * 5 + [False] * 2 + [False, False, True])


def test_from_no_labels():
    # Cluster 1 passes, its second subcluster fails, cluster 2 fails, and one answer is put right alone.
    assert actions_left(GROUPS, TRUTH, None) == 4 - FREE_ACTIONS


def test_from_automatic_labels():
    assert actions_left(GROUPS, TRUTH, TRUTH) == -FREE_ACTIONS
    assert actions_left(GROUPS, TRUTH, np.ones(10, bool)) == 3 - FREE_ACTIONS
