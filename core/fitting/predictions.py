"""One model's scores for the training rows, each from a fold that did not see it.

No cost or metric enters, so changing those refits nothing.
"""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.sampling import stratified_sample
from ..problems.problem import Problem
from .fit import Fit, Repeat, fit_fold, fold_of, label_scores
from .training import EstimatorSpec

MOST_TRAINING_SCORES = 2000


@dataclass(frozen=True, eq=False)
class Scored:
    """Some rows of the dataset, with a model's probability of each class for each."""

    rows: np.ndarray
    scores: np.ndarray


@dataclass(frozen=True, eq=False)
class Predictions:
    """The scores of a model's folds, without the fitted models. They are small, so many can be kept."""

    held_out: tuple[Scored, ...]
    training: tuple[Scored, ...] = ()  # for a search, a sample of the rows that fitted each fold
    rows: int = 0  # that fitted each fold's model, on average
    notes: tuple[str, ...] = ()
    seconds: float = 0.0


def in_row_order(folds: Sequence[Scored]) -> np.ndarray:
    """The scores of these folds as one array, ordered by row."""
    return np.vstack([fold.scores for fold in folds])[np.argsort(np.concatenate([fold.rows for fold in folds]))]


def gathered(problem: Problem, *folds: Fit) -> Predictions:
    """The held-out scores of a fit for each of the problem's folds."""
    return _collected(problem, folds, with_training=False)


def gathered_with_training(problem: Problem, *folds: Fit) -> Predictions:
    """The folds' held-out scores, with their scores on rows that fitted them, by which overfitting shows."""
    return _collected(problem, folds, with_training=True)


def cross_validate(problem: Problem, spec: EstimatorSpec, share: float, reusing: bool = False) -> Predictions:
    """Fits and scores every fold in one call, on a `share` of its rows, and lets each model go.

    It suits a search, which tries too many models to keep them. If it is `reusing` the rows that earlier trials
    encoded, its `seconds` understate what the model would take by itself.
    """
    folds = range(max(len(problem.split.folds), 1))  # with none, `fit_fold` says why
    fits = (fit_fold(problem, spec, fold, share=share, pack=False, reusing=reusing) for fold in folds)
    return _collected(problem, fits, with_training=True)


def _collected(problem: Problem, folds: Iterable[Fit], with_training: bool) -> Predictions:
    """Gathers the folds' scores, notes and times, taking one fit at a time so that its model can be let go."""
    held_out, training, sizes, seconds = [], [], [], 0.0
    notes: tuple[str, ...] = ()
    for index, fit in enumerate(folds):
        held_out.append(Scored(fold_of(problem, index)[1], fit.scores))
        if with_training:
            training.append(_on_training_rows(problem, fit))
        sizes.append(fit.rows)
        notes, seconds = _with_new_notes(notes, fit.notes), seconds + fit.seconds
    return Predictions(
        tuple(held_out), tuple(training), rows=round(float(np.mean(sizes))), notes=notes, seconds=seconds
    )


def _on_training_rows(problem: Problem, fit: Fit) -> Scored:
    """A fold's scores for a sample of the rows that fitted it."""
    trained = fit.trained
    rows = stratified_sample(trained.rows, problem.dataset.y, MOST_TRAINING_SCORES, problem.seed)
    precision = np.float32 if len(problem.dataset.classes) > 10 else float  # a search keeps many
    return Scored(rows, trained.probabilities(problem.rows(rows)).astype(precision))


def _with_new_notes(known: tuple[str, ...], notes: Sequence[str]) -> tuple[str, ...]:
    """The known notes, followed by those of a further fit that say something new.

    A note that begins as a known one does differs only in its numbers, and adds nothing.
    """
    beginnings = {note[:8] for note in known}
    return (*known, *(note for note in notes if note[:8] not in beginnings))


def out_of_fold(whole: Fit, folds: Predictions) -> Fit:
    """The model that was fitted on all the training rows, judged by the scores of its folds."""
    notes, seconds = _with_new_notes(whole.notes, folds.notes), whole.seconds + folds.seconds
    return replace(whole, scores=in_row_order(folds.held_out), notes=notes, seconds=seconds)


def score_repeat(problem: Problem, spec: EstimatorSpec) -> Repeat:
    """Fits and scores every fold of one repeat, and lets each model go."""
    started, scores, labels = time.perf_counter(), [], []
    for index, (_, held) in enumerate(problem.split.folds):
        fit = fit_fold(problem, spec, index, pack=False)
        scores.append(Scored(held, fit.scores))
        if problem.dataset.labels:
            labels.append(Scored(held, label_scores(problem.fold(index), spec, fit.trained, fit.scores)))
    return Repeat(in_row_order(scores), in_row_order(labels) if labels else None, time.perf_counter() - started)


def with_further_repeats(fit: Fit, *repeats: Repeat) -> Fit:
    """A cross-validated model with the scores of its further repeats."""
    return replace(fit, repeats=repeats, seconds=fit.seconds + sum(repeat.seconds for repeat in repeats))


def out_of_fold_with_labels(problem: Problem, spec: EstimatorSpec, whole: Fit, *folds: Fit) -> Fit:
    """A model of several labels, judged by its folds. Each fold fits the labels that are not shown."""
    labels = [
        Scored(held, label_scores(problem.fold(index), spec, fit.trained, fit.scores))
        for index, ((_, held), fit) in enumerate(zip(problem.split.folds, folds, strict=True))
    ]
    return replace(out_of_fold(whole, gathered(problem, *folds)), label_scores=in_row_order(labels))
