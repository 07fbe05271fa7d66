"""Adapts the estimators that a Python caller brings, giving each its rows and labels in the form that it expects."""

import secrets
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.pipeline import Pipeline

from ..data.dataset import Dataset
from ..data.original import Form, Original
from ..errors import FitError, counted, listing
from ..models.adapters import Squashed
from .own_steps import opens_with_own_code, picked, picks_columns, takes_texts

Way = Literal["encoded", "raw", "text", "projected"]

PROBED = 300  # rows on which a model is tried out
UNSEEN = "Used as it is. We cannot know which rows it has seen: if these are among them, its figures flatter it."


@dataclass(frozen=True, eq=False)
class OwnModel:
    """An estimator that a Python caller has brought, with the DataFrame that came with it."""

    estimator: BaseEstimator
    original: Original
    fitted: bool  # it is used as it is, and never fitted
    features: tuple[str, ...] | None = None  # where the user has named them
    token: str = field(default_factory=secrets.token_hex)


def _ways(estimator: Any) -> list[Way]:
    """The ways to give an estimator its rows, in the order tried.

    The user's own frame comes first, so that the results are those that they would get themselves.
    """
    if takes_texts(estimator):
        return ["text"]
    if picks_columns(estimator):
        return ["raw"]
    return ["raw", "encoded", "text"] if opens_with_own_code(estimator) else ["raw", "encoded"]


def text_column(own_model: OwnModel, names: Sequence[str]) -> str:
    """The one column, among these, to give a model that takes text. Raises FitError if that is not clear."""
    table = own_model.original.table
    words = [name for name in names if table.frame[name].dtype.kind not in "fM"]
    for found in (names, [name for name in words if table.column(name).kind == "text"], words):
        if len(found) == 1:
            return found[0]
    raise FitError(
        f"It takes one column of text, and it is not clear which of {listing(names)}. Name it in `features`."
    )


def _wants_text(own_model: OwnModel, offered: Sequence[str]) -> bool:
    """Whether a fitted model takes one column of text.

    A model that does not say is shown a few rows: given a frame, it may read the column names as texts.
    """
    model, original = own_model.estimator, own_model.original
    if takes_texts(model):
        return True
    kinds = [original.table.column(name).kind for name in offered]
    if hasattr(model, "n_features_in_") or not (len(kinds) == 1 or "text" in kinds):
        return False
    rows = original.raw.iloc[: len(offered) + 1, [original.places[name] for name in offered]]
    try:
        return len(model.predict(rows)) != len(rows)
    except Exception:
        return True


def columns_of(own_model: OwnModel, others: Sequence[str]) -> tuple[list[str], Form | None]:
    """The columns that a fitted model takes, and the form to give them in if that is not the caller's.

    `others` are all the columns but the target and the scores.
    """
    model, offered = own_model.estimator, list(own_model.features or others)
    if _wants_text(own_model, offered):
        return [text_column(own_model, offered)], "series"
    if (wanted := getattr(model, "feature_names_in_", None)) is None:
        return offered, "array" if hasattr(model, "n_features_in_") and own_model.original.form != "sparse" else None
    return [own_model.original.names[name] for name in wanted if name in own_model.original.names], None


def _awkward_rows(dataset: Dataset) -> pd.DataFrame:
    """The first row with a gap in each column, and with each level: those that a model may refuse."""
    features = dataset.features
    firsts = [*features.isna().to_numpy().argmax(axis=0)]
    for name in dataset.columns.categories:
        firsts += np.flatnonzero(~features[name].duplicated())[:PROBED].tolist()
    return features.iloc[np.unique(firsts)]


def _others(own_model: OwnModel, dataset: Dataset) -> list[str]:
    """The names of the file's columns, less the targets, the scores and any column made from a target."""
    table = own_model.original.table
    taken = {*dataset.targets, *dataset.score_columns, *table.shaping.uses_target(dataset.targets)}
    return [name for name in table.unshaped.frame if name not in taken]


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
    """A model's class label as the text that a table has for it, so that 1.0 is '1'."""
    return f"{label:.15g}" if isinstance(label, float) else str(label)


class OwnAdapter(BaseEstimator):
    """Wraps a caller's estimator, so that it takes the board's features and gives a probability for each of `codes`."""

    def __init__(self, own_model: OwnModel, dataset: Dataset, encoder: BaseEstimator | None = None) -> None:
        """Without an `encoder`, an estimator that is yet to be fitted is given a projection's axes."""
        self.own_model, self.dataset, self.encoder = own_model, dataset, encoder
        self.codes = np.empty(0, int)
        self.groups: np.ndarray | None = None  # the index that the encoder's own folds follow
        self.notes: list[str] = []
        self._names: list[str] = []
        self._form: Form | None = None

    @classmethod
    def as_it_is(cls, own_model: OwnModel, dataset: Dataset) -> Self:
        """Wraps an estimator that is already fitted, to be used without refitting."""
        adapter, model = cls(own_model, dataset), own_model.estimator
        adapter._names, adapter._form = columns_of(own_model, _others(own_model, dataset))
        adapter.notes.append(UNSEEN)
        if dataset.target in adapter._names:
            raise FitError(f"It takes '{dataset.target}' as an input, and that is the target. Give another target.")
        adapter._keep_model(model, class_codes(model, own_model.original.labels(dataset), dataset))
        try:
            adapter.notes += adapter._own_rule(model, dataset.features)
        except Exception as error:
            if lacking := [
                name for name in getattr(model, "feature_names_in_", ()) if name not in own_model.original.names
            ]:
                raise FitError(f"It was fitted on {listing(lacking)} too, which the frame lacks.") from error
            raise
        return adapter

    def fit(self, inputs: Any, y: np.ndarray) -> Self:
        """Fits a clone of the estimator, trying each way of giving it the rows until one works.

        `y` holds places among `codes`. If no way of giving it the rows works, the most telling error is raised.
        """
        failures: dict[Way, Exception] = {}
        ways: list[Way] = _ways(self.own_model.estimator) if self.encoder is not None else ["projected"]
        for way in ways:
            try:
                self._fit(way, inputs, y)
                if way == "raw" and len(ways) > 1:
                    self.predict_proba(_awkward_rows(self.dataset))
                return self
            except Exception as error:
                failures[way] = error
        raise failures["encoded" if ways == ["raw", "encoded"] else ways[0]]

    def _own_rule(self, model: Any, features: Any) -> list[str]:
        """A note for the card, if the model's `predict` is not the class that it finds most probable."""
        rows = features[:PROBED]
        scores = self.predict_proba(rows)
        if not hasattr(model, "predict"):
            return []
        said = (np.asarray(model.predict(self._inputs(rows))).reshape(-1, 1) == model.classes_) @ self._mapping
        if ((scores * said).sum(axis=1) >= scores.max(axis=1) - 1e-6).all():
            return []
        its = getattr(model, "best_threshold_", getattr(model, "threshold", None))
        advice = f" Its own threshold is {its:.4g}." if isinstance(its, float) else ""
        return [f"Its predict does not always give its most probable class. The board goes by its scores.{advice}"]

    def _fit(self, way: Way, inputs: Any, y: np.ndarray) -> None:
        own_model, dataset, model = self.own_model, self.dataset, clone(self.own_model.estimator)
        self._names, self._form = self._raw_columns(way), "series" if way == "text" else None
        if way == "encoded":
            model = Pipeline([("encode", clone(self.encoder)), ("classify", model)])
            inputs = inputs if self.groups is None else inputs.set_axis(self.groups)
        firsts = np.unique(dataset.y, return_index=True)[1][np.searchsorted(np.unique(dataset.y), self.codes)]
        labels = np.asarray(own_model.original.labels(dataset).iloc[firsts].infer_objects().tolist())
        try:
            model.fit(self._inputs(inputs), labels[y])
        except ValueError as error:
            if "Invalid classes inferred" not in str(error):  # XGBoost takes no labels but 0, 1, 2…
                raise
            labels = np.arange(len(labels))
            model.fit(self._inputs(inputs), labels[y])
        places = {label: place for place, label in enumerate(labels.tolist())}
        self._keep_model(
            model, self.codes[[places[label] for label in np.asarray(model.classes_).tolist()]], self.codes
        )
        self.notes = [f"Refitted: a clone was fitted here, on {counted(len(y), 'row')}."]
        if way == "encoded":
            self.notes.append("It refused your columns as they are, so it was given them imputed and encoded.")
        if hasattr(own_model.estimator, "classes_"):
            self.notes.append("To judge your fitted one as it is, use evaluate, or wrap it in FrozenEstimator.")
        if extra := [name for name in self._names if name not in dataset.features and name in self._picked()]:
            self.notes.append(f"It picks {listing(map(repr, extra))}, which the board's own models are not given.")
        self.notes += self._own_rule(model, inputs)

    def _picked(self, dropped: bool = False) -> set[str | None]:
        names = (each for each in picked(self.own_model.estimator, dropped) if isinstance(each, str))
        return {self.own_model.original.names.get(name) for name in names}

    def _raw_columns(self, way: Way) -> list[str]:
        """The features, and any other columns that the estimator names. If it picks by position, it gets them all."""
        own_model, table = self.own_model, self.own_model.original.table
        # The caller's frame has no parts of dates. It gives a date that the caller named as it is.
        features = [name for name in self.dataset.features if name in table.frame]
        features += [name for name in own_model.features or () if table.column(name).kind == "date" and way == "raw"]
        if way != "raw":
            return [text_column(own_model, features)] if way == "text" else []
        others = list(own_model.features or _others(own_model, self.dataset))
        if any(not isinstance(each, str) and not callable(each) for each in picked(own_model.estimator, dropped=True)):
            return others
        wanted = {*features, *self._picked(dropped=True)} - {self.dataset.target}
        wanted -= table.shaping.uses_target(self.dataset.targets)
        return [
            name
            for name in dict.fromkeys([*(own_model.features or ()), *own_model.original.table.frame])
            if name in wanted
        ]

    def _keep_model(self, model: Any, its_codes: np.ndarray, codes: np.ndarray | None = None) -> None:
        """Keeps a fitted model, and maps its columns of scores to the dataset's classes."""
        self.codes = np.unique(its_codes) if codes is None else codes
        self._mapping = (its_codes[:, None] == self.codes).astype(float)
        self.squashed = not hasattr(model, "predict_proba")
        self._model = Squashed.of_fitted(model) if self.squashed else model

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def _inputs(self, features: Any) -> Any:
        return self.own_model.original.rows(features, self._names, self._form) if self._names else features

    def predict_proba(self, features: Any) -> np.ndarray:
        """Each row's probability of each class in `codes`."""
        with warnings.catch_warnings():  # made-up rows may hold levels that it has not seen
            warnings.filterwarnings("ignore", "Found unknown categories", UserWarning)
            scores = np.asarray(self._model.predict_proba(self._inputs(features)), float)
        if len(scores) != len(features):
            raise FitError(f"It gave {counted(len(scores), 'answer')} for {counted(len(features), 'row')}.")
        return scores @ self._mapping
