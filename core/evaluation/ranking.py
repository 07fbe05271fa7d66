"""How well scores put positives above negatives: ROC, precision-recall, and their areas."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, logit

from ..auc import outranked
from .intervals import Estimate, Z, ratio, share
from .sweep import flagged_sum

FEWEST_MISRANKED = 10  # rows' worth, for a normal interval of the AUC: the usual rule for a proportion


@dataclass(frozen=True, eq=False)
class Curves:
    """The points of the ROC and precision-recall curves: one for each distinct score, from the highest down."""

    false_alarm_rate: np.ndarray
    recall: np.ndarray
    precision: np.ndarray


def why_unranked(truth: np.ndarray) -> str:
    """Why a ranking of these rows means nothing; empty if it does mean something."""
    if truth.all() or not truth.any():
        return f"There are no {'negatives' if truth.any() else 'positives'} among the scored rows."
    return ""


def curves(truth: np.ndarray, score: np.ndarray) -> Curves:
    """Traces the ROC and precision-recall curves of a model's scores for the positive class."""
    thresholds = np.append(np.unique(score)[-2::-1] if np.ptp(score) else [], -np.inf)
    tp, fp = flagged_sum(score, thresholds, np.column_stack([truth, ~truth]).astype(float)).T
    return Curves(fp / fp[-1], tp / tp[-1], tp / (tp + fp))


def auc_influence(truth: np.ndarray, score: np.ndarray) -> tuple[float, np.ndarray]:
    """The AUC, and each row's pull on it. The pulls' squares add up to DeLong's variance (DeLong et al., 1988)."""
    placed, ones = np.empty(len(score)), np.ones((1, len(score)))
    placed[truth], placed[~truth] = outranked(truth, score, ones)[0], 1 - outranked(~truth, score, ones)[0]
    auc = float(placed[truth].mean())
    peers = np.where(truth, truth.sum(), (~truth).sum())
    with np.errstate(divide="ignore", invalid="ignore"):  # a class of one row has no variance
        return auc, (placed - auc) / np.sqrt(peers * (peers - 1.0))


def macro_auc_influence(truth: np.ndarray, scores: np.ndarray) -> tuple[float, np.ndarray]:
    """The mean AUC over the columns that have both positives and negatives, and each row's pull on that mean."""
    parts = [auc_influence(t, s) for t, s in zip(truth.T, scores.T, strict=True) if not why_unranked(t)]
    if not parts:
        return np.nan, np.full(len(truth), np.nan)
    return float(np.mean([auc for auc, _ in parts])), np.mean([pull for _, pull in parts], axis=0)


def roc_auc(truth: np.ndarray, scores: np.ndarray) -> Estimate:
    """The area under the ROC curve, with its 95% interval.

    `truth` and `scores` have a column for each class that is averaged over.
    """
    auc, pull = macro_auc_influence(truth, scores)
    half = Z * np.sqrt((pull**2).sum())
    low, high = np.clip([auc - half, auc + half], 0, 1)
    sides = np.minimum(truth.sum(axis=0), (~truth).sum(axis=0))
    sides = sides[sides > 0]
    rarer = len(sides) ** 2 / (1 / sides).sum() if len(sides) else 0  # a mean over classes draws on all their rows
    if rarer * min(auc, 1 - auc) < FEWEST_MISRANKED:
        # Near its ends the AUC is skewed, and DeLong's variance falls to 0. The interval is made in log-odds, and is
        # never surer than that of a perfect ranking, where all of the rarer class was ranked right: a proportion.
        if 0 < auc < 1:
            low, high = expit(logit(auc) + np.array([-half, half]) / (auc * (1 - auc)))
        else:
            low = high = auc
        # Among many classes, a row that goes wrong is mostly outranked by one other class, and not by all.
        unseen = share(0, rarer)[2] / max(len(sides) - 1, 1)
        low, high = np.minimum(low, 1 - unseen), np.maximum(high, unseen)
    return Estimate.of(auc, low, high, why_unranked(truth[:, -1]))


@dataclass(frozen=True, eq=False)
class Ranked:
    """Rows in the order of their scores, from the highest down. One sorting serves every resample of a bootstrap."""

    order: np.ndarray
    positives: np.ndarray  # the positive rows, in that order
    ends: np.ndarray  # for each of them, the place in `order` at which its run of tied scores ends
    last_tied: np.ndarray  # and the place in `positives` of the last positive row in that run

    @classmethod
    def of(cls, truth: np.ndarray, score: np.ndarray) -> "Ranked":
        """Sorts the rows, and finds their ties."""
        order = np.argsort(-score, kind="stable")
        positives = order[truth[order]]
        ends = np.searchsorted(-score[order], -score[positives], side="right") - 1
        return cls(order, positives, ends=ends, last_tied=np.searchsorted(ends, ends, side="right") - 1)

    def average_precision(self, weights: np.ndarray) -> np.ndarray:
        """The area under the precision-recall steps, under each weighting of the rows; NaN where it is undefined."""
        if len(self.positives) == len(self.order):
            return np.full(len(weights), np.nan)
        positives = weights.take(self.positives, axis=1)
        # Precision is read where each positive's run of tied scores ends.
        caught = positives.cumsum(axis=1).take(self.last_tied, axis=1)
        flagged = weights.take(self.order, axis=1).cumsum(axis=1).take(self.ends, axis=1)
        return ratio((positives * caught / flagged.clip(1)).sum(axis=1), positives.sum(axis=1))


def _precision_area(truth: np.ndarray, score: np.ndarray) -> float:
    return float(Ranked.of(truth, score).average_precision(np.ones((1, len(truth))))[0])


def average_precision(truth: np.ndarray, scores: np.ndarray) -> Estimate:
    """The area under the precision-recall steps, as a mean over the columns, with its 95% interval.

    The interval treats the area as a proportion of the positives, which is approximate.
    """
    usable = [(t, s) for t, s in zip(truth.T, scores.T, strict=True) if not why_unranked(t)]
    if not usable:
        return Estimate(None, reason=why_unranked(truth[:, -1]))
    area = min(1.0, float(np.mean([_precision_area(t, s) for t, s in usable])))
    positives = len(usable) ** 2 / sum(1 / t.sum() for t, _ in usable)
    _, low, high = share(area * positives, positives)
    if len(usable) > 1:  # a mean over classes narrows the interval, but keeps each one's bias
        low = max(0, low - max(0, float(np.mean([_few_rows_bias(t, s) for t, s in usable]))))
    return Estimate.of(area, low, high)


def _few_rows_bias(truth: np.ndarray, score: np.ndarray) -> float:
    """Estimates by how much few positives inflate the average precision. Halving the rows doubles that excess."""
    if min(truth.sum(), (~truth).sum()) < 2:
        return 0.0
    shuffled = np.random.default_rng(0).permutation(len(truth))
    order = shuffled[np.argsort(truth[shuffled], kind="stable")]
    halves = [_precision_area(truth[half], score[half]) for half in (order[::2], order[1::2])]
    return float(np.mean(halves)) - _precision_area(truth, score)
