"""Writes the formula for each step that can be made by clicking, so that users learn the language from it."""

import math
from collections.abc import Iterable, Mapping, Sequence
from datetime import date, datetime, timedelta

from ...errors import InputError
from .tokens import quote_name, quote_number, quote_text

Level = str | float
Bound = float | date | None


def regroup(column: str, labels: Mapping[str, str] | Mapping[float, str], others: str | None = None) -> str:
    """Gives levels new labels, which groups those that get the same one. `others` is the label for all the rest."""
    groups: dict[str, list[str]] = {}
    for level, label in labels.items():
        if level != label or others is not None:
            groups.setdefault(label, []).append(_quoted(level))
    if not groups:
        raise InputError(f"No level of '{column}' has a new name. Give at least one.")
    keys = {label: levels[0] if len(levels) == 1 else f"({', '.join(levels)})" for label, levels in groups.items()}
    pairs = ", ".join(f"{key}: {quote_text(label)}" for label, key in keys.items())
    rest = "" if others is None else f", {quote_text(others)}"
    return f"recode({quote_name(column)}, {{{pairs}}}{rest})"


def bands(column: str, edges: Iterable[float]) -> str:
    """Cuts a number into bands at these edges, in whatever order they come."""
    if not (rising := sorted(set(edges))):
        raise InputError(f"The bands of '{column}' have no edges. Give at least one number to cut at.")
    return f"bands({quote_name(column)}, {', '.join(map(_quoted, rising))})"


def logarithm(column: str, least: float) -> str:
    """Takes a logarithm that loses no row of a column whose least value is this, be it zero or negative."""
    name = quote_name(column)
    if least < 0:
        return f"sign({name}) * log(1 + abs({name}))"
    return f"log(1 + {name})" if least == 0 else f"log({name})"


def date_from(year: str, month: str, day: str | None = None) -> str:
    """Builds a date from the columns of its parts. With no column for the day, it is the first of the month."""
    return f"date({quote_name(year)}, {quote_name(month)}, {1 if day is None else quote_name(day)})"


def days_between(later: str, earlier: str) -> str:
    """Counts the days between two columns of dates."""
    return f"days({quote_name(later)}, {quote_name(earlier)})"


def keep_range(column: str, low: Bound, high: Bound) -> str:
    """Keeps the rows from `low` to `high`, both included. A last day without a time is kept to its end."""
    name = quote_name(column)
    if high is None or high == date.max:
        if low is None:
            raise InputError(f"The range of '{column}' has no ends. Give its lowest value, its highest or both.")
        return f"{name} >= {_quoted(low)}"
    if low is not None and _backwards(low, high):
        start, end = (each if isinstance(each, date) else _quoted(each) for each in (low, high))
        raise InputError(f"The range of '{column}' starts at {start}, after its end at {end}. Swap the two.")
    whole_day = isinstance(high, date) and not isinstance(high, datetime)
    upper = f"{name} < {_quoted(high + timedelta(days=1))}" if whole_day else f"{name} <= {_quoted(high)}"  # type: ignore[operator]
    return upper if low is None else f"{_quoted(low)} <= {upper}"


def keep_levels(column: str, levels: Sequence[Level], gaps: bool = False, drop: bool = False) -> str:
    """Keeps the rows that have these levels, or with `drop` all the others. `gaps` also keeps rows that have none."""
    name, quoted = quote_name(column), list(dict.fromkeys(map(_quoted, levels)))
    if not quoted:
        if gaps == drop:
            raise InputError(f"No level of '{column}' is chosen. Choose at least one.")
        return f"missing({name})" if gaps else f"not missing({name})"
    if len(quoted) == 1:
        test = f"{name} {'!=' if drop else '=='} {quoted[0]}"
    else:
        test = f"{name} {'not in' if drop else 'in'} [{', '.join(quoted)}]"
    return f"{test} or missing({name})" if gaps else test


def _backwards(low: float | date, high: float | date) -> bool:
    """Whether a range starts after its end."""
    if isinstance(low, date) and isinstance(high, date):  # Python will not compare a date with a datetime
        return low.isoformat()[: len(high.isoformat())] > high.isoformat()
    return low > high  # type: ignore[operator]


def _quoted(value: Level | date) -> str:
    """A level, a number or a date as a formula writes it."""
    if isinstance(value, str):
        return quote_text(value)
    if isinstance(value, date):
        return quote_text(value.isoformat().replace("T", " ").removesuffix(" 00:00:00"))
    if not math.isfinite(value):
        raise InputError(f"A formula cannot hold the number {value}. Give a finite one.")
    return quote_number(value)
