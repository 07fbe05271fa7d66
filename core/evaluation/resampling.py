"""Metrics under many weightings of the rows at once, which is what a bootstrap needs."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from .intervals import ratio
from .metrics import are_probabilities, log_losses, macro_averages
from .reliability import BINS


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's scores and decisions. With two classes there is one column, and the positive class is 1."""

    y: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    costs: np.ndarray  # of each decision

    @property
    def truth(self) -> np.ndarray:
        width = self.scores.shape[1]
        return self.y[:, None] == (np.arange(width) if width > 1 else 1)

    @property
    def losses(self) -> dict[str, np.ndarray]:
        """The metrics that are a mean over rows."""
        losses = {"cost": self.costs, "accuracy": (self.y == self.predicted).astype(float)}
        if are_probabilities(self.scores):
            truth, scores = self.truth, self.scores
            given = np.where(truth, scores, 1 - scores)[:, 0] if scores.shape[1] == 1 else scores[truth]
            losses |= {"brier": ((scores - truth) ** 2).sum(axis=1), "log_loss": log_losses(given)}
        return losses


def resamples(groups: np.ndarray, times: int, rng: np.random.Generator) -> np.ndarray:
    """How often each row is drawn, as [resample, row]. Rows that share a number in `groups` are drawn together."""
    _, groups = np.unique(groups, return_inverse=True)
    count = groups.max() + 1
    draws = rng.integers(0, count, (times, count))
    return np.array([np.bincount(draw, minlength=count) for draw in draws], dtype=float)[:, groups]


def weighted(model: Answers, weights: np.ndarray, metric: str) -> np.ndarray:
    """The metric for each row of `weights`; NaN where it is undefined."""
    if metric in ("precision", "recall", "f1"):
        return _from_counts(model, weights)[metric]
    if metric in ("roc_auc", "average_precision"):
        area = _roc_auc if metric == "roc_auc" else _average_precision
        areas = np.array(
            [area(truth, score, weights) for truth, score in zip(model.truth.T, model.scores.T, strict=True)]
        )
        return ratio(np.nansum(areas, axis=0), np.isfinite(areas).sum(axis=0))
    total = _ece_total(model, weights) if metric == "ece" else weights @ model.losses[metric]
    return ratio(total, weights.sum(axis=1))


def _summed(weights: np.ndarray, values: np.ndarray, cells: np.ndarray, count: int) -> np.ndarray:
    """The weighted sum of the rows' values in each cell."""
    return weights @ sparse.csr_array((values, (np.arange(len(cells)), cells)), (len(cells), count))


def _from_counts(model: Answers, weights: np.ndarray) -> dict[str, np.ndarray]:
    classes = max(2, model.scores.shape[1])
    confusion = _summed(weights, np.ones(len(model.y)), model.y * classes + model.predicted, classes**2)
    confusion = confusion.reshape(-1, classes, classes)
    if classes > 2:
        return macro_averages(confusion)
    tp, actual, said = confusion[:, 1, 1], confusion[:, 1].sum(axis=1), confusion[:, :, 1].sum(axis=1)
    return {"precision": ratio(tp, said), "recall": ratio(tp, actual), "f1": ratio(2 * tp, actual + said)}


def _ece_total(model: Answers, weights: np.ndarray) -> np.ndarray:
    confidence = model.scores.max(axis=1)
    outcome = model.y if model.scores.shape[1] == 1 else model.scores.argmax(axis=1) == model.y
    bins = np.searchsorted(np.arange(1, BINS) / BINS, confidence)
    return np.abs(_summed(weights, outcome - confidence, bins, BINS)).sum(axis=1)


def _roc_auc(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    negatives = np.flatnonzero(~truth)
    negatives = negatives[np.argsort(score[negatives])]
    below = np.hstack([np.zeros((len(weights), 1)), weights[:, negatives].cumsum(axis=1)])
    beaten = sum(below[:, np.searchsorted(score[negatives], score[truth], side)] for side in ("left", "right")) / 2
    return ratio((weights[:, truth] * beaten).sum(axis=1), weights[:, truth].sum(axis=1) * below[:, -1])


def _average_precision(truth: np.ndarray, score: np.ndarray, weights: np.ndarray) -> np.ndarray:
    order = np.argsort(-score, kind="stable")
    # Precision is read where each positive's run of tied scores ends.
    ends = np.searchsorted(-score[order], -score[order][truth[order]], side="right") - 1
    ordered = weights[:, order]
    own = ordered[:, truth[order]]
    caught = own.cumsum(axis=1)[:, np.searchsorted(ends, ends, side="right") - 1]
    area = ratio((own * caught / ordered.cumsum(axis=1)[:, ends].clip(1)).sum(axis=1), own.sum(axis=1))
    return np.full(len(weights), np.nan) if truth.all() else area
