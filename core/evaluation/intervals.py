"""Works out the 95% intervals of shares, mean losses and totals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import betaincinv, gammaincinv, ndtri

Z = 1.959963984540054
TAILS = (0.025, 0.975)
POWERS = (1, 2, 3)
MOST_SKEW = 2  # that of one row far from all the others
LEAST_SKEW = 1.6e-5  # below this, a gamma distribution's quantiles are no more exact than the normal's


@dataclass(frozen=True)
class Estimate:
    """A metric's value with its interval, or the reason that it has none."""

    value: float | None
    interval: tuple[float, float] | None = None
    reason: str = ""

    @classmethod
    def of(cls, value: Any, low: Any = np.nan, high: Any = np.nan, reason: str = "") -> "Estimate":
        """An estimate from numbers that may be NaN. A NaN value gets the `reason`, and a NaN end means no interval."""
        if np.isnan(value):
            return cls(None, reason=reason)
        return cls(float(value), None if np.isnan(low) or np.isnan(high) else (float(low), float(high)))


def widened(stack: np.ndarray, design_effect: float, most: float = 1.0, least: float = 0.0) -> np.ndarray:
    """Widens a stack of value, low and high, for rows of which `design_effect` are worth one independent row."""
    return stack if design_effect == 1 else (stack[0] + (stack - stack[0]) * design_effect**0.5).clip(least, most)


def ratio(top: Any, bottom: Any) -> np.ndarray:
    """Divides element by element, giving NaN where the bottom is not above zero."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.where(np.asarray(bottom) > 0, np.divide(top, bottom), np.nan)


def mean_of_defined(arrays: Sequence[np.ndarray | float] | np.ndarray) -> np.ndarray:
    """The mean of equally shaped arrays, entry by entry, over those in which the entry is not NaN."""
    stack = np.asarray(arrays, dtype=float)
    return ratio(np.nansum(stack, axis=0), (~np.isnan(stack)).sum(axis=0))


def share(hits: Any, rows: Any) -> np.ndarray:
    """A proportion and its Wilson interval, stacked as value, low, high."""
    value = ratio(hits, rows)
    centre = (hits + Z**2 / 2) / (rows + Z**2)
    half = Z * np.sqrt(rows * value * (1 - value) + Z**2 / 4) / (rows + Z**2)
    return np.array([value, np.minimum(centre - half, value).clip(0), np.maximum(centre + half, value).clip(max=1)])


def mean_loss(total: Any, squares: Any, rows: int, worst: float, settled: Any = 0) -> np.ndarray:
    """The mean of losses from 0 to `worst` and its interval, stacked as value, low, high.

    Rare, costly mistakes skew the mean, and a normal interval then covers too seldom. This is the Bayesian bootstrap
    with half a row added at each end, in closed form as the beta distribution with the same mean and variance. For
    losses of 0 or 1 it is the Jeffreys interval. `settled` is the part of a row's variance that is not left to chance.
    """

    def quantile(tail: float, top: Any) -> Any:
        mean = (total / top + 0.5) / (rows + 1)
        variance = (((squares - rows * settled) / top**2 + 0.5) / (rows + 1) - mean**2) / (rows + 2)
        weight = mean * (1 - mean) / variance - 1
        return top * betaincinv(mean * weight, (1 - mean) * weight, tail)

    # A costly mistake that was not seen can only raise the mean, so the lower end goes by the size of those that were.
    seen = np.where(squares > 0, np.fmin(ratio(squares, total), worst), worst)
    value = total / rows
    return np.array([value, np.minimum(quantile(TAILS[0], seen), value), np.maximum(quantile(TAILS[1], worst), value)])


def loss_estimate(losses: np.ndarray, worst: float, settled: Any = 0) -> Estimate:
    """The mean of the rows' losses, with the interval that `mean_loss` gives it."""
    return Estimate.of(*mean_loss(losses.sum(), (losses**2).sum(), rows=len(losses), worst=worst, settled=settled))


def skewed_total(sums: Sequence[Any], rows: int, least: Any, most: Any) -> np.ndarray:
    """The total of amounts that may be gains or losses, stacked as value, low, high. `sums` are of their `POWERS`.

    This is the Bayesian bootstrap, as the shifted gamma distribution with the same three moments. The lower end adds
    a row that earns the `least` that one can, and the upper end a row that earns the `most`.
    """

    def quantile(tail: float, extreme: Any) -> Any:
        size = rows + 1
        mean, second, third = ((total + extreme**power) / size for total, power in zip(sums, POWERS, strict=True))
        spread = np.sqrt((second - mean**2).clip(0) / (size + 1))
        skew = ratio(2 * (third - 3 * mean * second + 2 * mean**3) / ((size + 1) * (size + 2)), spread**3)
        return rows * (mean + spread * skewed_quantile(tail, np.nan_to_num(skew).clip(-MOST_SKEW, MOST_SKEW)))

    value = sums[0]
    return np.array([value, np.minimum(quantile(TAILS[0], least), value), np.maximum(quantile(TAILS[1], most), value)])


def skewed_quantile(tail: float, skew: Any) -> np.ndarray:
    """A quantile of the shifted gamma distribution with a mean of 0, a variance of 1 and this skew.

    It is SciPy's `pearson3.ppf`, whose checks of its arguments take many times as long as the formula.
    """
    even = np.abs(skew) < LEAST_SKEW
    rate = 2 / np.where(even, 1, skew)
    quantile = gammaincinv(rate**2, np.where(rate < 0, 1 - tail, tail)) / rate - rate**2 / rate
    return np.where(even, ndtri(tail), quantile)


def between_classes(truth: np.ndarray, on_positives: Any, on_negatives: Any) -> Any:
    """The part of a row's variance that comes from which class it is in, given each class's total loss."""
    positives, negatives = truth.sum(), (~truth).sum()
    gap = on_positives / max(positives, 1) - on_negatives / max(negatives, 1)
    return positives * negatives * (gap / len(truth)) ** 2


def settled_share(hits: Any, rows: int, settled: Any) -> np.ndarray:
    """A proportion and its Wilson interval, stacked as value, low, high, where some variance is not left to chance.

    `settled` is that part of a row's variance. It narrows the interval, as more rows would.
    """
    centre = (hits + Z**2 / 2) / (rows + Z**2)
    worth = 1 / (1 - settled / (centre * (1 - centre)))
    _, low, high = share(hits * worth, rows * worth)
    return np.array([hits / rows, np.minimum(low, hits / rows), np.maximum(high, hits / rows)])
