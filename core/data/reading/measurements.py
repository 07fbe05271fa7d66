"""Reads columns of bare numbers quickly. Large tables are mostly these, and they need no cleaning."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..table import Reading
from .digit_codes import may_open_digit_codes
from .numbers import evident_decimal

# With more distinct fractions than this, a column cannot hold classes, so their spelling does not matter.
MOST_FRACTION_LABELS = 12


def bare_numbers(cells: pa.ChunkedArray | pa.Array) -> np.ndarray | None:
    """The cells as floats, or None unless every one is a plain, finite number."""
    # A cast that fails is slow, so a few cells go first.
    return None if len(cells) > 200 and _floats(cells[:20]) is None else _floats(cells)


def are_counts(values: np.ndarray, cells: pa.ChunkedArray | pa.Array) -> bool:
    """Whether these are whole numbers with no spelling of their own, unlike 01, +1 or 1.0."""
    if (values != np.floor(values)).any() or np.abs(values).max() >= 1e15:
        return False
    spelled = pa.array(values.astype(np.int64)).cast(pa.string())
    return cells.equals(pa.chunked_array([spelled]) if isinstance(cells, pa.ChunkedArray) else spelled)


def distinct_measurements(values: np.ndarray) -> int:
    """How many different values there are; 0 if they are all whole, or so few that they could be classes."""
    distinct = count_distinct(values) if (values != np.floor(values)).any() else 0
    return distinct if distinct > MOST_FRACTION_LABELS else 0


def count_distinct(present: np.ndarray) -> int:
    """The number of different values in an array that has no gaps."""
    ordered = np.sort(present)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(present))


def measured_columns(columns: Sequence[pa.ChunkedArray], reading: Reading) -> frozenset[int]:
    """The columns of a file's first block that are worth parsing straight to floats in the next."""
    if reading.kinds:
        return frozenset()
    if (reading.decimal or evident_decimal(columns)) != ".":
        return frozenset()
    found = enumerate(map(bare_numbers, columns))
    return frozenset(
        at
        for at, values in found
        if values is not None
        and (distinct := distinct_measurements(values))
        and not (reading.rules >= 3 and may_open_digit_codes(columns[at], values, distinct))
    )


def join_measured(parts: Sequence[pa.ChunkedArray]) -> np.ndarray | pa.ChunkedArray:
    """One column from blocks of floats and of strings: as floats, unless some string is not one."""
    chunks = [chunk for part in parts for chunk in part.chunks]
    found = (chunk.to_numpy() if chunk.type == pa.float64() else _floats(chunk) for chunk in chunks)
    floats = [values for values in found if values is not None]
    if len(floats) == len(chunks):
        return np.concatenate(floats)
    return pa.chunked_array([chunk.cast(pa.string()) for chunk in chunks], pa.string())


def _floats(cells: pa.ChunkedArray | pa.Array) -> np.ndarray | None:
    """The cells as floats; None unless every one is a finite number."""
    try:
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None
