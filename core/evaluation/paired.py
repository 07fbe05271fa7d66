"""Tests whether one model is really better than another. Both are judged on the same rows, so luck largely cancels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import binom, ndtr

from .formulas import Answers, weighted
from .intervals import Z
from .mean_difference import MeanDifference
from .metrics import AT_THRESHOLD
from .ranking import macro_auc_influence
from .resampling import resamples_in_parts

LEVEL = 0.05  # of significance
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
    """Tests a difference against its standard error, by the normal distribution.

    `step` is a continuity correction. Without it, four rows that all fall one way would pass for proof.
    """
    clear = max(abs(difference) - step, 0)
    p_value = 1.0
    if clear >= 1e-12:
        p_value = float(2 * ndtr(-clear / error)) if error else 0.0
    interval = (difference - Z * error - step, difference + Z * error + step)
    return PairedTest(a, b, metric, difference=difference, interval=interval, p_value=p_value)


def delong(models: Sequence[Answers], groups: np.ndarray | None = None) -> list[PairedTest]:
    """Tests every pair's difference in AUC (DeLong, DeLong and Clarke-Pearson, 1988). A group's rows count together."""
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
    models: Sequence[Answers],
    seed: int = 0,
    groups: np.ndarray | None = None,
    metrics: Sequence[str] | None = None,
    worst_cost: float = 0.0,
    with_intervals: bool = True,
) -> list[PairedTest]:
    """Tests every pair's difference in the named metrics, or else in all but AUC, by resampling rows or groups.

    `worst_cost` is the cost of the costliest mistake that a model could make on a row, whether or not any made it.
    The intervals of cost and accuracy take most of the time; unless `with_intervals`, they are left undefined.
    """
    if len(models) < 2:
        return []
    rows, losses = len(models[0].y), [model.losses for model in models]
    worst = {"cost": worst_cost, "accuracy": 1.0}
    names = [[name for name in (*each, *_BY_COUNTS_OR_RANKS) if metrics is None or name in metrics] for each in losses]
    resampled = _resampled(models, [[name for name in each if name not in worst] for each in names], seed, groups)
    fewest = min((n for n in models[0].truth.sum(axis=0) if n), default=1)

    paired_tests = []
    for a, b in combinations(range(len(models)), 2):
        for metric in (name for name in names[a] if name in names[b]):
            by_row = losses[a][metric] - losses[b][metric] if metric in losses[a] else None
            if by_row is not None and metric in worst:
                test, difference = MeanDifference.of(by_row, worst[metric], groups), float(by_row.mean())
                interval = test.interval if with_intervals else (np.nan, np.nan)
                found = PairedTest(a, b, metric, difference=difference, interval=interval, p_value=test.p_value)
            else:
                differences = resampled[a][metric] - resampled[b][metric]
                if not (np.isfinite(differences[0]) and np.isfinite(differences[1:]).any()):
                    continue
                step = 0.5 / fewest / models[a].scores.shape[1] if by_row is None else np.abs(by_row).max() / rows
                error = float(np.nanstd(differences[1:]))
                found = _paired_test(a, b, metric, difference=float(differences[0]), error=error, step=float(step))
            paired_tests.append(replace(found, p_value=max(found.p_value, _least_p(models[a], models[b], metric))))
    return paired_tests


def _resampled(
    models: Sequence[Answers], metrics: Sequence[Sequence[str]], seed: int, groups: np.ndarray | None
) -> list[dict[str, np.ndarray]]:
    """Each model's `metrics`, first on the rows as they are, and then on resamples that all the models share."""
    rows, rng = len(models[0].y), np.random.default_rng(seed)
    times, at_once = int(np.clip(CELLS // rows, FEWEST_RESAMPLES, MOST_RESAMPLES)), max(1, CELLS // rows)
    parts = [
        {name: [weighted(model, np.ones((1, rows)), name)] for name in names}
        for model, names in zip(models, metrics, strict=True)
    ]
    groups = np.arange(rows) if groups is None else groups
    for weights in resamples_in_parts(groups, times, at_once=at_once, rng=rng) if any(metrics) else ():
        for model, by_metric in zip(models, parts, strict=True):
            for name, chunks in by_metric.items():
                chunks.append(weighted(model, weights, name))
    return [{name: np.concatenate(chunks) for name, chunks in by_metric.items()} for by_metric in parts]


def _least_p(one: Answers, other: Answers, metric: str) -> float:
    """A floor for the p-value: the chance that all the rows on which two equal models differ fall one way.

    Resampling overlooks that chance where such rows are few.
    """
    differ = one.predicted != other.predicted if metric in AT_THRESHOLD else (one.scores != other.scores).any(axis=1)
    if metric == "cost":  # a review gives the right class too, but at a price
        differ = one.given != other.given
    return min(1.0, 2 * 0.5 ** int(differ.sum()))


def holm(p_values: Sequence[float]) -> np.ndarray:
    """P-values adjusted so that the chance of any false winner among them is at most their level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return adjusted.clip(max=1)
