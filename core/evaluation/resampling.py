"""Draws the rows again with replacement, which is how a bootstrap sees what luck can do to a metric."""

import numpy as np


def resamples(groups: np.ndarray, times: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn, as [resample, row]. Rows that share a number in `groups` are drawn together."""
    _, groups = np.unique(groups, return_inverse=True)
    count = groups.max() + 1
    draws = rng.integers(0, count, (times, count))
    return np.array([np.bincount(draw, minlength=count) for draw in draws], dtype=float)[:, groups]
