"""The learned metric as coordinates, which need neither the models nor the texts. NumPy only."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from nlp.arrays import Array, blocks

# At two bytes each, a guide stays under 1 kB a wording.
DIMENSIONS = 256
# The principal axes are those of this many wordings.
LANDMARKS = 700
# An axis with less variance is rounding error, which the projection would magnify.
LEAST_VARIANCE = 1e-2


@dataclass(frozen=True)
class Space:
    coordinates: Array
    """(texts, at most DIMENSIONS), along the principal axes."""
    lengths: Array
    """(texts,): the squared distance from the centre. What the axes miss of it counts as the text's own."""

    @classmethod
    def of(cls, distances: Callable[[Array, Array], Array], size: int, landmarks: Array) -> Self:
        """Embed `size` texts by landmark multidimensional scaling of their squared Euclidean `distances`."""
        if not len(landmarks):
            return cls(np.zeros((size, 0), np.float32), np.zeros(size, np.float32))
        among = distances(landmarks, landmarks).astype(float)
        offsets = among.mean(axis=0) - among.mean() / 2
        inner_products = (offsets[:, None] + offsets - among) / 2
        variances, axes = np.linalg.eigh(inner_products)
        kept = np.flatnonzero(variances > LEAST_VARIANCE)[-DIMENSIONS:]
        projection = axes[:, kept] / np.sqrt(variances[kept])
        coordinates = np.empty((size, len(kept)), np.float16)
        lengths = np.empty(size, np.float32)
        for block in blocks(size):
            gaps = distances(np.arange(size)[block], landmarks)
            lengths[block] = gaps.mean(axis=1) - among.mean() / 2
            coordinates[block] = (lengths[block, None] + offsets - gaps) @ projection / 2
        # Rounded as they will be stored, so that a guide gives the same advice after a round trip.
        rounded = coordinates.astype(np.float32)
        return cls(rounded, np.maximum(lengths, (rounded**2).sum(axis=1)))

    def distances(self, rows: Array, columns: Array) -> Array:
        """Return (rows, columns) squared distances."""
        distances: Array = self.coordinates[rows] @ (-2 * self.coordinates[columns].T)
        distances += self.lengths[rows, None]
        distances += self.lengths[columns]
        distances[rows[:, None] == columns] = 0
        return distances
