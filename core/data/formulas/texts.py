"""Joins, cuts and searches text. What is searched for is always plain text, and never a pattern."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .conversion import as_text, read_number_or_answer
from .limits import LONGEST_TEXT
from .mistakes import Place
from .scope import Scope
from .values import GAPS, TEXTS, Value, by_label, flags, truth

NOTHING = pa.scalar("", TEXTS)
_SHORT_MARK = 8


def bytes_in(scope: Scope, text: Value) -> np.ndarray:
    """The size of each row's text."""
    lengths = pc.binary_length(text.data)
    return scope.each(lengths.as_py() or 0) if text.single else lengths.fill_null(0).to_numpy()


def join(scope: Scope, place: Place, left: Value, right: Value) -> Value:
    """One text followed by another. Its size is checked before it is made."""
    lengths = bytes_in(scope, left) + bytes_in(scope, right)
    if lengths.max(initial=0) > LONGEST_TEXT:
        raise place.mistake(
            f"A joined text can hold at most {LONGEST_TEXT:,} bytes. Shorten its parts with left(text, count)."
        )
    scope.make_text(int(lengths.sum()), place)
    if scope.doubting and _all_numbers(left) and _all_numbers(right):
        scope.doubts.append(f"{place} joins two texts. To add them as numbers, put each in number(x).")
    data = pc.binary_join_element_wise(scope.cells(left) if right.single else left.data, right.data, NOTHING)
    return Value("text", data, place)


def contains(scope: Scope, place: Place, text: Value, part: Value) -> Value:
    """Whether one text occurs in another, in the same letter case."""
    cells = scope.cells(as_text(text))
    if as_text(part).literal:
        found = pc.match_substring(cells, part.literal)
    else:
        found = pa.array(_row_by_row(str.__contains__, cells, scope.cells(part)), pa.bool_())
    return Value("truth", truth(flags(found), text.gaps() | part.gaps()), place)


def before(scope: Scope, place: Place, text: Value, mark: Value) -> Value:
    """The text up to the first mark, or all of it if it has no mark."""
    cells = _to_cut(scope, place, text)
    if _is_short(mark):
        return Value("text", pc.list_element(pc.split_pattern(cells, mark.literal, max_splits=1), 0), place)
    cut = _row_by_row(lambda cell, at: cell.partition(at)[0] if at else "", cells, scope.cells(mark))
    return Value("text", pa.array(cut, TEXTS), place)


def after(scope: Scope, place: Place, text: Value, mark: Value) -> Value:
    """The text after the first mark, which is empty if it has no mark."""
    cells = _to_cut(scope, place, text)
    if _is_short(mark):
        rest = pc.list_slice(pc.split_pattern(cells, mark.literal, max_splits=1), 1, 2)
        return Value("text", pc.binary_join(rest, NOTHING), place)
    cut = _row_by_row(lambda cell, at: cell.partition(at)[2] if at else cell, cells, scope.cells(mark))
    return Value("text", pa.array(cut, TEXTS), place)


def left(scope: Scope, place: Place, text: Value, count: Value) -> Value:
    """The first characters of a text."""
    if not isinstance(count.literal, float) or not count.literal.is_integer() or not 1 <= count.literal <= LONGEST_TEXT:
        raise count.place.mistake(f"Write a whole number of characters from 1 to {LONGEST_TEXT:,}: left(text, 3).")
    return Value("text", pc.utf8_slice_codeunits(scope.cells(as_text(text)), 0, int(count.literal)), place)


def lower(scope: Scope, place: Place, text: Value) -> Value:
    """A text in small letters."""
    return Value("text", pc.utf8_lower(_to_cut(scope, place, text)), place)


def length(scope: Scope, place: Place, text: Value) -> Value:
    """The count of characters in a text."""
    counts = pc.utf8_length(scope.cells(as_text(text))).to_numpy(zero_copy_only=False)
    return Value("number", counts.astype(float), place)


def _is_short(mark: Value) -> bool:
    """Whether Arrow should split at this mark. Its search, unlike Python's, can slow down with the mark's length."""
    return 0 < len(as_text(mark).literal or "") <= _SHORT_MARK


def _to_cut(scope: Scope, place: Place, text: Value) -> pa.Array:
    """The cells of a text of which a copy is about to be made."""
    cells = scope.cells(as_text(text))
    scope.make_text(cells.nbytes, place)
    return cells


def _row_by_row(function: Callable[[str, str], Any], first: pa.Array, second: pa.Array) -> list[Any]:
    """Applies a function to two columns, which Arrow's searches cannot do."""
    pairs = zip(first.to_pylist(), second.to_pylist(), strict=True)
    return [None if a is None or b is None else function(a, b) for a, b in pairs]


def _all_numbers(text: Value) -> bool:
    """Whether a column's first labels all spell numbers."""
    if text.single:
        return False
    numbers = by_label(text.data.drop_null()[:1000], read_number_or_answer, GAPS["number"])
    return len(numbers) > 0 and not np.isnan(numbers).any()
