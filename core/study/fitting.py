"""Fitting one model and scoring rows with it. This runs in the workers."""

import pickle
import time
import warnings
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import ConvergenceWarning
from sklearn.pipeline import Pipeline

from ..data.sampling import stratified_sample
from ..errors import FitError
from ..models.adapters import Squashed
from ..models.classifier import Context
from ..models.encoding import PROJECTED, encoder, projector
from ..models.pipeline import assemble, uncalibrated
from ..models.spec import ModelSpec
from .problem import Problem

Recipe: TypeAlias = ModelSpec | BaseEstimator  # Python callers may bring an estimator of their own

MOST_TRAINING_SCORES = 5000
CHUNK_CELLS = 2_000_000


@dataclass(frozen=True, eq=False)
class Trained:
    estimator: BaseEstimator
    rows: np.ndarray  # the rows that fitted it
    codes: np.ndarray  # the class behind each of the estimator's columns
    classes: int
    spec: ModelSpec | None  # as fitted, after any rescue
    notes: tuple[str, ...] = ()

    def probabilities(self, features: pd.DataFrame, estimator: BaseEstimator | None = None) -> np.ndarray:
        """A column for every class; 0 for one that the training rows lacked. `estimator` may be a part of this one."""
        estimator = self.estimator if estimator is None else estimator
        scores = np.zeros((len(features), self.classes))
        step = max(100, CHUNK_CELLS // max(features.shape[1], 50))
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for start in range(0, len(features), step):
                scores[start : start + step, self.codes] = estimator.predict_proba(features.iloc[start : start + step])
        if not np.isfinite(scores).all():
            raise FitError("Its scores overflowed. Switch scaling on, or try milder settings.")
        return scores.clip(0, 1)


@dataclass(frozen=True, eq=False)
class Fit:
    """A model's probabilities. Every count, curve and cost derives from these."""

    scores: np.ndarray  # for the split's scored rows
    train_rows: np.ndarray  # the training rows, or a sample of them
    train_y: np.ndarray
    train_scores: np.ndarray
    notes: tuple[str, ...]
    seconds: float
    packed: bytes | Trained | None = None  # it passes through the server unopened, from one worker to the next
    squashed: bool = False  # its scores are margins or votes, not probabilities

    @property
    def trained(self) -> Trained:
        assert self.packed is not None, "these scores came from no model"
        return pickle.loads(self.packed) if isinstance(self.packed, bytes) else self.packed


def fit_model(problem: Problem, recipe: Recipe) -> Fit:
    started = time.perf_counter()
    split = problem.split
    trained = train(problem, recipe, split.train)
    if split.mode == "cv":
        scores = out_of_fold(problem, recipe)
    else:
        scores = trained.probabilities(problem.rows(split.scored))
    shown = stratified_sample(trained.rows, problem.dataset.y, MOST_TRAINING_SCORES, problem.seed)
    train_scores = trained.probabilities(problem.rows(shown))
    packed = pickle.dumps(trained) if isinstance(recipe, ModelSpec) else trained
    seconds = time.perf_counter() - started
    squashed = isinstance(after_projection(problem, trained.estimator), Squashed)
    return Fit(scores, shown, problem.dataset.y[shown], train_scores, trained.notes, seconds, packed, squashed)


def out_of_fold(problem: Problem, recipe: Recipe) -> np.ndarray:
    """Scores for the training rows that the folds hold out, in row order, each from a model that never saw it."""
    folds = problem.split.folds
    if not folds:
        raise FitError("There are too few training rows to cross-validate.")
    scores = [train(problem, recipe, fit).probabilities(problem.rows(held)) for fit, held in folds]
    return np.vstack(scores)[np.argsort(np.concatenate([held for _, held in folds]))]


def train(problem: Problem, recipe: Recipe, rows: np.ndarray) -> Trained:
    rescue = recipe.classifier.rescue if isinstance(recipe, ModelSpec) else None
    try:
        return _train(problem, recipe, rows, [])
    except Exception as error:
        if not (rescue and isinstance(error, rescue.error)):
            raise
        return _train(problem, recipe.changed(rescue.settings), rows, [rescue.note])


def _train(problem: Problem, recipe: Recipe, rows: np.ndarray, notes: list[str]) -> Trained:
    dataset = problem.dataset
    spec = recipe if isinstance(recipe, ModelSpec) else None
    if spec and (most := spec.classifier.most_rows) and len(rows) > most:
        available, rows = len(rows), stratified_sample(rows, dataset.y, most, problem.seed)
        notes.append(f"Trained on a stratified sample of {len(rows):,} of the {available:,} rows, to stay quick.")
    # Some libraries insist on the labels 0..K-1, and a fold may lack a class.
    codes, y = np.unique(dataset.y[rows], return_inverse=True)
    if len(codes) < 2:
        raise FitError("The rows of one fold hold only one class. Use fewer folds, or more rows.")
    features = problem.rows(rows)
    estimator = unfitted(problem, recipe, rows, notes)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        estimator.fit(features, y)
    unsettled = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    if spec and spec.classifier.settles_without_mistakes:
        inputs = estimator[0].transform(features) if problem.projection else features
        unsettled = bool((uncalibrated(after_projection(problem, estimator)).predict(inputs) != y).any())
    if spec and unsettled:
        unscaled = spec["scale"] == "none" and not spec.classifier.settles_without_mistakes
        notes.append(spec.classifier.unsettled + (" Scaling is off, the usual cause: switch it on." * unscaled))
    return Trained(estimator, rows, codes, len(dataset.classes), spec, tuple(dict.fromkeys(notes)))


def unfitted(problem: Problem, recipe: Recipe, rows: np.ndarray, notes: list[str]) -> BaseEstimator:
    """The whole pipeline, from the table's columns to probabilities, as it would be fitted on these rows."""
    dataset = problem.dataset
    counts = np.bincount(dataset.y[rows], minlength=len(dataset.classes))
    columns = PROJECTED if problem.projection else dataset.columns
    if isinstance(recipe, ModelSpec):
        model = assemble(recipe, Context(columns, dataset.classes, counts, problem.seed, len(rows), notes))
    else:
        model = _own_estimator(recipe, problem)
    if not problem.projection:
        return model
    project = projector(problem.projection, dataset.columns, int((counts > 0).sum()))
    return Pipeline([("project", project), ("model", model)])


def after_projection(problem: Problem, estimator: BaseEstimator) -> BaseEstimator:
    """The part of a fitted pipeline that takes points on the plane."""
    return estimator[-1] if problem.projection else estimator


def _own_estimator(estimator: BaseEstimator, problem: Problem) -> BaseEstimator:
    """It gets the columns imputed and encoded but not scaled, unless it opens with column steps of its own."""
    model = clone(estimator)
    first = model[0] if isinstance(model, Pipeline) else None
    if not isinstance(first, ColumnTransformer | Pipeline) and not problem.projection:
        model = Pipeline([("encode", encoder(problem.dataset.columns, scale="none")), ("classify", model)])
    return model if hasattr(model, "predict_proba") else Squashed(model)
