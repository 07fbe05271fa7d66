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
    review: float = 0.0  # what it costs to have a person decide a row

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

    Each metric is stacked as value, low, high, and is NaN where it is undefined. A reviewed row counts as decided
    rightly, in the metrics and in `confusion`.
    """

    thresholds: np.ndarray
    confusion: np.ndarray  # [threshold, true, flagged], with the negative class first
    accuracy: np.ndarray
    precision: np.ndarray
    recall: np.ndarray
    f1: np.ndarray
    cost: np.ndarray
    false_alarm_rate: np.ndarray
    reviewed: np.ndarray | None = None  # [threshold, true]; None without review

    @property
    def counts(self) -> np.ndarray:
        """The confusion matrices as they are shown, with any reviewed rows in a last column of their own."""
        return with_review_column(self.confusion, self.reviewed)


def with_review_column(confusion: np.ndarray, reviewed: np.ndarray | None) -> np.ndarray:
    """Moves each class's reviewed rows from the diagonal to a last column, in one matrix or a stack of them."""
    if reviewed is None:
        return confusion
    column = reviewed[..., None]
    return np.concatenate([confusion - column * np.eye(confusion.shape[-1], dtype=int), column], axis=-1)


def rates(caught: np.ndarray, actual: np.ndarray, flagged: np.ndarray) -> dict[str, np.ndarray]:
    """Precision, recall and F1, from the counts of the positives caught, of all positives and of all rows flagged."""
    return {
        "precision": ratio(caught, flagged),
        "recall": ratio(caught, actual),
        "f1": ratio(2 * caught, actual + flagged),
    }


class Nested(NamedTuple):
    """Answers that no one threshold gives, since each fold or each row has its own. They have a stop to themselves."""

    stop: float  # the threshold of a sweep at which these answers are counted, whatever the scores
    flagged: np.ndarray
    reviewed: np.ndarray | None = None  # none of these is flagged

    def among(self, inside: np.ndarray) -> "Nested":
        """The answers for some of the rows."""
        return Nested(self.stop, self.flagged[inside], None if self.reviewed is None else self.reviewed[inside])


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


def reviewed_sum(
    score: np.ndarray,
    thresholds: np.ndarray,
    lower: np.ndarray | None,
    values: np.ndarray,
    nested: Nested | None = None,
) -> np.ndarray:
    """For each threshold, the sum of each column of `values` over the rows between it and its `lower` threshold."""
    sums = np.zeros((len(thresholds), values.shape[1]))
    if lower is not None:
        above = flagged_sum(score, np.concatenate([np.minimum(lower, thresholds), thresholds]), values)
        sums = above[: len(thresholds)] - above[len(thresholds) :]
    if nested is not None:
        sums[thresholds == nested.stop] = 0 if nested.reviewed is None else values[nested.reviewed].sum(axis=0)
    return sums


def sweep(
    truth: np.ndarray,
    score: np.ndarray,
    thresholds: np.ndarray,
    row_costs: RowCosts,
    quick: bool = False,
    nested: Nested | None = None,
    lower: np.ndarray | None = None,
) -> Sweep:
    """Works out the confusion matrix and its metrics at each threshold.

    A `quick` sweep has no interval for the cost, which takes longer than all the rest. With a `lower` threshold for
    each of the `thresholds`, the rows between the two are reviewed.
    """
    loss = row_costs.wrong * row_costs.weight
    # Flagging a negative adds its loss; flagging a positive takes its loss away.
    sign = np.where(truth, -1, 1)
    values = np.column_stack([truth, ~truth, sign * loss, sign * loss**2, loss * ~truth])
    sums, reviewed, worst = flagged_sum(score, thresholds, values, nested=nested), None, loss.max()
    if lower is not None or (nested is not None and nested.reviewed is not None):
        # A review takes a positive's loss away too, and adds its own price to a row of either class.
        price, saved = row_costs.review * row_costs.weight, loss * truth
        values = np.column_stack([truth, 0 * price, price - saved, price**2 - saved**2, price * ~truth, ~truth])
        in_band = reviewed_sum(score, thresholds, lower, values, nested=nested)
        sums, reviewed, worst = sums + in_band[:, :-1], in_band[:, [-1, 0]].astype(int), max(worst, price.max())
    tp, fp, total, squares, alarms = sums.T
    fn, tn = truth.sum() - tp, (~truth).sum() - fp
    faultless = fp + fn + (0 if reviewed is None else reviewed.sum(axis=1)) == 0
    total = np.where(faultless, 0, total + loss[truth].sum()).clip(0)
    squares = np.where(faultless, 0, squares + (loss[truth] ** 2).sum()).clip(0)
    settled_cost = between_classes(truth, total - alarms, alarms) * max(row_costs.stratified, row_costs.reweighted)
    if quick:
        cost = total / len(truth) * np.array([[1], [np.nan], [np.nan]])
    else:
        cost = mean_loss(total, squares, rows=len(truth), worst=worst or 1, settled=settled_cost)
    # In one call, since on a few hundred thresholds the calls take longer than the sums.
    shares = share(np.array([tp, tp, tp, fp]), np.array([tp + fp, tp + fn, tp + fp + fn, fp + tn]))
    overlap = shares[1:, 2]  # F1 is an increasing function of this proportion
    ends = {"precision": shares[1:, 0], "recall": shares[1:, 1], "f1": 2 * overlap / (1 + overlap)}
    widen = partial(widened, design_effect=row_costs.design_effect)
    return Sweep(
        thresholds=thresholds,
        confusion=np.stack([tn, fp, fn, tp], axis=1).reshape(-1, 2, 2).astype(int),
        accuracy=widen(settled_share(tp + tn, len(truth), row_costs.stratified * between_classes(truth, tp, tn))),
        **{name: widen(_around(value, *ends[name])) for name, value in rates(tp, tp + fn, tp + fp).items()},
        cost=widen(cost, most=np.inf),
        false_alarm_rate=widen(shares[:, 3]),
        reviewed=reviewed,
    )


def _around(value: np.ndarray, low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A value with its interval, which no rounding may leave it outside of."""
    return np.array([value, np.minimum(low, value), np.maximum(high, value)])
