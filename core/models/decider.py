"""A fitted pipeline with its decision rule: the model as a user takes it away."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from ..data.dataset import model_inputs
from ..data.schema import Schema, all_read, read_rows
from ..errors import InputError
from .budget import allowed, draw_lots, ranks, untied


class Decider(BaseEstimator):
    """Takes a DataFrame with the training columns, and answers in the user's own labels.

    `pipeline` is the fitted scikit-learn pipeline, and `columns` says which of `classes` each of its columns counts
    towards. With a `threshold`, the `positive` class is predicted above it; otherwise, the cheapest class. `schema`
    says, in JSON, how the training table was read. With a budget, which is a `share` of the rows or the `top` so many,
    `predict` flags that many of whichever rows it is given, and orders ties by lots drawn with `seed`.
    """

    schema: str | None = None  # a model that was saved in format 1 has none, and takes its columns as they come
    share: float | None = None
    top: int | None = None
    seed: int = 0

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
    ) -> None:
        self.share, self.top, self.seed = share, top, seed
        self.pipeline, self.features, self.texts, self.schema = pipeline, features, texts, schema
        self.classes, self.columns = classes, columns
        self.positive, self.threshold, self.costs = positive, threshold, costs

    @property
    def classes_(self) -> np.ndarray:
        return np.array(self.classes)

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        """Raises InputError for a column that cannot be read as in training, and warns of one that is unlike it."""
        if not isinstance(X, pd.DataFrame):
            raise InputError(f"The rows must be a pandas DataFrame, not {type(X).__name__}.")
        if self.schema is None:
            return self.scores(X)
        rows = read_rows(Schema.from_json(self.schema), X, "DataFrame")
        for warning in rows.warnings:
            warnings.warn(warning, stacklevel=2)
        return self.scores(all_read(rows, "DataFrame"))

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        """The probabilities for rows that are already in the training table's types and labels."""
        own = self.pipeline.predict_proba(model_inputs(rows[self.features], self.texts))
        own[~own.any(axis=1)] = 1 / len(self.columns)  # one-vs-rest, where every sub-model said no
        return (own @ np.eye(len(self.classes))[self.columns]).clip(0, 1)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.decide(self.predict_proba(X))

    def decide(self, scores: np.ndarray, flagged: np.ndarray | None = None) -> np.ndarray:
        """Which rows are `flagged` may have been settled among more rows than these."""
        if self.threshold is not None and self.positive is not None:
            positive = self.classes.index(self.positive)
            if flagged is None and (self.share or self.top):
                order = ranks(untied(scores[:, positive], draw_lots(len(scores), self.seed)))
                flagged = order <= allowed(self.share, self.top, len(scores))
            elif flagged is None:
                flagged = scores[:, positive] > self.threshold
            return self.classes_[np.where(flagged, positive, 1 - positive)]
        return self.classes_[scores.argmax(axis=1) if self.costs is None else (scores @ self.costs).argmin(axis=1)]
