"""Tells codes that are made only of digits, such as 038.9 and 250.10, from numbers that are spelt in several ways."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..table import Kind
from .kinds import NEAR_UNIQUE
from .notes import IF_SO, Remark
from .numbers import LARGEST_EXACT

MOST_CODES = 1000
FEWEST_ROWS_PER_CODE = 2
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")


class Merged(NamedTuple):
    """The verdict on a column in which different texts are equal as numbers, and the remark that reports it."""

    are_codes: bool
    remark: Remark


def are_digit_strings(strings: pa.Array, values: np.ndarray, kind: Kind, distinct: int) -> bool:
    """Whether these are strings of digits: too long for a float to tell apart, or near-unique and padded with 0.

    `values`, `kind` and `distinct` describe the column when it is read as numbers.
    """
    if (np.abs(values) >= LARGEST_EXACT).any():
        return bool(pc.all(pc.ascii_is_decimal(strings)).as_py())
    if kind != "number" or distinct < max(20, NEAR_UNIQUE * np.isfinite(values).sum()):
        return False
    if not pc.all(pc.ascii_is_decimal(strings[:20])).as_py():
        return False
    return bool(pc.all(pc.ascii_is_decimal(strings)).as_py() and pc.any(pc.match_like(strings, "0___%")).as_py())


def merged_spellings(strings: pa.Array, distinct: int) -> Merged | None:
    """What to make of a column that holds this many distinct numbers, or None if reading them loses nothing."""
    if not _are_merging_codes(strings, distinct):
        return None
    advice = " as labels: leading zeros show codes, some of which are equal as numbers."
    return Merged(True, Remark("Read", f"{advice} {IF_SO} wrong, set the kind to number."))


def may_be_digit_codes(cells: pa.ChunkedArray | pa.Array, distinct: int) -> bool:
    """Whether cells that hold this many distinct numbers are few enough to be codes, and some have leading zeros."""
    return distinct <= MOST_CODES and bool(pc.any(pc.match_substring_regex(cells.unique(), r"^0\d")).as_py())


def _are_merging_codes(cells: pa.ChunkedArray | pa.Array, distinct: int) -> bool:
    """Whether cells that hold this many distinct numbers are recurring codes, some of which are equal as numbers.

    Leading zeros show codes where they tell two apart (01 and 001), or where they fill three places or more and the
    values follow no even scale. Months, hours and counts are padded too, but do neither.
    """
    if not may_be_digit_codes(cells, distinct):
        return False
    texts = [text for text in cells.unique().drop_null().to_pylist() if re.search(r"\d", text)]
    if not all(map(_DIGITS.fullmatch, texts)) or len(cells) - cells.null_count < FEWEST_ROWS_PER_CODE * len(texts):
        return False
    values = np.unique([float(text) for text in texts])
    if len(values) == len(texts):
        return False
    padded = [text for text in texts if re.match(r"0\d", text)]
    # A program that writes 01 as 01.0 has not made another code of it.
    spellings = {re.sub(r"\.0+$", "", text) for text in padded}
    if len(set(map(float, spellings))) < len(spellings):
        return True
    steps = np.diff(values)
    even = len(steps) == 0 or np.isclose(steps, steps.min()).mean() >= 0.5
    return not even and any(re.match(r"0\d\d", text) for text in padded)
