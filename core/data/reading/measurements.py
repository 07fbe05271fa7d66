"""Columns of bare decimal fractions. Large tables are mostly these, and they need none of the clean-up of others."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..table import Reading
from .cells import is_value
from .numbers import evident_decimal

# With more distinct fractions than this, a column cannot hold classes, so their spelling does not matter.
MOST_FRACTION_LABELS = 12


class Measurements(NamedTuple):
    values: np.ndarray
    distinct: int


def measurements(cells: pa.ChunkedArray | pa.Array) -> Measurements | None:
    # A cast that fails is slow, so a few cells go first.
    if (len(cells) > 200 and _floats(cells[:20]) is None) or (values := _floats(cells)) is None:
        return None
    if not (values > np.floor(values)).any() or (distinct := count_distinct(values)) <= MOST_FRACTION_LABELS:
        return None
    return Measurements(values, distinct)


def count_distinct(present: np.ndarray) -> int:
    ordered = np.sort(present)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(present))


def measured_columns(columns: Sequence[pa.ChunkedArray], reading: Reading) -> frozenset[int]:
    """The columns of a file's first block that are worth parsing straight to floats in the next."""
    if reading.kinds or any(map(is_value, reading.missing or ())):
        return frozenset()
    if (reading.decimal or evident_decimal(columns)) != ".":
        return frozenset()
    return frozenset(at for at, column in enumerate(columns) if measurements(column))


def join_measured(parts: Sequence[pa.ChunkedArray]) -> np.ndarray | pa.ChunkedArray:
    """One column from blocks of floats and of strings: as floats, unless some string is not one."""
    floats = [values for values in map(_floats, parts) if values is not None]
    if len(floats) == len(parts):
        return np.concatenate(floats)
    return pa.chunked_array([chunk for part in parts for chunk in part.cast(pa.string()).chunks], pa.string())


def _floats(cells: pa.ChunkedArray | pa.Array) -> np.ndarray | None:
    try:
        values = cells.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None
    return values if np.isfinite(values).all() else None
