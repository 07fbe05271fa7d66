"""Tells codes that are made only of digits, such as 038.9 and 250.10, from numbers that are spelt in several ways."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

MOST_CODES = 1000
FEWEST_ROWS_PER_CODE = 2
_DIGITS = re.compile(r"[0-9]+(?:\.[0-9]+)?")


def may_be_digit_codes(cells: pa.ChunkedArray | pa.Array, distinct: int) -> bool:
    """Whether cells that hold this many distinct numbers are few enough to be codes, and some have leading zeros."""
    return distinct <= MOST_CODES and bool(pc.any(pc.match_substring_regex(cells.unique(), r"^0\d")).as_py())


def are_merging_codes(cells: pa.ChunkedArray | pa.Array, distinct: int) -> bool:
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
