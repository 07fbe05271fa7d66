"""One model's scores by fold and row. No cost or metric enters, so changing those refits nothing."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypedDict

import numpy as np

from ..data.sampling import stratified_sample
from ..errors import FitError
from ..models.spec import ModelSpec
from ..runtime.jobs import Job, JobCache, Key
from ..runtime.tasks import Priority
from .problem import Problem
from .sizing import seconds, why_slow
from .training import EstimatorSpec, Trained, train

MOST_TRAINING_SCORES = 2000
FULL_FITS = 120  # an hour, at the usual time limit


@dataclass(frozen=True, eq=False)
class Scored:
    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictions:
    """An entry for each fold that was asked for."""

    held_out: tuple[Scored, ...]
    training: tuple[Scored, ...]  # a sample of the rows that fitted it, if asked for
    rows: int  # that fitted each fold's model, on average
    notes: tuple[str, ...]


def in_row_order(folds: Sequence[Scored]) -> np.ndarray:
    return np.vstack([fold.scores for fold in folds])[np.argsort(np.concatenate([fold.rows for fold in folds]))]


@dataclass(frozen=True)
class Request:
    fold: int | None = None  # None is every fold
    share: float = 1.0  # of each one's rows, that fit
    with_training: bool = False


def fitted_folds(problem: Problem, spec: EstimatorSpec, request: Request) -> Iterator[tuple[Trained, np.ndarray]]:
    """Each fold's model, with the rows that it is to score."""
    if not problem.split.folds:
        raise FitError("There are too few training rows to cross-validate.")
    for fit, held in problem.split.folds if request.fold is None else [problem.split.folds[request.fold]]:
        rows = stratified_sample(fit, problem.dataset.y, round(request.share * len(fit)), problem.seed, floor=2)
        yield train(problem, spec, rows), held


def cross_validate(problem: Problem, spec: EstimatorSpec, request: Request) -> Predictions:
    held_out, training, sizes = [], [], []
    notes: list[str] = []
    compact = request.with_training and len(problem.dataset.classes) > 10  # searches keep many
    precision = np.float32 if compact else float
    for trained, held in fitted_folds(problem, spec, request):
        held_out.append(Scored(held, trained.probabilities(problem.rows(held)).astype(precision)))
        if request.with_training:
            seen = stratified_sample(trained.rows, problem.dataset.y, MOST_TRAINING_SCORES, problem.seed)
            training.append(Scored(seen, trained.probabilities(problem.rows(seen)).astype(precision)))
        sizes.append(len(trained.rows))
        notes += new_notes(trained.notes, notes)
    return Predictions(tuple(held_out), tuple(training), rows=round(float(np.mean(sizes))), notes=tuple(notes))


def new_notes(notes: Sequence[str], known: Sequence[str]) -> list[str]:
    """One that begins as a known one does differs only in its figures, and adds nothing."""
    beginnings = {note[:8] for note in known}
    return [note for note in notes if note[:8] not in beginnings]


def fit_key(problem: Problem, spec: EstimatorSpec) -> Key:
    return problem.key.then("fit", str(spec) if isinstance(spec, ModelSpec) else spec.token)


def start_predictions(
    problem: Problem,
    spec: EstimatorSpec,
    request: Request,
    job_cache: JobCache,
    priority: Priority = Priority.BACKGROUND,
) -> Job[Predictions]:
    key, fits = fit_key(problem, spec).then(request), len(problem.split.folds) if request.fold is None else 1
    return job_cache.job(key, cross_validate, problem, spec, request, **scheduling(problem, spec, priority, fits))


class Scheduling(TypedDict):
    """Arguments of `JobCache.job`."""

    priority: Priority
    fits: int
    cost: float
    advice: str


def scheduling(problem: Problem, spec: EstimatorSpec, priority: Priority, fits: int) -> Scheduling:
    """How a job of so many fits is run. Fits on every row go to the background, with far more time."""
    cost, advice = (seconds(problem, spec), why_slow(problem, spec)) if isinstance(spec, ModelSpec) else (0.0, "")
    if problem.sizing == "full":
        priority, fits = priority if priority == Priority.BACKGROUND else Priority.LONG, FULL_FITS
    return Scheduling(priority=priority, fits=fits, cost=cost, advice=advice)
