"""Whether scores mean what they say: of the rows given 0.3, are three in ten positive?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .intervals import share

Binning = Literal["width", "count"]
BINS = 10


@dataclass(frozen=True, eq=False)
class Reliability:
    """One entry for each bin that holds rows."""

    rows: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @property
    def ece(self) -> float:
        return float(self.rows @ np.abs(self.observed - self.predicted) / self.rows.sum())


def reliability_bins(
    truth: np.ndarray, score: np.ndarray, binning: Binning = "width", bins: int = BINS, log: bool = False
) -> Reliability:
    """`truth` holds outcomes, or true probabilities. A score on an edge belongs to the bin below."""
    inner = np.arange(1, bins) / bins
    if binning == "count":
        inner = np.quantile(score, inner)
    elif log:  # equally wide on a log axis
        inner = score.min(where=score > 0, initial=0.01) ** (1 - inner)
    index = np.searchsorted(inner, score, side="left")
    _, index, rows = np.unique(index, return_inverse=True, return_counts=True)
    return Reliability(rows, np.bincount(index, score) / rows, *share(np.bincount(index, truth), rows))


def chance_ece(score: np.ndarray) -> float:
    """The ECE to expect on these rows if every score were exactly right. It stands in for an interval."""
    bins = reliability_bins(score, score)
    observed = np.random.default_rng(0).binomial(bins.rows, bins.predicted.clip(0, 1), (2000, len(bins.rows)))
    return float(np.abs(observed - bins.rows * bins.predicted).sum(axis=1).mean() / len(score))
