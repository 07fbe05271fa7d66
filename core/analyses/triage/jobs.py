"""Triage's fits, one fold at a time so that a budget can stop between them. They run in the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...fitting.predictions import Request, Scored, fitted_folds, in_row_order, start_predictions
from ...fitting.problem import Problem
from ...models.spec import ModelSpec
from ...runtime.background import Budget
from ...runtime.jobs import JobCache
from ...runtime.tasks import Priority
from ..explaining.importance import auc_losses

SHUFFLED_ROWS = 600  # at least, in each fold


def out_of_fold(
    tasks: Sequence[tuple[Problem, ModelSpec]], job_cache: JobCache, budget: Budget
) -> Iterator[tuple[int, np.ndarray | str]]:
    """Cross-validates each model on its problem, for as long as the budget lasts.

    As soon as a task is complete, it yields its position with its scores for the held-out rows, or why it has none.
    """
    folds = tasks[0][0].split.folds
    jobs = (
        start_predictions(problem, spec, Request(fold), job_cache)
        for problem, spec in ((_packed(problem), spec) for problem, spec in tasks)
        for fold in range(len(folds))
    )
    done: dict[int, list[Scored | str]] = {}
    for position, job in budget.each(jobs, job_cache.workers.width):
        parts = done.setdefault(task := position // len(folds), [])
        parts.append(job.error or job.result().held_out[0])
        if len(parts) == len(folds):
            errors = sorted(part for part in parts if isinstance(part, str))
            yield task, errors[0] if errors else in_row_order([part for part in parts if isinstance(part, Scored)])


def _packed(problem: Problem) -> Problem:
    """Only the rows that the folds use, since every job carries a copy to its worker."""
    rows, split = problem.split.train, problem.split
    dataset = replace(problem.dataset, features=problem.rows(rows), y=problem.dataset.y[rows], labels=None)
    folds = tuple((np.searchsorted(rows, fit), np.searchsorted(rows, held)) for fit, held in split.folds)
    split = replace(split, train=np.arange(len(rows)), scored=rows[:0], test=rows[:0], folds=folds)
    groups = None if split.groups is None else split.groups[rows]
    return replace(problem, key=problem.key.then("packed"), dataset=dataset, split=replace(split, groups=groups))


def importances(
    problem: Problem, spec: ModelSpec, classes: np.ndarray, names: Sequence[str], job_cache: JobCache, budget: Budget
) -> pd.DataFrame:
    """For each fold that the budget allows, the AUC that is lost when each column is shuffled in the held-out rows."""
    key = problem.key.then("importance", str(spec), names, classes.tolist())
    arguments = (_packed(problem), spec, classes, names)
    jobs = (
        job_cache.job(key.then(fold), _fold_losses, *arguments, fold, priority=Priority.BACKGROUND, fits=2)
        for fold in range(len(problem.split.folds))
    )
    done = sorted((fold, job.result()) for fold, job in budget.each(jobs, job_cache.workers.width) if not job.error)
    return pd.DataFrame([losses for _, losses in done], columns=list(names), dtype=float).dropna()


def _fold_losses(
    problem: Problem, spec: ModelSpec, classes: np.ndarray, names: Sequence[str], fold: int
) -> list[float]:
    trained, held = next(fitted_folds(problem, spec, Request(fold)))
    return auc_losses(problem, trained, rows=held, classes=classes, names=names, wanted=SHUFFLED_ROWS)["loss"].tolist()
