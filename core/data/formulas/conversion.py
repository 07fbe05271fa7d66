"""Reads a value of one type as another, where a formula calls for that."""

import math
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from typing import Any

import numpy as np
import pandas as pd

from ..calendar_names import numbering
from .mistakes import nearest
from .scope import Scope
from .tokens import quote_text
from .values import ANSWERS, GAPS, NOUNS, Type, Value, by_label, truth

_ANSWERS = {**dict.fromkeys(("yes", "y", "true", "t"), 1.0), **dict.fromkeys(("no", "n", "false", "f"), 0.0)}
_NUMBERS_BY_NAME = {
    unit: {
        name[:length].casefold(): float(number) for number, name in numbering(unit).items() for length in range(3, 10)
    }
    for unit in ("month", "weekday")
}


def read_number(label: str) -> float | None:
    """The number that a label spells, if it spells one."""
    try:
        number = float(label.replace("−", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) and "_" not in label else None


def read_number_or_answer(label: str) -> float | None:
    """The number that a label spells, where yes is 1 and no is 0."""
    return _ANSWERS.get(label.strip().casefold(), read_number(label))


def read_named(label: str, unit: Any) -> float | None:
    """The number of a month or a weekday, from that number or from its English name, whole or cut short."""
    return _NUMBERS_BY_NAME[unit].get(label.strip().removesuffix(".").casefold(), read_number(label))


def read_date(label: str) -> np.datetime64 | None:
    """The date that a label spells in ISO's way. One with a time zone is moved to UTC, as the file's dates are."""
    try:
        moment = datetime.fromisoformat(label.strip())
        return np.datetime64(moment.astimezone(UTC).replace(tzinfo=None) if moment.tzinfo else moment, "us")
    except (ValueError, OverflowError):
        return None


def read_labels(scope: Scope, text: Value, read: Callable[[str], Any], to: Type, noun: str) -> Value:
    """Reads a text as numbers or dates. A quoted text that is none is a mistake, and such a cell is a counted gap."""
    if text.literal is not None:
        if (reading := read(text.literal)) is None:
            raise text.place.mistake(f"{text.place} is not {noun}, which is needed here.")
        return Value(to, GAPS[to].dtype.type(reading), text.place)
    cells = scope.cells(text)
    data = by_label(cells, read, GAPS[to])
    unread = np.isnan(data) & ~text.gaps()
    scope.fail(f"a text that is not {noun}", text.place, unread)
    if scope.doubting and unread.any() and np.isnan(data).all():
        example = quote_text(cells[int(unread.argmax())].as_py()[:40])
        scope.doubts.append(f"{text.place} holds texts such as {example}, and none of them is {noun}.")
    return Value(to, data, text.place)


def as_number(value: Value) -> Value:
    """A value to calculate with. True is 1 and false is 0, and text is refused."""
    if value.type == "truth":
        return Value("number", np.array([0, np.nan, 1])[value.data], value.place)
    if value.type == "text" and value.literal is None:
        raise value.wrong("a number", f"If its labels are numbers, or yes and no, write number({value.place}).")
    if value.type == "date":
        raise value.wrong("a number", "Use days(later, earlier), or a part of it such as year(date).")
    if value.type == "text":
        raise value.wrong("a number", "A column's name goes in backticks, not in quotes.")
    return value


def to_number(scope: Scope, value: Value, unit: Any = None) -> Value:
    """A value as a number, even if it is text. With a unit, the names of months or weekdays are read too."""
    if value.type != "text":
        return as_number(value)
    if unit:
        return read_labels(scope, value, lambda label: read_named(label, unit), to="number", noun=f"a {unit}")
    return read_labels(scope, value, read_number_or_answer, to="number", noun="a number")


def as_date(scope: Scope, value: Value) -> Value:
    """A value as a date. Text is read in ISO's way alone, since 01/02/2024 is two different days."""
    if value.type == "text":
        return read_labels(scope, value, read_date, to="date", noun="a date such as '2024-01-31'")
    if value.type != "date":
        raise value.wrong("a date", "Write one in quotes, as in '2024-01-31', or build it with date(year, month, day).")
    return value


def as_truth(scope: Scope, value: Value) -> Value:
    """A value as a condition. A number holds unless it is 0, and a text is read as yes or no."""
    if value.type == "truth":
        return value
    if value.type == "date" or value.literal is not None:
        raise value.wrong("a condition", "Write a whole comparison, such as x == 1 or x in [1, 2].")
    if value.type == "text":
        value = read_labels(scope, value, read_number_or_answer, to="number", noun="yes or no")
    return Value("truth", truth(value.data != 0, value.gaps()), value.place)


def as_text(value: Value) -> Value:
    """A value that must be text already."""
    if value.type != "text":
        raise value.wrong("text", f"To use it as text, write text({value.place}).")
    return value


def to_text(scope: Scope, value: Value) -> Value:
    """Any value, written as text."""
    if value.type == "text":
        return value
    if value.type == "truth":
        cells = scope.labelled(value.data, [ANSWERS[0], None, ANSWERS[1]], value.place)
        return Value("text", cells, value.place, order=ANSWERS)
    codes, distinct = pd.factorize(scope.each(value.data))
    if value.type == "date":
        labels = [moment.isoformat(" ").removesuffix(" 00:00:00") for moment in pd.DatetimeIndex(distinct)]
    else:
        labels = [f"{number + 0.0:.15g}" for number in distinct.tolist()]
    return Value("text", scope.labelled(codes % (len(labels) + 1), [*labels, None], value.place), value.place)


def comparable(scope: Scope, left: Value, right: Value) -> tuple[Value, Value]:
    """Two values in the one type in which they can be compared."""
    if left.type == right.type == "text":
        return left, right
    if "date" in (left.type, right.type):
        return as_date(scope, left), as_date(scope, right)
    return _beside(scope, left, right), _beside(scope, right, left)


def _beside(scope: Scope, value: Value, other: Value) -> Value:
    """A value as a number, to be compared with another that is one."""
    if isinstance(value.literal, str) and other.type == "number":
        if other.unit and read_named(value.literal, other.unit) is None:
            near = nearest(value.literal, numbering(other.unit).values())
            raise value.place.mistake(f"{value.place} is not a {other.unit}." + f" Did you mean '{near}'?" * bool(near))
        if not other.unit and read_number(value.literal) is None:
            raise value.place.mistake(f"{other.place} is a number, so it cannot be compared with {value.place}.")
    return to_number(scope, value, other.unit)


def alike(scope: Scope, first: Value, second: Value) -> tuple[Value, Value]:
    """Two values in the one type that a column which holds either must have."""
    if first.is_none:
        return replace(first, type=second.type, data=GAPS[second.type]), second
    if second.is_none:
        return first, replace(second, type=first.type, data=GAPS[first.type])
    types = {first.type, second.type}
    if len(types) == 1:
        return first, second
    if types == {"number", "truth"}:
        return as_number(first), as_number(second)
    if types == {"text", "truth"}:
        return to_text(scope, first), to_text(scope, second)
    if types == {"text", "date"}:
        return as_date(scope, first), as_date(scope, second)
    raise second.place.mistake(
        f"{first.place} is {NOUNS[first.type]} and {second.place} is {NOUNS[second.type]}. A column holds one kind. "
        "Change one with text(x) or number(x), or write None for a gap."
    )
