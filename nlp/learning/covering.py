"""Choosing what to ask by likeness alone: the wordings that most of the doubtful answers resemble. NumPy only."""

import numpy as np

from nlp.arrays import Array
from nlp.learning.space import Space

# The distance over which the share of a wording's doubt that a grade settles falls to 1/e.
REACH = 4.0


def unsettled(to_graded: Array) -> Array:
    """Return the share of each wording's doubt that the grades leave. `to_graded` is (wordings, graded wordings)."""
    left: Array = (1 - np.exp(to_graded / -REACH)).prod(axis=1)
    return left


def most_covering(space: Space, rows: Array, doubt: Array, stakes: Array, how_many: int) -> list[int]:
    """Choose among `rows`, the best first. Each choice settles the `doubt` near it, so the next lies elsewhere."""
    settles = np.exp(space.distances(rows, rows) / -REACH)
    is_open = np.ones(len(rows), bool)
    chosen: list[int] = []
    for _ in range(min(how_many, len(rows))):
        gain = stakes * (settles @ doubt)
        best = int(np.where(is_open, gain, -np.inf).argmax())
        chosen.append(int(rows[best]))
        is_open[best] = False
        doubt = doubt * (1 - settles[best])
    return chosen
