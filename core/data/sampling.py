"""Seeded samples of rows."""

import numpy as np


def stratified_sample(rows: np.ndarray, y: np.ndarray, most: int, seed: int, floor: int = 5) -> np.ndarray:
    """Samples about `most` of the rows, in order, with the same class shares.

    Each class keeps at least `floor` rows, if it has them.
    """
    if len(rows) <= most:
        return rows
    shuffled = np.random.default_rng(seed).permutation(rows)
    classes = [shuffled[y[shuffled] == code] for code in np.unique(y[rows])]
    return np.sort(
        np.concatenate([members[: max(floor, round(most * len(members) / len(rows)))] for members in classes])
    )
