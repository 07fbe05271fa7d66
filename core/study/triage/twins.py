"""Rows that are not separate pieces of evidence: copies of one another, or members of one group."""

from itertools import accumulate

import numpy as np
import pandas as pd
from scipy.stats import entropy

FEWEST_ORIGINALS = 20
ROOM = 10  # times more possible rows than distinct ones, for a repeat to be no accident


def recurring(features: pd.DataFrame, twins: np.ndarray) -> np.ndarray:
    """Which rows have an exact twin, though new rows seldom will. `twins` numbers the sets of equal rows.

    Where a few combinations make up the table, new rows will have them too, and remembering them is no cheat.
    """
    rows, distinct, sizes = len(twins), twins.max() + 1, np.bincount(twins)[twins]
    one_category = features.shape[1] == 1 and features.select_dtypes("number").empty and distinct < rows / 2
    return (sizes > 1) & (sizes <= max(5, rows / 20)) & (distinct >= rows / 5 and not one_category)


def copies(features: pd.DataFrame, y: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """Which rows have twins that agree in too many columns, and in their class, to have been measured separately."""
    distinct, sizes = twins.max() + 1, np.bincount(twins)[twins]
    if not FEWEST_ORIGINALS <= distinct < len(y):
        return np.zeros(len(y), dtype=bool)
    originals = features.iloc[np.unique(twins, return_index=True)[1]]
    room = accumulate(entropy(values.value_counts(dropna=False)) for _, values in originals.items())
    roomy = any(so_far >= np.log(ROOM * distinct) for so_far in room)
    return roomy & (sizes > 1) & (sizes <= len(y) / 4) & of_one_class(y, twins)


def of_one_class(y: np.ndarray, units: np.ndarray) -> np.ndarray:
    return pd.Series(y).groupby(units).transform("nunique").to_numpy() == 1


def first_of_each(y: np.ndarray, units: np.ndarray) -> np.ndarray:
    """Marks one row for each class in each unit."""
    return ~pd.DataFrame({"unit": units, "y": y}).duplicated().to_numpy()
