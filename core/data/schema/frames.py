"""Undoes, where it can, what pandas or `read_table` did to the cells of new rows that come as a DataFrame."""

import numpy as np
import pyarrow as pa

from ...errors import InputError
from ..reading.notes import quoted
from ..reading.raw import Cells
from ..reading.record import Record
from ..table import Notation
from .fields import Field, Schema
from .values import Writing, as_strings, read_values

# The likely labels among the cells that `pandas.read_csv` takes for gaps.
_PANDAS_GAPS = ("None", "NA", "N/A", "n/a", "NULL", "null", "NaN", "nan")
WAY_OUT = "Read the file with read_table(file, like=model), which follows the training data."


def as_typed(field: Field, cells: Cells, name: str, record: Record) -> Cells:
    """Restores the file's spelling of a column that `read_table` typed, where the field may read it differently."""
    notation = record.notations.get(name, Notation())
    differs = field.holds in ("labels", "text") or notation.ambiguous or notation.unit != field.notation.unit
    if not isinstance(cells, np.ndarray) or not differs:
        return cells
    if record.spreadsheet and field.holds == "numbers" and field.notation.unit == "%" and not notation.unit:
        return as_strings(cells)
    if spelling := record.spelling(name, cells):
        return spelling.texts.take(pa.array(np.searchsorted(spelling.values, cells), mask=np.isnan(cells)))
    guess, known = ((each.decimal, each.day_first, each.year_first) for each in (notation, field.notation))
    if notation.ambiguous and guess != known:
        raise InputError(f"'{field.name}' can be read in two ways, and was not read as in training. {WAY_OUT}")
    return cells


def with_lost_cells(field: Field, cells: Cells, name: str, record: Record, schema: Schema, writing: Writing) -> Cells:
    """The column with any label that was taken for a gap put back."""
    notation = record.notations.get(name, Notation())
    for spelling, label in notation.aliases:
        if read_values(field, pa.array([spelling, label]), writing).values.nunique(dropna=False) > 1:
            raise InputError(f"'{spelling}' was read as '{label}' in '{field.name}', unlike in training. {WAY_OUT}")
    gaps = list(notation.gaps)
    if not record.names and schema.separator:
        _check_thousands(field, cells)
        gaps = [gap for gap in _PANDAS_GAPS if gap in field.levels and gap not in as_strings(cells).to_pylist()]
        if gaps and field.has_gaps:
            gaps.append("")
    if not gaps or not (strings := as_strings(cells)).null_count:
        return cells
    meant = read_values(field, pa.array(gaps), writing)
    if meant.values.isna().all() and not meant.unreadable:
        return cells
    if len(gaps) > 1 or (isinstance(cells, np.ndarray) and writing.decimal.mark == ","):
        raise InputError(
            f"A gap in '{field.name}' may have been {quoted(gaps)}, and the model tells those apart. {WAY_OUT}"
        )
    return strings.fill_null(gaps[0])


def _check_thousands(field: Field, cells: Cells) -> None:
    """Raises InputError where pandas seems to have read a European 38.500 as 38.5."""
    if (
        field.notation.grouped
        and field.notation.decimal == ","
        and isinstance(cells, np.ndarray)
        and cells.dtype == float
    ):
        misread = (np.abs(cells) < 1000) & field.are_unlikely(cells) & ~field.are_unlikely((cells * 1000).round(6))
        if misread.any():
            value = cells[misread][0]
            raise InputError(
                f"'{field.name}' holds {value:g}, but {value:.3f} meant {value * 1000:,.0f} in training. {WAY_OUT}"
            )
