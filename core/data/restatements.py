"""Finds the columns that say much the same as one another, as an outcome does that was recorded in several ways."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from .table import Column

ALL_BUT = 0.9  # the share of one column's entropy that another must account for to restate it
AND_BACK = 0.5  # the share that it must account for in return
MOST_ROWS, MOST_COLUMNS, MOST_VALUES = 2000, 60, 10
LEAST_ENTROPY = 20  # in nats, over all rows; columns with less entropy can agree by chance


def theils_u(one: pd.Series, other: pd.Series) -> tuple[float, float]:
    """The share of each column's entropy that the other accounts for, the smaller first. This is Theil's U."""
    codes = _codes(one), _codes(other)
    return _shares(*codes, entropies=(_entropy(codes[0]), _entropy(codes[1])))


def restate(shares: tuple[float, float]) -> bool:
    """Whether two columns with these values of `theils_u` are accounts of the same thing."""
    return shares[0] >= AND_BACK and shares[1] >= ALL_BUT


def families(sample: pd.DataFrame, columns: Sequence[Column]) -> list[set[str]]:
    """The sets of columns of a few values that restate one another, with the closest agreement first."""
    rows = sample.iloc[:: len(sample) // MOST_ROWS + 1]
    few = [each.name for each in columns if each.distinct <= MOST_VALUES][:MOST_COLUMNS]
    # Columns that are mostly empty would agree in their gaps alone.
    codes = {name: _codes(rows[name]) for name in few if rows[name].notna().mean() >= ALL_BUT}
    entropy = {name: nats for name, each in codes.items() if (nats := _entropy(each)) * len(rows) >= LEAST_ENTROPY}
    shares = {
        (one, other): _shares(codes[one], codes[other], entropies=(entropy[one], entropy[other]))
        for one, other in combinations(entropy, 2)
    }
    found: list[set[str]] = []
    for pair in sorted((pair for pair in shares if restate(shares[pair])), key=lambda pair: -shares[pair][0]):
        if not (touched := [family for family in found if not family.isdisjoint(pair)]):
            found.append(set(pair))
            continue
        touched[0].update(pair, *touched[1:])
        found = [family for family in found if family not in touched[1:]]
    return found


def _codes(values: pd.Series) -> np.ndarray:
    return pd.factorize(values, use_na_sentinel=False)[0]


def _shares(one: np.ndarray, other: np.ndarray, entropies: tuple[float, float]) -> tuple[float, float]:
    """Theil's U each way between two columns of codes, the smaller first."""
    if not min(entropies):
        return 0.0, 0.0
    shared = sum(entropies) - _entropy(one * (other.max() + 1) + other)
    return shared / max(entropies), shared / min(entropies)


def _entropy(codes: np.ndarray) -> float:
    """The entropy of a column of codes, in nats."""
    counts = np.bincount(codes) if codes.max() < len(codes) else np.unique(codes, return_counts=True)[1]
    shares = counts[counts > 0] / len(codes)
    return float(-shares @ np.log(shares))
