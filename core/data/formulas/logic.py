"""Compares values and chooses between them, in three-valued logic: a test of a gap is neither true nor false."""

from collections.abc import Sequence
from functools import reduce
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .conversion import alike, as_truth, comparable
from .levels import doubt_levels, positions
from .mistakes import Place
from .scope import Scope
from .texts import bytes_in
from .values import FALSE, GAPS, TRUE, UNKNOWN, Value, flags, truth

# NumPy and Arrow give these the same names.
_COMPARISONS = {
    "==": "equal",
    "!=": "not_equal",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
}


def compare(scope: Scope, place: Place, operator: str, left: Value, right: Value) -> Value:
    """Compares two values. Labels are read as numbers or dates beside a number or a date."""
    name = _COMPARISONS[operator]
    for text, other in ((left, right), (right, left)):
        if operator in ("==", "!=") and text.type == "text" and text.literal is None and other.literal is not None:
            if other.type != "text":  # a label that is no number simply differs from every number
                found = among(scope, place, text, [other])
                return found if operator == "==" else negate(scope, place, found)
            doubt_levels(scope, text, [other])
    a, b = comparable(scope, left, right)
    if a.type != "text":
        return Value("truth", truth(getattr(np, name)(a.data, b.data), _gaps_of(a, b)), place)
    if scope.doubting and a.single and b.single:
        scope.doubts.append(f"{place} compares two quoted texts. A column's name goes in backticks, not in quotes.")
    elif scope.doubting and operator not in ("==", "!="):
        scope.doubts.append(f"{place} compares texts by the alphabet, in which '10' comes before '9'.")
    answers = getattr(pc, name)(scope.cells(a) if b.single else a.data, b.data)
    return Value("truth", truth(flags(answers), flags(answers.is_null())), place)


def among(scope: Scope, place: Place, x: Value, levels: Sequence[Value]) -> Value:
    """Whether each row's value is one of these."""
    return Value("truth", truth(positions(scope, x, levels) < len(levels), x.gaps()), place)


def negate(scope: Scope, place: Place, x: Value) -> Value:
    """The opposite of a condition."""
    return Value("truth", TRUE - as_truth(scope, x).data, place)


def combine(scope: Scope, place: Place, word: str, conditions: Sequence[Value]) -> Value:
    """Joins conditions with 'and' or 'or'. A gap in one does not matter where the others settle the answer."""
    data = reduce(np.minimum if word == "and" else np.maximum, (as_truth(scope, each).data for each in conditions))
    scope.count_only(place, data == UNKNOWN)
    return Value("truth", data, place)


def missing(scope: Scope, place: Place, x: Value) -> Value:
    """Whether each row has a gap."""
    scope.count_only(place, False)
    return Value("truth", x.gaps().view(np.int8) * TRUE, place)


def where(scope: Scope, place: Place, test: Value, a: Value, b: Value) -> Value:
    """One value where a condition holds, another where it does not, and a gap where that cannot be told."""
    answers = as_truth(scope, test).data
    a, b = alike(scope, a, b)
    scope.count_only(a.place, answers == TRUE)
    scope.count_only(b.place, answers == FALSE)
    return _chosen(scope, place, answers, a=a, b=b)


def fill(scope: Scope, place: Place, x: Value, instead: Value) -> Value:
    """A value, with another in place of its gaps."""
    x, instead = alike(scope, x, instead)
    filled = _chosen(scope, place, x.gaps().view(np.int8) * TRUE, a=instead, b=x)
    scope.count_only(place, filled.gaps())
    return filled


def _chosen(scope: Scope, place: Place, answers: Any, a: Value, b: Value) -> Value:
    """For each row, `a` where the answer is true, `b` where it is false, and a gap where it is unknown."""
    holds, unknown = answers == TRUE, answers == UNKNOWN
    if a.type != "text":
        data = np.where(holds, a.data, b.data)
        return Value(a.type, np.where(unknown, GAPS[a.type], data) if unknown.any() else data, place)
    if a.single and b.single:
        return Value("text", scope.labelled(answers, [b.data.as_py(), None, a.data.as_py()], place), place)
    scope.make_text(int(np.where(holds, bytes_in(scope, a), bytes_in(scope, b)).sum()), place)
    test = pa.array(scope.each(holds).copy(), mask=scope.each(unknown).copy())
    return Value("text", pc.if_else(test, a.data, b.data), place)


def _gaps_of(a: Value, b: Value) -> Any:
    """The rows in which either has a gap. NumPy is slow to combine a column of booleans with a single one."""
    first, second = (b, a) if a.single else (a, b)
    return first.gaps() if second.single and not second.gaps() else first.gaps() | second.gaps()
