"""The pass/fail pipeline's learner: a support vector machine, fitted again after each of the teacher's decisions.

Embeddings don't carry over from one question to another, so they enter only here, in an RBF kernel. The shipped
model's margin enters in a linear kernel, so the machine learns where this question departs from it.
"""

from typing import Self

import numpy as np
from scipy.special import expit, log_ndtr
from sklearn.svm import SVC

from nlp.arrays import Array
from nlp.learning.covering import most_covering
from nlp.learning.space import Space

# The log-odds of a pass at the edge of the margin. It turns margins into probabilities, as in Platt's scaling.
MARGIN_LOG_ODDS = 3.0
# The most that one grade can weigh, against a smooth boundary.
C = 3.0
# The RBF kernel's, for the squared distances of the space.
GAMMA = 0.125
# Added to the kernel between any two wordings: how much a grade says about the whole question.
SHARED = 0.1
# Two imaginary answers, which resemble no wording, lie on either edge of the shipped model's margin. They stand for
# what it was trained on, and give the machine both classes however she has graded.
_ANCHORS = np.array([-1.0, 1.0])
# They weigh so much that her grades never outvote them.
_ANCHOR_WEIGHT = 1e4


class Svm:
    def __init__(self, space: Space, prior: Array) -> None:
        """`prior` (wordings,) is the probit of each wording's probability of a pass before any grade."""
        self._space = space
        self._shipped_margin = (log_ndtr(prior) - log_ndtr(-prior)) / MARGIN_LOG_ODDS

    def fit(self, rows: Array, passed: Array, distances: Array) -> Self:
        margins = np.append(self._shipped_margin[rows], _ANCHORS)
        # (wordings, graded wordings and anchors)
        kernel = np.outer(self._shipped_margin, margins)
        kernel[:, : len(rows)] += np.exp(-GAMMA * distances) + SHARED
        among_examples = np.vstack([kernel[rows], np.outer(_ANCHORS, margins)])
        classes = np.append(passed, _ANCHORS > 0)
        weights = np.append(np.ones(len(rows)), [_ANCHOR_WEIGHT] * len(_ANCHORS))
        machine = SVC(C=C, kernel="precomputed").fit(among_examples, classes, sample_weight=weights)
        # scikit-learn refuses an empty table, which a class of only blanks would give.
        self._margin = machine.decision_function(kernel) if len(kernel) else np.empty(0)
        return self

    def predict(self) -> Array:
        p_pass: Array = expit(MARGIN_LOG_ODDS * self._margin)
        return p_pass

    def most_informative(self, rows: Array, counts: Array, stakes: Array, how_many: int) -> list[int]:
        p_pass = self.predict()[rows]
        return most_covering(self._space, rows, counts * p_pass * (1 - p_pass), stakes, how_many)
