"""Makes the folds inside a model, such as those for calibration, follow the split's groups or dates."""

from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.model_selection import BaseCrossValidator
from sklearn.pipeline import Pipeline

from ..data.parts import Rows, blocks_in_order, make_folds


class IndexFolds(BaseCrossValidator):
    """Keeps together the rows of a DataFrame that share an index value. The index reaches any depth of a pipeline.

    With `in_time`, the index rises with time, and each fold is fitted on earlier rows. Every row must be scored, so a
    fold whose past lacks a class, as the first one's does, is fitted on all the other folds.
    """

    def __init__(self, folds: int = 5, in_time: bool = False, random_state: int = 0) -> None:
        self.folds, self.in_time, self.random_state = folds, in_time, random_state

    def get_n_splits(self, X: Any = None, y: Any = None, groups: Any = None) -> int:
        """Gives the number of folds that were asked for."""
        return self.folds

    def split(self, X: Any, y: Any = None, groups: Any = None) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yields, for each fold, the positions of the rows to fit and of the rows to score."""
        y, index = np.unique(y, return_inverse=True)[1], np.asarray(X.index)
        if self.in_time:
            fold = blocks_in_order(index, self.folds)
        else:
            fold = np.zeros(len(y), dtype=int)
            for number, (_, held) in enumerate(make_folds(Rows(y, index), self.folds, self.random_state)):
                fold[held] = number
        for number in np.unique(fold):
            fit = fold < number
            if not self.in_time or np.bincount(y[fit], minlength=y.max() + 1).min() < self.folds:
                fit = fold != number
            # A class that lies wholly in this fold has to be fitted too, or it would have no score at all.
            yield np.flatnonzero(fit | ~np.isin(y, y[fit])), np.flatnonzero(fold == number)


class GroupedPipeline(Pipeline):
    """Gives its last step the DataFrame's index as `groups`, which the earlier steps' matrices no longer have."""

    def fit(self, X: Any, y: Any = None, **params: Any) -> Self:
        """Fits every step, the last with the rows' groups."""
        return super().fit(X, y, **params, **{f"{self.steps[-1][0]}__groups": np.asarray(X.index)})
