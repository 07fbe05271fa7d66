"""Every metric of one model on one set of rows."""

from dataclasses import dataclass

import numpy as np

from .intervals import TAILS, Estimate, between_classes, loss_estimate, ratio, share, widened
from .ranking import average_precision, roc_auc
from .reliability import isotonic, reliability_bins
from .sweep import RowCosts, sweep


@dataclass(frozen=True)
class Metric:
    title: str
    help: str
    lower_is_better: bool = False


METRICS = {
    "cost": Metric(
        "Cost", "The price of the mistakes, per row. A miss also costs any gain that it forgoes.", lower_is_better=True
    ),
    "accuracy": Metric("Accuracy", "The share of all rows that are answered rightly."),
    "precision": Metric("Precision", "Of the rows flagged, the share that are positive: down a column of the matrix."),
    "recall": Metric("Recall", "Of the positive rows, the share that are flagged: along a row of the matrix."),
    "f1": Metric("F1", "The harmonic mean of precision and recall."),
    "roc_auc": Metric("AUC", "The chance that a random positive row scores above a random negative one."),
    "average_precision": Metric("Avg precision", "The area under the precision-recall steps."),
    "brier": Metric("Brier", "The mean squared error of the probabilities.", lower_is_better=True),
    "log_loss": Metric("Log loss", "Punishes confident mistakes hardest.", lower_is_better=True),
    "ece": Metric("ECE", "The mean gap between predicted and observed shares, over 10 bins.", lower_is_better=True),
}
# These two join the board where there are gains or a budget.
PROFIT = Metric("Profit", "What the caught positives earn, less the costs of both mistakes, over all the scored rows.")
LIFT = Metric("Lift", "How many times richer in positives the flagged rows are than all rows.")
RESAMPLES = 400
BRIER_PARTS = ("miscalibration", "discrimination", "uncertainty")

# The metrics that move with the threshold, and why each can be undefined.
AT_THRESHOLD = {
    "cost": "",
    "accuracy": "",
    "precision": "No row is flagged at this threshold.",
    "recall": "There are no positives among the scored rows.",
    "f1": "There are no positives among the scored rows, and none is flagged.",
}
NOT_PROBABILITIES = "These scores are not probabilities: some lie outside 0 to 1."


@dataclass(frozen=True, eq=False)
class Measures:
    confusion: np.ndarray  # true classes in rows, predicted in columns
    estimates: dict[str, Estimate]


def are_probabilities(score: np.ndarray) -> bool:
    return bool(score.min() >= 0 and score.max() <= 1)


def log_losses(given_to_truth: np.ndarray) -> np.ndarray:
    return -np.log(given_to_truth.clip(np.finfo(float).eps))


def _log_loss(given_to_truth: np.ndarray) -> Estimate:
    losses = log_losses(given_to_truth)
    return loss_estimate(losses, max(losses.max(), np.log(len(losses) + 1)))


def _widened(estimates: dict[str, Estimate], design_effect: float) -> dict[str, Estimate]:
    found = dict(estimates)
    for name, estimate in estimates.items():
        if estimate.interval:
            most = np.inf if METRICS[name].lower_is_better else 1
            found[name] = Estimate.of(*widened(np.array([estimate.value, *estimate.interval]), design_effect, most))
    return found


def two_class(
    truth: np.ndarray, score: np.ndarray, threshold: float, row_costs: RowCosts, decisive: np.ndarray | None = None
) -> Measures:
    """The confusion matrix has the negative class first. Any `decisive` scores are set against the threshold."""
    at = sweep(truth, score if decisive is None else decisive, np.array([threshold]), row_costs)
    estimates = {}
    for name, reason in AT_THRESHOLD.items():
        value, low, high = getattr(at, name)[:, 0]
        estimates[name] = Estimate.of(value, low, high, reason)
    estimates["roc_auc"] = roc_auc(truth[:, None], score[:, None])
    estimates["average_precision"] = average_precision(truth[:, None], score[:, None])
    if are_probabilities(score):
        errors = (score - truth) ** 2
        settled = row_costs.stratified * between_classes(truth, errors[truth].sum(), errors[~truth].sum())
        estimates["brier"] = loss_estimate(errors, 1, settled)
        estimates["log_loss"] = _log_loss(np.where(truth, score, 1 - score))
        estimates["ece"] = Estimate(reliability_bins(truth, score).ece)
        curve = isotonic(truth, score)
        estimates |= {name: Estimate(getattr(curve, name)) for name in BRIER_PARTS}
    else:
        estimates |= dict.fromkeys(("brier", "log_loss", "ece", *BRIER_PARTS), Estimate(None, reason=NOT_PROBABILITIES))
    others = {name: estimate for name, estimate in estimates.items() if name not in AT_THRESHOLD}
    return Measures(at.confusion[0], estimates | _widened(others, row_costs.design_effect))


def decide(scores: np.ndarray, costs: np.ndarray | None = None) -> np.ndarray:
    """The likeliest class, or with costs[true, predicted] the cheapest. On a tie, the first."""
    return scores.argmax(axis=1) if costs is None else (scores @ costs).argmin(axis=1)


def macro_averages(confusion: np.ndarray, skip_undefined: bool = False) -> dict[str, np.ndarray]:
    """For one matrix or a stack of them. Classes that are neither present nor predicted do not count."""
    right, actual, said = np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(axis=-1), confusion.sum(axis=-2)

    def mean(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
        return np.where(counts > 0, values, 0).sum(axis=-1) / (counts > 0).sum(axis=-1)

    return {
        "precision": mean(ratio(right, said), said if skip_undefined else actual + said),
        "recall": mean(ratio(right, actual), actual),
        "f1": mean(ratio(2 * right, actual + said), actual + said),
    }


def many_class(
    y: np.ndarray, scores: np.ndarray, costs: np.ndarray | None = None, design_effect: float = 1.0
) -> Measures:
    """Macro averages. Without a cost matrix, every mistake costs 1."""
    classes, rows = scores.shape[1], np.arange(len(y))
    predicted = decide(scores, costs)
    confusion = np.bincount(y * classes + predicted, minlength=classes**2).reshape(classes, classes)
    row_costs = 1 - np.eye(classes) if costs is None else costs
    estimates = {
        "cost": loss_estimate(row_costs[y, predicted], row_costs.max()),
        "accuracy": Estimate.of(*share(np.trace(confusion), len(y))),
    }
    resampled = macro_averages(_resampled(confusion), skip_undefined=True)
    for name, value in macro_averages(confusion).items():
        low, high = _bootstrap_interval(float(value), resampled[name], confusion.sum(axis=1))
        estimates[name] = Estimate.of(value, low, high, "A class is never predicted.")
    truth = y[:, None] == np.arange(classes)
    estimates |= {
        "roc_auc": roc_auc(truth, scores),
        "average_precision": average_precision(truth, scores),
        "brier": loss_estimate(((scores - truth) ** 2).sum(axis=1), 2),
        "log_loss": _log_loss(scores[rows, y]),
        "ece": Estimate(reliability_bins(scores.argmax(axis=1) == y, scores.max(axis=1)).ece),
    }
    return Measures(confusion, _widened(estimates, design_effect))


def _bootstrap_interval(value: float, resampled: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """Small classes bias a mean over classes, and their resamples vary too little. This allows for both."""
    size = 1 / np.mean(1 / sizes[sizes > 0])
    low, high = (np.quantile(resampled, TAILS) - resampled.mean()) * np.sqrt(size / max(size - 1, 0.5))
    bias = resampled.mean() - value
    return max(0, value + min(low, 0) - max(bias, 0)), min(1, value + max(high, 0) - min(bias, 0))


def _resampled(confusion: np.ndarray) -> np.ndarray:
    """Bootstrap matrices. Half a mistake is spread over the classes present, so that a faultless one still varies."""
    present = confusion.sum(axis=1) > 0
    mistakes = np.outer(present, present) & ~np.eye(len(confusion), dtype=bool)
    weights = (confusion + 0.5 * mistakes / max(int(mistakes.sum()), 1)).ravel()
    draws = np.random.default_rng(0).multinomial(confusion.sum(), weights / weights.sum(), RESAMPLES)
    return draws.reshape(RESAMPLES, *confusion.shape)
