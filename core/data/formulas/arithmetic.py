"""Calculates with numbers. A row that has no finite answer becomes a gap, and is counted under its cause."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import numpy as np

from . import dates, texts
from .conversion import as_date, as_number
from .mistakes import Place
from .scope import Scope
from .values import Value

_OPERATORS: dict[str, Any] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "//": np.floor_divide,
    "%": np.mod,
    "**": np.power,
}
_BY_ZERO = "a division by zero"
_ROOT = "the root of a negative number"
_LOGARITHM = "the logarithm of zero or less"
MOST_DIGITS = 15


def calculate(scope: Scope, place: Place, operator: str, left: Value, right: Value) -> Value:
    """Applies an arithmetic operator. + also joins texts, and + and - move a date by days."""
    types = (left.type, right.type)
    if operator == "+" and types == ("text", "text"):
        return texts.join(scope, place, left, right)
    if operator == "+" and "text" in types and "date" not in types:
        text, other = (left, right) if left.type == "text" else (right, left)
        raise place.mistake(
            f"{text.place} is text and {other.place} is not. To join them, write text({other.place}). "
            f"To add them, write number({text.place})."
        )
    if operator == "-" and "date" in types and right.type in ("date", "text"):
        return dates.days(scope, place, left, right)
    if operator in "+-" and left.type == "date":
        return dates.moved(scope, place, date=left, by=as_number(right).data * (1 if operator == "+" else -1))
    if operator == "+" and right.type == "date":
        return dates.moved(scope, place, date=right, by=as_number(left).data)
    a, b = as_number(left).data, as_number(right).data
    data = _OPERATORS[operator](a, b)
    if operator == "**":  # NumPy gives 1 for a gap to the power of 0
        data = np.where(np.isnan(a) | np.isnan(b), np.nan, data)
        causes = {_BY_ZERO: lambda: a == 0, _ROOT: lambda: np.isnan(data)}
    else:
        causes = {_BY_ZERO: lambda: b == 0} if operator in ("/", "//", "%") else {}
    return _finite(scope, place, data, inputs=(a, b), causes=causes)


def log(scope: Scope, place: Place, x: Value, base: Value | None = None) -> Value:
    """The natural logarithm, or the one to a given base."""
    a = as_number(x).data
    if base is None:
        return _finite(scope, place, np.log(a), inputs=(a,), causes={_LOGARITHM: lambda: a <= 0})
    if not isinstance(base.literal, float) or base.literal <= 0 or base.literal == 1:
        raise base.place.mistake("The base of a logarithm must be a positive number other than 1, as in log(x, 10).")
    exact = {2.0: np.log2, 10.0: np.log10}.get(base.literal)
    data = exact(a) if exact else np.log(a) / np.log(base.literal)
    return _finite(scope, place, data, inputs=(a,), causes={_LOGARITHM: lambda: a <= 0})


def of_one_number(function: Callable[[Any], Any]) -> Callable[[Scope, Place, Value], Value]:
    """Makes a formula's function from one of NumPy's. Of those that are used, only the root has no answer below 0."""

    def apply(scope: Scope, place: Place, x: Value) -> Value:
        a = as_number(x).data
        return _finite(scope, place, function(a), inputs=(a,), causes={_ROOT: lambda: a < 0})

    return apply


def rounded(scope: Scope, place: Place, x: Value, digits: Value | None = None) -> Value:
    """Rounds as NumPy and pandas do, with a half going to the even neighbour."""
    count = 0.0 if digits is None else digits.literal
    if not isinstance(count, float) or not count.is_integer() or abs(count) > MOST_DIGITS:
        raise place.mistake(f"Round to a whole number of digits from -{MOST_DIGITS} to {MOST_DIGITS}: round(x, 2).")
    a = as_number(x).data
    data = np.round(a, int(count))
    overflowed = np.isinf(data)  # such a number has no decimals to lose
    return Value("number", np.where(overflowed, a, data) if overflowed.any() else data, place)


def extreme(function: Callable[[Any, Any], Any]) -> Callable[..., Value]:
    """Makes min or max, which choose among the numbers or dates of one row."""

    def apply(scope: Scope, place: Place, *values: Value) -> Value:
        if any(value.type == "date" for value in values):
            return Value("date", reduce(function, (as_date(scope, value).data for value in values)), place)
        return Value("number", reduce(function, (as_number(value).data for value in values)), place)

    return apply


def _finite(
    scope: Scope, place: Place, data: Any, inputs: tuple[Any, ...], causes: dict[str, Callable[[], Any]]
) -> Value:
    """The answers, with a gap for each that is not finite. `causes` tell the rows that did not simply overflow."""
    finite = np.isfinite(data)
    if finite.all():
        return Value("number", data, place)
    failed = ~reduce(np.logical_or, map(np.isnan, inputs), finite)
    if not failed.any():
        return Value("number", data, place)
    for cause, find in causes.items():
        rows = failed & find()
        scope.fail(cause, place, rows)
        failed = failed & ~rows
    if np.ndim(failed) == 0 and failed:
        raise place.mistake(f"{place} is too large. Numbers go up to about 1e308.")
    scope.fail("a number that is too large", place, failed)
    return Value("number", np.where(finite, data, np.nan), place)
