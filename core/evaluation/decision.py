"""Holds the user's costs, and their choice of how the threshold is set."""

import math
from dataclasses import dataclass, replace
from numbers import Integral, Real

from ..data.references import ClassName, NumberColumnName
from ..errors import InputError, counted, unknown
from ..models.budget import allowed
from .thresholds import LEVELS, MINIMUMS, RULES, Rule


@dataclass(frozen=True)
class Decision:
    """The settings that turn scores into decisions: the positive class, the costs, and the threshold or its rule.

    Changing them never refits a model.
    """

    positive: ClassName | None = None  # None is the class that stands for the event, or else the rarest
    against_rest: bool = False  # with three or more classes, makes the board two-class
    false_alarm: float = 1.0
    miss: float = 1.0
    threshold: float | None = None  # None follows the costs
    rule: Rule | None = None  # picks thresholds from out-of-fold training scores, in place of `threshold`
    level: float | None = None  # the precision, recall or share of rows that the rule must meet
    shared: bool = False  # every model takes the threshold that the rule picks for the chosen one
    miss_column: NumberColumnName | None = None  # what missing each row costs, in place of `miss`
    prevalence: float | None = None  # the share of positives that is expected in real use
    matrix: tuple[tuple[float, ...], ...] | None = None  # [true][predicted], for three or more classes
    gain: float = 0.0  # what a caught positive earns
    gain_column: NumberColumnName | None = None  # what catching each row earns, in place of `gain`
    contact: bool = False  # `false_alarm` is paid for every flagged row, the caught ones too
    top: int | None = None  # a budget in rows, in place of `level`
    review_cost: float | None = None  # what it costs to have a person decide a row rightly; None reviews no row
    review_above: float | None = None  # the lower threshold, up to which rows are passed; None follows the costs
    one_threshold: bool = False  # all rows share a threshold, though a column gives each its own cost or gain
    confidence: float = 0.9  # that a minimum precision or recall holds on new rows; 0 leaves no margin

    def __post_init__(self) -> None:
        if not (isinstance(self.confidence, Real) and (self.confidence == 0 or 0.5 <= self.confidence <= 0.999)):
            raise InputError(
                f"The confidence cannot be {self.confidence}. Give a share from 0.5 to 0.999, or 0 for no margin."
            )
        if not isinstance(self.gain, Real) or not 0 <= self.gain <= 1e12:
            raise InputError(
                f"The gain is {'missing' if self.gain is None else self.gain}. Give a number from 0 to a trillion."
            )
        for what, cost in (("contact" if self.contact else "false alarm", self.false_alarm), ("miss", self.miss)):
            may_be_free = what == "miss" and self.earns
            if not (isinstance(cost, Real) and (1e-9 <= cost <= 1e12 or (cost == 0 and may_be_free))):
                given = "missing" if cost is None else cost
                free = " With a gain, it may be 0." if what == "miss" else ""
                raise InputError(f"The cost of a {what} is {given}. Give a number above 0{_limits(cost)}.{free}")
        if self.contact and not (self.gain_column or self.miss_column) and self.gain + self.miss <= self.false_alarm:
            raise InputError(
                "A success is worth no more than a contact costs, so no one is worth it. Change one of them."
            )
        if self.rule == "budget" and (self.level == 0 or self.top == 0):
            raise InputError("A budget of no rows flags no one. Give a share above 0, or at least one row.")
        if self.top is not None and not (isinstance(self.top, Integral) and 1 <= self.top <= 10**9):
            raise InputError(f"The budget cannot be {self.top} rows. Give a whole number from 1.")
        if self.threshold is not None and not (isinstance(self.threshold, Real) and math.isfinite(self.threshold)):
            raise InputError(f"The threshold is {self.threshold!r}. Give a number from 0 to 1.")
        if self.rule is not None and self.rule not in RULES:
            raise unknown("threshold rule", self.rule, RULES)
        if self.rule is not None and self.threshold is not None:
            raise InputError("A rule picks the threshold, so it cannot be given as well. Give one or the other.")
        if self.level is not None and not 0 < self.level <= 1:
            raise InputError(f"The rule's level cannot be {self.level:g}. Give a share above 0, up to 1.")
        if self.prevalence is not None and not 1e-9 <= self.prevalence < 1:
            raise InputError(f"The share of positives cannot be {self.prevalence:g}. Give a number between 0 and 1.")
        for i, row in enumerate(self.matrix or ()):
            if len(row) != len(self.matrix or ()):
                raise InputError("The cost matrix must be square: one row and one column for each class.")
            if not all(cost is not None and (0 if i == j else 1e-9) <= cost <= 1e12 for j, cost in enumerate(row)):
                raise InputError(f"Row {i + 1} of the cost matrix has a zero, negative or missing cost for a mistake.")
        self._check_review()

    def _check_review(self) -> None:
        cost, lower = self.review_cost, self.review_above
        if cost is not None and not (isinstance(cost, Real) and 1e-9 <= cost <= 1e12):
            raise InputError(f"The cost of a review is {cost}. Give a number above 0{_limits(cost)}.")
        if cost is not None and self.rule is not None:
            raise InputError(
                "A rule or a budget picks one threshold, and review needs two. Use either the rule or the cost of a "
                "review."
            )
        if lower is None:
            return
        if cost is None:
            raise InputError("A lower threshold sends rows to review, so it needs the cost of a review. Give that too.")
        if not (isinstance(lower, Real) and 0 <= lower <= 1):
            raise InputError(f"The lower threshold is {lower!r}. Give a number from 0 to 1.")
        if self.threshold is not None and lower > self.threshold:
            raise InputError(f"The lower threshold, {lower:g}, is above the upper one, {self.threshold:g}. Swap them.")

    @property
    def stake_columns(self) -> tuple[str, ...]:
        """The columns that give each row its own cost or gain."""
        return tuple(dict.fromkeys(filter(None, (self.miss_column, self.gain_column))))

    @property
    def by_hand(self) -> bool:
        """Whether the user has set a threshold, or either of a pair."""
        return self.threshold is not None or self.review_above is not None

    @property
    def learns_threshold(self) -> bool:
        """Whether a rule picks the threshold from the training rows' scores and classes, as any but a budget does."""
        return self.rule not in (None, "budget")

    @property
    def sets_minimum(self) -> bool:
        """Whether the rule is one for a minimum precision or recall."""
        return self.rule in MINIMUMS

    @property
    def earns(self) -> bool:
        """Whether catching a positive row earns anything."""
        return bool(self.gain or self.gain_column)

    @property
    def portable(self) -> "Decision":
        """A decision with just these costs, to carry to another table.

        Where a column gives a cost or a gain, the others mean nothing without it, so the defaults take their place.
        """
        if self.gain_column or self.miss_column:
            return Decision()
        return Decision(false_alarm=self.false_alarm, miss=self.miss, gain=self.gain, contact=self.contact)

    def with_costs_of(self, other: "Decision") -> "Decision":
        """This decision with the portable costs of another."""
        costs = other.portable
        return replace(self, false_alarm=costs.false_alarm, miss=costs.miss, gain=costs.gain, contact=costs.contact)

    def in_terms_of(self, contact: bool) -> "Decision":
        """The costs restated as a contact's cost and a success's worth, or else as mistakes' costs and a gain.

        The threshold that they imply, t*, stays the same, unless a column gives one of the amounts.
        """
        if contact == self.contact or self.gain_column:
            return replace(self, contact=contact)
        if contact:
            miss = 0.0 if self.miss_column else self.miss
            return replace(self, contact=True, miss=0.0, gain=self.gain + miss + self.false_alarm)
        net = self.gain - self.false_alarm  # where a success does not pay for its contact, a miss costs that much less
        miss = self.miss + min(net, 0.0)
        return replace(self, contact=False, gain=max(net, 0.0), miss=miss if net > 0 or miss > 0 else 1.0)

    def allows(self, rows: int) -> int:
        """How many of so many rows the budget flags."""
        return allowed(self.target, self.top, rows)

    @property
    def budget_text(self) -> str:
        """The budget in words, such as 'the top 500 rows' or 'the top 10%'."""
        return f"the top {counted(self.top, 'row')}" if self.top else f"the top {100 * self.target:.6g}%"

    @property
    def target(self) -> float:
        """The precision, recall or share of rows that the rule must meet: `level`, or else the rule's default."""
        return self.level or LEVELS.get(self.rule or "cost", 0)


def _limits(cost: object) -> str:
    """The range of a cost, in words. It is told only to one who gave a positive cost beyond it."""
    return ", from a billionth to a trillion" if isinstance(cost, Real) and float(cost) > 0 else ""
