"""All that the cards of one board share: the rows, their split, and the kind of picture that they are drawn in."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.generators import Generated
from ..data.sampling import stratified_sample
from ..errors import InputError, counted
from ..experiment.settings import Experiment, FeatureView
from ..problems.preparation import Prepared
from ..problems.problem import Problem
from ..problems.views import axes_of
from ..runtime.jobs import JobCache, Key
from .picture import Kind, Picture
from .plane import Plane, column_plane, column_scales, holding, projected_plane
from .scales import Scale

MOST_DRAWN_TRAINING = 3000
MOST_DRAWN_SCORED = 2000
FEWEST_DRAWN = 150  # of each class that has so many
CROWD = 700  # more points than this hide the regions under them


@dataclass(frozen=True, eq=False)
class PlotData:
    """The rows that a board's cards draw, and the kind of picture that they lie on."""

    key: Key
    problem: Problem  # what the models are fitted on
    kind: Kind
    plane: Plane | None  # None for scores, and for a map, which a worker lays out
    drawn_train: np.ndarray
    drawn_scored: np.ndarray
    row: int | None = None  # the row of the dataset that a slice passes through

    @property
    def drawn(self) -> np.ndarray:
        """Every row of the dataset that is drawn, in order."""
        return np.union1d(self.drawn_train, self.drawn_scored)

    @property
    def positions(self) -> pd.Index:
        """Each point's row in the table: the training rows, and then the scored ones."""
        return self.problem.dataset.features.index[np.append(self.drawn_train, self.drawn_scored)]

    @property
    def crowded(self) -> bool:
        """Whether there are so many points that the training rows must stand back.

        They never do in a picture of the whole model, since they are what explains it.
        """
        return self.kind != "whole" and len(self.drawn_train) + len(self.drawn_scored) > CROWD

    def caption(self, picture: Picture | None) -> str:
        """Says what the picture shows, and whether its points are a sample. `picture` is None for scores."""
        if self.problem.dataset.only_scores:
            return "These scores were made elsewhere. They are honest only if their models never saw these rows."
        if picture is None:
            return "Each card shows how its model's scores are distributed in each class."
        parts = [picture.caption]
        if self.problem.split.mode == "cv":
            parts.append("The regions come from one fit on the rows of all the folds.")
        if self.row is not None:
            parts.append(f"It passes through row {self.problem.dataset.features.index[self.row] + 1:,}.")
        if (drawn := len(self.drawn_scored)) < (rows := len(self.problem.split.scored)):
            parts.append(
                f"The scored points are a sample of {drawn:,} of {counted(rows, 'row')} that keeps rare classes."
            )
        return " ".join(parts).strip()

    def through(self, row: int) -> "PlotData":
        """The same slice, held at the values of one row of the dataset."""
        assert self.plane is not None
        plane = holding(self.plane, self.problem.dataset.features.iloc[row])
        return replace(self, key=self.key.then("through", row), plane=plane, row=row)


def make_plot_data(experiment: Experiment, prepared: Prepared, problem: Problem, job_cache: JobCache) -> PlotData:
    """Chooses the kind of picture and the rows to draw in it. `problem` is the one that the models are fitted on."""
    key = problem.key.then("plot data", replace(experiment.view, colour=None, chart=None, bins=False, resamples=False))
    return job_cache.value(key, lambda: _plot_data(key, prepared, problem, experiment=experiment, job_cache=job_cache))


def _plot_data(key: Key, prepared: Prepared, problem: Problem, experiment: Experiment, job_cache: JobCache) -> PlotData:
    view = experiment.view
    split, y, columns = problem.split, problem.dataset.y, problem.dataset.columns
    sample = partial(stratified_sample, y=y, seed=problem.seed, floor=FEWEST_DRAWN)
    train = sample(np.setdiff1d(split.train, split.scored), most=MOST_DRAWN_TRAINING)
    scored = sample(split.scored, most=MOST_DRAWN_SCORED)
    plot_data = PlotData(key, problem, kind="scores", plane=None, drawn_train=train, drawn_scored=scored)
    width = problem.dataset.features.shape[1]

    if problem.dataset.only_scores or view.kind == "scores":
        return plot_data
    if view.kind == "pca" or view.kind == "lda":
        return replace(plot_data, kind=view.kind, plane=projected_plane(problem, plot_data.drawn))
    if view.kind == "map" and (width > 2 or columns.texts):
        return replace(plot_data, kind="map")
    if view.kind == "all" and not view.axes and len(columns.numbers) < 2:
        return plot_data
    if axes := axes_of(view, prepared, job_cache):
        return _on_columns(plot_data, prepared, experiment, axes=axes)
    return plot_data


def _on_columns(plot_data: PlotData, prepared: Prepared, experiment: Experiment, axes: tuple[str, str]) -> PlotData:
    problem, view, source = plot_data.problem, experiment.view, experiment.source
    width = prepared.problem.dataset.features.shape[1]
    if isinstance(source, Canvas):
        scales = Scale(axes[0], *source.bounds[0]), Scale(axes[1], *source.bounds[1])
    else:  # from the rows as they were before any painting, since the picture must not shift under the brush
        under = (prepared.unpainted or prepared).problem
        scales = column_scales(under, axes, may_log=not isinstance(source, Generated))
    plane = column_plane(problem, scales, plot_data.drawn, width)
    plot_data = replace(plot_data, kind=plane.kind, plane=plane)
    return _held(plot_data, view) if plane.kind == "slice" else plot_data


def _held(plot_data: PlotData, view: FeatureView) -> PlotData:
    """The slice at the values that the view names. A row that is sealed or gone, or a column that is, is ignored."""
    dataset = plot_data.problem.dataset
    (row,) = dataset.features.index.get_indexer([view.row])
    if row in plot_data.problem.split.unsealed:
        plot_data = plot_data.through(int(row))
    given = {name: value for name, value in view.held if name in dataset.features}
    for name, value in given.items():
        if isinstance(value, str) == (name in dataset.columns.numbers):
            wanted = "a number" if isinstance(value, str) else "text"
            raise InputError(f"The slice cannot hold '{name}' at '{value}'. Give {wanted}.")
    assert plot_data.plane is not None
    return replace(plot_data, plane=holding(plot_data.plane, pd.Series(given, dtype=object)))
