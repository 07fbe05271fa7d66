"""Turns scores into decisions and costs, for one positive class."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..errors import InputError, counted
from ..models.budget import cut_offs, untied
from ..models.stakes import OwnStakes, Prices, flagged_and_reviewed, review_label
from .decision import Decision
from .formulas import Answers, are_probabilities
from .gains import GAINS, Payoffs, gains
from .intervals import Estimate
from .metrics import BRIER_PARTS, Measures, many_class, many_class_answers, two_class, two_class_answers
from .sweep import Nested, RowCosts
from .thresholds import rows_allowed

ONE_CLASS = "It is about one positive class."


@dataclass(frozen=True, eq=False)
class Scorer:
    """A decision as it applies to one dataset, which turns any model's scores into answers, costs and metrics."""

    decision: Decision
    classes: tuple[str, ...]  # the board's, in the order of its confusion matrices
    shown_classes: tuple[str, ...]  # the same, as a person reads them
    positive: str
    positive_index: int  # the positive class's code in the dataset
    two_class: bool
    misses: np.ndarray | None  # what missing each row costs, where a column says
    mean_miss: float
    training_share: float  # of positives
    pool: int = 0  # the rows from which the parts were picked class by class, if they were
    design_effect: float = 1.0
    whole_share: float | None = None  # of positives among all the scored rows, where it scores a part of them
    gains: np.ndarray | None = None  # what catching each row earns, where a column says
    mean_gain: float = 0.0
    tie_breakers: np.ndarray | None = None  # under a budget, what orders the rows whose scores tie
    sample_weights: np.ndarray | None = None  # in a sample of a large table, how many rows each one stands for
    amount_columns: tuple[str | None, str | None] = (None, None)  # of `misses` and `gains`, as the table spells them
    why_one_threshold: str = ""  # a clause on why rows cannot be decided by the amounts in a column, if they cannot

    @property
    def reviews(self) -> bool:
        """Whether a row may get a third answer, which sends it to a person."""
        return self.decision.review_cost is not None

    @property
    def answer_names(self) -> tuple[str, ...]:
        """The answers that a row can get, in the order of a matrix's columns: the classes, and then any review."""
        return (*self.classes, review_label(self.classes)) if self.reviews else self.classes

    @property
    def shown_answers(self) -> tuple[str, ...]:
        """The `answer_names` as a person reads them."""
        return (*self.shown_classes, *self.answer_names[len(self.classes) :])

    @property
    def has_own_stakes(self) -> bool:
        """Whether rows are decided by their own amounts whenever no typed threshold or rule stands in the way."""
        usable = not (self.decision.one_threshold or self.why_one_threshold)
        return self.two_class and bool(self.decision.stake_columns) and usable

    @property
    def by_row(self) -> bool:
        """Whether each row is decided, or ranked, by its own expected value, so that its score alone does not tell.

        A model's threshold is then that for a row of average stakes.
        """
        return self.has_own_stakes and not (self.decision.learns_threshold or self.decision.by_hand)

    @property
    def sets_thresholds(self) -> bool:
        """Whether the costs give the rows a pair of thresholds, or each its own. No caller's threshold then applies."""
        return self.two_class and (self.reviews or (self.by_row and not self.budgeted))

    @property
    def at_any_threshold(self) -> "Scorer":
        """The scorer that answers at whichever one threshold it is given, and reviews no row."""
        if not (self.reviews or self.sets_thresholds):
            return self
        return replace(self, decision=replace(self.decision, review_cost=None, review_above=None, one_threshold=True))

    def stands_for(self, rows: np.ndarray) -> float:
        """How many rows of the table each of these stands for, on average."""
        return 1.0 if self.sample_weights is None or not len(rows) else float(self.sample_weights[rows].mean())

    def allows(self, rows: np.ndarray) -> int:
        """How many of these rows the budget flags."""
        return rows_allowed(self.decision.target, self.decision.top, len(rows), stands_for=self.stands_for(rows))

    @property
    def budgeted(self) -> bool:
        """Whether a budget of rows, and not a fixed threshold, decides which rows are flagged."""
        return self.tie_breakers is not None

    def decisive(self, score: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """The positive class's scores, as they are set against a threshold. Under a budget none of them tie.

        A budget that ranks by expected value gets the scores that rows of average stakes would need to be worth as
        much, which can be above 1.
        """
        if self.tie_breakers is None or not len(rows):
            return score
        if self.by_row:
            score = self.prices.at_average_stake(score, self.stakes(rows), self.mean_stake)
        return untied(score, self.tie_breakers[rows])

    def threshold_for(self, scores: np.ndarray, rows: np.ndarray) -> float:
        """The cut-off that keeps a budget on these rows; or, without one, the threshold in force."""
        if not self.budgeted:
            return self.threshold
        score = self.decisive(scores[:, self.positive_index], rows)
        return float(cut_offs(score, np.array([self.allows(rows)]))[0])

    def for_part_of(self, truth: np.ndarray) -> "Scorer":
        """The scorer for a subset of the rows whose outcomes are `truth`. No split has settled a subset's class mix."""
        return replace(self, pool=0, whole_share=float(truth.mean()))

    @property
    def shown_positive(self) -> str:
        """The positive class as a person reads it, such as "Churn: Yes"."""
        return self.shown_classes[self.classes.index(self.positive)]

    @property
    def positive_first(self) -> bool:
        """Whether the positive class is the first of the board's two classes."""
        return self.two_class and self.classes[0] == self.positive

    def negative_first(self, confusion: np.ndarray) -> np.ndarray:
        """A two-class confusion matrix in the board's order, rearranged as [[TN, FP], [FN, TP]]."""
        return confusion[::-1, ::-1] if self.positive_first else confusion

    @property
    def matrix(self) -> np.ndarray | None:
        """With three or more classes, the cost of each true class when each class is predicted."""
        return None if self.two_class or self.decision.matrix is None else np.array(self.decision.matrix, dtype=float)

    @property
    def costs(self) -> tuple[tuple[float, ...], ...]:
        """The user's cost matrix, or else the one in which every mistake costs 1."""
        return self.decision.matrix or tuple(map(tuple, (1 - np.eye(len(self.classes))).tolist()))

    @property
    def cost_threshold(self) -> float:
        """t*: above this probability, flagging a row is expected to cost less than passing it."""
        return float(self.prices.threshold(self.mean_stake))

    @property
    def prices(self) -> Prices:
        """What a false alarm and a review cost, with any shift from the training share of positives to the real one."""
        prices, seen = Prices(self.decision.false_alarm, self.decision.review_cost), self.training_share
        if (expected := self.decision.prevalence) is None or not 0 < seen < 1:
            return prices
        return replace(prices, positive_weight=expected / seen, negative_weight=(1 - expected) / (1 - seen))

    @property
    def mean_stake(self) -> float:
        """What is lost by passing an average positive row: the miss, and the gain that is forgone."""
        return self.mean_miss + self._net(self.mean_gain)

    def stakes(self, rows: np.ndarray) -> np.ndarray:
        """What is lost by passing each of these rows if it is positive, as far as can be told beforehand."""
        columns = zip(self.amount_columns, (self.misses, self.gains), strict=True)
        amounts = {name: values[rows] for name, values in columns if values is not None}
        return np.full(len(rows), self._stake_sources.of(amounts))

    @property
    def own_stakes(self) -> OwnStakes | None:
        """What decides any row by its own amounts, as plain values; None unless rows are decided `by_row`."""
        return self._stake_sources if self.by_row else None

    @property
    def _stake_sources(self) -> OwnStakes:
        prices, (miss_column, gain_column) = self.prices, self.amount_columns
        return OwnStakes(
            miss=float(self.mean_miss),
            miss_column=miss_column,
            gain=float(self.mean_gain),
            gain_column=gain_column,
            false_alarm=float(prices.false_alarm),
            contact=self.decision.contact,
            positive_weight=float(prices.positive_weight),
            negative_weight=float(prices.negative_weight),
        )

    @property
    def cheapest_pair(self) -> tuple[float, float]:
        """The lower and upper thresholds that the costs call for. Both are t* where no review pays."""
        lower, upper = self.prices.band(self.mean_stake)
        return float(lower), float(upper)

    @property
    def pair(self) -> tuple[float, float]:
        """The lower and upper thresholds in force, unless a rule picks one. Rows between the two are reviewed.

        Where the user has set only one of them, the other is the cheapest to go with it.
        """
        lower, upper = self.decision.review_above, self.typed_threshold
        if upper is None:
            return self.cheapest_pair if lower is None else (lower, max(lower, self.prices.flagging_beats_review))
        return min(upper, float(self.prices.review_beats_passing(self.mean_stake))) if lower is None else lower, upper

    def pairs(self, rows: np.ndarray) -> tuple[Any, Any]:
        """The lower and upper thresholds of these rows, where the scorer `sets_thresholds`: two numbers, or arrays."""
        return self.prices.band(self.stakes(rows)) if self.by_row and len(rows) else self.pair

    def flags(
        self, score: np.ndarray, rows: np.ndarray, threshold: float | np.ndarray
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Which of these rows are flagged, and which are reviewed, if any can be. It needs no outcomes.

        The `threshold` is not used where the scorer `sets_thresholds`.
        """
        if not self.sets_thresholds:
            return self.decisive(score, rows) > threshold, None
        flagged, reviewed = flagged_and_reviewed(score, *self.pairs(rows))
        return flagged, reviewed if self.reviews else None

    @property
    def threshold(self) -> float:
        """The threshold for probabilities, unless a rule picks one: the user's, or else the costs'."""
        return self.pair[1]

    @property
    def typed_threshold(self) -> float | None:
        """The user's threshold for probabilities. One outside 0 to 1 is meant for a score on a scale of its own."""
        typed = self.decision.threshold
        return typed if typed is not None and 0 <= typed <= 1 else None

    def _net(self, gain: Any) -> Any:
        """What a caught row earns, less any contact that it costs."""
        return gain - self.decision.false_alarm if self.decision.contact else gain

    def _amounts(self, truth: np.ndarray, rows: np.ndarray) -> tuple[Any, Any]:
        """What missing each of these rows costs, and what catching it earns."""
        decision, found = self.decision, []
        for amounts, mean, column, what in (
            (self.misses, self.mean_miss, decision.miss_column, "a miss costs"),
            (self.gains, self.mean_gain, decision.gain_column, "a caught row earns"),
        ):
            found.append(amounts[rows] if amounts is not None and len(rows) else mean)
            if np.any(bad := truth & ~(np.asarray(found[-1]) >= 0)):
                raise InputError(
                    f"'{column}' is negative or missing in {counted(int(bad.sum()), 'positive row')}, "
                    f"so it cannot say what {what}. Correct it, or choose another column."
                )
        return found[0], self._net(found[1])

    def row_costs(self, truth: np.ndarray, rows: np.ndarray) -> RowCosts:
        """What each of these rows costs if it is decided wrongly.

        A miss also costs the gain that it forgoes. `rows` is empty for a sample that is not part of the dataset.
        """
        decision, miss = self.decision, np.maximum(sum(self._amounts(truth, rows)), 0)
        stratified = 1 - len(rows) / self.pool if self.pool and len(rows) else 0
        row_costs = RowCosts.of(
            truth,
            decision.false_alarm,
            miss,
            prevalence=decision.prevalence,
            stratified=stratified,
            whole_share=self.whole_share,
        )
        return replace(row_costs, design_effect=self.design_effect, review=decision.review_cost or 0.0)

    def payoffs(self, truth: np.ndarray, rows: np.ndarray) -> Payoffs:
        """What each of these rows earns. A sample's amounts are scaled, so that their totals estimate the whole's."""
        (miss, gain), weight = self._amounts(truth, rows), self.row_costs(truth, rows).weight * self.stands_for(rows)
        flagging, passing = np.where(truth, gain, -self.decision.false_alarm), np.where(truth, -miss, 0)
        price = self.decision.review_cost
        reviewing = None if price is None else weight * (np.where(truth, flagging, 0) - price)
        return Payoffs(weight * flagging, weight * passing, self.design_effect, if_reviewed=reviewing)

    def measure(
        self,
        y: np.ndarray,
        rows: np.ndarray,
        scores: np.ndarray,
        threshold: float | None = None,
        nested: Nested | None = None,
    ) -> Measures:
        """Every metric for rows of these classes with these probabilities, and with any `nested` answers for them."""
        if not self.two_class:
            measures = many_class(y, scores, self.matrix, self.design_effect, review_cost=self.decision.review_cost)
            nothing = Estimate(None, reason=ONE_CLASS)
            return replace(measures, estimates=measures.estimates | dict.fromkeys((*GAINS, *BRIER_PARTS), nothing))
        truth, score = y == self.positive_index, scores[:, self.positive_index]
        at = self.threshold if threshold is None else threshold
        flagged, reviewed = self.flags(score, rows, at) if nested is None else (nested.flagged, nested.reviewed)
        decisive, row_costs = np.where(flagged, np.inf, -np.inf), self.row_costs(truth, rows)
        measures = two_class(truth, score, threshold=at, row_costs=row_costs, decisive=decisive, reviewed=reviewed)
        found = gains(truth, score, np.array([at]), self.payoffs(truth, rows), nested=Nested(at, flagged, reviewed))
        if self.by_row or not are_probabilities(score):
            found["net_benefit"][:] = np.nan
        further = {name: Estimate.of(*stack[:, 0], reason=GAINS.get(name, "")) for name, stack in found.items()}  # type: ignore[misc]
        order = slice(None, None, -1 if self.positive_first else 1)
        by_class = None if measures.reviewed is None else measures.reviewed[order]
        return Measures(measures.confusion[order, order], measures.estimates | further, by_class)

    def answers(self, y: np.ndarray, rows: np.ndarray, scores: np.ndarray, threshold: float | np.ndarray) -> Answers:
        """A model's decisions on these rows and their costs, in the form that the metrics' formulas take.

        There is one threshold for all the rows, or one for each. It is not used where the scorer `sets_thresholds`.
        """
        if not self.two_class:
            return many_class_answers(y, scores, self.matrix, self.decision.review_cost)
        truth, score = y == self.positive_index, scores[:, self.positive_index]
        flagged, reviewed = self.flags(score, rows, threshold)
        return two_class_answers(truth, flagged, score, self.row_costs(truth, rows), reviewed=reviewed)

    def board_codes(self, y: np.ndarray) -> np.ndarray:
        """Each row's position among the board's classes."""
        return ((y == self.positive_index) != self.positive_first).astype(int) if self.two_class else y
