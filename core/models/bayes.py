"""Provides naive Bayes for a matrix that mixes numbers, categories and words."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from scipy.stats import norm
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.naive_bayes import GaussianNB
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

MOSTLY_ZERO = 0.9


class MixedNB(ClassifierMixin, BaseEstimator):
    """Fits naive Bayes with the distribution that suits each column: a category's, a flag's or a bell curve.

    A category's 0/1 columns count once, as in CategoricalNB; column by column, they would count twice. They are known
    by adding up to 1 in every row. Each other column is present or absent, as in BernoulliNB; but given `numbers`, any
    that is neither a flag nor a rare count gets a bell curve from that model.
    """

    def __init__(
        self, numbers: GaussianNB | None = None, alpha: float = 1.0, priors: list[float] | None = None
    ) -> None:
        self.numbers, self.alpha, self.priors = numbers, alpha, priors

    def fit(self, X: Any, y: Any, sample_weight: np.ndarray | None = None) -> Self:
        """Works out each column's kind, and learns its distribution in each class."""
        X, y = validate_data(self, X, y, accept_sparse="csc", dtype=float)
        X = sparse.csc_array(X)
        self.classes_, codes = np.unique(y, return_inverse=True)
        members = np.eye(len(self.classes_))[codes].T * (1 if sample_weight is None else sample_weight)
        self.class_count_ = members.sum(axis=1)
        self.class_log_prior_ = np.log(self.priors or self.class_count_ / self.class_count_.sum())
        levels = _levels(X)
        self.is_level_ = levels > 0
        self.is_number_ = ~self.is_level_ & _measured(X) & (self.numbers is not None)
        counts = np.where(self.is_level_, members @ X, members @ (X > 0)) + self.alpha
        totals = self.class_count_[:, None] + self.alpha * np.where(self.is_level_, levels, 2)
        self.feature_log_prob_ = np.log(counts / totals)
        self.absent_log_prob_ = np.log(np.where(self.is_level_, 1, (totals - counts).clip(self.alpha) / totals))
        self.numbers_ = None
        if self.numbers is not None and self.is_number_.any():
            self.numbers_ = clone(self.numbers).fit(X[:, self.is_number_].toarray(), y, sample_weight)
        return self

    def log_likelihoods(self, row: np.ndarray) -> np.ndarray:
        """Gives each column's part in one row's scores, as log likelihoods by [class, column]."""
        logs = np.where(row > 0, self.feature_log_prob_, self.absent_log_prob_)
        if self.numbers_ is not None:
            logs[:, self.is_number_] = norm.logpdf(row[self.is_number_], self.numbers_.theta_, self.numbers_.var_**0.5)
        return logs

    def predict_proba(self, X: Any) -> np.ndarray:
        """Gives each class's probability, from its prior and the likelihoods of a row's columns."""
        X = sparse.csc_array(validate_data(self, X, accept_sparse="csc", reset=False))
        present, absent = (logs[:, ~self.is_number_] for logs in (self.feature_log_prob_, self.absent_log_prob_))
        scores = (X[:, ~self.is_number_] > 0) @ (present - absent).T + absent.sum(axis=1) + self.class_log_prior_
        if self.numbers_ is not None:
            scores += self.numbers_.predict_joint_log_proba(X[:, self.is_number_].toarray())
            scores -= np.log(self.numbers_.class_prior_)
        return softmax(scores, axis=1)

    def predict(self, X: Any) -> np.ndarray:
        """Gives each row its most probable class."""
        return self.classes_[self.predict_proba(X).argmax(axis=1)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _levels(X: sparse.csc_array) -> np.ndarray:
    """For each column, how many levels its category has; 0 if it is part of none."""
    fits = (X.min(axis=0).toarray() >= 0) & (X.max(axis=0).toarray() <= 1)
    shares = np.append(0, np.where(fits, X.mean(axis=0), 2).cumsum())
    levels, start = np.zeros(X.shape[1], dtype=int), 0
    while start < X.shape[1]:
        end = int(np.searchsorted(shares, shares[start] + 1 + 1e-9)) - 1
        if abs(shares[end] - shares[start] - 1) < 1e-9 and np.allclose(X[:, start:end].sum(axis=1), 1):
            levels[start:end], start = end - start, end
        else:
            start += 1
    return levels


def _measured(X: sparse.csc_array) -> np.ndarray:
    """Which columns are neither 0/1 flags nor counts that are mostly 0."""
    columns, width = np.repeat(np.arange(X.shape[1]), np.diff(X.indptr)), X.shape[1]
    counts = np.bincount(columns, (X.data < 0) | (X.data % 1 != 0), width) == 0
    rare = np.diff(X.indptr) <= (1 - MOSTLY_ZERO) * X.shape[0]
    return ~(counts & (rare | (np.bincount(columns, X.data > 1, width) == 0)))
