"""Triage's fits, one fold at a time so that a deadline can stop between them. They run in the workers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from ...fitting.fit import Fit
from ...fitting.predictions import Scored, in_row_order
from ...fitting.scheduling import start_fold
from ...models.spec import ModelSpec
from ...problems.problem import Problem
from ...runtime.background import Deadline
from ...runtime.jobs import Job, JobCache
from ...runtime.tasks import Priority
from ..explaining.importance import auc_losses

SHUFFLED_ROWS = 600  # at least, in each fold


def out_of_fold(
    tasks: Sequence[tuple[Problem, ModelSpec]], job_cache: JobCache, deadline: Deadline
) -> Iterator[tuple[int, np.ndarray | str]]:
    """Cross-validates each model on its problem, until the deadline passes.

    As soon as a task is complete, it yields its position with its scores for the held-out rows, or why it has none.
    """
    folds = tasks[0][0].split.folds
    jobs = (
        start_fold(problem, spec, fold, job_cache=job_cache, priority=Priority.BACKGROUND)
        for problem, spec in ((_packed(problem), spec) for problem, spec in tasks)
        for fold in range(len(folds))
    )
    done: dict[int, list[Scored | str]] = {}
    for position, job in deadline.each(jobs, job_cache.workers.width):
        parts = done.setdefault(task := position // len(folds), [])
        parts.append(job.error or Scored(folds[position % len(folds)][1], job.result().scores))
        if len(parts) == len(folds):
            errors = sorted(part for part in parts if isinstance(part, str))
            yield task, errors[0] if errors else in_row_order([part for part in parts if isinstance(part, Scored)])


def _packed(problem: Problem) -> Problem:
    """Only the rows that the folds use, since every job carries a copy to its worker.

    A problem that has been sized is a board's. It stays as it is, so that its fits are the board's own.
    """
    if problem.sizing != "fixed":
        return problem
    rows, split = problem.split.train, problem.split
    dataset = replace(problem.dataset, features=problem.rows(rows), y=problem.dataset.y[rows], labels=None)
    folds = tuple((np.searchsorted(rows, fit), np.searchsorted(rows, held)) for fit, held in split.folds)
    split = replace(split, train=np.arange(len(rows)), scored=rows[:0], test=rows[:0], folds=folds)
    groups = None if split.groups is None else split.groups[rows]
    return replace(problem, key=problem.key.then("packed"), dataset=dataset, split=replace(split, groups=groups))


def importances(
    problem: Problem,
    spec: ModelSpec,
    classes: np.ndarray,
    names: Sequence[str],
    job_cache: JobCache,
    deadline: Deadline,
) -> pd.DataFrame:
    """For each fold that the deadline allows, the AUC lost when each column is shuffled in the held-out rows."""
    problem = _packed(problem)

    def start(fold: int) -> Job[list[float]]:
        fit = start_fold(problem, spec, fold, job_cache=job_cache, priority=Priority.BACKGROUND)
        key, arguments = fit.key.then("importance", names, classes.tolist()), (problem, fit, classes, names, fold)
        return job_cache.job(key, _fold_losses, *arguments, priority=Priority.BACKGROUND, fits=2)

    jobs = map(start, range(len(problem.split.folds)))
    done = sorted((fold, job.result()) for fold, job in deadline.each(jobs, job_cache.workers.width) if not job.error)
    return pd.DataFrame([losses for _, losses in done], columns=list(names), dtype=float).dropna()


def _fold_losses(problem: Problem, fit: Fit, classes: np.ndarray, names: Sequence[str], fold: int) -> list[float]:
    trained, (_, held) = fit.trained, problem.split.folds[fold]
    return auc_losses(problem, trained, rows=held, classes=classes, names=names, wanted=SHUFFLED_ROWS)["loss"].tolist()
