"""Cuts numbers into ranges, for models that count."""

from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted, validate_data


def equal_count_cuts(values: np.ndarray, bins: int, weights: np.ndarray | None = None) -> np.ndarray:
    """Finds the cuts that part values into bins of about equal counts: the upper ends of all but the last.

    KBinsDiscretizer would put a whole 0/1 column in one bin.
    """
    distinct = np.unique(values)
    if len(distinct) <= bins:
        return distinct[:-1]
    cuts = np.quantile(values, np.arange(1, bins) / bins, method="inverted_cdf", weights=weights)
    return np.unique(np.minimum(cuts, distinct[-2]))


class Bins(TransformerMixin, BaseEstimator):
    """Turns each number into one 0/1 column for each of its equal-count bins.

    If all the columns are counts already, they pass as they are.
    """

    def __init__(self, n_bins: int = 8) -> None:
        self.n_bins = n_bins

    def fit(self, X: Any, y: Any = None) -> Self:
        """Finds each column's cuts, unless all the columns are counts."""
        X = validate_data(self, X)
        self.counts_ = bool((X % 1 == 0).all() and (X.min(axis=0) >= 0).all() and (X.min(axis=0) == 0).mean() > 0.5)
        self.cuts_ = [] if self.counts_ else [equal_count_cuts(column, self.n_bins) for column in X.T]
        return self

    def transform(self, X: Any) -> np.ndarray:
        """Marks the bin that each value falls in. Counts pass through, with any below 0 raised to 0."""
        check_is_fitted(self)
        X = validate_data(self, X, reset=False)
        if self.counts_:
            return X.clip(0).astype(float)
        pairs = zip(self.cuts_, X.T, strict=True)
        return np.hstack([np.eye(len(cuts) + 1)[np.searchsorted(cuts, column)] for cuts, column in pairs])
