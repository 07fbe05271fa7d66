"""Measures one model on one set of rows, by every metric and with intervals."""

from dataclasses import dataclass

import numpy as np

from ..models.stakes import cheaper_to_review
from .formulas import Answers, are_probabilities, macro_averages, value_of
from .intervals import TAILS, Estimate, between_classes, loss_estimate, share, widened
from .ranking import average_precision, roc_auc
from .reliability import isotonic
from .sweep import Nested, RowCosts, sweep, with_review_column


@dataclass(frozen=True)
class Metric:
    """How a metric is presented: its title, its explanation, and which way is better."""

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
REVIEWED = Metric(
    "Reviewed",
    "The share of the rows that go to a person. The other metrics count those as decided rightly.",
    lower_is_better=True,
)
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
    """One model's confusion matrix on a set of rows, and its estimate of each metric."""

    confusion: np.ndarray  # true classes in rows, predicted in columns; a reviewed row counts as decided rightly
    estimates: dict[str, Estimate]
    reviewed: np.ndarray | None = None  # how many rows of each true class; None without review

    @property
    def counts(self) -> np.ndarray:
        """The confusion matrix as it is shown, with any reviewed rows in a last column of their own."""
        return with_review_column(self.confusion, self.reviewed)


def _log_loss(losses: np.ndarray) -> Estimate:
    """The mean log loss. Since it has no upper bound, its interval allows for a loss of at least log(rows + 1)."""
    return loss_estimate(losses, max(losses.max(), np.log(len(losses) + 1)))


def _with_the_rest(estimates: dict[str, Estimate], answers: Answers) -> dict[str, Estimate]:
    """Adds the value of each metric that has a formula and no interval."""
    reason = "" if are_probabilities(answers.scores) else NOT_PROBABILITIES
    rest = [name for name in METRICS if name not in estimates]
    return estimates | {name: Estimate.of(value_of(answers, name), reason=reason) for name in rest}


def _widened(estimates: dict[str, Estimate], design_effect: float) -> dict[str, Estimate]:
    """The estimates with their intervals widened, for rows that come in groups."""
    found = dict(estimates)
    for name, estimate in estimates.items():
        if estimate.interval:
            most = np.inf if METRICS[name].lower_is_better else 1
            found[name] = Estimate.of(*widened(np.array([estimate.value, *estimate.interval]), design_effect, most))
    return found


def two_class(
    truth: np.ndarray,
    score: np.ndarray,
    threshold: float,
    row_costs: RowCosts,
    decisive: np.ndarray | None = None,
    reviewed: np.ndarray | None = None,
) -> Measures:
    """Measures a model's scores for the positive class by every metric, at one threshold.

    The confusion matrix has the negative class first. Any `decisive` scores are set against the threshold. Any
    `reviewed` rows, which must not lie above it, count as decided rightly.
    """
    flagged = (score if decisive is None else decisive) > threshold
    at = sweep(truth, score, np.array([threshold]), row_costs, nested=Nested(threshold, flagged, reviewed))
    estimates = {}
    for name, reason in AT_THRESHOLD.items():
        value, low, high = getattr(at, name)[:, 0]
        estimates[name] = Estimate.of(value, low, high, reason)
    estimates["roc_auc"] = roc_auc(truth[:, None], score[:, None])
    estimates["average_precision"] = average_precision(truth[:, None], score[:, None])
    answers = two_class_answers(truth, flagged, score, row_costs, reviewed=reviewed)
    parts = dict.fromkeys(BRIER_PARTS, Estimate(None, reason=NOT_PROBABILITIES))
    if are_probabilities(score):
        losses, curve = answers.losses, isotonic(truth, score)
        errors = losses["brier"]
        settled = row_costs.stratified * between_classes(truth, errors[truth].sum(), errors[~truth].sum())
        estimates |= {"brier": loss_estimate(errors, 1, settled), "log_loss": _log_loss(losses["log_loss"])}
        parts = {name: Estimate(getattr(curve, name)) for name in BRIER_PARTS}
    estimates = _with_the_rest(estimates, answers) | parts
    others = {name: estimate for name, estimate in estimates.items() if name not in AT_THRESHOLD}
    estimates |= _widened(others, row_costs.design_effect)
    return Measures(at.confusion[0], estimates, None if at.reviewed is None else at.reviewed[0])


def decide(scores: np.ndarray, costs: np.ndarray | None = None) -> np.ndarray:
    """Picks each row's likeliest class, or with costs[true, predicted] its cheapest. On a tie, it picks the first."""
    return scores.argmax(axis=1) if costs is None else (scores @ costs).argmin(axis=1)


def decide_or_review(scores: np.ndarray, costs: np.ndarray | None, review_cost: float | None) -> np.ndarray:
    """Picks each row's class as `decide` does. A row that is cheaper to review gets the number of classes instead."""
    if review_cost is None:
        return decide(scores, costs)
    return np.where(cheaper_to_review(scores, costs, review_cost), scores.shape[1], decide(scores, costs))


def two_class_answers(
    truth: np.ndarray, flagged: np.ndarray, score: np.ndarray, row_costs: RowCosts, reviewed: np.ndarray | None = None
) -> Answers:
    """A model's answers for two classes, in the form that the formulas take."""
    costs = (truth != flagged) * row_costs.wrong * row_costs.weight
    answers = Answers(truth.astype(int), flagged.astype(int), score[:, None], costs)
    return answers if reviewed is None else answers.with_review(reviewed, row_costs.review * row_costs.weight)


def many_class_answers(
    y: np.ndarray, scores: np.ndarray, costs: np.ndarray | None, review_cost: float | None = None
) -> Answers:
    """A model's answers for three or more classes, in the form that the formulas take.

    Without a cost matrix, every mistake costs 1.
    """
    predicted = decide(scores, costs)
    answers = Answers(y, predicted, scores, (predicted != y).astype(float) if costs is None else costs[y, predicted])
    if review_cost is None:
        return answers
    return answers.with_review(cheaper_to_review(scores, costs, review_cost), review_cost)


def many_class(
    y: np.ndarray,
    scores: np.ndarray,
    costs: np.ndarray | None = None,
    design_effect: float = 1.0,
    review_cost: float | None = None,
) -> Measures:
    """Measures a model on three or more classes by every metric, with macro averages over the classes.

    Without a cost matrix, every mistake costs 1.
    """
    classes, answers = scores.shape[1], many_class_answers(y, scores, costs, review_cost)
    confusion = np.bincount(y * classes + answers.predicted, minlength=classes**2).reshape(classes, classes)
    truth, losses = answers.truth, answers.losses
    estimates = {
        "cost": loss_estimate(losses["cost"], max(1.0 if costs is None else costs.max(), losses["cost"].max())),
        "accuracy": Estimate.of(*share(np.trace(confusion), len(y))),
    }
    resampled = macro_averages(_resampled(confusion), skip_undefined=True)
    for name, value in macro_averages(confusion).items():
        low, high = _bootstrap_interval(float(value), resampled[name], confusion.sum(axis=1))
        estimates[name] = Estimate.of(value, low, high, "A class is never predicted.")
    estimates |= {
        "roc_auc": roc_auc(truth, scores),
        "average_precision": average_precision(truth, scores),
        "brier": loss_estimate(losses["brier"], 2),
        "log_loss": _log_loss(losses["log_loss"]),
    }
    estimates = _widened(_with_the_rest(estimates, answers), design_effect)
    if answers.reviewed is None:
        return Measures(confusion, estimates)
    estimates["reviewed"] = Estimate.of(*widened(share(answers.reviewed.sum(), len(y)), design_effect))
    return Measures(confusion, estimates, np.bincount(y[answers.reviewed], minlength=classes))


def _bootstrap_interval(value: float, resampled: np.ndarray, sizes: np.ndarray) -> tuple[float, float]:
    """The interval of a mean over classes. It allows for the bias of small classes, whose resamples vary too little."""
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
