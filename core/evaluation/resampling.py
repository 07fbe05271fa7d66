"""Draws the rows again with replacement, which is how a bootstrap sees what luck can do to a metric."""

from collections.abc import Iterator

import numpy as np


def resamples(groups: np.ndarray, times: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn, as [resample, row]. Rows that share a number in `groups` are drawn together."""
    return next(resamples_in_parts(groups, times, at_once=times, rng=rng))


def resamples_in_parts(groups: np.ndarray, times: int, at_once: int, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """Yields the same as `resamples`, a few at once, for rows that are too many to hold all their resamples."""
    _, groups = np.unique(groups, return_inverse=True)
    count = groups.max() + 1
    for start in range(0, times, at_once):
        draws = rng.integers(0, count, (min(at_once, times - start), count))
        yield np.array([np.bincount(draw, minlength=count) for draw in draws], dtype=float).take(groups, axis=1)
