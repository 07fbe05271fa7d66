"""The user's costs, and how the threshold is chosen."""

import math
from dataclasses import dataclass
from numbers import Real

from ..errors import InputError, unknown
from .thresholds import LEVELS, RULES, Rule


@dataclass(frozen=True)
class Decision:
    """All that enters after the scores. Changing it never refits a model."""

    positive: str | None = None  # None is the rarest class
    against_rest: bool = False  # with three or more classes, makes the board two-class
    false_alarm: float = 1.0
    miss: float = 1.0
    threshold: float | None = None  # None follows the costs
    rule: Rule | None = None  # picks thresholds from out-of-fold training scores, in place of `threshold`
    level: float | None = None  # the precision, recall or share of rows that the rule must meet
    shared: bool = False  # every model takes the threshold that the rule picks for the chosen one
    miss_column: str | None = None  # what missing each row costs, in place of `miss`
    prevalence: float | None = None  # the share of positives that is expected in real use
    matrix: tuple[tuple[float, ...], ...] | None = None  # [true][predicted], for three or more classes

    def __post_init__(self) -> None:
        for what, cost in (("false alarm", self.false_alarm), ("miss", self.miss)):
            if not isinstance(cost, Real) or not 1e-9 <= cost <= 1e12:
                given = "missing" if cost is None else cost
                raise InputError(f"The cost of a {what} is {given}. Give a number above 0 (from 1e-9 to 1e12).")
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

    @property
    def target(self) -> float:
        return self.level or LEVELS.get(self.rule or "cost", 0)
