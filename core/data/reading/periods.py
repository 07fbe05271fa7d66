"""Reads months, quarters, half-years and ISO weeks in their usual spellings, each as its first day."""

import re
from collections.abc import Sequence
from datetime import date

from ..calendar_names import NAMES

_YEAR = r"(?P<year>(?:1[89]|20)\d\d)"
_ANY_YEAR = r"'?(?P<year>(?:1[89]|20)?\d\d)"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_MONTH = r"(?P<month>0?[1-9]|1[0-2])"
_PADDED_MONTH = r"(?P<month>0[1-9]|1[0-2])"
_QUARTER = r"(?:q|qtr ?|quarter )(?P<quarter>[1-4])"
_WEEK = r"(?:w|wk|week|[ck]w) ?(?P<week>\d\d?)"
_PLAIN = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_NAME},?[-/ ]?{_ANY_YEAR}",
        rf"{_YEAR}[-/ ]?{_NAME}",
        rf"{_YEAR}(?:[-/]|[- ]?m){_MONTH}",
        rf"{_MONTH}[-/]{_YEAR}",
        rf"(?:fy ?)?{_YEAR}[-/_. ]?{_QUARTER}",
        rf"(?:fy ?)?{_ANY_YEAR}[-/ ]?{_QUARTER}",
        rf"{_QUARTER},?[-/_. ]?(?:fy ?)?{_YEAR}",
        rf"{_QUARTER}(?:[-/ ]|(?='))(?:fy ?)?{_ANY_YEAR}",
        rf"(?P<quarter>[1-4])q[- ]?{_ANY_YEAR}",
        rf"(?P<quarter>[1-4])(?:st|nd|rd|th)? (?:q|qtr|quarter),? {_YEAR}",
        rf"{_YEAR}[-/ ]?h(?P<half>[12])",
        rf"h(?P<half>[12])[-/ ]{_YEAR}",
        rf"{_YEAR}[-/_, ]{{0,2}}{_WEEK}(?:-(?P<weekday>[1-7]))?",
        rf"{_WEEK},?[-/ ]{_YEAR}",
        rf"{_YEAR}-{_MONTH}-(?P<day>\d\d)/\d{{4}}-\d\d-\d\d",  # pandas writes a week as its first and last days
    )
]
# These are as likely to be numbers or days, so they count only in a column that is known to hold periods.
_DOUBTFUL = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        rf"{_YEAR}[._ ]?{_PADDED_MONTH}",
        rf"{_MONTH}\.{_YEAR}",
        rf"{_PADDED_MONTH}/(?P<year>\d\d)",
        rf"(?P<year>\d\d)[- ]{_NAME}",
    )
]


def month_number(name: str) -> int | None:
    """The number of the month that has this English name, whole or cut short."""
    return next((at for at, month in enumerate(NAMES["month"], 1) if month.lower().startswith(name.lower())), None)


def period_start(text: str, expected: bool = False) -> date | None:
    """The first day of the period that a text names, or None. A year of two digits is put in the 2000s.

    Where a period is `expected`, spellings such as 202203 count too.
    """
    patterns = [*_PLAIN, *_DOUBTFUL] if expected else _PLAIN
    found = next(filter(None, (pattern.fullmatch(text) for pattern in patterns)), None)
    if found is None:
        return None
    parts = {
        part: (month_number(value) or 0) if part == "name" else int(value)
        for part, value in found.groupdict().items()
        if value
    }
    year = parts["year"] + 2000 * (parts["year"] < 100)
    try:
        if "week" in parts:
            return date.fromisocalendar(year, parts["week"], parts.get("weekday", 1))
        if "quarter" in parts:
            return date(year, 3 * parts["quarter"] - 2, 1)
        if "half" in parts:
            return date(year, 6 * parts["half"] - 5, 1)
        return date(year, parts["month"] if "month" in parts else parts["name"], parts.get("day", 1))
    except ValueError:
        return None


def are_seasons(texts: Sequence[str]) -> bool:
    """Whether a column's distinct texts are seasons such as 2010-11, which only resemble months."""
    seasons = [re.fullmatch(r"\d\d(\d\d)[-/](\d\d)", text) for text in texts]
    return all(season and (int(season[1]) + 1) % 100 == int(season[2]) for season in seasons)
