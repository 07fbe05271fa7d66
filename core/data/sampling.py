"""Seeded samples of rows."""

import numpy as np


def stratified_sample(rows: np.ndarray, y: np.ndarray, most: int, seed: int, floor: int = 5) -> np.ndarray:
    """About `most` of the rows, in order, with the same class shares; but each class keeps `floor` if it has them."""
    if len(rows) <= most:
        return rows
    shuffled = np.random.default_rng(seed).permutation(rows)
    classes = [shuffled[y[shuffled] == code] for code in np.unique(y[rows])]
    return np.sort(np.concatenate([own[: max(floor, round(most * len(own) / len(rows)))] for own in classes]))
