"""Wraps estimators so that every model gives probabilities, and can take class weights."""

from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.ensemble import VotingClassifier
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.class_weight import compute_sample_weight


class Adapter(ClassifierMixin, BaseEstimator):
    """Wraps one estimator, and predicts the class to which it gives the highest probability."""

    def __init__(self, estimator: BaseEstimator) -> None:
        self.estimator = estimator

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Fits a copy of the wrapped estimator."""
        self.estimator_ = clone(self.estimator).fit(X, y, **params)
        self.classes_ = self.estimator_.classes_
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives the wrapped estimator's probabilities."""
        return self.estimator_.predict_proba(X)

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row its most probable class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags = get_tags(self.estimator).input_tags
        return tags


class Weighted(Adapter):
    """Gives every class the same total weight, for a model that takes only row weights."""

    def fit(self, X: Any, y: Any, **params: Any) -> Self:
        """Fits a copy of the wrapped estimator, with each row weighted by its class's rarity."""
        return super().fit(X, y, sample_weight=compute_sample_weight("balanced", y), **params)


class Squashed(Adapter):
    """Gives scores from 0 to 1 for a model that has only margins or votes. A score of 0.5 is its own boundary."""

    by_pairs = False  # its margins are between pairs of classes, and so say nothing of any one

    @classmethod
    def of_fitted(cls, model: BaseEstimator) -> Self:
        """Wraps a model that is fitted already, without fitting it again."""
        squashed = cls(model)
        squashed.estimator_, squashed.classes_ = model, model.classes_
        settings = model.get_params() if isinstance(model, BaseEstimator) else {}
        shapes = [value for name, value in settings.items() if name.endswith("decision_function_shape")]
        squashed.by_pairs = len(model.classes_) > 2 and "ovo" in shapes
        return squashed

    def predict_proba(self, X: Any) -> np.ndarray:
        """Turns votes into their shares, margins into scores from 0 to 1, and bare answers into 0 or 1."""
        if isinstance(self.estimator_, Pipeline) and isinstance(self.estimator_[-1], VotingClassifier):
            return (self.estimator_.transform(X)[:, :, None] == np.arange(len(self.classes_))).mean(axis=1)
        if self.by_pairs or not hasattr(self.estimator_, "decision_function"):
            return (self.estimator_.predict(X)[:, None] == self.classes_).astype(float)
        margin = self.estimator_.decision_function(X)
        if margin.ndim > 1:
            return softmax(margin, axis=1)
        # The logistic curve reaches exactly 1 at a margin of 37, which would tie rows that the model ranks.
        tamed = np.where(np.abs(margin) > 10, np.sign(margin) * (10 + np.log(np.abs(margin).clip(10) - 9)), margin)
        return np.column_stack([expit(-tamed), expit(tamed)])
