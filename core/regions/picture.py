"""What every kind of picture has: two axes, and a place between them for each row that is drawn."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .scales import Scale, to_shares

SIZE = 401  # pixels along each axis

Kind = Literal["whole", "map", "slice", "pair", "pca", "lda", "scores"]


@dataclass(frozen=True, eq=False)
class Picture:
    """The plane or map that a board's rows are drawn on, with the place of each row."""

    kind: Kind
    scales: tuple[Scale, Scale]  # across, and up
    caption: str  # one line on what the picture is
    placed: np.ndarray  # rows of the dataset, in order; never a sealed one
    points: np.ndarray  # their places

    @property
    def titles(self) -> tuple[str, str]:
        """The titles of the axes: across, and up."""
        return self.scales[0].title, self.scales[1].title

    @property
    def bounds(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The lowest and highest place on each axis."""
        across, up = self.scales
        return (across.low, across.high), (up.low, up.high)

    def axis(self, which: int, size: int = SIZE) -> np.ndarray:
        """The place of each pixel along one axis: 0 is across, and 1 is up."""
        return np.linspace(*self.bounds[which], size)

    def grid(self, size: int = SIZE) -> np.ndarray:
        """Every pixel's place, row by row from the bottom."""
        return np.column_stack([a.ravel() for a in np.meshgrid(self.axis(0, size), self.axis(1, size))])

    def pixels(self, row: np.ndarray, column: np.ndarray, size: int) -> np.ndarray:
        """The places of these pixels of a size × size grid."""
        return np.column_stack([self.axis(0, size)[column], self.axis(1, size)[row]])

    def at(self, rows: np.ndarray) -> np.ndarray:
        """The places of rows of the dataset; NaN for one that has none."""
        found = np.searchsorted(self.placed, rows).clip(max=len(self.placed) - 1)
        return np.where((self.placed[found] == rows)[:, None], self.points[found], np.nan)

    def shares(self, points: np.ndarray) -> np.ndarray:
        """Turns places into shares of each axis, from 0 to 1."""
        return to_shares(self.scales, points)
