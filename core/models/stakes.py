"""Gives each row the answer that is expected to cost least: to pass it, to flag it, or to have a person review it.

The board, new rows and the saved model all decide with this arithmetic.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Prices:
    """What a false alarm and a review cost, and how much each class counts in real use.

    A row's `stake` is what is lost by passing it if it is positive: the miss, and the gain that is forgone.
    """

    false_alarm: float
    review: float | None = None
    positive_weight: float = 1.0  # the probabilities were learnt at one share of positives, and are used at another
    negative_weight: float = 1.0

    def threshold(self, stake: Any) -> Any:
        """The probability above which flagging a row is expected to cost less than passing it."""
        return self._where_equal(self.false_alarm, stake)

    def review_beats_passing(self, stake: Any) -> Any:
        """The probability above which a review is expected to cost less than passing the row; 1 if it never does."""
        return 1.0 if self.review is None else self._where_equal(self.review, stake - self.review)

    @property
    def flagging_beats_review(self) -> float:
        """The probability above which flagging a row is expected to cost less than a review; 0 if it always does."""
        if self.review is None or self.review >= self.false_alarm:
            return 0.0
        return float(self._where_equal(self.false_alarm - self.review, self.review))

    def band(self, stake: Any) -> tuple[Any, Any]:
        """The cheapest pair of thresholds. Rows between the two are reviewed; they are equal where no review pays."""
        single, lower, upper = self.threshold(stake), self.review_beats_passing(stake), self.flagging_beats_review
        pays = lower < upper - 1e-12
        return np.where(pays, lower, single), np.where(pays, upper, single)

    def at_average_stake(self, score: np.ndarray, stake: np.ndarray, average: float) -> np.ndarray:
        """For each row, the score at which a row of the `average` stake is worth as much to flag.

        Flagging is expected to save `score * (stake + false_alarm) - false_alarm`, so this ranks rows by that saving.
        Under weights, the saving is that for each row of real use.
        """
        positive, negative = score * self.positive_weight, (1 - score) * self.negative_weight
        chance = positive / (positive + negative) * (stake + self.false_alarm) / (average + self.false_alarm)
        positive, negative = chance.clip(max=1) / self.positive_weight, (1 - chance).clip(0) / self.negative_weight
        return positive / (positive + negative) + (chance - 1).clip(0)

    def _where_equal(self, if_negative: float, if_positive: Any) -> Any:
        """The probability at which a loss on negative rows and a loss on positive rows are expected to be equal."""
        negative = if_negative * self.negative_weight
        return negative / (negative + np.maximum(if_positive, 0) * self.positive_weight)


@dataclass(frozen=True)
class OwnStakes:
    """Where each row's own stake comes from, and the prices that it is set against.

    A saved model holds these fields by name, so they are a format.
    """

    miss: float  # with a column, the positive training rows' average
    miss_column: str | None
    gain: float
    gain_column: str | None
    false_alarm: float
    contact: bool  # `false_alarm` is paid for a caught row too
    positive_weight: float
    negative_weight: float

    @property
    def columns(self) -> list[str]:
        """The columns that a row must have to be decided."""
        return list(dict.fromkeys(filter(None, (self.miss_column, self.gain_column))))

    @property
    def average(self) -> float:
        """The stake of an average positive row."""
        return self.miss + (self.gain - self.false_alarm * self.contact)

    def prices(self, review: float | None = None) -> Prices:
        """The prices, with any cost of a review."""
        return Prices(self.false_alarm, review, self.positive_weight, self.negative_weight)

    def of(self, rows: Any) -> np.ndarray:
        """The stake of each of these rows, which are a DataFrame or a mapping from the columns to their values."""
        miss, gain = (
            average if column is None else or_average(np.asarray(rows[column], float), average)
            for column, average in ((self.miss_column, self.miss), (self.gain_column, self.gain))
        )
        return np.asarray(miss + (gain - self.false_alarm * self.contact))


def or_average(amounts: np.ndarray, average: float) -> np.ndarray:
    """Each row's amount. The `average` stands in for one that is missing or negative, since that says nothing."""
    return np.where(np.isfinite(amounts) & (amounts >= 0), amounts, average)


def flagged_and_reviewed(score: np.ndarray, lower: Any, upper: Any) -> tuple[np.ndarray, np.ndarray]:
    """Marks the rows that score above the `upper` threshold, and those that lie between the two thresholds."""
    return score > upper, (score > lower) & (score <= upper)


def cheaper_to_review(scores: np.ndarray, costs: Any, review_cost: float) -> np.ndarray:
    """With three or more classes, whether a review costs less than each row's best answer is expected to.

    `costs` is [true, predicted]. If it is None, every mistake costs 1.
    """
    best = 1 - scores.max(axis=1) if costs is None else (scores @ costs).min(axis=1)
    return best > review_cost + 1e-12


def review_label(classes: Sequence[str]) -> str:
    """The answer that sends a row to a person. It is "review", unless a class has that name."""
    label = "review"
    while label in classes:
        label += " by a person"
    return label
