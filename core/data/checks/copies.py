"""Rows that are copies of one another, as against rows that are equal because few combinations exist."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.stats import entropy, poisson

FEWEST_ORIGINALS = 10
ROOM = 3  # times more possible rows than distinct ones, for a repeat to be avoidable
EXCESS = 2  # times more equal pairs than chance would make
MOST_COLUMNS = 60
MOST_USUAL_COPIES = 10  # larger sets are copies only if they also agree in their class


def equal_rows(features: pd.DataFrame) -> np.ndarray:
    """One number for each set of rows whose features are all equal."""
    return pd.factorize(pd.util.hash_pandas_object(features, index=False))[0]


def find_copies(features: pd.DataFrame, y: np.ndarray, texts: Collection[str]) -> np.ndarray | None:
    """A number for each row, which it shares with its copies alone. None if there are no copies."""
    spaced = features.iloc[:, :: 1 + features.shape[1] // MOST_COLUMNS]
    if spaced.empty or (spaced.shape[1] < features.shape[1] and not spaced.duplicated().any()):
        return None
    sets = equal_rows(features)
    sizes, firsts = np.bincount(sets), np.unique(sets, return_index=True)[1]
    if not FEWEST_ORIGINALS <= len(sizes) < len(y):
        return None
    # One combination that fills much of a table, such as all zeros, will recur in new rows too.
    bulk = sizes > max(5, len(y) / 20, 5 * np.median(sizes))
    sizes = np.where(bulk, 1, sizes)
    repeated = sizes[sets] > 1
    if not repeated.any():
        return None
    agreeing = pd.Series(y[repeated]).groupby(sets[repeated]).nunique() == 1
    if sizes[sizes > 1].mean() > MOST_USUAL_COPIES and agreeing.mean() < 0.9:
        return None
    codes = np.array([pd.factorize(column.iloc[firsts], use_na_sentinel=False)[0] for _, column in spaced.items()])
    has_text = any(name in texts for name in features.columns)
    if not (has_text or _beyond_chance(codes, sizes)):
        return None
    return pd.factorize(np.where(repeated, sets, -1 - np.arange(len(y))))[0]


def _beyond_chance(codes: np.ndarray, sizes: np.ndarray) -> bool:
    """`codes` has a row for each column and an entry for each distinct row, which occurs `sizes` times."""
    counts = [np.bincount(column) for column in codes]
    if sum(entropy(own) for own in counts) < np.log(ROOM * len(sizes)):
        return False
    # Common rows can be equal by chance so often that they hide the copies of rare ones.
    commonness = np.sum([np.log(own[column]) for own, column in zip(counts, codes, strict=True)], axis=0)
    for chosen in (np.full(len(sizes), True), commonness <= np.median(commonness)):
        found, expected = _pairs(sizes[chosen]), _chance_pairs(codes[:, chosen], sizes[chosen])
        if found > EXCESS * expected and poisson.sf(found - 1, expected) < 0.001:
            return True
    return False


def _chance_pairs(codes: np.ndarray, sizes: np.ndarray) -> float:
    """The pairs of equal rows to expect with no copying.

    Related columns make more of them than independent ones would. But then there are also many pairs that differ in
    just one column, and those show how many to expect.
    """
    matches = np.array([_pairs(np.bincount(column)) for column in codes]) / max(_pairs(np.array([len(sizes)])), 1)
    expected = [_pairs(sizes.sum(keepdims=True)) * matches.prod()]
    hashes = codes * np.random.default_rng(0).integers(2**62, size=(len(codes), 1))  # their sums wrap around
    whole = hashes.sum(axis=0)
    for own, match in zip(hashes, matches, strict=True):
        if 0 < match < 0.7:
            near = _pairs(np.bincount(pd.factorize(whole - own)[0], sizes)) - _pairs(sizes)
            expected.append(near * match / (1 - match))
    return max(expected)


def _pairs(sizes: np.ndarray) -> float:
    return float((sizes * (sizes - 1.0)).sum() / 2)
