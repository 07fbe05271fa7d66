"""Cross-validates a model inside each of its folds, so that a choice can be made for a fold without the fold's rows."""

import numpy as np

from ..data.parts import Rows, make_folds
from ..data.splits import Fold
from ..problems.problem import Problem
from .predictions import Scored, in_row_order
from .training import EstimatorSpec, train

INNER_FOLDS = 4


def inner_folds(problem: Problem) -> list[list[Fold]]:
    """For each of the problem's folds, the folds inside the rows that fit it. There are none where those are too few.

    With the usual five folds, the other four serve. The model that leaves out two folds then scores each for the other,
    which halves the fits.
    """
    split, y = problem.split, problem.dataset.for_splitting.y
    rows = Rows(y, times=split.groups) if split.in_time else Rows(y, groups=split.groups)
    found = []
    for index, (outer, _) in enumerate(split.folds):
        if len(split.folds) == INNER_FOLDS + 1 and not split.in_time:
            others = split.folds[:index] + split.folds[index + 1 :]
            folds = [(np.intersect1d(fit, outer), np.intersect1d(held, outer)) for fit, held in others]
        else:
            folds = [(outer[fit], outer[held]) for fit, held in make_folds(rows.take(outer), INNER_FOLDS, problem.seed)]
        found.append([(fit, held) for fit, held in folds if len(held) and len(np.unique(problem.dataset.y[fit])) > 1])
    return found


def inner_scores(problem: Problem, spec: EstimatorSpec) -> tuple[Scored | None, ...]:
    """For each fold, out-of-fold scores for the rows that fit it, from models that never saw the fold's own rows.

    A fold with no folds inside it has None.
    """
    nested = inner_folds(problem)
    alike: dict[bytes, list[tuple[int, Fold]]] = {}
    for outer, folds in enumerate(nested):
        for fold in folds:
            alike.setdefault(fold[0].tobytes(), []).append((outer, fold))
    parts: list[list[Scored]] = [[] for _ in nested]
    for uses in alike.values():
        _, (fit, _) = uses[0]
        trained = train(problem, spec, fit)
        for outer, (_, held) in uses:
            parts[outer].append(Scored(held, trained.probabilities(problem.rows(held))))
    return tuple(
        Scored(np.sort(np.concatenate([each.rows for each in part])), in_row_order(part)) if part else None
        for part in parts
    )
