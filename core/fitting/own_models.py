"""Estimators that a Python caller brings. Each is given its rows and labels in the form that it expects."""

import secrets
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.compose import ColumnTransformer
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import FeatureUnion, Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from ..data.dataset import Dataset
from ..data.original import Form, Original
from ..errors import FitError, counted, listing
from ..models.adapters import Squashed

Way = Literal["encoded", "raw", "text", "projected"]

UNSEEN = "Used as it is. We cannot know which rows it has seen: if these are among them, its figures flatter it."


@dataclass(frozen=True, eq=False)
class OwnModel:
    estimator: BaseEstimator
    original: Original
    fitted: bool  # it is used as it is, and never fitted
    features: tuple[str, ...] | None = None  # where the user has named them
    token: str = field(default_factory=secrets.token_hex)


def kind_of(estimator: Any) -> str:
    """The name of the classifier inside any pipeline, search or freezing."""
    if isinstance(estimator, Pipeline) and estimator.steps:
        return kind_of(estimator.steps[-1][1])
    inner = isinstance(estimator, FrozenEstimator) or (hasattr(estimator, "scoring") and hasattr(estimator, "refit"))
    return kind_of(estimator.estimator) if inner and hasattr(estimator, "estimator") else type(estimator).__name__


def _first_steps(estimator: Any) -> Iterator[Any]:
    """Those that are handed the rows, through pipelines, unions, searches, calibrations and votes."""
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


def _takes_texts(estimator: Any) -> bool:
    tags = [get_tags(step).input_tags for step in _first_steps(estimator) if isinstance(step, BaseEstimator)]
    return any(each.string and not each.two_d_array for each in tags)


def _picked(estimator: Any) -> list[Any]:
    """The names and positions of the columns that it picks."""
    steps = (step for step in _first_steps(estimator) if isinstance(step, ColumnTransformer))
    picks = (columns for step in steps for _, how, columns in step.transformers if how != "drop")
    return [each for columns in picks for each in (columns if pd.api.types.is_list_like(columns) else [columns])]


def _ways(estimator: Any) -> list[Way]:
    """Code of the user's own may pick columns or expect numbers, so it is tried both ways."""
    steps = list(_first_steps(estimator))
    if _takes_texts(estimator):
        return ["text"]
    if any(isinstance(step, ColumnTransformer) for step in steps):
        return ["raw"]
    nested = isinstance(estimator, Pipeline) and isinstance(estimator.steps[0][1], Pipeline)
    transformers = [step for step in steps if hasattr(step, "transform")]
    custom = any(
        isinstance(s, FunctionTransformer) or not type(s).__module__.startswith("sklearn") for s in transformers
    )
    return ["raw", "encoded"] if custom or nested else ["encoded", "raw"]


def text_column(own: OwnModel, names: Sequence[str]) -> str:
    table = own.original.table
    words = [name for name in names if table.frame[name].dtype.kind not in "fM"]
    for found in (names, [name for name in words if table.column(name).kind == "text"], words):
        if len(found) == 1:
            return found[0]
    raise FitError(
        f"It takes one column of text, and it is not clear which of {listing(names)}. Name it in `features`."
    )


def columns_of(own: OwnModel, others: Sequence[str]) -> list[str]:
    """Those that a fitted model takes. `others` are all but the target and any scores."""
    offered = list(own.features or others)
    if _takes_texts(own.estimator):
        return [text_column(own, offered)]
    if (wanted := getattr(own.estimator, "feature_names_in_", None)) is None:
        return offered
    names = (own.original.names.get(name) for name in wanted)
    return [name for name in names if name is not None and name in set(others)]


def _others(own: OwnModel, dataset: Dataset) -> list[str]:
    taken = {dataset.target, *dataset.score_columns, *(dataset.labels.names if dataset.labels else ())}
    return [name for name in own.original.table.frame if name not in taken]


def class_codes(model: Any, labels: pd.Series, dataset: Dataset) -> np.ndarray:
    """The dataset's class for each of the model's `classes_`."""
    firsts = ~labels.duplicated().to_numpy()
    codes: dict[Any, int] = {name: code for code, name in enumerate(dataset.classes)}
    codes |= dict(zip(labels[firsts].tolist(), dataset.y[firsts].tolist(), strict=True))
    found = [codes.get(label, codes.get(label_text(label))) for label in np.asarray(model.classes_).tolist()]
    if None in found:
        raise FitError(
            f"Its classes are {listing(map(repr, np.asarray(model.classes_).tolist()))}, and those of "
            f"'{dataset.target}' are {listing(map(repr, dataset.classes))}. Give the labels that it was fitted on."
        )
    return np.array(found)


def label_text(label: object) -> str:
    return f"{label:.15g}" if isinstance(label, float) else str(label)


class OwnAdapter(BaseEstimator):
    """From the board's features to a column of probabilities for each of `codes`."""

    def __init__(self, own: OwnModel, dataset: Dataset, encoder: BaseEstimator | None = None) -> None:
        """Without an `encoder`, an estimator that is yet to be fitted is given a projection's axes."""
        self.own, self.dataset, self.encoder = own, dataset, encoder
        self.codes = np.empty(0, int)
        self.groups: np.ndarray | None = None  # the index that the encoder's own folds follow
        self.notes: list[str] = []
        self._names: list[str] = []
        self._form: Form | None = None

    @classmethod
    def as_it_is(cls, own: OwnModel, dataset: Dataset) -> Self:
        adapter, model = cls(own, dataset), own.estimator
        adapter._names, adapter.notes = columns_of(own, _others(own, dataset)), [UNSEEN]
        if _takes_texts(model):
            adapter._form = "series"
        elif hasattr(model, "n_features_in_") and not hasattr(model, "feature_names_in_"):
            adapter._form = "array"
        adapter._take(model, class_codes(model, own.original.labels(dataset), dataset))
        return adapter

    def fit(self, inputs: Any, y: np.ndarray) -> Self:
        """`y` holds places among `codes`. If no way of giving it the rows works, the first one's error is raised."""
        failures = []
        for way in _ways(self.own.estimator) if self.encoder is not None else ["projected"]:
            try:
                return self._fit(way, inputs, y)
            except Exception as error:
                failures.append(error)
        raise failures[0]

    def _fit(self, way: str, inputs: Any, y: np.ndarray) -> Self:
        own, dataset, model = self.own, self.dataset, clone(self.own.estimator)
        self._names, self._form = self._raw_columns(way), "series" if way == "text" else None
        if way == "encoded":
            model = Pipeline([("encode", clone(self.encoder)), ("classify", model)])
            inputs = inputs if self.groups is None else inputs.set_axis(self.groups)
        firsts = np.unique(dataset.y, return_index=True)[1][np.searchsorted(np.unique(dataset.y), self.codes)]
        labels = np.asarray(own.original.labels(dataset).iloc[firsts].infer_objects().tolist())
        try:
            model.fit(self._inputs(inputs), labels[y])
        except ValueError as error:
            if "Invalid classes inferred" not in str(error):  # XGBoost takes no labels but 0, 1, 2…
                raise
            model.fit(self._inputs(inputs), (labels := np.arange(len(labels)))[y])
        places = {label: place for place, label in enumerate(labels.tolist())}
        self._take(model, self.codes[[places[label] for label in np.asarray(model.classes_).tolist()]], self.codes)
        self.notes = [f"Refitted: a clone was fitted here, on {counted(len(y), 'row')}."]
        if hasattr(own.estimator, "classes_"):
            self.notes.append("To judge your fitted one as it is, use evaluate, or wrap it in FrozenEstimator.")
        if extra := [name for name in self._names if name not in dataset.features and name in self._picked_names]:
            self.notes.append(f"It picks {listing(map(repr, extra))}, which the board's own models are not given.")
        return self

    @property
    def _picked_names(self) -> set[str | None]:
        return {self.own.original.names.get(each) for each in _picked(self.own.estimator) if isinstance(each, str)}

    def _raw_columns(self, way: str) -> list[str]:
        """The features, and any other columns that it names. One that picks by position gets them all."""
        own, features = self.own, list(self.dataset.features)
        if way != "raw":
            return [text_column(own, features)] if way == "text" else []
        others = list(own.features or _others(own, self.dataset))
        if any(not isinstance(each, str) and not callable(each) for each in _picked(own.estimator)):
            return others
        wanted = {*features, *self._picked_names}
        return [name for name in _others(own, self.dataset) if name in wanted]

    def _take(self, model: Any, its_codes: np.ndarray, codes: np.ndarray | None = None) -> None:
        self.codes = np.unique(its_codes) if codes is None else codes
        self._mapping = (its_codes[:, None] == self.codes).astype(float)
        self.squashed = not hasattr(model, "predict_proba")
        self._model = Squashed.of_fitted(model) if self.squashed else model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _inputs(self, features: Any) -> Any:
        return self.own.original.rows(features, self._names, self._form) if self._names else features

    def predict_proba(self, features: Any) -> np.ndarray:
        with warnings.catch_warnings():  # made-up rows may hold levels that it has not seen
            warnings.filterwarnings("ignore", "Found unknown categories", UserWarning)
            return np.asarray(self._model.predict_proba(self._inputs(features)), float) @ self._mapping
