"""Tells a case (a customer, a patient) from a category (a shop, a city) and from a measurement.

All three repeat, and all three may bear on the class. But new rows come from new cases, and from the same categories.
"""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...reading.kinds import name_words

FEWEST_CASES, MANY_CASES = 8, 20
FEW_ROWS, MANY_ROWS = 8, 50  # of one case
SURE = 4.5  # standard errors

Hint = Literal["case", "category"] | None

_CASE = (
    "customer|cust|client|user|member|account|subscriber|visitor|buyer|borrower|applicant|household|person|patient|"
    "subject|participant|respondent|individual|student|pupil|employee|player|speaker|animal|device|machine|sensor|"
    "session|kunde|kunden|cliente|paciente"
)
_NAMES_A_CASE = re.compile(
    rf"(?:.* )?(?:{_CASE}) ?(?:id|uuid|no|nr|nbr|num|number|nummer|code|key|ref|name)|(?:id )?(?:{_CASE})|u?u?id|mrn"
)
_NAMES_A_CATEGORY = re.compile(
    r"\b(?:shop|store|branch|outlet|city|town|zip|zipcode|postcode|postal|country|region|state|county|district|area|"
    r"neighbou?rhood|product|sku|brand|make|model|category|type|occupation|job|department|industry|sector)\b"
)


def hint_of(heading: str) -> Hint:
    """What a heading suggests that its column names."""
    words = " ".join(name_words(heading))
    return "case" if _NAMES_A_CASE.fullmatch(words) else "category" if _NAMES_A_CATEGORY.search(words) else None


@dataclass(frozen=True)
class Likeness:
    """How much more alike two rows of one group are in a column: 0 is not at all, and 1 is equal."""

    overall: float  # than any two rows
    local: float  # than the rows that they are compared with
    sure: bool
    exact: bool  # they are mostly equal, but for rounding


class PairedRows:
    """Pairs of rows that share a value, to be compared with pairs that do not."""

    def __init__(self, codes: np.ndarray, y: np.ndarray, around: np.ndarray | None) -> None:
        """Pairs up rows that share a code, and draws the rows to compare each pair with.

        `codes` numbers the values of shuffled rows, with -1 for none. Rows that share a number in `around` are alike
        for a plainer reason, such as having nearly the same amount. A group's rows must be more alike than those.
        """
        self.y, rng = y, np.random.default_rng(0)
        order = np.argsort(codes, kind="stable")[np.count_nonzero(codes < 0) :]
        sizes = np.bincount(codes[order])
        # One common value, such as an instrument's ceiling, must not outvote the others.
        early = np.arange(len(order)) - (np.cumsum(sizes) - sizes)[codes[order]] <= max(FEW_ROWS, 400 // len(sizes))
        same = (codes[order][1:] == codes[order][:-1]) & early[1:]
        self.first, self.second = order[:-1][same], order[1:][same]
        self.count, self.rows_each = int((sizes > 1).sum()), len(order) / int(np.count_nonzero(sizes))
        self.anyone = rng.integers(len(y), size=len(self.first))
        self.beside = self.anyone if around is None else self._others(around, codes, rng)
        # A few values might be mere codes for the classes, so their rows must be more alike than a class's are.
        self.peer = self._others(y, codes, rng) if self.count < MANY_CASES else self.beside

    def _others(self, within: np.ndarray, codes: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """For each pair, a row of another group that has its number in `within`, or else any row."""
        order, sizes, own = np.argsort(within, kind="stable"), np.bincount(within), within[self.first]
        found = self.anyone
        for _ in range(4):
            drawn = order[(np.cumsum(sizes) - sizes)[own] + rng.integers(sizes[own])]
            found = np.where(codes[drawn] == codes[self.first], found, drawn)
        return found

    def likeness(self, column: np.ndarray, beside: np.ndarray) -> Likeness:
        """How alike the pairs are in a column of ranks (floats) or of codes, against each first row and `beside`."""
        within, near, far = (_unlike(column[self.first], column[rows]) for rows in (self.second, beside, self.anyone))
        usual, error = max(far.mean(), 1e-9), np.sqrt((within.var() + near.var()) / len(within))
        gain = near.mean() - within.mean()
        return Likeness(
            overall=float(1 - within.mean() / usual),
            local=float(gain / usual),
            sure=bool(gain > SURE * error),
            exact=(within <= 0.02**2).mean() > 0.6,
        )

    @cached_property
    def in_class(self) -> Likeness:
        """How alike the pairs are in their class."""
        return self.likeness(self.y, self.beside)

    def shares_its_class(self) -> bool:
        """Whether many small groups each keep to one class more firmly than a category's rows usually do."""
        least = 0.5 if self.rows_each <= FEW_ROWS else 0.85 if self.rows_each <= MANY_ROWS else np.inf
        found = self.in_class
        return self.count >= MANY_CASES and found.sure and found.local >= 0.4 and found.overall >= least

    def is_recognisable(self, others: list[np.ndarray], share: float = 0.5) -> bool:
        """Whether a group's rows are alike in over a `share` of the other columns, as one case's are."""
        # Few groups, or large ones, suggest a category. Their rows must then plainly share their class too.
        if self.in_class.overall < (0.85 if self.count < MANY_CASES else 0.5 if self.rows_each > MANY_ROWS else -1):
            return False
        found = (self.likeness(other, self.peer) for other in others)
        alike = [each for each in found if each.sure and each.local >= 0.25]
        if self.rows_each > FEW_ROWS and self.count >= MANY_CASES and all(each.exact for each in alike):
            return False  # a category's fixed attributes, as a car model has its weight
        return len(alike) >= 2 and len(alike) > share * len(others)


def _unlike(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """How far apart the two values of each pair are: the squared difference of ranks, or 1 for different codes."""
    return (one - other) ** 2 if one.dtype.kind == "f" else (one != other).astype(float)
