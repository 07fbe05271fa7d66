"""Reads dates that are written as numbers: 202208, 20220810, 20220810143000, Unix times and a spreadsheet's serials.

Each spelling has a range of its own, so a number's size tells which one it could be.
"""

import numpy as np
import pandas as pd

from .kinds import name_words

FIRST_YEAR, LAST_YEAR = 1900, 2099
FEWEST_DATES = 4  # with fewer different numbers, they may all be valid dates by chance
DAY = 86_400
# Unix times in seconds. Any that can be read, from 1973 to 2096; and those that need no heading, from 2000 to 2031.
UNIX_TIMES, LIKELY_UNIX_TIMES = (1e8, 4e9), (946_684_800, 1_956_528_000)
# A spreadsheet counts days. Any that can be read, from 1927 to 2064; and those that are likely, from 1982 to 2036.
SERIALS, LIKELY_SERIALS = (10_000, 60_000), (30_000, 50_000)
_SERIAL_OF_1970 = 25_569
TICKS_A_SECOND = (1, 1e3, 1e6, 1e9)
# The digits that follow the year in each spelling, and what makes it up to a whole timestamp.
_PADDING = {2: 1_000_000, 4: 0, 8: 0, 10: 0}
_TIME_WORDS = frozenset({"time", "timestamp", "ts", "epoch", "unix", "utc", "date", "datetime", "at", "when"})
_NO_DATE = np.datetime64("NaT", "us")


def as_dates(numbers: np.ndarray) -> np.ndarray:
    """The date that each number stands for, or NaT where it can stand for none."""
    dates = np.full(len(numbers), _NO_DATE)
    for ticks in TICKS_A_SECOND:
        fits = (numbers >= UNIX_TIMES[0] * ticks) & (numbers < UNIX_TIMES[1] * ticks)
        dates[fits] = np.rint(numbers[fits] * (1e6 / ticks)).astype("int64").astype("datetime64[us]")
    fits = (numbers >= SERIALS[0]) & (numbers < SERIALS[1])
    dates[fits] = np.rint((numbers[fits] - _SERIAL_OF_1970) * DAY).astype("int64").astype("datetime64[s]")
    for digits, padding in _PADDING.items():
        fits = _open_with_a_year(numbers, digits)
        dates[fits] = _from_digits(numbers[fits].astype("int64") * 10 ** (10 - digits) + padding)
    return dates


def are_months(numbers: np.ndarray) -> bool:
    """Whether these dates are written as 202208, and so name whole months."""
    return bool(FIRST_YEAR * 100 <= np.nanmax(numbers) < 1e6)


def may_be_serials(numbers: np.ndarray) -> bool:
    """Whether a column could be a spreadsheet's counts of days. Amounts can look the same, unless they are rounded."""
    if not LIKELY_SERIALS[0] <= np.fmin.reduce(numbers[:20], initial=np.inf) < LIKELY_SERIALS[1]:
        return False
    distinct = pd.unique(numbers[~np.isnan(numbers)])
    within = LIKELY_SERIALS[0] <= distinct.min() and distinct.max() < LIKELY_SERIALS[1]
    return bool(within and len(distinct) >= FEWEST_DATES and (distinct % 10 == 0).mean() < 0.5)


def evident_dates(numbers: np.ndarray, heading: str) -> np.ndarray | None:
    """A column of numbers as dates, if that is what they evidently are. A gap stays a gap."""
    if "date" in name_words(heading) and may_be_serials(numbers):
        return as_dates(numbers)
    if not np.isnan(head := numbers[:20]).all() and not np.nanmin(head) >= FIRST_YEAR * 100:
        return None
    distinct = pd.unique(numbers[~np.isnan(numbers)])
    named = not _TIME_WORDS.isdisjoint(name_words(heading))
    if len(distinct) < (2 if named else FEWEST_DATES) or np.isnat(as_dates(distinct[:100])).any():
        return None
    by_digits = any(_open_with_a_year(distinct, digits).all() for digits in _PADDING)
    if not (by_digits or _are_unix_times(distinct, int(np.isfinite(numbers).sum()), named)):
        return None
    dates = as_dates(numbers)
    return dates if (np.isnat(dates) == np.isnan(numbers)).all() else None


def _open_with_a_year(numbers: np.ndarray, digits: int) -> np.ndarray:
    """Marks the whole numbers that are a year followed by this many digits."""
    years = numbers / 10**digits
    return (years >= FIRST_YEAR) & (years < LAST_YEAR + 1) & (numbers == np.floor(numbers))


def _from_digits(stamps: np.ndarray) -> np.ndarray:
    """Numbers such as 20220810143000 as dates, with NaT for those that the calendar or the clock lacks."""
    month, day, hour, minute, second = (stamps // 100**place % 100 for place in (4, 3, 2, 1, 0))
    months = ((stamps // 10**10 - 1970) * 12 + month - 1).astype("datetime64[M]")
    days = months.astype("datetime64[D]") + (day - 1)
    valid = (month >= 1) & (month <= 12) & (days.astype("datetime64[M]") == months)
    valid &= (hour < 24) & (minute < 60) & (second < 60)
    return np.where(valid, days + (hour * 3600 + minute * 60 + second).astype("timedelta64[s]"), _NO_DATE)


def _are_unix_times(distinct: np.ndarray, rows: int, named: bool) -> bool:
    """Whether a column's different numbers are Unix times, and not amounts or ids of the same size.

    Any number of that size is a valid time, so they must also lie as times do, unless the column is `named` as one.
    """
    seconds = distinct / next(ticks for ticks in TICKS_A_SECOND if distinct[0] < UNIX_TIMES[1] * ticks)
    first, last = seconds.min(), seconds.max()
    if named:
        return bool(first >= UNIX_TIMES[0] and last < LIKELY_UNIX_TIMES[1])
    if first < LIKELY_UNIX_TIMES[0] or last >= LIKELY_UNIX_TIMES[1] or len(distinct) < 5 * FEWEST_DATES:
        return False
    if (seconds % 60 == 0).all():
        return True
    # Ids are issued one after another, often from a round number, and an entity's id recurs. Amounts are rounded.
    issued = last - first < max(DAY, 3 * len(distinct)) or 1e9 <= first < 1.01e9
    return not (issued or len(distinct) < rows / 2 or (seconds % 1000 == 0).mean() > 0.5)
