"""Finds rows that are copies of one another, as against rows that are equal because few combinations exist."""

from collections.abc import Collection

import numpy as np
import pandas as pd
from scipy.stats import entropy, poisson

FEWEST_ORIGINALS = 10
ROOM = 3  # times more possible rows than distinct ones, for a repeat to be avoidable
EXCESS, PLAIN_EXCESS = 2, 20  # times more equal pairs than chance would make: if they share their class, and if not
MOST_COLUMNS = 60
MOST_USUAL_COPIES = 10  # larger sets are copies only if they also agree in their class


def equal_rows(features: pd.DataFrame) -> np.ndarray:
    """A number for each row, which it shares with the rows whose features are all equal to its own."""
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
    # A lone combination that fills much of a table, such as all zeros, will recur in new rows too.
    large = sizes > max(5, len(y) / 20)
    sizes = np.where(large & ((large.sum() < 3) | (sizes > len(y) / 4)), 1, sizes)
    repeated = sizes[sets] > 1
    if not repeated.any():
        return None
    same_class = _same_class(y[repeated], sets[repeated], usual=1 - ((np.bincount(y) / len(y)) ** 2).sum())
    if sizes[sizes > 1].mean() > MOST_USUAL_COPIES and not same_class:
        return None
    codes = np.array([pd.factorize(column.iloc[firsts], use_na_sentinel=False)[0] for _, column in spaced.items()])
    has_text = any(name in texts for name in features.columns)
    if not (has_text or _beyond_chance(codes, sizes, same_class)):
        return None
    return pd.factorize(np.where(repeated, sets, -1 - np.arange(len(y))))[0]


def _beyond_chance(codes: np.ndarray, sizes: np.ndarray, same_class: bool) -> bool:
    """Whether more rows are equal than chance would explain.

    `codes` has a row for each column and an entry for each distinct row, which occurs `sizes` times.
    """
    if sum(entropy(np.bincount(column)) for column in codes) < np.log(ROOM * len(sizes)):
        return False
    # Common rows can be equal by chance so often that they hide the copies of rare ones.
    commonness = np.sum([np.log1p(np.bincount(column, sizes)[column] - sizes) for column in codes], axis=0)
    every, rare = np.full(len(sizes), True), commonness <= np.median(commonness)
    # A few pairs prove nothing if their classes differ, or among the rare rows, whose picking favours chance pairs.
    tests = [
        (every, EXCESS, 1) if same_class else (every, PLAIN_EXCESS, 10),
        (rare, PLAIN_EXCESS, max(10, rare.sum() / 100)),
    ]
    for chosen, excess, fewest in tests:
        found, expected = _pairs(sizes[chosen]), _chance_pairs(codes, sizes, chosen)
        if found >= fewest and found > excess * expected and poisson.sf(found - 1, expected) < 1e-5:
            return True
    return False


def _same_class(y: np.ndarray, sets: np.ndarray, usual: float) -> bool:
    """Whether equal rows differ in class far less often than any two rows do, which is with the chance `usual`."""
    firsts = np.unique(sets, return_index=True)[1]
    differ = y != y[firsts][np.searchsorted(sets[firsts], sets)]
    return bool(differ.sum() <= 0.3 * usual * (len(y) - len(firsts)))


def _chance_pairs(codes: np.ndarray, sizes: np.ndarray, chosen: np.ndarray) -> float:
    """The pairs of equal rows to expect among the chosen, with no copying.

    Related columns make more of them than independent ones would. But then there are also many pairs that differ in
    just one column, and those show how many to expect.
    """
    all_pairs = max(_pairs(chosen.sum(keepdims=True)), 1)
    matches = np.array([_pairs(np.bincount(column[chosen])) for column in codes]) / all_pairs
    expected = [_pairs(sizes[chosen].sum(keepdims=True)) * matches.prod()]
    hashes = codes * np.random.default_rng(0).integers(2**62, size=(len(codes), 1))  # their sums wrap around
    whole = hashes.sum(axis=0)
    for column, match in zip(hashes, matches, strict=True):
        if 0 < match < 0.7:
            alike = pd.factorize(whole - column)[0]
            near = (sizes * (np.bincount(alike, sizes)[alike] - sizes))[chosen].sum() / 2
            expected.append(near * match / (1 - match))
    return max(expected)


def _pairs(sizes: np.ndarray) -> float:
    """How many pairs of rows lie within sets of these sizes."""
    return float((sizes * (sizes - 1.0)).sum() / 2)
