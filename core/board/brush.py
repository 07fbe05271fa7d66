"""Brush strokes, given as places on the picture from 0 to 1, turned into changes to a painting."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..comparison.comparison import Comparison
from ..data.canvas import Canvas
from ..data.dataset import Dataset
from ..data.generators import AXES
from ..data.painting import Painting, can_paint
from ..errors import InputError
from ..experiment.settings import Experiment
from ..regions.scales import Scale, places_of, to_places, to_shares, values_of

ERASER = 0.045  # its radius, as a share of the picture


@dataclass(frozen=True, eq=False)
class Brush:
    """Paints and erases rows of a two-column dataset, on a picture with these scales."""

    dataset: Dataset
    scales: tuple[Scale, Scale]

    @property
    def order(self) -> slice:
        """The slice that reorders columns from across and up to the dataset's order, and back."""
        return slice(None, None, 1 if self.scales[0].title == self.dataset.features.columns[0] else -1)

    def on_picture(self, values: np.ndarray) -> np.ndarray:
        """Where rows with these values lie on the picture, from 0 to 1."""
        return to_shares(self.scales, places_of(self.scales, values.reshape(-1, 2)[:, self.order]))

    def stroke(self, experiment: Experiment, code: int | None, spots: object) -> Experiment:
        """The experiment after one stroke through `spots`.

        `code` is the class to paint with, or None for the eraser.
        """
        places, painting = np.array(spots, dtype=float).reshape(-1, 2).clip(0, 1), experiment.painting
        if not np.isfinite(places).all() or code not in (None, *range(len(self.dataset.classes))):
            raise InputError("That stroke does not fit the data on the board. Paint it again.")
        if code is None:
            return replace(experiment, painting=self._erased(painting, places))
        values = values_of(self.scales, to_places(self.scales, places))[:, self.order]
        first, second = [_finest_range(scale) for scale in self.scales][self.order]
        return replace(experiment, painting=painting.adding(values, self.dataset.classes[code], (first, second)))

    def _erased(self, painting: Painting, places: np.ndarray) -> Painting:
        def hit(values: np.ndarray) -> np.ndarray:
            return KDTree(places).query(np.nan_to_num(self.on_picture(values), nan=-9))[0] <= ERASER

        features = self.dataset.features
        rows = features.index[hit(features.to_numpy())].tolist()
        struck = hit(np.array([point[:2] for point in painting.points]))
        seen = set(painting.among(self.dataset.classes).points)
        points = tuple(
            point for point, gone in zip(painting.points, struck, strict=True) if not gone or point not in seen
        )
        return Painting(points, tuple(sorted({*painting.erased, *rows})))


def _finest_range(scale: Scale) -> tuple[float, float]:
    """The range that the axis would span if it were everywhere as fine as at its low end."""
    if scale.shift is None:
        return scale.low, scale.high
    return 0.0, 10**scale.low * np.log(10) * (scale.high - scale.low)


def brush_for(experiment: Experiment, comparison: Comparison) -> Brush | None:
    """The brush for a board; None where the picture is not the whole of the data.

    A blank canvas has a brush before it has a comparison.
    """
    if isinstance(canvas := experiment.source, Canvas) and experiment is not comparison.experiment:
        first, second = AXES[::-1] if experiment.view.axes == AXES[::-1] else AXES
        return Brush(canvas.dataset, (Scale(first, *canvas.bounds[0]), Scale(second, *canvas.bounds[1])))
    plot_data = comparison.pictures.plot_data
    if experiment is not comparison.experiment or plot_data.plane is None or plot_data.plane.kind != "whole":
        return None
    under = (comparison.prepared.unpainted or comparison.prepared).problem.dataset
    return Brush(under, plot_data.plane.scales) if can_paint(under) and not under.score_columns else None


def painted_table(comparison: Comparison) -> pd.DataFrame:
    """The painted data, without the rows that are sealed for the test."""
    problem = comparison.prepared.problem
    dataset, unsealed = problem.dataset, np.delete(np.arange(len(problem.dataset.y)), problem.split.test)
    return problem.rows(unsealed).assign(**{dataset.target: np.array(dataset.classes)[dataset.y[unsealed]]})
