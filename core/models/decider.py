"""Defines the saved model: a fitted pipeline with its decision rule, as a user takes it away."""

import warnings
from collections import Counter
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ..data.dataset import model_inputs
from ..data.schema import Schema, all_read, read_rows
from ..data.schema.shaping import exclusions
from ..errors import InputError
from .budget import allowed, draw_tie_breakers, ranks, untied


class Decider(BaseEstimator):
    """Predicts with a fitted pipeline and a decision rule. It takes a DataFrame, and answers in the user's labels.

    `pipeline` is the fitted scikit-learn pipeline, and `columns` says which of `classes` each of its columns counts
    towards. With a `threshold`, the `positive` class is predicted above it; otherwise, the cheapest class. `schema`
    says, in JSON, how the training table was read. Under a budget, which is a `share` of the rows or the `top` so many,
    the threshold is the cut-off that kept it on the board; `predict_top` spends it on a batch, with ties broken by
    `seed`. `versions` names the libraries that made the model, and `contents` says what it holds of the data.

    It takes the file's own columns, and applies the steps in its `schema` to them. A row that fails a filter gets no
    answer, with a warning: None for its class, and NaN for its probabilities.
    """

    schema: str | None = None  # a model that was saved in format 1 has none, and takes its columns as they come
    share: float | None = None
    top: int | None = None
    seed: int = 0
    versions: dict[str, str] | None = None
    contents: str | None = None

    def __init__(
        self,
        pipeline: Any,
        features: list[str],
        texts: list[str],
        classes: list[str],
        columns: list[int],
        positive: str | None = None,
        threshold: float | None = None,
        costs: list[list[float]] | None = None,
        schema: str | None = None,
        share: float | None = None,
        top: int | None = None,
        seed: int = 0,
        versions: dict[str, str] | None = None,
        contents: str | None = None,
    ) -> None:
        self.versions, self.contents = versions, contents
        self.share, self.top, self.seed = share, top, seed
        self.pipeline, self.features, self.texts, self.schema = pipeline, features, texts, schema
        self.classes, self.columns = classes, columns
        self.positive, self.threshold, self.costs = positive, threshold, costs

    @property
    def classes_(self) -> np.ndarray:
        """Gives the labels, in the order of the columns of `predict_proba`."""
        return np.array(self.classes)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Gives each row's probability of each class, after reading its columns as they were read in training.

        Raises InputError for a column that cannot be read in that way, and warns of one that is unlike the training
        rows.
        """
        if not isinstance(X, pd.DataFrame):
            raise InputError(f"The rows must be a pandas DataFrame, not {type(X).__name__}.")
        if self.schema is None:
            return self.scores(X)
        rows = read_rows(Schema.from_json(self.schema), X, "DataFrame")
        for warning in (*exclusions(Counter(rows.excluded.values())), *rows.warnings):
            warnings.warn(warning, stacklevel=2)
        kept, scores = all_read(rows, "DataFrame"), np.full((len(X), len(self.classes)), np.nan)
        if len(kept):
            scores[kept.index] = self.scores(kept)
        return scores

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        """Gives the probabilities for rows that are already read and shaped as the training rows were."""
        by_column = self.pipeline.predict_proba(model_inputs(rows[self.features], self.texts))
        by_column[~by_column.any(axis=1)] = 1 / len(self.columns)  # one-vs-rest, where every sub-model said no
        return (by_column @ np.eye(len(self.classes))[self.columns]).clip(0, 1)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Gives each row's class, whatever the other rows are. To spend a budget on them, use `predict_top`."""
        return self.decide(self.predict_proba(X))

    def predict_top(self, X: pd.DataFrame, *, top: int | None = None, share: float | None = None) -> np.ndarray:
        """Ranks these rows against each other, and gives the positive class to the `top` so many, or to that `share`.

        With neither, it spends the budget that the model was saved under. Rows that tie are put in a random order.
        """
        if self.positive is None:
            raise InputError("This model has no positive class to rank the rows by. Use `predict`.")
        if top is None and share is None:
            top, share = self.top, self.share
        if (top is None) == (share is None):
            raise InputError("Give one budget: `top`, a number of rows, or `share`, such as 0.1.")
        if top is not None and not (isinstance(top, Integral) and top >= 1):
            raise InputError(f"`top` cannot be {top!r}. Give a whole number from 1.")
        if share is not None and not (isinstance(share, Real) and 0 < share <= 1):
            raise InputError(f"`share` cannot be {share!r}. Give a number above 0, up to 1.")
        scores = self.predict_proba(X)
        positive = scores[:, self.classes.index(self.positive)]
        flagged, count = ~np.isnan(positive), int(np.isfinite(positive).sum())  # a row with no answer takes no place
        order = ranks(untied(positive[flagged], draw_tie_breakers(count, self.seed)))
        flagged[flagged.copy()] = order <= allowed(share, top, count)
        return self.decide(scores, flagged=flagged)

    def decide(self, scores: np.ndarray, flagged: np.ndarray | None = None) -> np.ndarray:
        """Turns probabilities into classes. Where a ranking has settled which rows are `flagged`, that stands."""
        classes, unanswered = self._classes(scores, flagged), np.isnan(scores).all(axis=1)
        return np.where(unanswered, np.array(None), classes) if unanswered.any() else classes

    def _classes(self, scores: np.ndarray, flagged: np.ndarray | None) -> np.ndarray:
        if self.threshold is not None and self.positive is not None:
            positive = self.classes.index(self.positive)
            if flagged is None:
                flagged = scores[:, positive] > self.threshold
            return self.classes_[np.where(flagged, positive, 1 - positive)]
        return self.classes_[scores.argmax(axis=1) if self.costs is None else (scores @ self.costs).argmin(axis=1)]
