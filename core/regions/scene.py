"""All that the cards of one board share: the rows, their split, and the kind of picture that they are drawn in."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.canvas import Canvas
from ..data.generators import Generated
from ..data.sampling import stratified_sample
from ..errors import InputError, counted, listing
from ..study.experiment import Experiment, View
from ..study.lab import Key, Lab
from ..study.problem import Files, Prepared, Problem, prepare
from .pairs import best_pairs
from .picture import Kind, Picture
from .plane import Plane, column_plane, column_scales, holding, projected_plane
from .scales import Scale

MOST_DRAWN_TRAINING = 3000
MOST_DRAWN_SCORED = 2000
CROWD = 700  # more points than this hide the regions under them


@dataclass(frozen=True, eq=False)
class Scene:
    key: Key
    prepared: Prepared
    problem: Problem  # what the models are fitted on
    kind: Kind
    plane: Plane | None  # None for scores, and for a map, which a worker lays out
    drawn_train: np.ndarray
    drawn_scored: np.ndarray
    row: int | None = None  # the row of the dataset that a slice passes through

    @property
    def drawn(self) -> np.ndarray:
        return np.union1d(self.drawn_train, self.drawn_scored)

    @property
    def crowded(self) -> bool:
        """Whether the training rows must stand back. Beside the whole model, they are what explains it."""
        return self.kind != "whole" and len(self.drawn_train) + len(self.drawn_scored) > CROWD

    def caption(self, picture: Picture | None) -> str:
        if self.problem.split.mode == "given":
            return "These scores were made elsewhere. They are honest only if their models never saw these rows."
        if picture is None:
            return "Each card shows how its model's scores are distributed in each class."
        parts = [picture.caption]
        if self.row is not None:
            parts.append(f"It passes through row {self.problem.dataset.features.index[self.row] + 1:,}.")
        if (drawn := len(self.drawn_scored)) < (rows := len(self.problem.split.scored)):
            parts.append(
                f"The solid points are a sample of {drawn:,} of {counted(rows, 'row')} that keeps rare classes."
            )
        return " ".join(parts).strip()

    def through(self, row: int) -> "Scene":
        """The same slice, held at the values of one row of the dataset."""
        assert self.plane is not None
        plane = holding(self.plane, self.problem.dataset.features.iloc[row])
        return replace(self, key=self.key.then("through", row), plane=plane, row=row)


def stage(experiment: Experiment, files: Files, lab: Lab) -> Scene:
    prepared = prepare(experiment, files, lab)
    key = prepared.problem.key.then("scene", replace(experiment.view, colour=None))
    return lab.value(key, lambda: _stage(key, prepared, experiment, lab))


def axis_columns(problem: Problem) -> list[str]:
    """The features that can be an axis, in the table's order."""
    return [name for name in problem.dataset.features.columns if name not in problem.dataset.columns.texts]


def suggested_pairs(problem: Problem, lab: Lab) -> tuple[tuple[str, str], ...]:
    """The best pairs of columns for axes, best first."""
    return lab.value(problem.key.then("pairs"), lambda: best_pairs(problem)).best_first


def _stage(key: Key, prepared: Prepared, experiment: Experiment, lab: Lab) -> Scene:
    problem, view = prepared.problem, experiment.view
    split, y, columns = problem.split, problem.dataset.y, problem.dataset.columns
    drawn_train = stratified_sample(np.setdiff1d(split.train, split.scored), y, MOST_DRAWN_TRAINING, problem.seed, 150)
    drawn_scored = stratified_sample(split.scored, y, MOST_DRAWN_SCORED, problem.seed, 150)
    scene = Scene(key, prepared, problem, "scores", None, drawn_train, drawn_scored)
    width = problem.dataset.features.shape[1]

    if split.mode == "given" or view.kind == "scores":
        return scene
    if view.kind == "pca" or view.kind == "lda":
        problem = problem.projected(view.kind)
        return replace(scene, problem=problem, kind=view.kind, plane=projected_plane(problem, scene.drawn))
    if view.kind == "map" and (width > 2 or columns.texts):
        return replace(scene, kind="map")
    if view.kind == "all" and not view.axes and len(columns.numbers) < 2:
        return scene
    if axes := view.axes or next(iter(suggested_pairs(problem, lab)), None):
        return _on_columns(scene, experiment, _checked_axes(prepared, axes))
    if view.kind == "pair":
        raise InputError("There are not two columns to fit on. Use all the columns, or a projection.")
    return scene


def _checked_axes(prepared: Prepared, axes: tuple[str, str]) -> tuple[str, str]:
    across, up = (prepared.table.column(name).name for name in axes)
    usable = axis_columns(prepared.problem)
    for name in (across, up):
        if name not in usable:
            raise InputError(
                f"'{name}' is not a numeric or category feature, so it cannot be an axis. Use {listing(usable)}."
            )
    if across == up:
        raise InputError(f"Both axes are '{across}'. Choose two different columns.")
    return across, up


def _on_columns(scene: Scene, experiment: Experiment, axes: tuple[str, str]) -> Scene:
    problem, view, source = scene.problem, experiment.view, experiment.source
    width = problem.dataset.features.shape[1]
    if isinstance(source, Canvas):
        scales = Scale(axes[0], *source.bounds[0]), Scale(axes[1], *source.bounds[1])
    else:  # from the rows as they were before any painting, since the picture must not shift under the brush
        under = (scene.prepared.unpainted or scene.prepared).problem
        scales = column_scales(under, axes, may_log=not isinstance(source, Generated))
    if view.kind == "pair" and width > 2:
        problem = problem.on_pair(axes)
    plane = column_plane(problem, scales, scene.drawn, width)
    scene = replace(scene, problem=problem, kind=plane.kind, plane=plane)
    return _held(scene, view) if plane.kind == "slice" else scene


def _held(scene: Scene, view: View) -> Scene:
    """The slice at the values that the view names. A row that is sealed or gone, or a column that is, is ignored."""
    dataset = scene.problem.dataset
    (row,) = dataset.features.index.get_indexer([view.row])
    if row in scene.problem.split.unsealed:
        scene = scene.through(int(row))
    given = {name: value for name, value in view.held if name in dataset.features}
    for name, value in given.items():
        if isinstance(value, str) == (name in dataset.columns.numbers):
            wanted = "a number" if isinstance(value, str) else "text"
            raise InputError(f"The slice cannot hold '{name}' at '{value}'. Give {wanted}.")
    assert scene.plane is not None
    return replace(scene, plane=holding(scene.plane, pd.Series(given, dtype=object)))
