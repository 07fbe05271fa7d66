"""One model's boundary on the picture of another, which may have other columns. This runs in the workers."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from ..evaluation.thresholds import Choice
from ..fitting.fit import Fit
from ..problems.problem import Problem
from .map import CELLS, Map
from .picture import Picture
from .plane import typical_row
from .surface import MAP_SIZE, Question, boundary_lines, model_grid, predicted_grid


def ghost_lines(
    fit: Fit, fitted_on: Problem, picture: Picture, shown: Problem, question: Question, cuts: Sequence[float] | Choice
) -> tuple[np.ndarray, ...]:
    """A model's boundary on another board's picture, as lines through places from 0 to 1.

    The model was fitted on the problem `fitted_on`, and the picture is of the problem `shown`.
    """
    trained, wanted, offered = fit.trained, fitted_on.dataset.features.dtypes, shown.dataset.features.dtypes
    if wanted.equals(offered) and fitted_on.projection == shown.projection:
        grid, _ = model_grid(trained, picture, question, MAP_SIZE)
    else:
        shared = [name for name, dtype in wanted.items() if name in offered and offered[name] == dtype]
        rest = _nearest_rows(picture, shown, fitted_on) if isinstance(picture, Map) else typical_row(fitted_on)

        def predict(rows: pd.DataFrame) -> np.ndarray:
            filled = rest.take(np.arange(len(rows)) % len(rest)).reset_index(drop=True)
            filled[shared] = rows[shared].reset_index(drop=True)
            return trained.probabilities(filled)

        grid, _ = predicted_grid(predict, picture, question, MAP_SIZE)
    return boundary_lines(grid, picture, question, [cuts.threshold] if isinstance(cuts, Choice) else cuts)


def _nearest_rows(picture: Map, shown: Problem, fitted_on: Problem) -> pd.DataFrame:
    """For each synthetic row, the nearest training row on the map, which supplies the columns that the map lacks."""
    rows = np.intersect1d(picture.placed, shown.split.train)
    rows = rows[shown.dataset.features.index[rows].isin(fitted_on.dataset.features.index)]
    if not len(rows):
        return typical_row(fitted_on)
    up, across = np.divmod(picture.smoother.cells, CELLS)
    _, nearest = KDTree(picture.shares(picture.at(rows))).query(np.column_stack([across, up]) / (CELLS - 1))
    return fitted_on.dataset.features.loc[shown.dataset.features.index[rows[nearest]]]
