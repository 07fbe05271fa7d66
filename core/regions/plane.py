"""Pictures in which every pixel is a row that a model can be asked about: two columns, or a projection."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator

from ..data.sampling import stratified_sample
from ..errors import InputError, counted
from ..models.features import features_of
from ..models.projection import projector
from ..problems.problem import Problem
from .directions import followed
from .picture import Kind, Picture
from .scales import Scale, level_scale, number_scale, to_shares
from .ties import spread

MOST_SAMPLED = 20_000
MOST_CELLS = 4_000_000  # from which a projection's axes are named


@dataclass(frozen=True, eq=False)
class Plane(Picture):
    """A picture in which every point stands for a row that a model can be asked about."""

    held: pd.DataFrame | None  # the row that a point takes its other values from; None for a projection

    @property
    def banded(self) -> bool:
        """Whether either axis is divided into bands, one for each level of its column."""
        return any(scale.levels for scale in self.scales)

    def rows(self, points: np.ndarray) -> pd.DataFrame:
        """What a model is asked about, for each point."""
        if self.held is None:
            return pd.DataFrame(points)
        axes = {scale.title: scale.values(places) for scale, places in zip(self.scales, points.T, strict=True)}
        if self.held.shape[1] == 2 and not self.banded:
            return pd.DataFrame({name: axes[name] for name in self.held.columns})
        frame = self.held.take(np.zeros(len(points), dtype=int)).reset_index(drop=True)
        for name, values in axes.items():
            frame[name] = pd.Series(values, dtype=frame[name].dtype)
        return frame


def typical_row(problem: Problem) -> pd.DataFrame:
    """The training rows' median of each number and commonest level of each category, with empty texts."""
    columns = problem.dataset.columns
    training = problem.rows(stratified_sample(problem.split.train, problem.dataset.y, MOST_SAMPLED, problem.seed))
    first, numbers = training.index[:1], list(columns.numbers)
    medians = pd.DataFrame(training[numbers].median().fillna(0).to_numpy(dtype=float)[None], first, numbers)
    others = {name: training[name].mode(dropna=False).iloc[:1].array for name in columns.categories}
    others |= {name: pd.array([""], dtype="str") for name in columns.texts}
    return pd.concat([medians, pd.DataFrame(others, first)], axis=1)[training.columns]


def column_scales(problem: Problem, axes: tuple[str, str], may_log: bool) -> tuple[Scale, Scale]:
    """The scales for a plane of two columns, with room for the unsealed rows."""
    columns, shown = problem.dataset.columns, problem.dataset.features[list(axes)].iloc[problem.split.unsealed]

    def scale_of(column: pd.Series) -> Scale:
        # On a table of two numbers the whole model is on show, so the ground between 0 and 1 is worth drawing.
        yes_or_no = problem.dataset.features.shape[1] > 2 and column.nunique() == 2
        if column.name in columns.categories or yes_or_no:
            return level_scale(column).framing(np.empty(0))
        scale = number_scale(column) if may_log else Scale(str(column.name))
        return scale.framing(scale.places(column.dropna()) if column.notna().any() else np.zeros(1))

    return scale_of(shown[axes[0]]), scale_of(shown[axes[1]])


def column_plane(problem: Problem, scales: tuple[Scale, Scale], drawn: np.ndarray, of_columns: int) -> Plane:
    """The plane of two columns, with the others at typical values. `of_columns` is how many the dataset has in all."""
    typical, axes = typical_row(problem), [scale.title for scale in scales]
    numeric = [scale.title for scale in scales if not scale.levels]
    values = problem.dataset.features[axes].iloc[drawn]
    filled = values.fillna(typical[numeric].iloc[0])
    points = np.column_stack([scale.places(filled[scale.title]) for scale in scales])

    kind: Kind
    if typical.shape[1] > 2:
        kind = "slice"
        caption = f"A slice: two of the models' {typical.shape[1]:,} columns vary, and the rest are held."
    elif of_columns > 2:
        kind = "pair"
        caption = f"Two columns of {of_columns:,}: the models are fitted on '{axes[0]}' and '{axes[1]}' alone."
    else:
        kind, caption = "whole", ""
    if gaps := int(values[numeric].isna().any(axis=1).sum()):
        caption += f" Drawn at the median, for lack of a value: {counted(gaps, 'row')}."
    caption += _too_far_out(scales, points)
    return Plane(kind, scales, caption.strip(), placed=drawn, points=spread(points, scales, problem.seed), held=typical)


def holding(plane: Plane, values: pd.Series) -> Plane:
    """The slice with these values in place of those that it held. A missing number leaves the held one as it is."""
    assert plane.held is not None
    held = plane.held.copy()
    for name, value in values.items():
        if not (pd.isna(value) and held[name].dtype.kind == "f"):
            held[name] = pd.Series([value], index=held.index, dtype=held[name].dtype)
    return replace(plane, held=held)


def projected_plane(problem: Problem, drawn: np.ndarray) -> Plane:
    """The plane of the problem's PCA or LDA projection, which is learnt from the training rows."""
    dataset, train, kind = problem.dataset, problem.split.train, problem.projection
    assert kind is not None
    classes = len(np.unique(dataset.y[train]))
    try:
        project = projector(kind, dataset.columns, classes).fit(problem.rows(train), dataset.y[train])
        points = project.transform(problem.rows(drawn))
    except (ValueError, IndexError):
        points = np.empty((0, 0))
    if points.shape[1] != 2 or not np.isfinite(points).all():
        raise InputError(f"{kind.upper()} finds fewer than two directions in these columns. Choose another view.")
    if kind == "pca":
        first, second = project[-1].explained_variance_ratio_
        titles = (f"PC 1 ({first:.0%} of variance)", f"PC 2 ({second:.0%})")
    else:
        titles = ("LD 1", "LD 2" if classes > 2 else "PC 1")
    across, up = _followed(project[0], problem, rows=drawn, points=points)
    scales = Scale(titles[0], follows=across).framing(points[:, 0]), Scale(titles[1], follows=up).framing(points[:, 1])
    caption = (
        f"{'A PCA' if kind == 'pca' else 'An LDA'} projection of {dataset.features.shape[1]:,} columns: "
        f"the models are fitted on these two axes alone.{_too_far_out(scales, points)}"
    )
    return Plane(kind, scales, caption, placed=drawn, points=spread(points, scales, problem.seed), held=None)


def _followed(encoder: BaseEstimator, problem: Problem, rows: np.ndarray, points: np.ndarray) -> list[str]:
    """Names the column that each axis of a projection follows most, given some rows and their projected `points`."""
    features = features_of(encoder, problem.dataset.columns.numbers)
    sample = slice(None, None, 1 + len(rows) * len(features) // MOST_CELLS)
    matrix = encoder.transform(problem.rows(rows[sample]))
    return followed(points[sample], matrix.toarray() if issparse(matrix) else np.asarray(matrix, float), features)


def _too_far_out(scales: tuple[Scale, Scale], points: np.ndarray) -> str:
    outside = int((np.abs(to_shares(scales, points) - 0.5) > 0.5).any(axis=1).sum())
    return f" Too far out to draw: {counted(outside, 'row')}." if outside else ""
