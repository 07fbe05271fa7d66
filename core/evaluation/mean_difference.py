"""Tests whether two models' losses on the same rows have the same mean, where a rare mistake may be very costly.

A normal approximation fails there. If no costly mistake happens to fall among the rows, the cheap ones alone seem to
prove a winner. This test is a Bayesian bootstrap which, in half of its draws, adds one more row on which the leader
makes the costliest mistake. For losses of 0 or 1 it is close to McNemar's mid-p test, and a little stricter.
"""

from dataclasses import dataclass, replace
from functools import cache, lru_cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from .intervals import TAILS

MOST_REMEMBERED_TOTALS = 16


@dataclass(frozen=True, eq=False)
class MeanDifference:
    """The differences between two models' losses, as the distinct totals that independent groups of rows have."""

    totals: np.ndarray
    sizes: np.ndarray  # the rows in a group with that total
    counts: np.ndarray  # the groups of that total and size
    worst: float  # the most by which one more group could differ

    @classmethod
    def of(cls, differences: np.ndarray, worst: float, groups: np.ndarray | None = None) -> "MeanDifference":
        """Gathers each row's difference. `worst` is the costliest mistake on one row, whether or not it was made."""
        sizes = np.ones(len(differences), int)
        if groups is not None:
            differences, sizes = np.bincount(groups, differences), np.bincount(groups)
        # As complex numbers, the pairs are sorted far faster than as the rows of a matrix.
        pairs, counts = np.unique((differences + 1j * sizes)[sizes > 0], return_counts=True)
        return cls(pairs.real, pairs.imag, counts, worst=max(worst, np.abs(differences).max()) or 1.0)

    @property
    def p_value(self) -> float:
        """The two-sided p-value of a mean difference of 0.

        Those of a few distinct totals are remembered, since most pairs of models are as they were before an edit.
        """
        if len(self.totals) > MOST_REMEMBERED_TOTALS:
            return self._p_value()
        return _remembered_p_value(tuple(self.totals), tuple(self.sizes), tuple(self.counts), worst=self.worst)

    def _p_value(self) -> float:
        return min(1.0, 2 * self._doubt(1, 0.0), 2 * self._doubt(-1, 0.0))

    @property
    def interval(self) -> tuple[float, float]:
        """The 95% interval of the mean difference. It leaves out 0 just when the p-value is under 0.05."""
        return self._end(1), self._end(-1)

    def interval_within(self, least: float, most: float) -> tuple[float, float]:
        """The 95% interval where one more row's difference could be `least` or `most`, or as extreme as any seen."""
        means = self.totals / self.sizes
        below, above = replace(self, worst=-min(least, means.min())), replace(self, worst=max(most, means.max()))
        return below._end(1), above._end(-1)

    def _doubt(self, side: int, mean: float) -> float:
        """The chance that the true mean is at most `mean`; or at least, where `side` is -1."""
        values = side * (self.totals - mean * self.sizes)
        as_seen = _chance_of_no_gain(values, self.counts)
        unlucky = _chance_of_no_gain(np.append(values, -self.worst - side * mean), np.append(self.counts, 1))
        return (as_seen + unlucky) / 2

    def _end(self, side: int) -> float:
        """The interval's lower end; or its upper end, where `side` is -1."""
        seen, far = float(self.counts @ self.totals / (self.counts @ self.sizes)), -side * self.worst
        excess = cache(lambda mean: self._doubt(side, mean) - TAILS[0])
        if excess(far) * excess(seen) >= 0:
            return far
        return float(brentq(excess, far, seen, xtol=1e-9 * self.worst, rtol=1e-5))


@lru_cache(maxsize=2048)
def _remembered_p_value(
    totals: tuple[float, ...], sizes: tuple[float, ...], counts: tuple[int, ...], worst: float
) -> float:
    return MeanDifference(np.array(totals), np.array(sizes), np.array(counts), worst=worst)._p_value()


def _chance_of_no_gain(values: np.ndarray, counts: np.ndarray) -> float:
    """The chance that a sum of the values is at most 0, when each copy of each has a random, exponential weight.

    This is the saddlepoint approximation (Barndorff-Nielsen, 1986), which holds far into the tail on a few values.
    """
    values = values / (np.abs(values).max() or 1)
    least, most = values.min(), values.max()
    if most <= 1e-12 or least >= -1e-12:
        return float(most <= 1e-12)
    inside = 1 - 1e-12  # the cumulant generating function has a pole at each end
    tilt = brentq(lambda at: counts @ (values / (1 - at * values)), inside / least, inside / most)
    root = np.sign(tilt) * np.sqrt(max(2 * counts @ np.log1p(-tilt * values), 0))
    if abs(root) < 1e-4:
        return 0.5
    score = tilt * np.sqrt(counts @ (values / (1 - tilt * values)) ** 2)
    return float(ndtr(root + np.log(score / root) / root))
