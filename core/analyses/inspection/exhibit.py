"""What a view has to show: numbers only, in the user's units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from ...evaluation.intervals import Estimate
from ...regions.surface import Surface


@dataclass(frozen=True, eq=False)
class Lines:
    """Paths in the picture. `owner` is the dataset's code of the class whose colour they take."""

    name: str
    paths: tuple[np.ndarray, ...]
    owner: int | None = None
    dash: Literal["solid", "dash", "dot"] = "solid"
    tint: int | None = None  # a position in the models' palette, in place of a class's colour


@dataclass(frozen=True, eq=False)
class Marks:
    """Points in the picture, drawn around or over the data's own."""

    name: str
    points: np.ndarray
    symbol: str = "circle-open"
    size: float | np.ndarray = 14
    owner: int | None = None


@dataclass(frozen=True, eq=False)
class Bars:
    """A chart with a bar for each of some columns or words."""

    title: str
    names: tuple[str, ...]
    values: np.ndarray  # those above 0 speak for the positive class


@dataclass(frozen=True)
class Forest:
    """A chart of ratios with their intervals, one under another on a log scale."""

    title: str
    names: tuple[str, ...]
    estimates: tuple[Estimate, ...]  # each has an interval

    @property
    def stack(self) -> np.ndarray:
        """The ratios, stacked as value, low, high."""
        return np.array([(each.value, *(each.interval or ())) for each in self.estimates]).T

    @property
    def ticks(self) -> list[float]:
        """Round places along the axis, of which the first and last are its ends. It reaches at most 0.01 to 100."""
        least, most = np.clip([min(self.stack.min(), 0.95), max(self.stack.max(), 1.05)], 0.01, 100)
        rounds = [0.01, 0.1, 1, 10, 100]
        if most / least < 40:
            rounds = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 50, 100]
        if least > 0.5 and most < 2:
            rounds = [0.5, 0.67, 0.8, 0.9, 1, 1.1, 1.25, 1.5, 2]
        return rounds[np.searchsorted(rounds, least, "right") - 1 : np.searchsorted(rounds, most) + 1]


@dataclass(frozen=True, eq=False)
class Curve:
    """A chart of one or more series along a common axis, with one place marked."""

    x_title: str
    y_title: str
    x: np.ndarray
    series: dict[str, np.ndarray]
    marked: tuple[float, str]  # a place along x, and what it is


@dataclass(frozen=True)
class Box:
    """A node of a tree diagram. `x` counts leaves from the left."""

    x: float
    depth: int
    parent: int | None
    answer: str  # on the edge that leads to it
    question: str  # or, in a leaf, the answer
    detail: str
    owner: int | None  # the dataset's code of the class that it answers; None for review, or for "the rest"
    on_path: bool
    leaf: bool


@dataclass(frozen=True, eq=False)
class Diagram:
    """A tree, drawn as boxes that are joined to their parents."""

    boxes: tuple[Box, ...]


@dataclass(frozen=True, eq=False)
class Lift:
    """Three dimensions seen from one side: where the points and the separating plane's grid fall on the page."""

    points: np.ndarray
    y: np.ndarray
    plane: tuple[np.ndarray, ...]
    axes: tuple[tuple[str, np.ndarray], ...]


@dataclass(frozen=True, eq=False)
class Exhibit:
    """All that one view shows: its sentences, and any overlays, regions, chart or table."""

    text: tuple[str, ...]  # the first sentence is the view's answer, and the others are its working
    overlays: tuple[Lines | Marks, ...] = ()
    surface: Surface | None = None  # in place of the model's own regions
    chart: Bars | Curve | Diagram | Forest | Lift | None = None
    table: pd.DataFrame | None = None
    rows: np.ndarray | None = None  # where the table lists rows: each one in the dataset, or -1 if it was made up
    listing: str = ""  # lines of plain text, in which indentation matters
    footnotes: tuple[str, ...] = ()
    steps: int = 0  # how many there are to step through
    probe_scores: np.ndarray | None = None  # the model's probabilities for the point that is explained

    @property
    def marks_picture(self) -> bool:
        """Whether it draws anything of its own on the picture of the rows."""
        return bool(self.overlays or self.surface)

    @property
    def wordy(self) -> bool:
        """Whether what stands beside the picture needs more room than the picture."""
        if self.table is None:
            return bool(self.listing) or isinstance(self.chart, Diagram)
        return sum(max(map(len, [name, *cells])) for name, cells in self.table.items()) > 60
