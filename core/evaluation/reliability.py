"""Whether scores mean what they say: of the rows given 0.3, are three in ten positive?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression

from .intervals import share

Binning = Literal["width", "count"]
BINS = 10
BAND, RESAMPLES, MOST_CELLS = 0.9, 199, 300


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


@dataclass(frozen=True, eq=False)
class Isotonic:
    """The CORP reliability curve (Dimitriadis, Gneiting and Jordan, 2021). It has an entry for each distinct score."""

    predicted: np.ndarray
    observed: np.ndarray
    rows: np.ndarray
    miscalibration: float  # the Brier score is this, less the discrimination, plus the uncertainty
    discrimination: float
    uncertainty: float


def isotonic(truth: np.ndarray, score: np.ndarray) -> Isotonic:
    predicted, index, rows = np.unique(score, return_inverse=True, return_counts=True)
    observed = isotonic_regression(np.bincount(index, truth) / rows, weights=rows).x
    brier, recalibrated, uncertainty = (
        float(np.mean((p - truth) ** 2)) for p in (score, observed[index], truth.mean())
    )
    return Isotonic(
        predicted,
        observed,
        rows,
        miscalibration=max(brier - recalibrated, 0),
        discrimination=max(uncertainty - recalibrated, 0),
        uncertainty=uncertainty,
    )


def consistency_band(score: np.ndarray) -> np.ndarray:
    """Scores, and at each the range in which a calibrated model's curve lies `BAND` of the time, as [x, low, high]."""
    predicted, rows = np.unique(score, return_counts=True)
    if len(predicted) > MOST_CELLS:  # neighbours are pooled, as the curve would pool them anyway
        cells = np.unique(np.cumsum(rows) * MOST_CELLS // (len(score) + 1), return_inverse=True)[1]
        predicted, rows = np.bincount(cells, predicted * rows) / np.bincount(cells, rows), np.bincount(cells, rows)
    shares = np.random.default_rng(0).binomial(rows.astype(int), predicted.clip(0, 1), (RESAMPLES, len(rows))) / rows
    curves = np.sort([isotonic_regression(own, weights=rows).x for own in shares], axis=0)
    outside = round((RESAMPLES + 1) * (1 - BAND) / 2)  # one more curve is as likely to take any rank among them
    return np.array([predicted, curves[outside - 1], curves[-outside]])
