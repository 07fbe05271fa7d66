"""The pairs of thresholds at which the board is measured, when the rows between the two go to review.

There are too many pairs to measure them all. Only one handle moves at a time, so every number is sent for the pairs
that one handle can reach from the pair in force. Counts and costs are also sent in a form that gives any pair's.
"""

from typing import Any, NamedTuple

import numpy as np

from ..comparison.comparison import Comparison
from ..comparison.model_run import ModelRun
from ..evaluation.gains import gains
from ..evaluation.sweep import sweep


class Pairs(NamedTuple):
    """The thresholds at which a model is measured, each with its lower threshold if rows can be reviewed."""

    upper: np.ndarray
    lower: np.ndarray | None = None


def within_reach(comparison: Comparison, stops: np.ndarray) -> Pairs:
    """The pairs that either handle gives at each of its `stops`, while the other stays. The one in force is last."""
    lower, upper = comparison.scorer.pair
    pairs = [(stop, upper) for stop in stops if stop <= upper] + [(lower, stop) for stop in stops if stop >= lower]
    # Where each row has its own thresholds, the answers in force have a stop to themselves.
    in_force = (lower, np.nextafter(upper, np.inf) if comparison.scorer.by_row else upper)
    lowers, uppers = np.array([*(pair for pair in pairs if pair != in_force), in_force]).T.copy()
    return Pairs(uppers, lowers)


def by_handle(comparison: Comparison, model: ModelRun, stops: np.ndarray) -> dict[str, Any]:
    """A model's matrix, cost and profit, each as a part for the lower handle's stop and a part for the upper's.

    The two parts add up to the number at that pair. The upper handle's part is the number when no row is passed.
    """
    scorer, truth, rows = comparison.scorer, comparison.truth, comparison.problem.split.scored
    score = model.fit.result().scores[:, comparison.positive_index]
    at, lower = np.tile(stops, 2), np.append(stops, np.full(len(stops), -np.inf))
    table = sweep(truth, score, at, comparison.row_costs, quick=True, lower=lower)
    totals = {"confusion": in_board_order(comparison, table.counts), "cost": table.cost[0]}
    if "profit" in comparison.metrics:
        totals["profit"] = gains(truth, score, at, scorer.payoffs(truth, rows), lower=lower, quick=True)["profit"][0]
    halves = {name: np.split(total, 2) for name, total in totals.items()}
    parts = {name: [unreviewed - unpassed, unpassed] for name, (unreviewed, unpassed) in halves.items()}
    return {"stops": stops, **parts}


def in_board_order(comparison: Comparison, counts: np.ndarray) -> np.ndarray:
    """A sweep's matrices, each flattened, with the classes in the board's order and any review column last."""
    if comparison.scorer.positive_first:
        counts = counts[:, ::-1][:, :, [1, 0, 2][: counts.shape[2]]]
    return np.ascontiguousarray(counts).reshape(len(counts), -1)
