"""The chart of the errors that remain, as more of the rows go to a person."""

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.metrics import decide
from .style import Trace, axis, layout

MOST_POINTS = 300
TITLE = "Errors after review"
HELP = (
    "The share of all rows that are still answered wrongly, as more are reviewed. The line reviews first the rows "
    "whose answers are expected to cost most, and the dot is the decision in force."
)


def frame() -> Trace:
    """The chart's layout."""
    across = axis("Share reviewed", range=[-0.03, 1.03], tickvals=[0, 0.25, 0.5, 0.75, 1], tickformat=".0%")
    return layout(across, axis("Errors that remain", rangemode="tozero", tickformat="~%"))


def line_of(comparison: Comparison, model: ModelRun) -> Trace:
    """A model's line, which passes through the cheapest decision at every cost of a review."""
    wrong, risk = _unreviewed(comparison, model.fit.result().scores)
    order, rows = np.argsort(-risk, kind="stable"), len(risk)
    remaining = wrong.sum() - np.append(0, np.cumsum(wrong[order]))
    # Rows of equal risk are reviewed together.
    counts = np.array([0, *(np.flatnonzero(np.diff(risk[order].round(12))) + 1), rows])
    counts = counts[np.unique(np.linspace(0, len(counts) - 1, MOST_POINTS).round().astype(int))]
    return {
        "x": counts / rows,
        "y": remaining[counts] / rows,
        "hovertemplate": "Reviewed %{x:.1%}<br>Errors %{y:.2%}",
    }


def place_of(comparison: Comparison, model: ModelRun) -> list[np.ndarray]:
    """Where a model stands on the chart under the decision in force."""
    estimates = comparison.measures(model).estimates
    reviewed, accuracy = (np.array([estimates[name].value], dtype=float) for name in ("reviewed", "accuracy"))
    return [reviewed, 1 - accuracy]


def _unreviewed(comparison: Comparison, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Whether each scored row's cheapest answer without review is wrong, and what that answer is expected to cost."""
    scorer, rows = comparison.scorer, comparison.problem.split.scored
    if not scorer.two_class:
        wrong = decide(scores, scorer.matrix) != comparison.problem.dataset.y[rows]
        return wrong, (scores @ np.array(scorer.costs)).min(axis=1)
    score, prices = scores[:, scorer.positive_index], scorer.prices
    stake = scorer.stakes(rows) if scorer.by_row else scorer.mean_stake
    positive, negative = score * prices.positive_weight, (1 - score) * prices.negative_weight
    risk = np.minimum(positive * np.maximum(stake, 0), negative * prices.false_alarm) / (positive + negative)
    return (score > prices.threshold(stake)) != comparison.truth, risk
