"""Reads a DataFrame, from Python or from a typed file format, as a Table."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
from pandas.api import types

from ...errors import InputError
from ..table import GUESS, Reading, Table
from .assembly import assemble
from .limits import check_shape
from .numbers import LARGEST_EXACT
from .raw import Cells, Declared, RawTable
from .record import recalled, record_of, restored


def from_frame(frame: pd.DataFrame, reading: Reading = GUESS) -> Table:
    """The frame's columns under the rules for a file's. The index is not a column, and the frame is not changed."""
    record = record_of(frame)
    table = restored(record, assemble(recalled(record, frame, split_frame(frame, reading))))
    if named := [str(name) for name in frame.index.names if name is not None]:
        note = f"Left out the index ({', '.join(named)}). Call reset_index() to use it as a column."
        return replace(table, notes=(note, *table.notes))
    return table


def split_frame(frame: pd.DataFrame, reading: Reading = GUESS) -> RawTable:
    """A frame's columns as cells. Numbers and dates keep their types, and durations become seconds."""
    if frame.empty:
        raise InputError(f"The table has no {'columns' if len(frame) else 'rows'}. Pass one with data.")
    check_shape("The table", *frame.shape)
    names = [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]
    series = [values.infer_objects() if types.is_object_dtype(values) else values for _, values in frame.items()]
    if reading.rules >= 3:
        series = [values.dt.start_time if isinstance(values.dtype, pd.PeriodDtype) else values for values in series]
    declared = Declared(durations=frozenset(at for at, values in enumerate(series) if values.dtype.kind == "m"))
    reading = replace(reading, header_row=None)
    return RawTable(
        names, list(map(_cells, series)), reading, typed_decimal=reading.decimal or ".", declared=declared, frame=frame
    )


def _cells(values: pd.Series) -> Cells:
    """A frame's column as cells: numbers and dates as arrays, categories as levels, and all else as strings."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        codes = values.cat.codes.to_numpy()
        levels = _strings(values.cat.categories.to_series())
        return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), levels, ordered=bool(values.cat.ordered))
    if types.is_datetime64_any_dtype(values):
        return pd.to_datetime(values, utc=True).dt.tz_localize(None).to_numpy()
    if values.dtype.kind == "m":
        return values.dt.total_seconds().to_numpy(float, na_value=np.nan)
    if values.dtype.kind in "iuf":
        numbers = values.to_numpy(float, na_value=np.nan, copy=True)
        if values.dtype.kind == "f" or not (np.abs(numbers) >= LARGEST_EXACT).any():
            return numbers
    return _strings(values)


def _strings(values: pd.Series) -> pa.Array:
    """Any column's values as Arrow's strings, with null for a gap."""
    if isinstance(values.dtype, pd.StringDtype):
        strings = pa.array(values, pa.string())
        return strings.combine_chunks() if isinstance(strings, pa.ChunkedArray) else strings
    texts = [None if gap else _utf8(value) for value, gap in zip(values, values.isna(), strict=True)]
    return pa.array(texts, pa.string())


def _utf8(value: object) -> bytes:
    """Any value as text in UTF-8.

    Bytes that are no text are spelt out, so that different labels stay different.
    """
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
    return text.encode(errors="backslashreplace")
