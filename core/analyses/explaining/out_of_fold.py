"""Scores the training rows with models that did not see them, so that segments and doubts can be sought there."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from ...comparison.comparison import Comparison
from ...comparison.model_run import ModelRun
from ...data.splits import Fold
from ...fitting.predictions import Predictions
from ...fitting.scheduling import start_predictions
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority

MOST_COLUMNS, MOST_ROWS = 100, 2000  # a table that has more of both is scored in two folds


def start_scores_to_search(
    comparison: Comparison, models: Sequence[ModelRun], job_cache: JobCache
) -> list[Job[Predictions]]:
    """Starts the out-of-fold scores among which segments and doubted labels are sought.

    A wide and long table gets two folds, since fitting more would be most of an explanation's work. The scores only
    suggest where to look: a segment's figures come from the board's own models.
    """
    problem = comparison.problem
    is_large = problem.dataset.features.shape[1] > MOST_COLUMNS and len(problem.split.train) > MOST_ROWS
    are_fitted = comparison.experiment.decision.rule not in (None, "budget")  # the rule picked its threshold on them
    if is_large and not are_fitted and len(problem.split.folds) > 2:
        problem = in_two_folds(problem)
    return _start(problem, models, job_cache)


def start_out_of_fold(
    comparison: Comparison, models: Sequence[ModelRun], job_cache: JobCache
) -> list[Job[Predictions]]:
    """Starts scoring the training rows out of fold, with a job for each model.

    There are no jobs where no other rows are left to confirm on.
    """
    return _start(comparison.problem, models, job_cache)


def _start(problem: Problem, models: Sequence[ModelRun], job_cache: JobCache) -> list[Job[Predictions]]:
    if problem.split.mode not in ("holdout", "file") or not problem.split.folds:
        return []
    specs = (model.estimator_spec for model in models if model.estimator_spec is not None)
    jobs = [start_predictions(problem, spec, job_cache, priority=Priority.LONG) for spec in specs]
    return jobs if len(jobs) == len(models) else []


def in_two_folds(problem: Problem) -> Problem:
    """The problem with its earlier folds merged into one, and its later folds into another.

    Each is fitted only on rows that all of its parts were fitted on, so groups stay apart and time keeps its order.
    """

    def merged(folds: Sequence[Fold]) -> Fold:
        fitted, held = zip(*folds, strict=True)
        return reduce(np.intersect1d, fitted), np.sort(np.concatenate(held))

    folds = problem.split.folds
    halves = (merged(folds[: len(folds) // 2]), merged(folds[len(folds) // 2 :]))
    return replace(problem, key=problem.key.then("two folds"), split=replace(problem.split, folds=halves))
