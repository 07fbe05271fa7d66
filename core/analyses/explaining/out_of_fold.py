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
from ...models.families.trees import TREE
from ...problems.problem import Problem
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority

MOST_COLUMNS, MOST_ROWS = 100, 2000  # a table that has more of both is scored in two folds


def start_scores_to_search(
    comparison: Comparison, models: Sequence[ModelRun], job_cache: JobCache
) -> list[Job[Predictions]]:
    """Starts the out-of-fold scores among which segments and doubted labels are sought.

    On a wide and long table, fitting every fold would be most of an explanation's work, so a model gets two unless it
    is simpler than a tree, and therefore quick. The simplest model always gets every fold: a model of two folds has
    learnt from fewer rows, and by itself would doubt many right labels. A segment's figures still come from the
    board's own models.
    """
    problem = comparison.problem
    is_large = problem.dataset.features.shape[1] > MOST_COLUMNS and len(problem.split.train) > MOST_ROWS
    are_fitted = comparison.experiment.decision.learns_threshold  # the rule picked its threshold on them
    if not is_large or are_fitted or len(problem.split.folds) <= 2:
        return start_out_of_fold(comparison, models, job_cache)
    merged, complexities = (
        in_two_folds(problem),
        [model.spec.classifier.complexity if model.spec else 0 for model in models],
    )
    problems = [merged if complexity >= TREE.complexity else problem for complexity in complexities]
    problems[int(np.argmin(complexities))] = problem
    return _start(problems, models, job_cache)


def start_out_of_fold(
    comparison: Comparison, models: Sequence[ModelRun], job_cache: JobCache
) -> list[Job[Predictions]]:
    """Starts scoring the training rows out of fold, with a job for each model.

    There are no jobs where no other rows are left to confirm on.
    """
    return _start([comparison.problem] * len(models), models, job_cache)


def _start(problems: Sequence[Problem], models: Sequence[ModelRun], job_cache: JobCache) -> list[Job[Predictions]]:
    jobs = [
        start_predictions(problem, model.estimator_spec, job_cache, priority=Priority.LONG)
        for problem, model in zip(problems, models, strict=True)
        if model.estimator_spec is not None and problem.split.mode in ("holdout", "file") and problem.split.folds
    ]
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
