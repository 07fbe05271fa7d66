"""Decides whether a date with a year of two digits, such as 23-02-05, has that year first or last."""

import re

import numpy as np
import pandas as pd

from .cells import DATE
from .periods import month_number

SHORT_DATE = r"^(\d\d?)[-/.](\d\d?|[A-Za-z]{3})[-/.](\d\d?)(?![\d:])"
MOST_INVALID = 0.05  # a few slips of the keyboard must not turn a whole column round
LEAST_RATIO, LEAST_ODDS = 2, 1000
FEWEST_AGAINST_KNOWN = 20


def year_is_first(written: pd.Series, known: bool | None = None) -> bool | None:
    """What a column's distinct texts show of the year's place; None if they can be read both ways.

    One reading wins if the other gives impossible dates, or scatters them over a far longer time. An order that is
    `known` from the training table gives way only to many dates.
    """
    parts = written.str.extract(SHORT_DATE).dropna()
    long_years = written.str.match(r"\d\d?[-/.] ?\d\d?[-/.] ?\d{4}").any()
    if parts.empty or long_years or written[parts.index].str.fullmatch(DATE).mean() < 0.5:
        return bool(known)
    if (parts[0].str.len() == 1).any():
        return False
    parts = parts.drop_duplicates()
    first, last = parts[0].astype(int), parts[2].astype(int)
    middle = parts[1].map(lambda month: int(month) if month.isdecimal() else month_number(month) or 0)
    as_first = _dates(first, middle, last)
    as_last = max(_dates(last, middle, first), _dates(last, first, middle), key=len)
    if known is not None and len(parts) < FEWEST_AGAINST_KNOWN:
        as_known, other = (as_first, as_last) if known else (as_last, as_first)
        return known if 2 * len(as_known) >= len(other) else not known
    if abs(len(as_first) - len(as_last)) > MOST_INVALID * len(parts) or as_first.empty or as_last.empty:
        return len(as_first) > len(as_last)
    # If n dates fall evenly among k possible ones, their likelihood is k ** -n.
    log_ratio = np.log(_possible_dates(as_last) / _possible_dates(as_first))
    decisive = abs(log_ratio) >= np.log(LEAST_RATIO) and len(parts) * abs(log_ratio) >= np.log(LEAST_ODDS)
    return bool(log_ratio > 0) if decisive and _days_are_natural(as_first if log_ratio > 0 else as_last) else known


def with_full_years(written: pd.Series) -> pd.Series:
    """The texts with 23-02-05 as 2023-02-05. The century is settled later, as for any year of two digits."""

    def in_full(found: re.Match[str]) -> str:
        year, month, day = found.groups()
        return f"20{year:0>2}-{month if month.isdecimal() else month_number(month) or 0:0>2}-{day:0>2}"

    return written.str.replace(SHORT_DATE, in_full, regex=True)


def _dates(years: pd.Series, months: pd.Series, days: pd.Series) -> pd.Series:
    """The valid dates among these, in whichever hundred years keeps them closest together."""
    distinct = np.unique(years)
    start = distinct[(np.diff(distinct, append=distinct[0] + 100).argmax() + 1) % len(distinct)]
    fields = pd.DataFrame({"year": 2000 + years + 100 * (years < start), "month": months, "day": days})
    return pd.to_datetime(fields, errors="coerce").dropna()


def _mark_months(dates: pd.Series) -> bool:
    """Whether the dates stand for months, or their halves, by falling on their first or last days."""
    return bool((dates.dt.is_month_start | dates.dt.is_month_end).all()) or set(dates.dt.day) == {1, 15}


def _possible_dates(dates: pd.Series) -> float:
    """How many dates of the same grain (days, months or years) lie between the first and the last."""
    days = (dates.max() - dates.min()).days
    if not _mark_months(dates):
        return days + 1
    return days / (365.25 if dates.dt.month.nunique() == 1 else 30.44) + 1


def _days_are_natural(dates: pd.Series) -> bool:
    """Whether the days of the month are like real ones: dates from several months fall all over them."""
    return _mark_months(dates) or (dates.max() - dates.min()).days < 31 or np.ptp(dates.dt.day.to_numpy()) >= 20
