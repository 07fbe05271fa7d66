"""Picks the columns of a wide table that move a model's answers most, so that only those need be weighed in full.

It asks the model, and not the labels. So it sees a column that matters only together with another, and a little data
is enough: a change in a probability is far less noisy than a change in the AUC.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ...fitting.training import CHUNK_CELLS, Trained

MOST_ROWS, FEWEST_ROWS = 100, 30  # for each column
MOST_CELLS = 40_000_000  # for all the columns together, unless that leaves too few rows


def movements(trained: Trained, features: pd.DataFrame, names: Sequence[str], seed: int) -> pd.Series:
    """Estimates how far shuffling each of these columns moves the model's probabilities, on average over the rows."""
    rng, before = np.random.default_rng(seed), trained.probabilities(features)
    most = int(np.clip(MOST_CELLS // (len(names) * features.shape[1]), FEWEST_ROWS, MOST_ROWS))
    step, found = max(1, CHUNK_CELLS // (most * features.shape[1])), dict[str, float]()
    for start in range(0, len(names), step):
        batch = names[start : start + step]
        rows, donors, shares = zip(*(_swaps(features[name], most, rng) for name in batch), strict=True)
        after = trained.probabilities(swapped(features, batch, rows, donors))
        moves = np.abs(after - before[np.concatenate(rows)]).sum(axis=1)
        parts = np.split(moves, np.cumsum([len(each) for each in rows[:-1]], dtype=int))
        for name, share, part in zip(batch, shares, parts, strict=True):
            found[name] = share * part.mean() if len(part) else 0.0
    return pd.Series(found, dtype=float)


def _swaps(column: pd.Series, most: int, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray, float]:
    """Some rows that a shuffle changes, the rows whose values they take, and the share of all rows that it changes.

    They are spread evenly from the column's least value to its greatest, so that neither a rare flag nor a tail is
    missed.
    """
    codes, donors = pd.factorize(column, sort=True)[0], rng.permutation(len(column))
    changed = np.flatnonzero(codes != codes[donors])
    rows = changed[np.lexsort((rng.random(len(changed)), codes[changed]))]
    rows = rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).round().astype(int)]
    return rows, donors[rows], len(changed) / len(column)


def swapped(
    features: pd.DataFrame, names: Sequence[str], rows: Sequence[np.ndarray], donors: Sequence[np.ndarray]
) -> pd.DataFrame:
    """One table with a part for each name: its `rows`, in which that column has the values of its `donors`."""
    own = np.concatenate(rows)
    table = features.take(own)
    for name in dict.fromkeys(names):
        parts = [given if other == name else kept for other, kept, given in zip(names, rows, donors, strict=True)]
        table[name] = features[name].array.take(np.concatenate(parts))
    return table
