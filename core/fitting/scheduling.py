"""Starts fits as jobs. Whoever needs a model or a fold asks here, and so it is fitted once for all of them."""

from typing import TypedDict

from ..models.spec import ModelSpec
from ..problems.problem import Problem
from ..problems.sizing import seconds, why_slow
from ..runtime.jobs import Job, JobCache, Key
from ..runtime.tasks import Priority
from .fit import Fit, Repeat, fit_fold, fit_model, with_training_scores
from .nesting import INNER_FOLDS, inner_scores
from .predictions import (
    Predictions,
    Scored,
    cross_validate,
    gathered,
    gathered_with_training,
    out_of_fold,
    out_of_fold_with_labels,
    score_repeat,
    with_further_repeats,
)
from .training import EstimatorSpec

USUAL_SECONDS = 3  # a fit that is expected to take longer gets more time in proportion
FULL_FITS = 120  # an hour, at the usual time limit
MOST_ROWS_FOR_FOLD_MODELS = 20_000


class Scheduling(TypedDict):
    """The arguments of `JobCache.job` that say how a job is run."""

    priority: Priority
    fits: int
    cost: float
    advice: str


def scheduling(problem: Problem, spec: EstimatorSpec, priority: Priority, fits: int = 1) -> Scheduling:
    """How a job of so many fits is run. Fits on every row go to the background, with far more time."""
    cost, advice = (seconds(problem, spec), why_slow(problem, spec)) if isinstance(spec, ModelSpec) else (0.0, "")
    if problem.sizing == "full":
        priority, fits = priority if priority == Priority.BACKGROUND else Priority.LONG, FULL_FITS
    else:
        fits *= max(1, round(cost / USUAL_SECONDS))
    return Scheduling(priority=priority, fits=fits, cost=cost, advice=advice)


def fit_key(problem: Problem, spec: EstimatorSpec) -> Key:
    """Names a model on a problem. The keys of all that derives from it start from this one."""
    return problem.key.then("fit", spec.for_digests(problem.dataset) if isinstance(spec, ModelSpec) else spec.token)


def start_model(problem: Problem, spec: EstimatorSpec, job_cache: JobCache, priority: Priority) -> Job[Fit]:
    """Fits a model on all the training rows. Under cross-validation, it scores none."""
    return job_cache.job(fit_key(problem, spec), fit_model, problem, spec, **scheduling(problem, spec, priority))


def start_fold(problem: Problem, spec: EstimatorSpec, fold: int, job_cache: JobCache, priority: Priority) -> Job[Fit]:
    """Fits a model on one fold of the training rows, and scores the rows that the fold holds out."""
    key = _fold_key(problem, spec, fold)
    return job_cache.job(key, fit_fold, problem, spec, fold, **scheduling(problem, spec, priority))


def find_fold(problem: Problem, spec: EstimatorSpec, fold: int, job_cache: JobCache) -> Job[Fit] | None:
    """The fit of one fold, if it has been made or is under way. It starts nothing."""
    return job_cache.find(_fold_key(problem, spec, fold))


def start_folds(problem: Problem, spec: EstimatorSpec, job_cache: JobCache, priority: Priority) -> list[Job[Fit]]:
    """A job for each fold. Where there are too few rows for folds, one job that fails and says so."""
    folds = range(max(len(problem.split.folds), 1))
    return [start_fold(problem, spec, fold, job_cache=job_cache, priority=priority) for fold in folds]


def start_fold_in_full(problem: Problem, spec: EstimatorSpec, fold: int, job_cache: JobCache) -> Job[Fit]:
    """One fold's fit with its scores on its own training rows, which the explanation of a row needs."""
    fit = start_fold(problem, spec, fold, job_cache=job_cache, priority=Priority.NOW)
    return job_cache.job(fit.key.then("in full"), with_training_scores, problem, fit, priority=Priority.FOLLOW_UP)


def start_predictions(
    problem: Problem, spec: EstimatorSpec, job_cache: JobCache, priority: Priority
) -> Job[Predictions]:
    """A model's out-of-fold scores for the training rows. Those of a search that has ended serve as well."""
    if _models_are_huge(problem):
        return _start_scores_alone(problem, spec, 1.0, job_cache=job_cache, priority=priority)
    key = fit_key(problem, spec).then("predictions")
    if found := job_cache.find(key):
        return found
    if (searched := job_cache.find(_trial_key(problem, spec, 1.0))) and searched.succeeded:
        return searched.then(key, lambda predictions: predictions)
    return job_cache.derived(key, gathered, problem, *start_folds(problem, spec, job_cache, priority=priority))


def start_inner_scores(problem: Problem, spec: EstimatorSpec, job_cache: JobCache) -> Job[tuple[Scored | None, ...]]:
    """A model's scores from the folds inside each fold, in one job that keeps no model."""
    how = scheduling(problem, spec, Priority.NOW, fits=INNER_FOLDS * len(problem.split.folds))
    return job_cache.job(fit_key(problem, spec).then("inner scores"), inner_scores, problem, spec, **how)


def start_fit(problem: Problem, spec: EstimatorSpec, job_cache: JobCache) -> Job[Fit]:
    """A model as the board shows it: fitted on the training rows, with its scores for the scored rows."""
    first = _start_first_repeat(problem, spec, job_cache)
    if not (repeats := start_repeats(problem, spec, job_cache)):
        return first
    return job_cache.derived(first.key.then("repeated"), with_further_repeats, first, *repeats, keep=False)


def start_repeats(problem: Problem, spec: EstimatorSpec, job_cache: JobCache) -> list[Job[Repeat]]:
    """A job for each further repeat of a cross-validation. It keeps no model, since only the first is explained."""
    if not problem.split.further_folds:
        return []
    how = scheduling(problem, spec, Priority.NOW, fits=len(problem.split.folds))
    return [
        job_cache.job(fit_key(each, spec).then("scores"), score_repeat, each, spec, **how)
        for each in problem.further_repeats
    ]


def _start_first_repeat(problem: Problem, spec: EstimatorSpec, job_cache: JobCache) -> Job[Fit]:
    """A model fitted on the training rows. Under cross-validation, its scores come from the first folds."""
    whole = start_model(problem, spec, job_cache, priority=Priority.NOW)
    if problem.split.mode != "cv":
        return whole
    key = whole.key.then("out of fold")
    if problem.dataset.labels is None:
        folds = start_predictions(problem, spec, job_cache, priority=Priority.NOW)
        return job_cache.derived(key, out_of_fold, whole, folds, keep=False)
    if found := job_cache.find(key):
        return found
    each = start_folds(problem, spec, job_cache, priority=Priority.NOW)
    how = scheduling(problem, spec, Priority.NOW, fits=len(each))
    return job_cache.job(key, out_of_fold_with_labels, problem, spec, whole, *each, **how)


def start_trial(
    problem: Problem, spec: EstimatorSpec, share: float, job_cache: JobCache, on_board: bool, reusing: bool = False
) -> Job[Predictions]:
    """One setting of a search, cross-validated on a `share` of the training rows.

    The folds of a model that is on the board, or that has been fitted before, are shared with the rest of the app. The
    others are fitted in one job that keeps only their scores, since a search's models would flood the cache. A search
    that plans nothing by its trials' times may have them `reusing` the rows that earlier ones encoded.
    """
    key, folds = _trial_key(problem, spec, share), len(problem.split.folds)
    if found := job_cache.find(key):
        return found
    if share == 1 and not _models_are_huge(problem) and (on_board or find_fold(problem, spec, 0, job_cache)):
        each = start_folds(problem, spec, job_cache, priority=Priority.BACKGROUND)
        how = scheduling(problem, spec, Priority.LONG, fits=folds)
        return job_cache.job(key, gathered_with_training, problem, *each, **how)
    return _start_scores_alone(problem, spec, share, job_cache=job_cache, priority=Priority.BACKGROUND, reusing=reusing)


def _models_are_huge(problem: Problem) -> bool:
    """Whether the server should not be sent a model for each fold. Fitted on every row, one may take a gigabyte."""
    return problem.sizing == "full" and len(problem.split.train) > MOST_ROWS_FOR_FOLD_MODELS


def _start_scores_alone(
    problem: Problem, spec: EstimatorSpec, share: float, job_cache: JobCache, priority: Priority, reusing: bool = False
) -> Job[Predictions]:
    """Cross-validates a model in one job, which sends back the scores and none of the fitted models."""
    how = scheduling(problem, spec, priority, fits=len(problem.split.folds))
    return job_cache.job(_trial_key(problem, spec, share), cross_validate, problem, spec, share, reusing, **how)


def _fold_key(problem: Problem, spec: EstimatorSpec, fold: int) -> Key:
    return fit_key(problem, spec).then("fold", fold)


def _trial_key(problem: Problem, spec: EstimatorSpec, share: float) -> Key:
    return fit_key(problem, spec).then("trial", float(share))
