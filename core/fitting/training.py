"""Fits one estimator on one set of rows."""

import warnings
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np
import pandas as pd
from sklearn import config_context
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from ..data.dataset import Dataset
from ..data.sampling import stratified_sample
from ..errors import FitError, counted
from ..models.classifier import Context
from ..models.encoding import encoder
from ..models.folds import IndexFolds
from ..models.pipeline import assemble, takes_groups, uncalibrated
from ..models.projection import PROJECTED, projector
from ..models.spec import ModelSpec
from ..problems.problem import Problem
from ..problems.sizing import MODEL_BYTES, most_rows, suited
from .own_models import OwnAdapter, OwnModel

EstimatorSpec: TypeAlias = ModelSpec | OwnModel

CHUNK_CELLS = 2_000_000
FEW_ROWS = 30  # of a class, in a sample


@dataclass(frozen=True, eq=False)
class Plan:
    """An estimator that is ready to fit, and what to fit it on."""

    model: BaseEstimator  # all of the pipeline that follows any projection
    rows: np.ndarray
    y: np.ndarray  # 0..K-1: some libraries insist on that, and a fold may lack a class
    codes: np.ndarray  # the dataset's class behind each of those; several label sets can share one
    classes: tuple[str, ...]  # their names
    sets: np.ndarray | None  # under label powerset, the labels behind each of them
    reprojects: bool = False  # it is fitted on the table's rows, so that its folds can fit the projection anew
    groups: np.ndarray | None = None  # the index that its rows must be given, for inner folds to follow


@dataclass(frozen=True, eq=False)
class Trained:
    """A fitted model, with the plan that it was fitted by."""

    estimator: BaseEstimator  # from the table's columns to probabilities
    plan: Plan
    classes: int
    spec: ModelSpec | None  # as fitted, after any rescue
    notes: tuple[str, ...] = ()

    @property
    def model(self) -> BaseEstimator:
        """The part of the estimator that follows any projection."""
        return self.plan.model

    @property
    def rows(self) -> np.ndarray:
        """The rows that the model was fitted on, as positions in the dataset."""
        return self.plan.rows

    @property
    def codes(self) -> np.ndarray:
        """The dataset's class behind each column of the model's own probabilities."""
        return self.plan.codes

    def probabilities(self, features: pd.DataFrame, estimator: BaseEstimator | None = None) -> np.ndarray:
        """Each row's probability of every class of the dataset; 0 for a class that the training rows lacked.

        `estimator` may be a part of the fitted one, to be asked in its place.
        """
        return self.by_class(self.own_probabilities(features, estimator))

    def by_class(self, scores: np.ndarray) -> np.ndarray:
        """Sums the model's own columns of probabilities into a column for each class of the dataset."""
        return (scores @ np.eye(self.classes)[self.codes]).clip(0, 1)

    def own_probabilities(self, features: pd.DataFrame, estimator: BaseEstimator | None = None) -> np.ndarray:
        """Each row's probability of each class or label set that the model was fitted on.

        Raises FitError if any is not finite.
        """
        estimator = self.estimator if estimator is None else estimator
        scores = np.zeros((len(features), len(self.codes)))
        step = max(100, CHUNK_CELLS // max(features.shape[1], 50))
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
            for start in range(0, len(features), step):
                scores[start : start + step] = estimator.predict_proba(features.iloc[start : start + step])
        if not np.isfinite(scores).all():
            raise FitError("Its scores overflowed. Switch scaling on, or try milder settings.")
        scores[~scores.any(axis=1)] = 1 / len(self.codes)  # one-vs-rest, where every sub-model said no
        return scores


def train(problem: Problem, given: EstimatorSpec, rows: np.ndarray, reusing: bool = False) -> Trained:
    """Fits a model on these rows. If that fails in a way that other settings cure, it tries once more with those.

    A caller's model that is already fitted is used as it is. A model that is only to be scored, as one trial of many,
    may be `reusing` the rows that the others encoded.
    """
    if isinstance(given, OwnModel) and given.fitted:
        return _as_it_is(problem, given, rows)
    given = suited(problem, given) if isinstance(given, ModelSpec) else given
    try:
        return _train(problem, given, rows, notes=[], reusing=reusing)
    except Exception as error:
        notes: list[str] = []
        if not isinstance(given, ModelSpec) or (cured := given.rescued(error, notes)) == given:
            raise
        return _train(problem, cured, rows, notes=notes, reusing=reusing)


def _as_it_is(problem: Problem, given: OwnModel, rows: np.ndarray) -> Trained:
    """Wraps a caller's fitted model without fitting it. The `rows` only show what rows are like."""
    if problem.projection or problem.is_pair:
        raise FitError("It is used as it is, so it cannot be refitted on two axes. Choose the map or a slice.")
    model, classes = OwnAdapter.as_it_is(given, problem.dataset), problem.dataset.classes
    known = tuple(classes[code] for code in model.codes)
    plan = Plan(model, rows, problem.dataset.y[rows], codes=model.codes, classes=known, sets=None)
    return Trained(model, plan, classes=len(classes), spec=None, notes=tuple(model.notes))


def _train(problem: Problem, given: EstimatorSpec, rows: np.ndarray, notes: list[str], reusing: bool) -> Trained:
    """Makes one attempt at fitting a model, and adds a note if it did not converge."""
    spec = given if isinstance(given, ModelSpec) else None
    project = fitted_projection(problem, rows)
    plan = planned(problem, given, rows, notes=notes, project=project, reusing=reusing)
    estimator = plan.model if project is None else Pipeline([("project", project), ("model", plan.model)])
    inputs = problem.rows(plan.rows)
    if plan.groups is not None and spec:
        inputs = inputs.set_axis(plan.groups)
    elif isinstance(plan.model, OwnAdapter):
        plan.model.groups = plan.groups
    if project is not None and not plan.reprojects:
        inputs = project.transform(inputs)
    # Workers skip scikit-learn's check of parameters, but another package's ranges may hold values that fail it.
    checking = config_context(skip_parameter_validation=False if spec and spec.packages else None)
    with checking, warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", ConvergenceWarning)
        plan.model.fit(inputs, plan.y)
    if isinstance(plan.model, OwnAdapter):
        notes[:0] = plan.model.notes
    not_converged = any(issubclass(warning.category, ConvergenceWarning) for warning in caught)
    if spec and spec.classifier.converges_without_mistakes:
        not_converged = bool((uncalibrated(plan.model).predict(inputs) != plan.y).any())
    if spec and not_converged:
        unscaled = spec["scale"] == "none" and not spec.classifier.converges_without_mistakes
        advice = " Scaling is off, the usual cause: switch it on." if unscaled else ""
        notes.append(spec.classifier.not_converged + advice)
    return Trained(estimator, plan, classes=len(problem.dataset.classes), spec=spec, notes=tuple(dict.fromkeys(notes)))


def fitted_projection(problem: Problem, rows: np.ndarray) -> Pipeline | None:
    """Fits the problem's projection, if it has one.

    It takes all these rows, even where a model gets a sample, so that every card has the same axes.
    """
    if problem.projection is None:
        return None
    y = problem.dataset.y[rows]
    return projector(problem.projection, problem.dataset.columns, len(np.unique(y))).fit(problem.rows(rows), y)


def by_powerset(problem: Problem, given: EstimatorSpec) -> bool:
    """Whether a model learns several labels at once, by taking each set of labels for one class."""
    return problem.dataset.labels is not None and isinstance(given, ModelSpec) and given["multilabel"] == "powerset"


def planned(
    problem: Problem,
    given: EstimatorSpec,
    rows: np.ndarray,
    notes: list[str],
    project: Pipeline | None,
    reusing: bool = False,
) -> Plan:
    """Builds the unfitted estimator, and picks the rows and class codes to fit it on. It adds to `notes`."""
    dataset, spec = problem.dataset, given if isinstance(given, ModelSpec) else None
    available, split = len(rows), problem.split
    if split.drawn_from:
        available = round(available * split.drawn_from.train / len(split.train))
    if spec and spec.large and spec.classifier.large:
        notes.append(spec.classifier.large.note)
    if spec and (most := most_rows(problem, spec)):
        rows = stratified_sample(rows, dataset.strata, most, problem.seed)
    if len(rows) < available:
        notes.append(_sample_note(dataset, rows, available))
    if spec and dataset.labels and by_powerset(problem, spec):
        rows = _without_lone_sets(dataset.labels.on, spec, rows, notes)
        sets, y = np.unique(dataset.labels.on[rows], axis=0, return_inverse=True)
        codes, counts = sets[:, dataset.labels.names.index(dataset.target)].astype(int), np.bincount(y)
        classes = tuple(" + ".join(np.array(dataset.labels.names)[on]) or "no label" for on in sets)
    else:
        sets = None
        codes, y = np.unique(dataset.y[rows], return_inverse=True)
        classes, counts = dataset.classes, np.bincount(dataset.y[rows], minlength=len(dataset.classes))
    if len(codes) < 2:
        raise FitError("The rows of one fold hold only one class. Use fewer folds, or more rows.")
    columns = PROJECTED if problem.projection else dataset.columns
    context = Context(columns, classes, counts, seed=problem.seed, notes=notes, most_bytes=MODEL_BYTES[problem.sizing])
    present = tuple(name for name, count in zip(classes, counts, strict=True) if count)
    calibrates = bool(spec and spec.calibrates)
    reprojects, groups = calibrates and project is not None, None
    if reprojects:
        context = replace(context, projection=(FrozenEstimator(project), len(rows)))
    has_inner_folds = calibrates or context.columns.many_levels or (spec and takes_groups(spec))
    if problem.split.groups is not None and has_inner_folds:
        groups = problem.split.groups[rows]
        context = _following(context, IndexFolds(in_time=problem.split.in_time, random_state=problem.seed), groups, y)
    if isinstance(given, ModelSpec):
        model = assemble(given, replace(context, reusing=reusing))
    else:
        model = OwnAdapter(given, dataset, None if project else encoder(context.columns, "none", folds=context.folds))
        model.codes = codes
    return Plan(model, rows, y, codes=codes, classes=present, sets=sets, reprojects=reprojects, groups=groups)


def _sample_note(dataset: Dataset, rows: np.ndarray, available: int) -> str:
    """The note that a model was trained on a sample, which names any class that has few rows in it."""
    note = f"Trained on a stratified sample of {len(rows):,} of the {available:,} rows, to stay quick."
    fewest, code = min((int(count), code) for code, count in enumerate(np.bincount(dataset.y[rows])) if count)
    if fewest < FEW_ROWS:
        note += f" It holds only {counted(fewest, 'row')} of '{dataset.shown_classes[code]}'."
    return note


def _following(context: Context, folds: IndexFolds, groups: np.ndarray, y: np.ndarray) -> Context:
    """The context with inner folds that follow the split's groups or dates, and each class's share in them."""
    fewest = np.min([np.bincount(y[fit]) for fit, _ in folds.split(pd.DataFrame(index=groups), y)], axis=0)
    share = np.zeros(len(context.counts))
    share[context.counts > 0] = fewest / np.bincount(y)
    return replace(context, folds=folds, fold_share=share)


def _without_lone_sets(on: np.ndarray, spec: ModelSpec, rows: np.ndarray, notes: list[str]) -> np.ndarray:
    """The rows without any whose label set occurs once, if the model calibrates.

    A class of one row cannot be both fitted and held out, as calibration needs.
    """
    _, which, sizes = np.unique(on[rows], axis=0, return_inverse=True, return_counts=True)
    if sizes.min() > 1 or not spec.calibrates:
        return rows
    notes.append(f"To calibrate, it left out {counted(int((sizes == 1).sum()), 'row')} whose label set occurs once.")
    return rows[sizes[which] > 1]
