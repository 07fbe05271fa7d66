"""Finds the cut-offs that meet a minimum precision or recall on new rows, and not only on the rows at hand.

A cut-off that just meets its level on a sample misses it on up to half of all new samples. So each cut-off's count of
hits is put to the exact binomial test against the level.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import betainc

# The scores come from the folds' models, and the cut-off is used with a model that is fitted again on all the rows. In
# simulations, that adds about half as much variance again as the sample's own luck does.
REFIT = 1.5
FEWEST_TO_START = 10  # flagged rows at which a search for precision may start
GROWTHS = 1.05 ** np.arange(1, 142)  # of the rows, up to a thousand times as many


@dataclass(frozen=True)
class Outcome:
    """A threshold, with the precision and the recall that it gives on the rows that it was picked from."""

    threshold: float
    precision: float
    recall: float


@dataclass(frozen=True)
class Margin:
    """What a rule for a minimum could show from its rows, and what its caution cost."""

    shown: bool  # that the level holds on new rows like these, with the confidence that was asked for
    rows: int
    positives: int
    growth: float | None  # where it is not shown, about how many times the rows would show it; None if none would
    cautious: Outcome  # at the threshold that was picked
    plain: Outcome  # at the one that just meets the level on these rows


@dataclass(frozen=True, eq=False)
class Evidence:
    """The counts by which each cut-off is tested, from the cut-off that flags fewest rows to the one that flags most.

    The counts are of independent rows, so they are fractions where rows come in groups.
    """

    metric: Literal["precision", "recall"]
    level: float  # the share of the trials that must be hits
    risk: float  # 1 less the confidence
    caught: np.ndarray
    flagged: np.ndarray
    positives: float

    def p_values(self, growth: float = 1.0, cuts: np.ndarray | slice = slice(None)) -> np.ndarray:
        """Each cut-off's chance of so many hits if it only just fails the level, with `growth` times as many rows."""
        hits = growth * self.caught[cuts]
        trials = growth * (self.flagged[cuts] if self.metric == "precision" else self.positives)
        return np.where(hits > 0, betainc(hits.clip(1e-9), (trials - hits).clip(0) + 1, self.level), 1.0)

    def start(self, growth: float = 1.0) -> int | None:
        """A cut-off that is shown to meet the level, in spite of the search for it; None if there is none.

        Recall can only rise as more rows are flagged, so there is no search. For precision, the cut-offs that flag as
        many rows as there are positives, half as many, a quarter and so on share the risk (Bonferroni).
        """
        if self.level >= 1:
            return None
        cuts = np.array([len(self.caught) - 1])
        if self.metric == "precision":
            fewest = max(math.log(self.risk) / math.log(self.level), FEWEST_TO_START)
            sizes = self.positives / 2 ** np.arange(max(int(math.log2(growth * self.positives / fewest)), 0) + 1)
            cuts = np.unique([np.abs(self.flagged - size).argmin() for size in sizes])
        p_values = self.p_values(growth, cuts)
        return int(cuts[p_values.argmin()]) if p_values.min() <= self.risk / len(cuts) else None

    def safe(self) -> np.ndarray:
        """Marks the cut-offs that the rule may pick from. There are none if the level cannot be shown.

        For precision, the tests run in a fixed sequence from the start, and end at the first that fails, so that a
        lucky stretch further on is never reached.
        """
        safe = np.zeros(len(self.caught), dtype=bool)
        if (start := self.start()) is None:
            return safe
        passed = self.p_values(1 / REFIT) <= self.risk
        if self.metric == "recall":
            return passed | (self.caught == self.caught[start])
        passed[start] = True
        safe[start:] = np.logical_and.accumulate(passed[start:])
        return safe

    def growth_needed(self) -> float | None:
        """About how many times the rows would show the level, if the model did as well on them; None if none would."""
        if self.metric == "recall" and self.level < 1 and self.caught[-1] >= self.positives - 1e-9:
            return math.ceil(math.log(self.risk) / math.log(self.level)) / self.positives
        return next((float(growth) for growth in GROWTHS if self.start(growth) is not None), None)
