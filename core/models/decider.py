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
from .stakes import OwnStakes, cheaper_to_review, flagged_and_reviewed, review_label


class Decider(BaseEstimator):
    """Predicts with a fitted pipeline and a decision rule. It takes a DataFrame, and answers in the user's labels.

    `pipeline` is the fitted scikit-learn pipeline, and `columns` says which of `classes` each of its columns counts
    towards. With a `threshold`, the `positive` class is predicted above it; otherwise, the cheapest class. `schema`
    says, in JSON, how the training table was read. Under a budget, which is a `share` of the rows or the `top` so many,
    the threshold is the cut-off that kept it on the board; `predict_top` spends it on a batch, with ties broken by
    `seed`. `versions` names the libraries that made the model, and `contents` says what it holds of the data.

    With a `review_cost`, a row may get the answer "review": between `review_above` and the threshold, or with more
    classes wherever that is cheaper than its best answer. With `stakes`, which holds the fields of `OwnStakes`, each
    row has thresholds or a rank of its own, and those that are given here are for a row of average stakes.

    It takes the file's own columns, and applies the steps in its `schema` to them. A row that fails a filter gets no
    answer, with a warning: None for its class, and NaN for its probabilities.
    """

    schema: str | None = None  # a model that was saved in format 1 has none, and takes its columns as they come
    share: float | None = None
    top: int | None = None
    seed: int = 0
    versions: dict[str, str] | None = None
    contents: str | None = None
    review_cost: float | None = None
    review_above: float | None = None
    stakes: dict[str, Any] | None = None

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
        review_cost: float | None = None,
        review_above: float | None = None,
        stakes: dict[str, Any] | None = None,
    ) -> None:
        self.review_cost, self.review_above, self.stakes = review_cost, review_above, stakes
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
        return self._read(X)[0]

    def _read(self, X: pd.DataFrame) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's probabilities, and its stake if that has a part in its answer."""
        if not isinstance(X, pd.DataFrame):
            raise InputError(f"The rows must be a pandas DataFrame, not {type(X).__name__}.")
        if self.schema is None:
            return self.scores(X), None
        rows = read_rows(Schema.from_json(self.schema), X, "DataFrame")
        for warning in (*exclusions(Counter(rows.excluded.values())), *rows.warnings):
            warnings.warn(warning, stacklevel=3)
        kept, scores = all_read(rows, "DataFrame"), np.full((len(X), len(self.classes)), np.nan)
        if len(kept):
            scores[kept.index] = self.scores(kept)
        return scores, self.stakes_of(rows.frame)

    def stakes_of(self, rows: pd.DataFrame) -> np.ndarray | None:
        """Gives the stake of each row that is already read and shaped; None if the scores alone decide."""
        return None if self.stakes is None else OwnStakes(**self.stakes).of(rows)

    def worth(self, scores: np.ndarray, stakes: np.ndarray | None = None) -> np.ndarray:
        """Gives the number by which a budget ranks each row: its score, weighed by any stake of its own."""
        score = scores[:, self.classes.index(self.positive or "")]
        if self.stakes is None or stakes is None:
            return score
        own = OwnStakes(**self.stakes)
        return own.prices().at_average_stake(score, stakes, own.average)

    def scores(self, rows: pd.DataFrame) -> np.ndarray:
        """Gives the probabilities for rows that are already read and shaped as the training rows were."""
        by_column = self.pipeline.predict_proba(model_inputs(rows[self.features], self.texts))
        by_column[~by_column.any(axis=1)] = 1 / len(self.columns)  # one-vs-rest, where every sub-model said no
        return (by_column @ np.eye(len(self.classes))[self.columns]).clip(0, 1)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        """Gives each row's answer, whatever the other rows are. To spend a budget on them, use `predict_top`."""
        scores, stakes = self._read(X)
        return self.decide(scores, stakes=stakes)

    def predict_top(self, X: pd.DataFrame, *, top: int | None = None, share: float | None = None) -> np.ndarray:
        """Ranks these rows against each other, and gives the positive class to the `top` so many, or to that `share`.

        With neither, it spends the budget that the model was saved under. Rows that tie are put in a random order.
        Rows with stakes of their own are ranked by expected value, and none is sent to review.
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
        scores, stakes = self._read(X)
        positive = self.worth(scores, stakes)
        flagged, count = ~np.isnan(positive), int(np.isfinite(positive).sum())  # a row with no answer takes no place
        order = ranks(untied(positive[flagged], draw_tie_breakers(count, self.seed)))
        flagged[flagged.copy()] = order <= allowed(share, top, count)
        return self.decide(scores, flagged=flagged)

    def decide(
        self, scores: np.ndarray, flagged: np.ndarray | None = None, stakes: np.ndarray | None = None
    ) -> np.ndarray:
        """Turns probabilities into answers. Where a ranking has settled which rows are `flagged`, that stands."""
        if self.stakes is not None and flagged is None and stakes is None:
            raise InputError(
                "This model decides each row by its own stakes, and not by its score alone. Use `predict`."
            )
        classes, unanswered = self._answers(scores, flagged, stakes), np.isnan(scores).all(axis=1)
        return np.where(unanswered, np.array(None), classes) if unanswered.any() else classes

    def _answers(self, scores: np.ndarray, flagged: np.ndarray | None, stakes: np.ndarray | None) -> np.ndarray:
        reviewed = np.zeros(len(scores), bool)
        if self.threshold is not None and self.positive is not None:
            positive = self.classes.index(self.positive)
            if flagged is None:
                flagged, reviewed = self._flagged_and_reviewed(scores, self.threshold, stakes)
            codes = np.where(flagged, positive, 1 - positive)
        else:
            codes = scores.argmax(axis=1) if self.costs is None else (scores @ self.costs).argmin(axis=1)
            if self.review_cost is not None:
                reviewed = cheaper_to_review(scores, self.costs, self.review_cost)
        if self.review_cost is None:
            return self.classes_[codes]
        return np.where(reviewed, review_label(self.classes), self.classes_[codes])

    def _flagged_and_reviewed(
        self, scores: np.ndarray, threshold: float, stakes: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        score, upper = self.worth(scores), threshold
        lower = upper if self.review_above is None else self.review_above
        if self.share or self.top:
            score = self.worth(scores, stakes)
        elif self.stakes is not None:
            lower, upper = OwnStakes(**self.stakes).prices(self.review_cost).band(stakes)
        return flagged_and_reviewed(score, lower, upper)
