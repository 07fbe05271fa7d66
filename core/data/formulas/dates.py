"""Builds dates, takes them apart, and counts the days between them."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from .conversion import as_date, read_date, read_labels, read_named, to_number
from .mistakes import Place
from .scope import Scope
from .values import DATES, GAPS, Value

_IMPOSSIBLE = "an impossible date"
_DAY = np.timedelta64(86_400_000_000, "us")
_FIRST, _PAST_LAST = np.datetime64("0001-01-01", "us"), np.datetime64("10000-01-01", "us")
_MOST_DAYS = 4e6  # more than lie between those two, and few enough to count in microseconds


def build(scope: Scope, place: Place, year: Value, month: Value, day: Value) -> Value:
    """The date with this year, month and day."""
    y, m, d = to_number(scope, year).data, to_number(scope, month, "month").data, to_number(scope, day).data
    valid = _whole(y, most=9999) & _whole(m, most=12) & _whole(d, most=31)
    months = np.where(valid, (y - 1970) * 12 + m - 1, 0).astype(np.int64)
    earliest = months.min(initial=0)
    starts = np.arange(earliest, months.max(initial=0) + 2).astype("datetime64[M]").astype(DATES).view(np.int64)
    ticks = starts[months - earliest] + np.where(valid, d - 1, 0).astype(np.int64) * _DAY.astype(np.int64)
    valid = valid & (ticks < starts[months - earliest + 1])
    scope.fail(_IMPOSSIBLE, place, ~(valid | np.isnan(y) | np.isnan(m) | np.isnan(d)))
    return Value("date", np.where(valid, ticks.view(DATES), GAPS["date"]), place)


def days(scope: Scope, place: Place, later: Value, earlier: Value) -> Value:
    """The days from one date to another. Hours count as parts of a day."""
    return Value("number", (as_date(scope, later).data - as_date(scope, earlier).data) / _DAY, place)


def moved(scope: Scope, place: Place, date: Value, by: Any) -> Value:
    """A date, so many days later."""
    near = np.abs(by) < _MOST_DAYS
    data = date.data + np.rint(np.where(near, by, 0) * _DAY.astype(float)).astype("timedelta64[us]")
    valid = near & (data >= _FIRST) & (data < _PAST_LAST)
    scope.fail(_IMPOSSIBLE, place, ~(valid | date.gaps() | np.isnan(by)))
    return Value("date", np.where(valid, data, GAPS["date"]), place)


def part(name: str, unit: Any = None) -> Callable[[Scope, Place, Value], Value]:
    """Makes the function that gives one part of a date, by pandas' name for that part."""

    def apply(scope: Scope, place: Place, date: Value) -> Value:
        if unit == "month" and date.type == "text":
            data = read_labels(scope, date, _read_month, to="number", noun="a month or a date").data
        else:
            data = getattr(pd.DatetimeIndex(scope.each(as_date(scope, date).data)), name).to_numpy(float)
        return Value("number", data, place, unit=unit)

    return apply


def _read_month(label: str) -> float | None:
    """The number of the month in a text that is a date, a month's name or a month's number."""
    if (date := read_date(label)) is not None:
        return float(pd.Timestamp(date).month)
    return number if (number := read_named(label, "month")) in range(1, 13) else None


def _whole(numbers: Any, most: int) -> Any:
    """Marks the whole numbers from 1 to `most`."""
    return (numbers >= 1) & (numbers <= most) & (numbers == np.floor(numbers))
