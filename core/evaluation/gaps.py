"""Tests whether two sets of rows differ by more than chance. The tests err on the side of saying nothing."""

from typing import Any

import numpy as np
from scipy.special import betainc, ndtr, rel_entr

from .intervals import ratio

LEVEL = 0.025  # for all of a breakdown's gaps, and again for all segments: 5% together


def share_gap(hits: Any, rows: Any, other_hits: Any, other_rows: Any) -> np.ndarray:
    """The two-sided p-value of a difference between two shares, by a G-test with Yates's correction.

    It holds far into the tail, and takes fractional counts.
    """
    pooled = np.nan_to_num(ratio(hits + other_hits, rows + other_rows)).clip(0, 1)
    shift = np.clip(rows * pooled - hits, -0.5, 0.5)
    statistic = 0.0
    for count, size in ((hits + shift, rows), (other_hits - shift, other_rows)):
        count = np.clip(count, 0, size)
        statistic = statistic + 2 * (rel_entr(count, size * pooled) + rel_entr(size - count, size * (1 - pooled)))
    return 2 * ndtr(-np.sqrt(np.nan_to_num(statistic, posinf=0).clip(0)))


def loss_unit(losses: np.ndarray) -> float:
    """The loss that counts as one mistake in these tests. It leans to the large ones, which chance moves most."""
    squares = float((losses**2).sum())
    return float((np.abs(losses) ** 3).sum()) / squares if squares else 1.0


def sign_test(wins: float, losses: float) -> float:
    """The one-sided p-value of so many wins against so many losses, where each is as likely."""
    return float(betainc(wins, losses + 1, 0.5)) if wins > 0 else 1.0


def mean_gap(values: np.ndarray, inside: np.ndarray, least_variance: np.ndarray, design_effect: float) -> float:
    """The two-sided p-value of a difference in means. A side that happens to vary little gets no credit for that."""
    sides = (inside, ~inside)
    spread = sum(max(values[side].var(), values.var(), least_variance[side].mean()) / side.sum() for side in sides)
    gap = abs(values[inside].mean() - values[~inside].mean()) - sum(0.5 / side.sum() for side in sides)
    return float(2 * ndtr(-gap / np.sqrt(spread * design_effect))) if gap > 0 and spread else 1.0
