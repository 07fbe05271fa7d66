"""Tests whether the best of several models' cross-validated skill could be luck, by shuffling the labels."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

# Each pair of folds meets twice, once on either side of the fit. That can double the variance of cross-validated
# skill, and shuffling labels against fixed scores does not show it.
WIDENING = 2**0.5


def shuffles(rows: int) -> int:
    """How many times the labels of so many rows are shuffled."""
    return int(np.clip(2_000_000 // rows, 200, 2000)) - 1


def shuffled_label_p(y: np.ndarray, folds: np.ndarray, models: Sequence[np.ndarray], seed: int = 0) -> float:
    """The share of shuffles in which any model ranks the rows as well as the best one really does.

    `models` are out-of-fold probabilities, and `folds` numbers each row's fold. Ranks are taken, and labels shuffled,
    inside each fold, so that the folds' different class shares can neither feign skill nor hide it.
    """
    rows, counts = np.arange(len(y)), np.bincount(y, minlength=models[0].shape[1])
    by_fold = [pd.DataFrame(scores).groupby(folds).rank(pct=True) for scores in models]
    # Summed over a class's own rows, these grow with its AUC against the rest. Each class's sum is scaled to the same
    # spread, so that the luck of a tiny class cannot drown the others.
    ranks = np.stack([(r - r.groupby(folds).transform("mean")).to_numpy() for r in by_fold], axis=2)
    ranks /= np.sqrt(counts * (len(y) - counts)).clip(1)[:, None]
    rng, groups = np.random.default_rng(seed), [np.flatnonzero(folds == fold) for fold in np.unique(folds)]
    times, shuffled, null = shuffles(len(y)), y.copy(), []
    for _ in range(times):
        for members in groups:
            shuffled[members] = rng.permutation(y[members])
        null.append(ranks[rows, shuffled].sum(axis=0))
    spread = np.std(null, axis=0)
    if not (varied := spread > 1e-15).any():
        return 1.0
    observed = (ranks[rows, y].sum(axis=0)[varied] / spread[varied]).max()
    luck = WIDENING * (np.array(null)[:, varied] / spread[varied]).max(axis=1)
    return float((1 + (luck >= observed).sum()) / (times + 1))
