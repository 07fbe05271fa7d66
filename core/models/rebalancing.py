"""Evens out the classes. That is a step of the pipeline, so it only ever touches the training rows."""

from dataclasses import replace

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import has_fit_parameter

from .adapters import Weighted
from .classifier import Context

SMOTE_NEIGHBOURS = 5
NO_WEIGHTS = "This model takes no class weights, so it is not rebalanced. Over- or undersample instead."


def weighted(estimator: BaseEstimator, context: Context) -> BaseEstimator:
    """Makes an estimator give every class the same total weight. If it takes no weights, a note says so."""
    if "class_weight" in estimator.get_params(deep=False):
        return estimator.set_params(class_weight="balanced")
    if has_fit_parameter(estimator, "sample_weight"):
        return Weighted(estimator)
    context.notes.append(NO_WEIGHTS)
    return estimator


def sampler(method: str, context: Context, coded_levels: bool) -> tuple[BaseEstimator, Context]:
    """Builds the resampling step, and the context that describes the rows which the classifier after it will see.

    With `coded_levels`, the first columns are category codes, between which SMOTE must not interpolate.
    """
    from imblearn import over_sampling, under_sampling

    present = context.counts > 0
    fewest, seed = int(context.counts[present].min()), context.seed
    if method == "undersample":
        return under_sampling.RandomUnderSampler(random_state=seed), replace(context, counts=present * fewest)
    after = replace(context, counts=present * context.counts.max())
    rarest = context.classes[int(np.flatnonzero(context.counts == fewest)[0])]
    if method == "smote" and fewest == 1:
        context.notes.append(f"SMOTE needs two rows of '{rarest}' to draw between, so rows are copied instead.")
    if method == "oversample" or fewest == 1:
        return over_sampling.RandomOverSampler(random_state=seed), after
    if fewest <= SMOTE_NEIGHBOURS:
        context.notes.append(f"SMOTE uses fewer neighbours than its usual 5, since '{rarest}' has so few rows.")
    settings = {"k_neighbors": min(SMOTE_NEIGHBOURS, fewest - 1), "random_state": seed}
    columns = context.columns
    if not (coded_levels and columns.categories):
        return over_sampling.SMOTE(**settings), after
    if columns.numbers or columns.texts:
        return over_sampling.SMOTENC(list(range(len(columns.categories))), **settings), after
    return over_sampling.SMOTEN(**settings), after
