"""Defines the blank canvas, a source of data that starts empty so that users can paint their own points."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from ..parameters import Integer, Real, resolve
from .dataset import Columns, Dataset
from .generators import AXES, TARGET
from .table import Column, Table

Bounds = tuple[tuple[float, float], tuple[float, float]]


@dataclass(frozen=True)
class Canvas:
    """A source of data with two axes and no rows, on which the user paints points."""

    classes: int = 2
    size: float = 10.0
    kind: Literal["canvas"] = "canvas"
    name: ClassVar[str] = "canvas"
    title: ClassVar[str] = "Blank canvas"
    summary: ClassVar[str] = "Paint your own points."
    knobs: ClassVar[tuple[Real, ...]] = (
        Integer("classes", 2, 6, default=2, label="Classes", help="How many colours there are to paint with."),
    )

    def __post_init__(self) -> None:
        resolve(
            (*self.knobs, Real("size", 1e-3, 1e6, label="", help="")),
            {"classes": self.classes, "size": self.size},
            "canvas",
        )

    @property
    def bounds(self) -> Bounds:
        """The lowest and highest value of each of the two axes."""
        return (0, self.size), (0, self.size)

    @property
    def labels(self) -> tuple[str, ...]:
        """The names of the classes, which are letters from A."""
        return tuple("ABCDEF"[: self.classes])

    @property
    def dataset(self) -> Dataset:
        """An empty dataset with the canvas's axes and classes, to which painted points are added."""
        features = pd.DataFrame(columns=list(AXES), dtype=float)
        return Dataset(features, Columns(AXES), TARGET, y=np.empty(0, dtype=np.int64), classes=self.labels)

    @property
    def table(self) -> Table:
        """An empty table with a column for each axis and one for the class."""
        axes = [Column(name, "number", missing=0, distinct=0) for name in AXES]
        columns = (*axes, Column(TARGET, "category", missing=0, distinct=self.classes))
        return Table(self.dataset.features.assign(**{TARGET: pd.Series(dtype="str")}), columns)
