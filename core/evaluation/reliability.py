"""Whether scores mean what they say: of the rows given 0.3, are three in ten positive?"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.optimize import brentq, isotonic_regression, minimize
from scipy.special import expit, logit

from .intervals import Estimate, Z, ratio, share

Binning = Literal["width", "count"]
BINS = 10
BAND, RESAMPLES, MOST_CELLS = 0.9, 199, 300
SUREST = 1e-5  # a probability of 0 or 1 has no log-odds, and counts as this far from it
# A slope is right once shown to lie between FAR_SLOPE and its inverse, and off once shown to lie outside NEAR_SLOPE
# and its inverse. The two overlap, so that enough rows always settle it.
FAR_SLOPE, NEAR_SLOPE = 0.7, 0.8
LARGE_ECE, FAULTLESS = 0.05, 0.01  # the second is a Brier score


@dataclass(frozen=True, eq=False)
class Reliability:
    """A reliability curve: the mean score and the share that came true, for each bin that holds rows."""

    rows: np.ndarray
    predicted: np.ndarray
    observed: np.ndarray
    low: np.ndarray
    high: np.ndarray


def reliability_bins(
    truth: np.ndarray, score: np.ndarray, binning: Binning = "width", bins: int = BINS, log: bool = False
) -> Reliability:
    """Bins the rows by score. `truth` holds outcomes or true probabilities; an edge belongs to the bin below."""
    inner = np.arange(1, bins) / bins
    if binning == "count":
        inner = np.quantile(score, inner)
    elif log:  # equally wide on a log axis
        inner = score.min(where=score > 0, initial=0.01) ** (1 - inner)
    index = np.searchsorted(inner, score, side="left")
    _, index, rows = np.unique(index, return_inverse=True, return_counts=True)
    return Reliability(rows, np.bincount(index, score) / rows, *share(np.bincount(index, truth), rows))


def weighted_ece(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The expected calibration error under each weighting of the rows.

    It is the mean gap, over the rows, between what their bin was given and what came true in it.
    """
    bins = np.searchsorted(np.arange(1, BINS) / BINS, score)[:, None] == np.arange(BINS)
    return ratio(np.abs(weights @ (bins * (truth - score)[:, None])).sum(axis=1), weights.sum(axis=1))


def calibration_error(truth: np.ndarray, score: np.ndarray) -> float:
    """The expected calibration error of the rows as they are."""
    return float(weighted_ece(truth, score, np.ones((1, len(score))))[0])


def chance_ece(score: np.ndarray) -> float:
    """The ECE to expect on these rows if every score were exactly right. It stands in for an interval."""
    bins = reliability_bins(score, score)
    observed = np.random.default_rng(0).binomial(bins.rows, bins.predicted.clip(0, 1), (2000, len(bins.rows)))
    return float(np.abs(observed - bins.rows * bins.predicted).sum(axis=1).mean() / len(score))


def calibration_slope(truth: np.ndarray, score: np.ndarray) -> Estimate:
    """The slope of a logistic regression of the outcomes on the scores' log-odds (Cox, 1958), with Wald's interval.

    It is 1 for right probabilities, under 1 for those that are too sure, and over 1 for those that are too timid.
    """
    odds = logit(score.clip(SUREST, 1 - SUREST))
    if truth.all() or not truth.any() or odds.std() < 1e-9 or _separates(odds, truth) or _separates(odds, ~truth):
        return Estimate(None, reason="It needs scores that vary, and outcomes that they do not part perfectly.")
    columns = np.column_stack([np.ones(len(odds)), (odds - odds.mean()) / odds.std()])

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        fitted = columns @ weights
        return np.mean(np.logaddexp(0, fitted) - truth * fitted), columns.T @ (expit(fitted) - truth) / len(odds)

    def curvature(weights: np.ndarray) -> np.ndarray:
        chance = expit(columns @ weights)
        return (columns.T * chance * (1 - chance)) @ columns / len(odds)

    # Newton's steps, since on many rows a line search takes dozens of passes to find that rounding hides any gain.
    weights = minimize(loss, np.zeros(2), jac=True, hess=curvature, method="trust-exact", tol=1e-9).x
    information = curvature(weights) * len(odds)
    error = np.sqrt(information[0, 0] / max(np.linalg.det(information), 1e-300))
    return Estimate.of(*(weights[1] + np.array([0, -Z, Z]) * error) / odds.std())


def _separates(odds: np.ndarray, above: np.ndarray) -> bool:
    """Whether every row in `above` scores at least as high as all the others, so that no slope is finite."""
    return bool(odds[above].min() >= odds[~above].max())


def calibration_intercept(truth: np.ndarray, score: np.ndarray) -> Estimate:
    """What must be added to the scores' log-odds to make their mean right, with Wald's interval.

    This is calibration in the large, for which the slope is held at 1. It is above 0 for probabilities that are too
    low.
    """
    if truth.all() or not truth.any():
        return Estimate(None, reason="It needs both positives and negatives among the scored rows.")
    odds = logit(score.clip(SUREST, 1 - SUREST))
    shift = brentq(lambda shift: expit(odds + shift).mean() - truth.mean(), -50, 50)
    chance = expit(odds + shift)
    return Estimate.of(*(shift + np.array([0, -Z, Z]) / np.sqrt(chance @ (1 - chance))))


@dataclass(frozen=True)
class Trust:
    """Whether some rows show that a model's probabilities are right, show that they are off, or show neither."""

    status: Literal["right", "roughly_right", "off", "too_few_rows"]
    ece: float
    chance: float  # the ECE that perfect probabilities would show on as many rows
    slope: Estimate

    @property
    def shown(self) -> bool:
        """Whether the probabilities are shown to be right, or roughly so."""
        return self.status in ("right", "roughly_right")


def trust_in(truth: np.ndarray, score: np.ndarray) -> Trust:
    """Judges probabilities against the outcomes of independent rows.

    To find no fault is not enough, since few rows hide any fault. The rows must rule out both a large mean error and
    a slope far from 1.
    """
    ece, chance, slope = calibration_error(truth, score), chance_ece(score), calibration_slope(truth, score)
    low, high = slope.interval or (-np.inf, np.inf)
    # Where the probabilities are all small, so must their errors be.
    rarity = min(1, 4 * score.mean(), 4 * (1 - score.mean()) + 0.25)
    unseen = 3 / len(score)  # so large a share of mistakes may well leave no trace in so many rows
    # The slope of a model that is all but never wrong cannot be measured, and changes nothing.
    faultless = np.mean((score - truth) ** 2) + unseen <= FAULTLESS * rarity
    wrong_slope = not faultless and (high < NEAR_SLOPE or low > 1 / NEAR_SLOPE)
    right_slope = faultless or (low >= FAR_SLOPE and high <= 1 / FAR_SLOPE)
    if wrong_slope or ece > min(2 * chance + 0.02 * rarity, max(2 * chance, LARGE_ECE * rarity)):
        return Trust("off", ece=ece, chance=chance, slope=slope)
    if not right_slope or max(ece, chance) + unseen > LARGE_ECE * rarity:
        return Trust("too_few_rows", ece=ece, chance=chance, slope=slope)
    return Trust("roughly_right" if ece > 1.5 * chance + 0.005 else "right", ece=ece, chance=chance, slope=slope)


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
    """Fits the rising curve that best turns scores into outcomes, and splits the Brier score by it."""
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
    """The range in which a calibrated model's isotonic curve lies `BAND` of the time, as [score, low, high]."""
    predicted, rows = np.unique(score, return_counts=True)
    if len(predicted) > MOST_CELLS:  # neighbours are pooled, as the curve would pool them anyway
        cells = np.unique(np.cumsum(rows) * MOST_CELLS // (len(score) + 1), return_inverse=True)[1]
        predicted, rows = np.bincount(cells, predicted * rows) / np.bincount(cells, rows), np.bincount(cells, rows)
    shares = np.random.default_rng(0).binomial(rows.astype(int), predicted.clip(0, 1), (RESAMPLES, len(rows))) / rows
    curves = np.sort([isotonic_regression(drawn, weights=rows).x for drawn in shares], axis=0)
    outside = round((RESAMPLES + 1) * (1 - BAND) / 2)  # one more curve is as likely to take any rank among them
    return np.array([predicted, curves[outside - 1], curves[-outside]])
