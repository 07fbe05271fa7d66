"""One model's boundaries on resamples of its training rows. The fits run in the workers."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ..errors import FitError
from ..fitting.training import EstimatorSpec, train
from ..problems.problem import Problem
from .picture import Picture
from .surface import Question, model_grid

RESAMPLES = 20
SIZE = 101


def resampled_rows(problem: Problem, number: int) -> np.ndarray:
    """The training rows of one numbered resample.

    They are drawn with replacement: whole groups where there are groups, and otherwise class by class.
    """
    split, rng = problem.split, np.random.default_rng([problem.seed, number])
    if split.groups is not None and split.design_effect > 1:
        members = list(pd.Series(split.train).groupby(split.groups[split.train]).indices.values())
        return np.sort(split.train[np.concatenate([members[i] for i in rng.integers(0, len(members), len(members))])])
    y = problem.dataset.y[split.train]
    return np.sort(np.concatenate([rng.choice(split.train[y == code], (y == code).sum()) for code in np.unique(y)]))


def resampled_grid(
    problem: Problem, spec: EstimatorSpec, picture: Picture, question: Question, number: int
) -> np.ndarray | None:
    """Fits a model to one resample, and gives its answer at each pixel. None if it cannot be fitted."""
    rows = resampled_rows(problem, number)
    if problem.split.groups is None:  # a row's copies must share a fold when the model is calibrated
        problem = replace(problem, split=replace(problem.split, groups=np.arange(len(problem.dataset.y))))
    try:
        return model_grid(train(problem, spec, rows), picture, question, SIZE)[0]
    except (FitError, ValueError):
        return None
