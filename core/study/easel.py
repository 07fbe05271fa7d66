"""Brush strokes, given as places on the picture from 0 to 1, turned into changes to a painting."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..data.canvas import Bounds, Canvas
from ..data.dataset import Dataset
from ..data.generators import AXES
from ..data.painting import Painting, can_paint
from ..errors import InputError
from .comparison import Comparison
from .experiment import Experiment

ERASER = 0.045  # its radius, as a share of the picture


@dataclass(frozen=True, eq=False)
class Easel:
    dataset: Dataset
    titles: tuple[str, str]
    bounds: Bounds

    @property
    def order(self) -> slice:
        """From across and up to the dataset's own order of columns, and back."""
        return slice(None, None, 1 if self.titles == tuple(self.dataset.features.columns) else -1)

    def on_picture(self, values: np.ndarray) -> np.ndarray:
        low, high = np.array(self.bounds).T
        return (values.reshape(-1, 2)[:, self.order] - low) / (high - low)

    def stroke(self, experiment: Experiment, code: int | None, spots: object) -> Experiment:
        """`code` is the class to paint with, or None for the eraser."""
        places, painting = np.array(spots, dtype=float).reshape(-1, 2).clip(0, 1), experiment.painting
        if not np.isfinite(places).all() or code not in (None, *range(len(self.dataset.classes))):
            raise InputError("That stroke does not fit the data on the board. Paint it again.")
        if code is None:
            return replace(experiment, painting=self._erased(painting, places))
        low, high = np.array(self.bounds).T
        values, bounds = (low + places * (high - low))[:, self.order], self.bounds[self.order]
        return replace(experiment, painting=painting.adding(values, self.dataset.classes[code], bounds))  # type: ignore[arg-type]

    def _erased(self, painting: Painting, places: np.ndarray) -> Painting:
        def hit(values: np.ndarray) -> np.ndarray:
            return KDTree(places).query(np.nan_to_num(self.on_picture(values), nan=-9))[0] <= ERASER

        features = self.dataset.features
        rows = features.index[hit(features.to_numpy())].tolist()
        struck = hit(np.array([point[:2] for point in painting.points]))
        points = tuple(point for point, gone in zip(painting.points, struck, strict=True) if not gone)
        return Painting(points, tuple(sorted({*painting.erased, *rows})))


def easel_for(experiment: Experiment, comparison: Comparison) -> Easel | None:
    """None where the picture is not the whole of the data. A blank canvas has an easel before it has a comparison."""
    if isinstance(canvas := experiment.source, Canvas) and experiment is not comparison.experiment:
        first, second = AXES[::-1] if experiment.view.axes == AXES[::-1] else AXES
        return Easel(canvas.dataset, (first, second), canvas.bounds)
    scene = comparison.scene
    if experiment is not comparison.experiment or scene.plane is None or scene.plane.kind != "whole":
        return None
    under = (scene.prepared.unpainted or scene.prepared).problem.dataset
    return Easel(under, scene.plane.titles, scene.plane.bounds) if can_paint(under) else None


def painted_table(comparison: Comparison) -> pd.DataFrame:
    """The data as it stands on the board."""
    dataset = comparison.problem.dataset
    return dataset.features.assign(**{dataset.target: np.array(dataset.classes)[dataset.y]})
