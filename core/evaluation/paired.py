"""Is one model really better than another? Both are judged on the same rows, so their luck largely cancels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import binom, ndtr

from .intervals import Z
from .metrics import AT_THRESHOLD
from .ranking import macro_auc_influence
from .resampling import Answers, resamples, weighted

MOST_RESAMPLES, FEWEST_RESAMPLES = 2000, 200
CELLS = 2_000_000  # row weights held at once
_BY_COUNTS_OR_RANKS = ("precision", "recall", "f1", "average_precision")


@dataclass(frozen=True)
class PairedTest:
    """Model `a`'s metric minus model `b`'s, with a 95% interval and a two-sided p-value that is not adjusted."""

    a: int
    b: int
    metric: str
    difference: float
    interval: tuple[float, float]
    p_value: float


def _paired_test(a: int, b: int, metric: str, difference: float, error: float, step: float = 0) -> PairedTest:
    """`step` is a continuity correction. Without it, four rows that all fall one way would pass for proof."""
    clear = max(abs(difference) - step, 0)
    p_value = 1.0
    if clear >= 1e-12:
        p_value = float(2 * ndtr(-clear / error)) if error else 0.0
    interval = (difference - Z * error - step, difference + Z * error + step)
    return PairedTest(a, b, metric, difference=difference, interval=interval, p_value=p_value)


def delong(models: Sequence[Answers], groups: np.ndarray | None = None) -> list[PairedTest]:
    """Every pair's difference in AUC (DeLong, DeLong and Clarke-Pearson, 1988). A group's rows pull together."""
    areas, paired_tests = [macro_auc_influence(model.truth, model.scores) for model in models], []
    for a, b in combinations(range(len(models)), 2):
        pulls = areas[a][1] - areas[b][1]
        error = float(np.sqrt(((pulls if groups is None else np.bincount(groups, pulls)) ** 2).sum()))
        if np.isfinite(error):
            found = _paired_test(a, b, "roc_auc", difference=areas[a][0] - areas[b][0], error=error)
            # A perfect ranking has no variance, but it can still be the luckiest of all the orders.
            luck = min(1.0, 2 / binom(len(models[a].y), models[a].truth[:, -1].sum())) if error == 0 else 0
            paired_tests.append(replace(found, p_value=max(found.p_value, luck)))
    return paired_tests


def bootstrap(
    models: Sequence[Answers], seed: int = 0, groups: np.ndarray | None = None, metrics: Sequence[str] | None = None
) -> list[PairedTest]:
    """Every pair's difference in the named metrics, or else in all but AUC.

    Its standard error comes from resampling the rows, or groups.
    """
    if len(models) < 2:
        return []
    rows, rng = len(models[0].y), np.random.default_rng(seed)
    times, at_once = int(np.clip(CELLS // rows, FEWEST_RESAMPLES, MOST_RESAMPLES)), max(1, CELLS // rows)
    observed = [_weighted(model, np.ones((1, rows)), metrics) for model in models]
    chunks = []
    for start in range(0, times, at_once):
        weights = resamples(np.arange(rows) if groups is None else groups, min(at_once, times - start), rng)
        chunks.append([_weighted(model, weights, metrics) for model in models])

    paired_tests, losses = [], [model.losses for model in models]
    fewest = min((n for n in models[0].truth.sum(axis=0) if n), default=1)
    for a, b in combinations(range(len(models)), 2):
        for metric in (name for name in observed[a] if name in observed[b]):
            difference = float(observed[a][metric][0] - observed[b][metric][0])
            resampled = np.concatenate([chunk[a][metric] - chunk[b][metric] for chunk in chunks])
            if np.isfinite(difference) and np.isfinite(resampled).any():
                one_row = np.abs(losses[a][metric] - losses[b][metric]).max() / rows if metric in losses[a] else None
                step = 0.5 / fewest / models[a].scores.shape[1] if one_row is None else one_row
                found = _paired_test(
                    a, b, metric, difference=difference, error=float(np.nanstd(resampled)), step=float(step)
                )
                paired_tests.append(replace(found, p_value=max(found.p_value, _least_p(models[a], models[b], metric))))
    return paired_tests


def _least_p(one: Answers, other: Answers, metric: str) -> float:
    """The chance that all the rows on which two equal models differ fall one way. Resamples of a few rows miss it."""
    differ = one.predicted != other.predicted if metric in AT_THRESHOLD else (one.scores != other.scores).any(axis=1)
    return min(1.0, 2 * 0.5 ** int(differ.sum()))


def _weighted(model: Answers, weights: np.ndarray, metrics: Sequence[str] | None) -> dict[str, np.ndarray]:
    names = [name for name in (*model.losses, *_BY_COUNTS_OR_RANKS) if metrics is None or name in metrics]
    return {name: weighted(model, weights, name) for name in names}


def holm(p_values: Sequence[float]) -> np.ndarray:
    """P-values adjusted so that the chance of any false winner among them is at most their level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
