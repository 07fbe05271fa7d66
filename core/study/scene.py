"""All that the cards of one board share: the rows, their split, and the plane that they are drawn on."""

from dataclasses import dataclass, replace

import numpy as np

from ..data.canvas import Canvas
from ..data.sampling import stratified_sample
from ..errors import InputError, counted
from .experiment import Experiment
from .lab import Key, Lab
from .plane import Plane, best_pairs, checked_axes, column_plane, projected_plane
from .problem import Files, Prepared, Problem, prepare

MOST_DRAWN_TRAINING = 3000
MOST_DRAWN_SCORED = 2000


@dataclass(frozen=True, eq=False)
class Scene:
    key: Key
    prepared: Prepared
    problem: Problem  # what the models are fitted on
    plane: Plane | None  # None when there are not two numeric columns to draw
    points: np.ndarray  # every row's place on the plane
    drawn_train: np.ndarray
    drawn_scored: np.ndarray

    @property
    def caption(self) -> str:
        if self.problem.split.mode == "given":
            return "These scores were made elsewhere. They are honest only if their models never saw these rows."
        if self.plane is None:
            return "There are not two numeric columns to draw, so each card shows how the scores are distributed."
        split = self.problem.split
        drawn, rows = len(self.drawn_train) + len(self.drawn_scored), len(split.unsealed)
        sample = f" The points are a sample of {drawn:,} of {counted(rows, 'row')} that keeps rare classes."
        return (self.plane.caption + sample * (drawn < rows)).strip()


def stage(experiment: Experiment, files: Files, lab: Lab) -> Scene:
    prepared = prepare(experiment, files, lab)
    key = prepared.problem.key.then("scene", experiment.view)
    return lab.value(key, lambda: _stage(key, prepared, experiment, lab))


def suggested_pairs(problem: Problem, lab: Lab) -> tuple[tuple[str, str], ...]:
    return lab.value(problem.key.then("pairs"), lambda: best_pairs(problem)).best_first


def _stage(key: Key, prepared: Prepared, experiment: Experiment, lab: Lab) -> Scene:
    problem, view = prepared.problem, experiment.view
    width = problem.dataset.features.shape[1]
    plane, points = None, np.empty((0, 2))
    if problem.split.mode == "given":
        pass  # there is no model to ask about a plane
    elif view.kind == "pca" or view.kind == "lda":
        problem = problem.projected(view.kind)
        plane, points = projected_plane(problem)
    elif view.axes or len(problem.dataset.columns.numbers) >= 2:
        first, second = view.axes or suggested_pairs(problem, lab)[0]
        axes = checked_axes(problem, (prepared.table.column(first).name, prepared.table.column(second).name))
        if view.kind == "pair" and width > 2:
            problem = problem.on_pair(axes)
        plane, points = column_plane(problem, axes, width)
        if isinstance(experiment.source, Canvas):
            plane = replace(plane, bounds=experiment.source.bounds)
        elif prepared.unpainted:  # the picture must not shift under the brush
            plane = replace(plane, bounds=column_plane(prepared.unpainted.problem, axes, width)[0].bounds)
    elif view.kind == "pair":
        raise InputError("There are not two numeric columns to fit on. Use all the columns, or a projection.")

    split, y = problem.split, problem.dataset.y
    drawn_train = stratified_sample(np.setdiff1d(split.train, split.scored), y, MOST_DRAWN_TRAINING, problem.seed, 150)
    drawn_scored = stratified_sample(split.scored, y, MOST_DRAWN_SCORED, problem.seed, 150)
    return Scene(key, prepared, problem, plane, points, drawn_train, drawn_scored)
