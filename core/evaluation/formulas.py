"""The formula of each metric. The board, searches, runs and paired tests all take their values from here.

A formula takes many weightings of the rows at once, which is what a bootstrap needs.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from ..auc import weighted_auc
from .intervals import mean_of_defined, ratio
from .ranking import Ranked
from .reliability import weighted_ece
from .sweep import rates


@dataclass(frozen=True, eq=False)
class Answers:
    """One model's scores and decisions. With two classes there is one column, and the positive class is 1.

    A reviewed row is decided rightly: `predicted` holds its true class, and `costs` the price of the review.
    """

    y: np.ndarray
    predicted: np.ndarray
    scores: np.ndarray
    costs: np.ndarray  # of each decision
    reviewed: np.ndarray | None = None  # None without review

    @property
    def given(self) -> np.ndarray:
        """Each row's answer before any person has looked at it: a class, or for review the number of classes."""
        if self.reviewed is None:
            return self.predicted
        return np.where(self.reviewed, max(2, self.scores.shape[1]), self.predicted)

    def with_review(self, reviewed: np.ndarray, price: float | np.ndarray) -> "Answers":
        """These answers, once a person has decided the `reviewed` rows at a price."""
        predicted, costs = np.where(reviewed, self.y, self.predicted), np.where(reviewed, price, self.costs)
        return Answers(self.y, predicted, self.scores, costs, reviewed)

    @property
    def truth(self) -> np.ndarray:
        """For each row and each column of scores, whether the row has that column's class."""
        width = self.scores.shape[1]
        return self.y[:, None] == (np.arange(width) if width > 1 else 1)

    # A bootstrap of many rows comes back for every few resamples, so what no weighting changes is worked out once.

    @cached_property
    def ranked(self) -> list[Ranked]:
        """The rows in the order of each column of scores."""
        return [Ranked.of(truth, score) for truth, score in zip(self.truth.T, self.scores.T, strict=True)]

    @cached_property
    def cells(self) -> np.ndarray:
        """Each row's cell in the flattened confusion matrix."""
        return self.y * max(2, self.scores.shape[1]) + self.predicted

    @cached_property
    def losses(self) -> dict[str, np.ndarray]:
        """Each row's part in the metrics that are a mean over rows."""
        losses = {"cost": self.costs, "accuracy": (self.y == self.predicted).astype(float)}
        if are_probabilities(self.scores):
            truth, scores = self.truth, self.scores
            given = np.where(truth, scores, 1 - scores)[:, 0] if scores.shape[1] == 1 else scores[truth]
            losses |= {
                "brier": ((scores - truth) ** 2).sum(axis=1),
                "log_loss": -np.log(given.clip(np.finfo(float).eps)),
            }
        return losses


def are_probabilities(score: np.ndarray) -> bool:
    """Whether these scores all lie from 0 to 1."""
    return bool(score.min() >= 0 and score.max() <= 1)


def weighted(model: Answers, weights: np.ndarray, metric: str) -> np.ndarray:
    """The metric for each row of `weights`, which is [weighting, row]; NaN where it is undefined."""
    return FORMULAS[metric](model, weights)


def value_of(model: Answers, metric: str) -> float:
    """The metric on the rows as they are; NaN if it is undefined."""
    return float(weighted(model, np.ones((1, len(model.y))), metric)[0])


def macro_averages(confusion: np.ndarray, skip_undefined: bool = False) -> dict[str, np.ndarray]:
    """Precision, recall and F1 as means over the classes, for one confusion matrix or a stack of them.

    Classes that are neither present nor predicted do not count.
    """
    right, actual, said = np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(axis=-1), confusion.sum(axis=-2)
    counts = {"precision": said if skip_undefined else actual + said, "recall": actual, "f1": actual + said}
    return {
        name: np.where(counts[name] > 0, values, 0).sum(axis=-1) / (counts[name] > 0).sum(axis=-1)
        for name, values in rates(right, actual, said).items()
    }


def _mean_over_rows(name: str, model: Answers, weights: np.ndarray) -> np.ndarray:
    """A metric that is a weighted mean of the rows' losses; NaN if these scores give no such loss."""
    if name not in model.losses:
        return np.full(len(weights), np.nan)
    return ratio(weights @ model.losses[name], weights.sum(axis=1))


def _from_counts(name: str, model: Answers, weights: np.ndarray) -> np.ndarray:
    """Precision, recall or F1, from the confusion matrix under each weighting."""
    classes = max(2, model.scores.shape[1])
    confusion = np.array([np.bincount(model.cells, each, classes**2) for each in weights]).reshape(-1, classes, classes)
    if classes > 2:
        return macro_averages(confusion)[name]
    return rates(confusion[:, 1, 1], confusion[:, 1].sum(axis=1), confusion[:, :, 1].sum(axis=1))[name]


def _roc_auc(model: Answers, weights: np.ndarray) -> np.ndarray:
    columns = zip(model.truth.T, model.scores.T, strict=True)
    return mean_of_defined([weighted_auc(truth, score, weights) for truth, score in columns])


def _average_precision(model: Answers, weights: np.ndarray) -> np.ndarray:
    return mean_of_defined([ranked.average_precision(weights) for ranked in model.ranked])


def _ece(model: Answers, weights: np.ndarray) -> np.ndarray:
    """The expected calibration error. With many classes, it judges the probability of each row's likeliest class."""
    if not are_probabilities(model.scores):
        return np.full(len(weights), np.nan)
    outcome = model.y if model.scores.shape[1] == 1 else model.scores.argmax(axis=1) == model.y
    return weighted_ece(outcome, model.scores.max(axis=1), weights)


FORMULAS: dict[str, Callable[[Answers, np.ndarray], np.ndarray]] = {
    **{name: partial(_mean_over_rows, name) for name in ("cost", "accuracy", "brier", "log_loss")},
    **{name: partial(_from_counts, name) for name in ("precision", "recall", "f1")},
    "roc_auc": _roc_auc,
    "average_precision": _average_precision,
    "ece": _ece,
}
