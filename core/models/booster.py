"""Boosts trees for as many rounds as rows that it holds back show to be useful."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from .folds import IndexFolds

ENOUGH_HELD, MOST_FOLDS = 500, 3  # it tries further folds until so many rows have judged it
FEWEST_ROUNDS = 10
MORE_ROUNDS = 1.15  # all the rows bear somewhat more rounds than four fifths of them do
PATIENCE = 1.5  # it gives up after so many rounds without a gain, divided by the learning rate
RANGES = 255  # that histogram boosting cuts a column into
FEWEST_LEAVES = 4  # a tree should be able to have so many, however few the rows


class Booster(ClassifierMixin, BaseEstimator):
    """Histogram boosting that finds its number of rounds on held-back rows, and then learns from all the rows.

    scikit-learn's own early stopping never learns from the rows that it holds back, and draws them without regard to
    groups or dates. Here the last folds of `cv` are held back, and follow any `groups` that `fit` is given.
    `categorical` lists the columns that hold codes of levels. Gaps may be NaN.
    """

    def __init__(
        self,
        learning_rate: float = 0.1,
        max_leaf_nodes: int = 16,
        min_samples_leaf: int = 10,
        l2_regularization: float = 3.0,
        max_features: float = 0.4,
        max_iter: int = 500,
        categorical: tuple[int, ...] = (),
        cv: IndexFolds | None = None,
        random_state: int = 0,
    ) -> None:
        self.learning_rate, self.max_leaf_nodes, self.min_samples_leaf = learning_rate, max_leaf_nodes, min_samples_leaf
        self.l2_regularization, self.max_features, self.max_iter = l2_regularization, max_features, max_iter
        self.categorical, self.cv, self.random_state = categorical, cv, random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Finds the number of rounds, which it keeps as `n_iter_`, and fits that many on all the rows."""
        X, y = validate_data(self, X, y, ensure_all_finite="allow-nan")
        weight = np.ones(len(y)) if sample_weight is None else np.asarray(sample_weight)
        X = X if sample_weight is None else np.apply_along_axis(_coarse, 0, X)
        found = [self._useful_rounds(X, y, weight, fold) for fold in self._folds(y, groups)]
        self.n_iter_ = min(self.max_iter, max(FEWEST_ROUNDS, round(MORE_ROUNDS * float(np.mean(found)))))
        self.model_ = self._model(len(y), max_iter=self.n_iter_, early_stopping=False)
        self.classes_ = self.model_.fit(_filled(X), y, sample_weight).classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives each row's probability of each class."""
        check_is_fitted(self)
        return self.model_.predict_proba(X)

    def staged_predict_proba(self, X: Any) -> Iterator[np.ndarray]:
        """Yields the probabilities after each round."""
        return self.model_.staged_predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row its most probable class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _folds(self, y: np.ndarray, groups: Any) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The folds that judge the rounds, starting from the last, which is the latest if the rows have dates."""
        splitter = self.cv if self.cv and groups is not None else IndexFolds(random_state=self.random_state)
        rows = pd.DataFrame(index=np.arange(len(y)) if groups is None else groups)
        judged = 0
        for fit, held in islice(reversed(list(splitter.split(rows, y))), MOST_FOLDS):
            if judged < ENOUGH_HELD:
                judged += len(held)
                yield fit, held

    def _useful_rounds(self, X: np.ndarray, y: np.ndarray, weight: np.ndarray, fold: tuple[np.ndarray, ...]) -> int:
        """The round after which the log loss on a fold's held-back rows is lowest."""
        fit, held = fold
        patience = max(5, round(PATIENCE / self.learning_rate))
        model = self._model(len(fit), max_iter=self.max_iter, early_stopping=True, n_iter_no_change=patience, tol=1e-4)
        weights = {"sample_weight": weight[fit], "sample_weight_val": weight[held]} if np.ptp(weight) else {}
        model.fit(_filled(X[fit]), y[fit], X_val=X[held], y_val=y[held], **weights)
        return int(np.argmax(model.validation_score_))

    def _model(self, rows: int, **stopping: Any) -> HistGradientBoostingClassifier:
        return HistGradientBoostingClassifier(
            learning_rate=self.learning_rate,
            max_leaf_nodes=self.max_leaf_nodes,
            min_samples_leaf=max(1, min(self.min_samples_leaf, rows // FEWEST_LEAVES)),
            l2_regularization=self.l2_regularization,
            max_features=float(self.max_features),
            categorical_features=list(self.categorical) or None,
            random_state=self.random_state,
            **stopping,
        )


def _filled(X: np.ndarray) -> np.ndarray:
    """The matrix with zeros in any column that has only gaps, since such a column cannot be cut into ranges."""
    return np.where(np.isnan(X).all(axis=0), 0, X)


def _coarse(column: np.ndarray) -> np.ndarray:
    """The column with each number moved to the nearest of 255 quantiles.

    scikit-learn cuts such a column at once, where finding weighted quantiles would take most of the fit's time.
    """
    known = column[~np.isnan(column)]
    if len(np.unique(known)) <= RANGES:
        return column
    levels = np.unique(np.quantile(known, np.linspace(0, 1, RANGES), method="nearest"))
    return np.where(np.isnan(column), np.nan, levels[np.searchsorted((levels[:-1] + levels[1:]) / 2, column)])
