"""The array type of the engine's signatures, whose shapes the docstrings give, and ways to bound the work on them."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import ThreadpoolController

Array = NDArray[Any]

# Rows compared at once. With the limits on columns, memory doesn't depend on the size of the class.
BLOCK = 1000
# On matrices this small BLAS threads gain nothing, and on a busy server their waiting for each other triples the time.
one_thread = partial(ThreadpoolController().limit, limits=1, user_api="blas")


def blocks(size: int) -> list[slice]:
    return [slice(start, start + BLOCK) for start in range(0, size, BLOCK)]


def commonest(rows: Array, counts: Array, limit: int) -> Array:
    """Return at most `limit` of `rows`: those with the highest counts, with ties broken by a seeded shuffle."""
    shuffled = np.random.default_rng(0).permutation(rows)
    by_falling_count = shuffled[np.argsort(-counts[shuffled], kind="stable")]
    return np.sort(by_falling_count[:limit])
