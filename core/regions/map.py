"""The map of a wide table. Its pixels are no rows, so a model's answers are spread over it from rows nearby."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from .picture import Picture

CELLS = 101  # along each axis of the grid that is painted; the pixels between them are interpolated
NEAREST = 14  # the synthetic rows that colour one cell
SOFTENING = 0.012  # keeps the nearest synthetic row from deciding a cell alone, as a share of the picture
PIXELS_OF_COVER = 64


@dataclass(frozen=True)
class Cluster:
    """The label of one class's cluster on a map, and where its middle is written."""

    label: str
    x: float
    y: float


@dataclass(frozen=True, eq=False)
class Smoother:
    """How the synthetic rows' answers reach the cells, row by row from the bottom."""

    nearest: np.ndarray  # [cell, rank]: a synthetic row
    weights: np.ndarray  # [cell, rank]
    cells: np.ndarray  # the cell that each synthetic row lies in

    @classmethod
    def of(cls, places: np.ndarray) -> "Smoother":
        """Weighs the nearest synthetic rows for each cell, given the rows' places from 0 to 1."""
        ranks = list(range(1, min(NEAREST, len(places)) + 1))
        distances, nearest = KDTree(places).query(_centres(CELLS), k=ranks)
        weights = (distances + SOFTENING) ** -2.0
        column, row = np.rint(places.clip(0, 1) * (CELLS - 1)).astype(int).T
        weights /= weights.sum(axis=1, keepdims=True)
        return cls(nearest.astype(np.uint16), weights.astype(np.float32), row * CELLS + column)

    def mean(self, values: np.ndarray) -> np.ndarray:
        """For each cell, the weighted mean of one value from each synthetic row."""
        return np.einsum("cr,cr->c", self.weights, values[self.nearest])


@dataclass(frozen=True, eq=False)
class Map(Picture):
    """A picture of many columns at once, coloured by a model's answers for synthetic rows. Its axes run 0 to 1."""

    synthetic_rows: pd.DataFrame  # made-up rows, like the training rows, that every model is asked about
    smoother: Smoother
    cover: np.ndarray  # a small square grid, from the bottom: 255 among the rows, fading to 0 away from them
    clusters: tuple[Cluster, ...]

    def covered(self, size: int) -> np.ndarray:
        """The cover as a size × size grid, from 0 to 1."""
        return _enlarged(self.cover / 255, size)

    def paint(self, values: np.ndarray, size: int) -> np.ndarray:
        """Spreads one value from each synthetic row over a size × size grid.

        A mean is milder than the values in it, which would give every model the same soft picture and leave extreme
        thresholds without a region. So a pixel takes the synthetic rows' value of the same rank as its mean.
        """
        means = self.smoother.mean(values)
        pixels = _enlarged(means, size)
        return np.interp(pixels, np.sort(means[self.smoother.cells]), np.sort(values))

    def blend(self, scores: np.ndarray, size: int) -> np.ndarray:
        """Spreads the synthetic rows' class probabilities over a size × size grid, as [pixel, class]."""
        return np.array([_enlarged(self.smoother.mean(of_class), size).ravel() for of_class in scores.T]).T


def cover(points: np.ndarray) -> np.ndarray:
    """How near each part of the picture is to a row. The fewer the rows, the further each one's colour reaches."""
    reach = np.clip(0.9 / np.sqrt(len(np.unique(points, axis=0))), 0.035, 0.1)
    distances = KDTree(points).query(_centres(PIXELS_OF_COVER))[0]
    nearness = np.clip(2 - distances / reach, 0, 1)
    smooth = nearness**2 * (3 - 2 * nearness)
    return np.rint(255 * smooth).astype(np.uint8).reshape(PIXELS_OF_COVER, -1)


def _centres(size: int) -> np.ndarray:
    steps = np.linspace(0, 1, size)
    return np.column_stack([a.ravel() for a in np.meshgrid(steps, steps)])


def _enlarged(cells: np.ndarray, size: int) -> np.ndarray:
    """Bilinear interpolation, as a product of matrices."""
    side = round(cells.size**0.5)
    stretch = np.maximum(1 - np.abs(np.linspace(0, side - 1, size)[:, None] - np.arange(side)), 0)
    return stretch @ cells.reshape(side, side) @ stretch.T
