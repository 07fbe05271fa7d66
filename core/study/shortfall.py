"""How much a two-dimensional picture leaves out."""

import numpy as np
from sklearn.model_selection import StratifiedKFold

from .. import wording
from ..data.sampling import stratified_sample
from ..evaluation.ranking import macro_auc_influence
from ..models.spec import ModelSpec
from .lab import Job, Lab
from .problem import Problem
from .scene import Scene
from .training import train

_YARDSTICK = ModelSpec.parse("random_forest:n_estimators=40,min_samples_leaf=2")
_MOST_ROWS = 2000
_FOLDS = 3


def shortfall(scene: Scene, lab: Lab) -> Job[str] | None:
    """A sentence that sets the two axes against all the columns; None where they are all there is, or rows are few."""
    plane, full = scene.plane, scene.prepared.problem
    if plane is None or plane.kind == "whole":
        return None
    if full.dataset.counts.max() < 10 or (np.bincount(full.dataset.y[full.split.train]) >= _FOLDS).sum() < 2:
        return None
    flat = full.on_pair(plane.titles) if plane.kind == "slice" else scene.problem
    scores = [lab.job(problem.key.then("yardstick"), _auc, problem) for problem in (flat, full)]
    return lab.job(flat.key.then("shortfall"), _sentence, *scores)


def _auc(problem: Problem) -> float:
    y = problem.dataset.y
    rows = stratified_sample(problem.split.train, y, _MOST_ROWS, problem.seed, floor=100)
    rows = rows[np.bincount(y[rows])[y[rows]] >= _FOLDS]
    scores = np.zeros((len(rows), len(problem.dataset.classes)))
    for fit, held in StratifiedKFold(_FOLDS, shuffle=True, random_state=problem.seed).split(rows, y[rows]):
        scores[held] = train(problem, _YARDSTICK, rows[fit]).probabilities(problem.rows(rows[held]))
    return macro_auc_influence(y[rows, None] == np.arange(scores.shape[1]), scores)[0]


def _sentence(two: float, every: float) -> str:
    return (
        f"These two score AUC {wording.number(two)}; all columns score {wording.number(every)} "
        "(a forest, cross-validated on training rows)."
    )
