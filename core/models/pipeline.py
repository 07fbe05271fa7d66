"""Puts a spec together as one scikit-learn estimator: encode → classify, inside any calibration."""

import math
from dataclasses import replace

from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import StratifiedKFold
from sklearn.pipeline import Pipeline

from ..errors import FitError, counted
from .adapters import Adapter, Squashed
from .classifier import Context
from .encoding import encoder
from .spec import ModelSpec

CALIBRATION_FOLDS = 5
MOST_POLYNOMIAL_COLUMNS = 5000


def assemble(spec: ModelSpec, context: Context) -> BaseEstimator:
    """An unfitted estimator that has `predict_proba`."""
    if spec["calibration"] == "none":
        model = _uncalibrated(spec, context)
        return model if hasattr(model, "predict_proba") else Squashed(model)
    folds = _calibration_folds(context)
    held_out = math.ceil(context.fewest_rows / folds)
    model = _uncalibrated(spec, replace(context, fewest_rows=context.fewest_rows - held_out))
    # With ensemble=False the folds only fit the map; the scores come from one model fitted on all the rows.
    splitter = StratifiedKFold(folds, shuffle=True, random_state=context.seed)
    return CalibratedClassifierCV(model, method=spec["calibration"], cv=splitter, ensemble=False)


def uncalibrated(model: BaseEstimator) -> BaseEstimator:
    """The fitted model inside any calibration or squashing."""
    if isinstance(model, CalibratedClassifierCV):
        return model.calibrated_classifiers_[0].estimator
    return model.estimator_ if isinstance(model, Adapter) else model


def _uncalibrated(spec: ModelSpec, context: Context) -> Pipeline:
    _check_polynomial(spec, context)
    encode = encoder(context.columns, spec["scale"], spec["polynomial"], spec.classifier.sparse)
    return Pipeline([("encode", encode), ("classify", bare_estimator(spec, context))])


def bare_estimator(spec: ModelSpec, context: Context) -> BaseEstimator:
    """The classifier alone, seeded."""
    settings = dict(spec.settings)
    own = {p.name: settings[p.name] for p in spec.classifier.parameters if p.applies(settings)}
    estimator = spec.classifier.estimator(**spec.classifier.arguments(own, context))
    if "random_state" in estimator.get_params(deep=False):
        estimator.set_params(random_state=context.seed)
    return estimator


def _calibration_folds(context: Context) -> int:
    count, label = min((int(n), label) for n, label in zip(context.counts, context.classes, strict=True) if n)
    if count < 2:
        raise FitError(
            f"Too few rows to calibrate: class '{label}' has {counted(count, 'training row')}, and it takes 2. "
            "Set calibration to none, or drop or merge the class."
        )
    return min(CALIBRATION_FOLDS, count)


def _check_polynomial(spec: ModelSpec, context: Context) -> None:
    degree = spec["polynomial"]
    width = math.comb(len(context.columns.numbers) + degree, degree) - 1
    if degree > 1 and width > MOST_POLYNOMIAL_COLUMNS:
        raise FitError(
            f"Polynomial features of degree {degree} would make {width:,} columns, and the limit is "
            f"{MOST_POLYNOMIAL_COLUMNS:,}. Lower the degree, or use fewer columns."
        )
