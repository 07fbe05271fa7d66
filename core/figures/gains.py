"""The charts that can stand in the board's fourth place: profit, cumulative gains, lift and net benefit."""

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.formulas import are_probabilities
from ..evaluation.gains import gains
from ..evaluation.sweep import STOPS, Nested, sweep
from ..experiment.labels import GAINS_CHARTS
from .style import Trace, axis, guide, layout

MOST_POINTS = 300
HELP = {
    "profit": "What the rows earn in all, as more of them are flagged. The dashed lines are everyone and no one.",
    "gains": "The share of the positives that is reached, as more rows are flagged. The dashed line is at random.",
    "lift": "How many times richer in positives the flagged rows are than all rows.",
    "net_benefit": "Positives caught, less false alarms weighed at the threshold's odds, per row.",
}
_SHARES = {"range": [-0.03, 1.03], "tickvals": [0, 0.25, 0.5, 0.75, 1], "tickformat": ".0%"}


def frame_of(comparison: Comparison, name: str) -> tuple[Trace, list[Trace]]:
    """The layout of the named chart, and its reference lines for using no model."""
    truth, across = comparison.truth, axis("Share flagged", **_SHARES)
    share, payoffs = float(truth.mean()), comparison.scorer.payoffs(truth, comparison.problem.split.scored)
    if name == "gains":
        return layout(across, axis("Positives reached", **_SHARES)), [guide([0, 1], [0, 1], "At random")]
    if name == "lift":
        return layout(across, axis("Lift", rangemode="tozero")), [guide([0, 1], [1, 1], "Flag everyone, or at random")]
    if name == "profit":
        everyone, no_one = float(payoffs.if_flagged.sum()), float(payoffs.if_passed.sum())
        guides = [guide([0, 1], [everyone] * 2, "Flag everyone"), guide([0, 1], [no_one] * 2, "Flag no one")]
        return layout(across, axis("Profit", tickformat="~s")), guides
    everyone_at = gains(truth, np.ones(len(truth)), STOPS, payoffs, quick=True)["net_benefit"][0]
    up = axis("Net benefit", range=[-0.25 * (share or 1), 1.08 * (share or 1)])
    guides = [guide(STOPS, everyone_at, "Flag everyone"), guide([0, 1], [0, 0], "Flag no one")]
    return layout(axis("Threshold", range=[-0.03, 1.03]), up), guides


def places(name: str, thresholds: np.ndarray, found: dict[str, np.ndarray], recall: np.ndarray) -> list[np.ndarray]:
    """Where a model stands on a chart at each threshold. `found` is from `gains`."""
    if name == "net_benefit":
        return [thresholds, found[name][0]]
    return [found["flagged"][0], recall if name == "gains" else found[name][0]]


def place_of(comparison: Comparison, model: ModelRun, name: str) -> list[np.ndarray]:
    """Where a model stands on a chart at its own threshold."""
    at, nested = np.array([comparison.stop_of(model)]), comparison.nested(model)
    lower = np.array(comparison.scorer.pair[:1]) if comparison.scorer.reviews else None
    return _places_at(comparison, _decisive(comparison, model), name, at=at, nested=nested, lower=lower)


def _decisive(comparison: Comparison, model: ModelRun) -> np.ndarray:
    score = model.fit.result().scores[:, comparison.positive_index]
    return comparison.scorer.decisive(score, comparison.problem.split.scored)


def _places_at(
    comparison: Comparison,
    score: np.ndarray,
    name: str,
    at: np.ndarray,
    nested: Nested | None = None,
    lower: np.ndarray | None = None,
) -> list[np.ndarray]:
    payoffs = comparison.scorer.payoffs(comparison.truth, comparison.problem.split.scored)
    found = gains(comparison.truth, score, at, payoffs, nested=nested, lower=lower, quick=True)
    table = sweep(comparison.truth, score, at, comparison.row_costs, quick=True, nested=nested, lower=lower)
    return places(name, at, found, np.nan_to_num(table.recall[0]))


def has_line(comparison: Comparison, model: ModelRun, name: str) -> bool:
    """Whether a model can appear on the named chart. Net benefit needs probabilities."""
    return name != "net_benefit" or are_probabilities(model.fit.result().scores[:, comparison.positive_index])


def line_of(comparison: Comparison, model: ModelRun, name: str) -> Trace | None:
    """A model's line on the named chart; None if it cannot appear there."""
    if not has_line(comparison, model, name):
        return None
    score = _decisive(comparison, model)
    cuts = np.quantile(score, np.linspace(0, 1, MOST_POINTS), method="lower")
    at = STOPS if name == "net_benefit" else np.unique([score.min() - 1, *cuts])
    x, y = _places_at(comparison, score, name, at)
    across = "Threshold %{x:.3g}" if name == "net_benefit" else "Flagged %{x:.1%}"
    return {"x": x, "y": y, "hovertemplate": f"{across}<br>{GAINS_CHARTS[name]} %{{y:,.4~r}}"}
