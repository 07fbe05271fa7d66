"""Puts a spec together as one scikit-learn estimator: encode → rebalance → classify, inside any calibration."""

import math
from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsOneClassifier, OneVsRestClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import has_fit_parameter

from ..errors import FitError, counted
from .adapters import Adapter, Squashed
from .classifier import Context
from .encoding import TextEncoding, count_encoder, encoder, level_encoder
from .folds import GroupedPipeline
from .projection import Reprojected
from .rebalancing import sampler, weighted
from .reusing import Reusing
from .spec import ModelSpec

CALIBRATION_FOLDS = 5
MOST_POLYNOMIAL_COLUMNS = 5000
NOT_CALIBRATED = "A class has one training row, too few to calibrate on, so costs cannot set a sound threshold."
_HANDED_TO_MEMBERS = ("scale", "polynomial", "rebalance", "multiclass", "text")


def assemble(spec: ModelSpec, context: Context) -> BaseEstimator:
    """Builds the whole unfitted estimator for a spec, from a table's columns to `predict_proba`."""
    if spec["calibration"] == "none" or _too_few_to_calibrate(spec, context):
        model = _uncalibrated(spec, context)
        return model if hasattr(model, "predict_proba") else Squashed(model)
    folds = _calibration_folds(context)
    counts = context.counts - np.ceil(context.counts / folds).astype(int)
    if context.fold_share is not None:
        counts = np.maximum(np.floor(context.counts * context.fold_share + 1e-9).astype(int), context.counts > 0)
    model = _uncalibrated(spec, replace(context, counts=counts))
    if not (hasattr(model, "predict_proba") or hasattr(model, "decision_function")):
        model = Squashed(model)
    # With ensemble=False the folds only fit the map; the scores come from one model fitted on all the rows.
    splitter = context.folds or StratifiedKFold(folds, shuffle=True, random_state=context.seed)
    return CalibratedClassifierCV(model, method=spec["calibration"], cv=splitter, ensemble=False)


def uncalibrated(model: BaseEstimator) -> BaseEstimator:
    """Finds the fitted model inside any calibration, squashing or weighting."""
    if isinstance(model, CalibratedClassifierCV):
        model = model.calibrated_classifiers_[0].estimator
    return model.estimator_ if isinstance(model, Adapter) else model


def takes_groups(spec: ModelSpec) -> bool:
    """Says whether a model, or any of its members, holds back rows by itself, and so must know their groups."""
    return any(has_fit_parameter(each.classifier.estimator, "groups") for each in (spec, *spec.members))


def _uncalibrated(spec: ModelSpec, context: Context) -> Pipeline:
    """Builds the pipeline that encodes, rebalances and classifies."""
    if spec.members:
        return Pipeline([("encode", "passthrough"), ("classify", _committee(spec, context))])
    _check_polynomial(spec, context)
    context = replace(context, tfidf=bool(context.columns.texts) and spec["text"] != "counts")
    steps, chain = [("encode", _encoder(spec, context))], Pipeline
    one_model = spec["multiclass"] == "native" or (context.counts > 0).sum() <= 2
    if context.folds and one_model and takes_groups(spec):
        chain = GroupedPipeline
    if spec["rebalance"] not in ("none", "weights"):
        from imblearn.pipeline import Pipeline as chain  # type: ignore[no-redef]

        step, context = sampler(spec["rebalance"], context, spec.classifier.inputs == "levels")
        if isinstance(steps[0][1], Pipeline):  # imbalanced-learn takes no pipeline as a step
            steps = [("encode", ColumnTransformer([("numbers", steps[0][1], slice(0, None))]))]
        steps.append(("rebalance", step))
    if context.reusing and (context.columns.categories or context.columns.texts):  # numbers alone are quick to encode
        steps[0] = ("encode", Reusing(steps[0][1]))
    return chain([*steps, ("classify", _classifier(spec, context))])


def _encoder(spec: ModelSpec, context: Context) -> BaseEstimator:
    """Builds the encoder that gives a model the kind of inputs which it declares."""
    inputs, columns, scale, degree = spec.classifier.inputs, context.columns, spec["scale"], spec["polynomial"]
    text = TextEncoding(spec["text"], length=spec.classifier.text_length, classes=len(context.classes))
    if inputs == "levels":
        keep_gaps = spec["rebalance"] != "smote" and degree == 1
        step = level_encoder(columns, scale, degree, keep_gaps=keep_gaps, folds=context.folds, text=text)
    elif inputs in ("counts", "mixed"):
        step = count_encoder(columns, scale, degree, bins=spec["n_bins"] if inputs == "counts" else None, text=text)
    else:
        step = encoder(columns, scale, degree, sparse=inputs == "sparse", folds=context.folds, text=text)
    return Reprojected(step, *context.projection) if context.projection else step


def _classifier(spec: ModelSpec, context: Context) -> BaseEstimator:
    """Builds the pipeline's last step, with any class weights and any scheme for many classes."""
    present = context.counts[context.counts > 0]
    scheme = spec["multiclass"] if len(present) > 2 else "native"
    if scheme != "native":
        two = np.sort(present)[:2] if scheme == "ovo" else np.array([present.sum() - present.min(), present.min()])
        context = replace(context, classes=("one side", "the other"), counts=two)
    estimator = spec.classifier.build(dict(spec.settings), context)
    if spec["rebalance"] == "weights":
        estimator = weighted(estimator, context)
    if scheme == "native":
        return estimator
    return OneVsRestClassifier(estimator) if scheme == "ovr" else OneVsOneClassifier(estimator)


def _committee(spec: ModelSpec, context: Context) -> BaseEstimator:
    """Builds a vote from its members.

    Each member is a whole pipeline. A pipeline setting that is changed on the committee applies to them all.
    """
    defaults = ModelSpec(spec.name)
    handed = {name: spec[name] for name in _HANDED_TO_MEMBERS if spec[name] != defaults[name]}
    specs = [member.changed(handed | {"calibration": member["calibration"]}) for member in spec.members]
    members = [(f"{member.name}{at + 1}", assemble(member, context)) for at, member in enumerate(specs)]
    return spec.classifier.build(dict(spec.settings) | {"members": members}, context)


def _too_few_to_calibrate(spec: ModelSpec, context: Context) -> bool:
    """Says whether to skip a calibration that nobody asked for, since a class has one row, and notes it."""
    if spec["calibration"] == spec.default("calibration") and (context.counts == 1).any():
        context.notes.append(NOT_CALIBRATED)
        return True
    return False


def _calibration_folds(context: Context) -> int:
    """How many folds calibration can have. Raises FitError if a class has only one row."""
    count, label = min((int(n), label) for n, label in zip(context.counts, context.classes, strict=True) if n)
    if count < 2:
        raise FitError(
            f"Too few rows to calibrate: class '{label}' has {counted(count, 'training row')}, and it takes 2. "
            "Set calibration to none, or drop or merge the class."
        )
    return min(CALIBRATION_FOLDS, count)


def _check_polynomial(spec: ModelSpec, context: Context) -> None:
    """Raises FitError if polynomial features would make too many columns."""
    degree = spec["polynomial"]
    width = math.comb(len(context.columns.numbers) + degree, degree) - 1
    if degree > 1 and width > MOST_POLYNOMIAL_COLUMNS:
        raise FitError(
            f"Polynomial features of degree {degree} would make {width:,} columns, and the limit is "
            f"{MOST_POLYNOMIAL_COLUMNS:,}. Lower the degree, or use fewer columns."
        )
