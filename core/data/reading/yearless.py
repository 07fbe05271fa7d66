"""Decides whether the number after a month's name, as in Mar 22, is a day or a year."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .notes import Remark
from .periods import month_number

FEWEST_DAYS = 10  # this many different numbers are days, if they run from the start of a month to its end
LEAST_ODDS = 100
MONTH_AND_NUMBER = re.compile(r"([A-Za-z]{3,9})\.?,?[-/ ]?(\d\d?)")
_YEAR = 12 * 31  # days are placed as if every month had 31


@dataclass(frozen=True)
class Yearless:
    """A column of texts such as Mar 22 that are not to be read as months of years."""

    order: tuple[str, ...]  # of time, by the likelier reading
    settled: bool  # they are days; otherwise they could be either

    @property
    def remark(self) -> Remark:
        """What tells the user why the column holds no dates, and how to overrule that."""
        why = "are days without a year" if self.settled else "could be days or months of years"
        advice = ", so they were not read as dates. If the numbers are years, set the kind to date."
        return Remark(f"Texts like Mar 22 {why} in", advice)


def yearless(texts: Sequence[str]) -> Yearless | None:
    """What a column's distinct texts are, if most are like Mar 22 and they do not show the numbers to be years.

    The reading that packs them into fewer days, or fewer months, is the likelier.
    """
    found = {
        text: (month, parts[2])
        for text in texts
        if (parts := MONTH_AND_NUMBER.fullmatch(text)) and (month := month_number(parts[1]))
    }
    numbers = {int(number) for _, number in found.values()}
    if len(found) <= max(1, len(texts) / 2) or min(numbers) < 1 or max(numbers) > 31:
        return None
    days = _from_first_day({text: 31 * (month - 1) + int(number) - 1 for text, (month, number) in found.items()})
    months = {text: 12 * int(number) + month for text, (month, number) in found.items()}
    one_month = len({month for month, _ in found.values()}) == 1
    many = len(numbers) >= FEWEST_DAYS and min(numbers) <= 3 and max(numbers) >= 28
    if many or any(len(number) == 1 for _, number in found.values()):
        return Yearless(_in_order(days), settled=True)
    if one_month or numbers == {1}:  # one month of each year, or the first of each month, packs as well either way
        return Yearless(_in_order(days), settled=False)
    # If n values fall evenly among k possible ones, their likelihood is k ** -n.
    log_odds = len(found) * math.log(_span(months) / _span(days))
    decisive = abs(log_odds) >= math.log(LEAST_ODDS)
    if log_odds > 0:
        return Yearless(_in_order(days), settled=decisive)
    years_run_on = 2 * len(numbers) > max(numbers) - min(numbers)
    return None if decisive and years_run_on else Yearless(_in_order(months), settled=False)


def _from_first_day(days: dict[str, int]) -> dict[str, int]:
    """Days of the year, counted so that a stretch of under half a year that runs over New Year stays in one piece."""
    distinct = np.unique(list(days.values()))
    gaps = np.diff(distinct, prepend=distinct[-1] - _YEAR)
    first = int(distinct[gaps.argmax()]) if gaps.max() > _YEAR / 2 else 0
    return {text: (day - first) % _YEAR for text, day in days.items()}


def _span(places: dict[str, int]) -> int:
    """How many places there are from the first to the last."""
    return max(places.values()) - min(places.values()) + 1


def _in_order(places: dict[str, int]) -> tuple[str, ...]:
    """The texts, from the first place to the last."""
    return tuple(sorted(places, key=places.__getitem__))
