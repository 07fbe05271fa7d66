"""A model's error on generated data, split into noise, bias and variance. This runs in the workers."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from ..data.generators import AXES, Generated
from ..models.spec import ModelSpec
from ..problems.problem import Problem
from .training import train

SAMPLES, POINTS = 20, 1000


@dataclass(frozen=True)
class ErrorParts:
    """The noise, bias and variance in a model's error.

    They add up to the Brier score that the model gets on new rows, on average over training sets.
    """

    noise: float
    bias: float  # squared
    variance: float


def split_error(truth: np.ndarray, scores: np.ndarray) -> ErrorParts:
    """Splits the error of several fits into noise, bias and variance (Geman and others, 1992).

    `truth` has the true probabilities by point and class, and `scores` has each fit's.
    """
    scale = 1 / len(truth) / (2 if truth.shape[1] == 2 else 1)  # with two classes, the Brier score counts one
    variance = float(scores.var(axis=0, ddof=1).sum())
    # The mean of so few fits still holds a part of their variance, which is no bias.
    bias = float(((scores.mean(axis=0) - truth) ** 2).sum()) - variance / len(scores)
    return ErrorParts(scale * float((truth * (1 - truth)).sum()), scale * max(bias, 0), scale * variance)


def error_parts(problem: Problem, source: Generated, spec: ModelSpec) -> ErrorParts:
    """Measures a model's noise, bias and variance by fitting it on fresh training sets from the generator.

    Each set has as many rows of each class as the board's.
    """
    dataset, rng = problem.dataset, np.random.default_rng([problem.seed, 2])
    counts = np.bincount(dataset.y[problem.split.train], minlength=source.classes)

    def drawn(sizes: np.ndarray) -> tuple[pd.DataFrame, np.ndarray]:
        points, y = source.draw(sizes, rng)
        columns = {name: rng.normal(size=len(y)) for name in dataset.features} | dict(zip(AXES, points.T, strict=True))
        return pd.DataFrame(columns), y

    points, _ = drawn(np.ceil(source.counts * POINTS / source.rows).astype(int))
    scores = []
    for _ in range(SAMPLES):
        features, y = drawn(counts)
        rows = np.arange(len(y))
        split = replace(problem.split, train=rows, groups=None)
        fresh = replace(problem, dataset=replace(dataset, features=features, y=y), split=split)
        scores.append(train(fresh, spec, rows).probabilities(points))
    return split_error(source.probabilities(points[list(AXES)].to_numpy()), np.array(scores))
