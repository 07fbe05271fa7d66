"""The plane as a model sees it, where its encoder treats each column by itself."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from .plane import Plane


@dataclass(frozen=True, eq=False)
class Axis:
    """What a model's encoded inputs are at each pixel along one axis of a plane."""

    features: np.ndarray  # the columns of the model's matrix that change along it
    values: np.ndarray  # [pixel, one of those columns]


@dataclass(frozen=True, eq=False)
class Axes:
    """A model's encoded inputs over a whole plane, kept as one corner and two axes.

    Any pixel's row of the model's matrix is `corner`, with the features of both axes replaced.
    """

    corner: np.ndarray
    across: Axis
    up: Axis

    @classmethod
    def of(cls, encoder: BaseEstimator, plane: Plane, size: int) -> "Axes":
        """Encodes the bottom and left edges of the plane, at `size` pixels each."""
        xs, ys = plane.axis(0, size), plane.axis(1, size)
        edges = np.column_stack([np.append(xs, np.full(size, xs[0])), np.append(np.full(size, ys[0]), ys)])
        encoded = encoder.transform(plane.rows(edges))
        matrix = np.asarray(encoded.toarray() if issparse(encoded) else encoded, dtype=float)

        def axis(rows: np.ndarray) -> Axis:
            features = np.flatnonzero(np.ptp(rows, axis=0) > 0)
            return Axis(features, rows[:, features])

        return cls(matrix[0], axis(matrix[:size]), axis(matrix[size:]))

    @property
    def size(self) -> int:
        """The number of pixels along each axis."""
        return len(self.across.values)

    def distances(self, rows: np.ndarray, power: float) -> tuple[np.ndarray, np.ndarray]:
        """The distances from every pixel to these encoded rows, as a table of [pixel, row] for each axis.

        The sum of an entry from each table is a Minkowski distance, raised to its power.
        """
        across, up = (
            (np.abs(axis.values[:, None] - rows[:, axis.features]) ** power).sum(axis=2)
            for axis in (self.across, self.up)
        )
        still = np.delete(rows - self.corner, np.append(self.across.features, self.up.features), axis=1)
        return across, up + (np.abs(still) ** power).sum(axis=1)
