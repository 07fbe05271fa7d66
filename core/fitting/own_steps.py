"""What the steps of a caller's estimator say about the input that it expects."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags


def kind_of(estimator: Any) -> str:
    """The name of the classifier inside any pipeline, search or freezing."""
    if isinstance(estimator, Pipeline) and estimator.steps:
        return kind_of(estimator.steps[-1][1])
    inner = isinstance(estimator, FrozenEstimator) or (hasattr(estimator, "scoring") and hasattr(estimator, "refit"))
    return kind_of(estimator.estimator) if inner and hasattr(estimator, "estimator") else type(estimator).__name__


def _first_steps(estimator: Any) -> Iterator[Any]:
    """The steps that are first handed the rows, inside any pipelines, unions, searches, calibrations and votes."""
    if isinstance(estimator, Pipeline):
        inner = [step for _, step in estimator.steps if step not in (None, "passthrough")][:1]
    elif isinstance(estimator, FeatureUnion):
        inner = [step for _, step in estimator.transformer_list]
    elif isinstance(members := getattr(estimator, "estimators", None), list):
        inner = [member[1] for member in members]
    else:
        inner = [one] if (one := getattr(estimator, "estimator", None)) is not None else []
    if not inner:
        yield estimator
    for step in inner:
        yield from _first_steps(step)


def takes_texts(estimator: Any) -> bool:
    """Whether an estimator starts with a step that takes a list of texts, such as a vectoriser."""
    tags = [get_tags(step).input_tags for step in _first_steps(estimator) if isinstance(step, BaseEstimator)]
    return any(each.string and not each.two_d_array for each in tags)


def picks_columns(estimator: Any) -> bool:
    """Whether an estimator starts with a ColumnTransformer, which picks its own columns."""
    return any(isinstance(step, ColumnTransformer) for step in _first_steps(estimator))


def picked(estimator: Any, dropped: bool = False) -> list[Any]:
    """The names and positions of the columns that an estimator picks.

    With `dropped`, those that it drops by name are included, since it must be given them too.
    """
    steps = (step for step in _first_steps(estimator) if isinstance(step, ColumnTransformer))
    picks = (columns for step in steps for _, how, columns in step.transformers if dropped or how != "drop")
    return [each for columns in picks for each in (columns if pd.api.types.is_list_like(columns) else [columns])]


def opens_with_own_code(estimator: Any) -> bool:
    """Whether an estimator starts with a custom step or a nested pipeline, whose input cannot be known.

    Such a step may want a frame, numbers or a column of text.
    """
    nested = isinstance(estimator, Pipeline) and isinstance(estimator.steps[0][1], Pipeline)
    transformers = [step for step in _first_steps(estimator) if hasattr(step, "transform")]
    return nested or any(
        isinstance(step, FunctionTransformer) or not type(step).__module__.startswith("sklearn")
        for step in transformers
    )
