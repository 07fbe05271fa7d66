"""Estimates what the best of many settings will score on new rows, since it is partly the luckiest of them."""

from collections.abc import Sequence

import numpy as np

from .formulas import Answers, weighted
from .intervals import mean_of_defined
from .metrics import METRICS
from .resampling import resamples

MOST_RESAMPLES, FEWEST_RESAMPLES = 300, 30
CELLS = 20_000_000  # resamples × settings × scores


def expected_score(
    settings: Sequence[Sequence[Answers]], groups: Sequence[np.ndarray], metric: str, seed: int
) -> float:
    """The score to expect on new rows from whichever setting a search picks as its best.

    `settings` has each setting's answers in every fold, and `groups` a number for each of a fold's rows. The best is
    picked on a resample of the rows and scored on those left out of it, many times over: the bootstrap bias correction
    of Tsamardinos, Greasidou and Borboudakis (2018).
    """
    cells = len(settings) * sum(fold.scores.size for fold in settings[0])
    times, rng = int(np.clip(CELLS // cells, FEWEST_RESAMPLES, MOST_RESAMPLES)), np.random.default_rng(seed)
    drawn = [resamples(fold_groups, times, rng) for fold_groups in groups]
    weights = [np.vstack([np.ones(counts.shape[1]), counts, counts == 0]) for counts in drawn]
    sign = -1 if METRICS[metric].lower_is_better else 1
    merits = sign * np.array(
        [mean_of_defined([weighted(*fold, metric) for fold in zip(folds, weights, strict=True)]) for folds in settings]
    )
    whole, inside, outside = merits[:, 0], merits[:, 1 : times + 1], merits[:, times + 1 :]
    # Some metrics are biased on few rows, so each setting's left-out scores are centred on its score on all rows.
    outside = outside + (whole - mean_of_defined(outside.T))[:, None]
    picked = np.nan_to_num(inside, nan=-np.inf).argmax(axis=0)
    return sign * float(np.fmin(mean_of_defined(outside[picked, np.arange(times)]), np.nanmax(whole)))
