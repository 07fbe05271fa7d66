"""Proposes blocks of neighbouring rows, where a file lists a case's rows one after another, or one long recording."""

import numpy as np

from .points import Points

LEAST_LIKENESS = 0.35  # of neighbouring rows, where 0 is that of any two rows of a class, and 1 is equal
MOST_PAIRS = 2000
FEWEST_CHANGES = 12
FEWEST_BLOCKS, MOST_BLOCKS = 12, 2000
RUNS_IN_A_BLOCK = 4  # so many that a block's sharpest change is nearly sure to lie between two runs
LARGEST_SHARE = 0.25  # of a class, in one block


def find_runs(points: Points, y: np.ndarray, known: np.ndarray) -> np.ndarray | None:
    """A block number for each row, or None if neighbours are hardly more alike than any two rows of a class.

    Rows that share a number in `known` are kept together already, so their likeness is no news.
    """
    values, columns = _apart_from_sorting(points)
    rng = np.random.default_rng(0)
    first = rng.permutation(np.flatnonzero(known[1:] != known[:-1]))[:MOST_PAIRS]
    if not values.shape[1] or len(first) < FEWEST_BLOCKS:
        return None
    by_class, counts = np.argsort(y, kind="stable"), np.bincount(y)
    anyone = by_class[(np.cumsum(counts) - counts)[y[first + 1]] + rng.integers(counts[y[first + 1]])]
    usual = ((values[first] - values[anyone]) ** 2).mean(axis=0)

    def gain(lag: int) -> np.ndarray:
        return usual - ((values[first] - values[(first + lag) % len(y)]) ** 2).mean(axis=0)

    if (nearest := gain(1)).sum() <= max(LEAST_LIKENESS, 3 / np.sqrt(len(first))) * usual.sum():
        return None
    # A planned grid of levels, written out in order, has alike neighbours too, but measures nothing twice.
    if np.count_nonzero((nearest > LEAST_LIKENESS * usual) & np.isin(columns, points.measured)) < 2:
        return None
    length = 2
    while length < len(y) / FEWEST_BLOCKS and gain(length).sum() > nearest.sum() / 4:
        length *= 2
    weights = np.sqrt((nearest / np.maximum(usual, 1e-9)).clip(0))
    longest = max(min(RUNS_IN_A_BLOCK * length, len(y) / FEWEST_BLOCKS), len(y) / MOST_BLOCKS)
    return _blocks(_changes(values * weights, max(length // 4, 1)), y, longest)


def _apart_from_sorting(points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The coordinates, less what the columns that the file is sorted by explain of them, and the column of each axis.

    Sorting makes neighbours alike without their being one case.
    """
    is_key = np.isin(points.columns, _sorted_columns(points))
    keys = np.column_stack([np.ones(len(points.coordinates), np.float32), points.coordinates[:, is_key]])
    values, step = points.coordinates[:, ~is_key], 1 + len(keys) // MOST_PAIRS
    return values - keys @ np.linalg.lstsq(keys[::step], values[::step], rcond=1e-4)[0], points.columns[~is_key]


def _sorted_columns(points: Points) -> list[int]:
    """The columns that seldom change from row to row, or nearly always change in one direction."""
    found = []
    for column in np.unique(points.columns):
        steps = np.diff(points.coordinates[:, points.columns == column], axis=0)
        changes = np.count_nonzero(steps.any(axis=1))
        rises = np.count_nonzero(steps[:, 0] > 0)
        if changes < FEWEST_CHANGES or (steps.shape[1] == 1 and max(rises, changes - rises) > 0.8 * changes):
            found.append(column)
    return found


def _changes(values: np.ndarray, width: int) -> np.ndarray:
    """For each row, how sharply the file changes just before it: in one step, and between `width` rows each side."""
    changes = np.zeros(len(values))
    here = np.arange(1, len(values))
    start, end = np.maximum(here - width, 0), np.minimum(here + width, len(values))
    for axis in values.T:
        sums = np.append(0, np.cumsum(axis, dtype=float))
        before, after = (sums[here] - sums[start]) / (here - start), (sums[end] - sums[here]) / (end - here)
        changes[1:] += np.diff(axis) ** 2 + (after - before) ** 2
    return changes


def _blocks(changes: np.ndarray, y: np.ndarray, longest: float) -> np.ndarray:
    """Cuts the file at its sharpest changes, until no block is too long or holds too much of a class."""
    most = np.maximum(LARGEST_SHARE * np.bincount(y), FEWEST_BLOCKS)
    starts, waiting = np.zeros(len(y), int), [(0, len(y))]
    while waiting:
        start, end = waiting.pop()
        if end - start > max(longest, 2) or (np.bincount(y[start:end], minlength=len(most)) > most).any():
            margin = max((end - start) // 8, 1)
            cut = start + margin + int(np.argmax(changes[start + margin : end - margin + 1]))
            starts[cut] = 1
            waiting += [(start, cut), (cut, end)]
    return np.cumsum(starts)
