"""Counts, and the metrics that follow from them, at many thresholds. A row is flagged when score > threshold."""

from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from .intervals import between_classes, mean_loss, ratio, settled_share, share, widened

# Round numbers, about evenly spaced in log-odds, so that 0.0099 is as easy to reach as 0.5.
_LOWER_HALF = [*range(10, 100, 2), 99, *range(100, 300, 10), *range(300, 1000, 25), *range(1000, 2000, 50)]
_LOWER_HALF += range(2000, 5001, 100)
STOPS = np.unique([*_LOWER_HALF, *(10_000 - stop for stop in _LOWER_HALF)]) / 10_000


@dataclass(frozen=True, eq=False)
class RowCosts:
    """What each row costs if it is decided wrongly."""

    wrong: np.ndarray
    weight: np.ndarray  # how many rows of real use each one stands for; the mean is 1
    # How much of the luck in the class mix is gone. Rows picked class by class from five times as many have lost 4/5.
    stratified: float = 0.0
    reweighted: bool = False  # the weights set the class mix, so a cost owes nothing to it
    design_effect: float = 1.0  # how many of the rows are worth one independent row

    @classmethod
    def of(
        cls,
        truth: np.ndarray,
        false_alarm: float,
        miss: float | np.ndarray,
        prevalence: float | None = None,
        stratified: float = 0.0,
        whole_share: float | None = None,
    ) -> "RowCosts":
        """The costs of rows with these outcomes, weighted to any `prevalence` that is expected in real use.

        Rows that are a part of a whole are weighted by its share of positives, `whole_share`, and so keep their own
        mix.
        """
        seen = truth.mean() if whole_share is None else whole_share
        wrong = np.where(truth, miss, false_alarm).astype(float)
        if prevalence is not None and 0 < seen < 1:
            weight = np.where(truth, prevalence / seen, (1 - prevalence) / (1 - seen))
            return cls(wrong, weight / weight.mean(), stratified, whole_share is None)
        return cls(wrong, np.ones(len(truth)), stratified)


@dataclass(frozen=True, eq=False)
class Sweep:
    """A model's counts and metrics at each of many thresholds.

    Each metric is stacked as value, low, high, and is NaN where it is undefined.
    """

    thresholds: np.ndarray
    confusion: np.ndarray  # [threshold, true, flagged], with the negative class first
    accuracy: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    cost: np.ndarray
    false_alarm_rate: np.ndarray


def rates(caught: np.ndarray, actual: np.ndarray, flagged: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, from the counts of the positives caught, of all positives and of all rows flagged."""
    return {
        "precision": ratio(caught, flagged),
        "recall": ratio(caught, actual),
        "f1": ratio(2 * caught, actual + flagged),
    }


class Nested(NamedTuple):
    """The answers of a rule that gave each fold its own threshold. No one threshold gives them, so they have a stop."""

    stop: float  # the threshold of a sweep at which these answers are counted, whatever the scores
    flagged: np.ndarray

    def among(self, inside: np.ndarray) -> "Nested":
        """The answers for some of the rows."""
        return Nested(self.stop, self.flagged[inside])


def flagged_sum(
    score: np.ndarray, thresholds: np.ndarray, values: np.ndarray, nested: Nested | None = None
) -> np.ndarray:
    """For each threshold, the sum of each column of `values` over the rows that it flags."""
    order = np.argsort(score, kind="stable")
    from_top = np.vstack([np.cumsum(values[order][::-1], axis=0)[::-1], np.zeros(values.shape[1])])
    sums = from_top[np.searchsorted(score[order], thresholds, side="right")]
    if nested is not None:
        sums[thresholds == nested.stop] = values[nested.flagged].sum(axis=0)
    return sums


def sweep(
    truth: np.ndarray,
    score: np.ndarray,
    thresholds: np.ndarray,
    row_costs: RowCosts,
    quick: bool = False,
    nested: Nested | None = None,
) -> Sweep:
    """Works out the confusion matrix and its metrics at each threshold.

    A `quick` sweep has no interval for the cost, which takes longer than all the rest.
    """
    loss = row_costs.wrong * row_costs.weight
    # Flagging a negative adds its loss; flagging a positive takes its loss away.
    sign = np.where(truth, -1, 1)
    values = np.column_stack([truth, ~truth, sign * loss, sign * loss**2, loss * ~truth])
    tp, fp, total, squares, alarms = flagged_sum(score, thresholds, values, nested=nested).T
    fn, tn = truth.sum() - tp, (~truth).sum() - fp
    faultless = fp + fn == 0
    total = np.where(faultless, 0, total + loss[truth].sum()).clip(0)
    squares = np.where(faultless, 0, squares + (loss[truth] ** 2).sum()).clip(0)
    settled_cost = between_classes(truth, total - alarms, alarms) * max(row_costs.stratified, row_costs.reweighted)
    if quick:
        cost = total / len(truth) * np.array([[1], [np.nan], [np.nan]])
    else:
        cost = mean_loss(total, squares, rows=len(truth), worst=loss.max() or 1, settled=settled_cost)
    overlap = share(tp, tp + fp + fn)[1:]  # F1 is an increasing function of this proportion
    ends = {"precision": share(tp, tp + fp)[1:], "recall": share(tp, tp + fn)[1:], "f1": 2 * overlap / (1 + overlap)}
    widen = partial(widened, design_effect=row_costs.design_effect)
    return Sweep(
        thresholds=thresholds,
        confusion=np.stack([tn, fp, fn, tp], axis=1).reshape(-1, 2, 2).astype(int),
        accuracy=widen(settled_share(tp + tn, len(truth), row_costs.stratified * between_classes(truth, tp, tn))),
        **{name: widen(_around(value, *ends[name])) for name, value in rates(tp, tp + fn, tp + fp).items()},
        cost=widen(cost, most=np.inf),
        false_alarm_rate=widen(share(fp, fp + tn)),
    )


def _around(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A value with its interval, which no rounding may leave it outside of."""
    return np.array([value, np.minimum(low, value), np.maximum(high, value)])
