"""Pools the rare levels of a category, so that a model neither names one person nor learns that person's class."""

from typing import Any, Self

import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.utils.validation import check_is_fitted

FEWEST_ROWS = 5  # that anything in a model should rest on, so that it is about no single person
RARE = "(rare)"


def common_levels(values: pd.Series, fewest: int = FEWEST_ROWS) -> list[str | None]:
    """Lists the levels that have enough rows to stay apart, from the commonest. None stands for a gap.

    A pool of too few rows would give them away as surely as their names, so the next rarest level then joins it.
    """
    counts = values.value_counts(dropna=False).sort_index().sort_values(ascending=False, kind="stable")
    common = counts[counts >= fewest]
    if 0 < len(values) - common.sum() < fewest:
        common = common.iloc[:-1]
    return [None if pd.isna(level) else level for level in common.index]


class Pooled(TransformerMixin, BaseEstimator):
    """Wraps an encoder, and shows it one level in place of all those with fewer than `fewest` training rows.

    It pools the named `columns` of a DataFrame, and remembers only their common levels, so an unseen level counts as
    a rare one. The `min_frequency` of scikit-learn's encoders would keep the name of every level that it pools.
    """

    def __init__(self, encoder: BaseEstimator, columns: list[str], fewest: int = FEWEST_ROWS) -> None:
        self.encoder, self.columns, self.fewest = encoder, columns, fewest

    def fit(self, X: pd.DataFrame, y: Any = None) -> Self:
        """Finds the common levels, and fits the encoder on the pooled rows."""
        self.fit_transform(X, y)
        return self

    def fit_transform(self, X: pd.DataFrame, y: Any = None) -> Any:
        """Fits as `fit` does, and gives the encoded training rows.

        Uses the encoder's own `fit_transform`, in which target encoding keeps each row from its own label.
        """
        self.levels_ = [common_levels(X[name], self.fewest) for name in self.columns]
        self.encoder_ = clone(self.encoder)
        return self.encoder_.fit_transform(self._pooled(X), y)

    def transform(self, X: pd.DataFrame) -> Any:
        """Encodes rows, with every level that was rare or unseen in training pooled."""
        check_is_fitted(self)
        return self.encoder_.transform(self._pooled(X))

    def _pooled(self, X: pd.DataFrame) -> pd.DataFrame:
        X = X.copy(deep=False)
        for name, levels in zip(self.columns, self.levels_, strict=True):
            values = X[name].astype("str")
            named = pd.Index([level for level in levels if level is not None], dtype="str").get_indexer(values) >= 0
            X[name] = values.where(named | (values.isna() & (None in levels)), RARE)
        return X
