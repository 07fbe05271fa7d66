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
    """No rows at all, to paint on."""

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
        return (0, self.size), (0, self.size)

    @property
    def labels(self) -> tuple[str, ...]:
        return tuple("ABCDEF"[: self.classes])

    @property
    def dataset(self) -> Dataset:
        features = pd.DataFrame(columns=list(AXES), dtype=float)
        return Dataset(features, Columns(AXES), TARGET, y=np.empty(0, dtype=np.int64), classes=self.labels)

    @property
    def table(self) -> Table:
        axes = [Column(name, "number", missing=0, distinct=0) for name in AXES]
        columns = (*axes, Column(TARGET, "category", missing=0, distinct=self.classes))
        return Table(self.dataset.features.assign(**{TARGET: pd.Series(dtype="str")}), columns)
