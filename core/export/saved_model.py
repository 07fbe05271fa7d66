"""The file in which a fitted model is handed over, and a plain account of what that file holds."""

import copy
import zipfile
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..data.dataset import Dataset
from ..data.roles import many_levels
from ..errors import listing, quoted_names
from ..evaluation.phrases import stake_names
from ..models.decider import Decider
from ..models.internals import forget_row_weights
from ..models.pooling import FEWEST_ROWS
from ..models.spec import ModelSpec
from .libraries import versions
from .predictions import decider_spec
from .schemas import schema_of, shared_schema, training_rows


def to_skops(comparison: Comparison, model_run: ModelRun) -> bytes:
    """The saved model's file. Raises InputError if this model was not fitted here."""
    import skops.io

    return skops.io.dumps(saved_model(comparison, model_run), compression=zipfile.ZIP_DEFLATED)


def saved_model(comparison: Comparison, model_run: ModelRun) -> Decider:
    """The model as it is handed over: with what it needs to answer, and nothing from rows that did not train it."""
    spec = decider_spec(comparison, model_run)
    assert model_run.spec is not None
    model = replace(spec, schema=shared_schema(comparison, model_run.spec)).decider(model_run.fit.result())
    return model.set_params(
        pipeline=_without_fitting_records(model.pipeline),
        versions=versions(["skops", *model_run.spec.packages]),
        contents=contents(comparison, model_run),
    )


def contents(comparison: Comparison, model_run: ModelRun) -> str:
    """What the saved model's file holds of the data, in sentences for the person who is about to share it."""
    spec, problem = model_run.spec, comparison.problem
    assert spec is not None, "only a model that was fitted here can be saved"
    if spec.holds_rows:
        return "This kind of model holds training rows, with their classes, so share it as you would the data."
    if spec.packages:
        return (
            f"This model comes from {listing(spec.packages)}, which must be installed to load it. Boundary Lab cannot "
            "tell whether it holds training rows, so share it as you would the data."
        )
    dataset, rows = problem.dataset, training_rows(problem, spec)
    columns, held = dataset.columns, ["the names of the columns and classes"]
    if columns.numbers:
        held.append("each number's range")
    if comparison.scorer.by_row:
        held.append(f"the average and range of {stake_names(comparison.scorer)}")
    if columns.categories:
        rare = (
            f" (in {quoted_names(columns.pooled)}, only those with at least {FEWEST_ROWS} rows)"
            if columns.pooled
            else ""
        )
        held.append(f"the categories' levels{rare}")
    if columns.texts:
        held.append(f"the words of {quoted_names(columns.texts)}")
    if comparison.prepared.table.shaping.outcomes and schema_of(comparison, dataset.features.index[:0]).steps:
        held.append("the steps' formulas, with any values that they quote")
        held.append(f"the ranges of the columns that those use, and their levels with at least {FEWEST_ROWS} rows")
    in_words = f"{'; '.join(held[:-1])}; and {held[-1]}" if len(held) > 1 else held[0]
    summary = f"Beside what it learnt from the training rows, it holds {in_words}."
    if exposures := list(_exposures(spec, dataset, rows)):
        return f"{summary} It may give away a single row's class, since {'; and '.join(exposures)}. Share it with care."
    return f"{summary} It holds no training row."


def why_pool(comparison: Comparison, model_run: ModelRun) -> str:
    """Says which rare levels would leave the file if the experiment pooled them, as a new one does; empty if none."""
    spec, problem = model_run.spec, comparison.problem
    if spec is None or spec.holds_rows or not comparison.experiment.task.rare_levels_apart:
        return ""
    training = problem.rows(training_rows(problem, spec))
    many = many_levels(comparison.prepared.table, problem.dataset.columns.categories)
    if not (rare := [name for name in many if _has_rare_level(training[name])]):
        return ""
    return (
        f"This experiment comes from an earlier release, which kept the rare levels of {quoted_names(rare)} apart. "
        "Pooling them takes them out of the file. The models are fitted again, so their results can change."
    )


def _exposures(spec: ModelSpec, dataset: Dataset, rows: np.ndarray) -> Iterator[str]:
    """Each way in which a part of the model, once fitted on these rows, can rest on a single one of them."""
    columns, training = dataset.columns, dataset.features.iloc[rows]
    if spec.has_small_leaves:
        yield "a tree's leaf can rest on one row"
    if any(each["calibration"] == "isotonic" for each in (spec, *spec.members)):
        yield "a step of its isotonic calibration can rest on one row"
    if columns.texts:
        yield "a word, such as a name, can come from one row"
    rare = [name for name in columns.categories if name not in columns.pooled and _has_rare_level(training[name])]
    flags = (training[list(columns.numbers)].fillna(0) != 0).sum()
    if rare := [*rare, *flags.index[flags.between(1, FEWEST_ROWS - 1)]]:
        yield f"some values of {quoted_names(rare)} have fewer than {FEWEST_ROWS} training rows"
    counts = np.bincount(dataset.y[rows], minlength=len(dataset.classes))
    if small := [name for name, count in zip(dataset.classes, counts, strict=True) if 0 < count < FEWEST_ROWS]:
        yield f"fewer than {FEWEST_ROWS} training rows are {quoted_names(small)}"
    if len(columns.numbers) >= len(rows):
        yield "it has as many columns as training rows"


def _has_rare_level(values: pd.Series) -> bool:
    return bool((values.value_counts() < FEWEST_ROWS).any())


def _without_fitting_records(pipeline: BaseEstimator) -> BaseEstimator:
    """A copy without the records that rebalancing leaves, which tell each row's class and take no part in predicting.

    Those are the rows that a resampling step picked, and the rows' class weights.
    """
    pipeline = copy.deepcopy(pipeline)
    for part in list(_parts(pipeline, seen=set())):
        forget_row_weights(part)
        if isinstance(part, Pipeline):
            part.steps = [(name, clone(step) if hasattr(step, "fit_resample") else step) for name, step in part.steps]
    return pipeline


def _parts(value: object, seen: set[int]) -> Iterator[object]:
    """Every object inside a fitted model that can predict, at any depth of calibration, voting or wrapping."""
    if id(value) in seen:
        return
    if isinstance(value, list | tuple):
        for item in value:
            yield from _parts(item, seen)
    elif isinstance(value, BaseEstimator) or hasattr(value, "predict_proba"):
        seen.add(id(value))
        yield value
        yield from _parts(list(vars(value).values()), seen)
