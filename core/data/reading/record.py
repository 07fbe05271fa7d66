"""What a DataFrame cannot say about the table that it came from, carried in its `attrs`.

With it, a frame that is handed back gets the same kinds and class labels as its file did, and a model can tell how
the frame's cells were written.
"""

from dataclasses import dataclass, field, replace
from functools import cache
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from ..table import Kind, Notation, Spelling, Table
from .raw import RawTable

if TYPE_CHECKING:
    from pydantic import TypeAdapter

KEY = "boundarylab"
MOST_LABELS = 100


@dataclass(frozen=True)
class Record:
    """How a frame's file was written and read, in a form that can be stored as JSON."""

    header: bool = True
    separator: str | None = None
    encoding: str | None = None
    missing: tuple[str, ...] | None = None
    target: str | None = None
    spreadsheet: bool = False
    names: tuple[str, ...] = ()  # all the file's columns, whichever the frame has kept
    kinds: dict[str, tuple[Kind, str]] = field(default_factory=dict)  # each with the dtype that it was given for
    spellings: dict[str, tuple[list[str], list[str]]] = field(default_factory=dict)  # values, and their texts
    notations: dict[str, Notation] = field(default_factory=dict)

    def spelling(self, name: str, column: np.ndarray) -> Spelling | None:
        """How the file spelt a column of numbers or dates, unless it has since gained other values."""
        if name not in self.spellings or column.dtype.kind not in "fM":
            return None
        written, texts = self.spellings[name]
        values = np.array(written, "datetime64[us]" if "T" in written[0] else float)
        covered = values.dtype.kind == column.dtype.kind and (np.isin(column, values) | np.isnan(column)).all()
        return Spelling(values, pa.array(texts)) if covered else None


@cache
def _json() -> "TypeAdapter[Record]":
    """Writes and reads records. It is made on first use, so that reading a file need not import pydantic."""
    from pydantic import TypeAdapter

    return TypeAdapter(Record)


def to_frame(table: Table) -> pd.DataFrame:
    """The table's frame, with its notes in `attrs["notes"]`."""
    frame, dtypes, reading = table.frame.copy(deep=False), table.frame.dtypes.to_dict(), table.reading
    notations = {column.name: column.notation for column in table.columns if column.notation != Notation()}
    record = Record(
        header=table.header,
        separator=reading.separator,
        encoding=reading.encoding,
        missing=reading.missing,
        target=table.target,
        spreadsheet=bool(table.sheets),
        names=tuple(frame.columns),
        kinds={c.name: (c.kind, dtypes[c.name].kind) for c in table.columns if c.distinct > 1 or reading.kinds},
        spellings={
            name: (spelling.values.astype(str).tolist(), spelling.texts.to_pylist())
            for name, spelling in table.spellings.items()
            if len(spelling.values) <= MOST_LABELS or (name in notations and notations[name].ambiguous)
        },
        notations=notations,
    )
    # One string, because pandas copies `attrs` deeply at every step.
    frame.attrs = {"notes": list(table.notes), KEY: _json().dump_json(record, exclude_defaults=True).decode()}
    return frame


def as_read(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """A frame that is already in a training table's terms, marked so that its gaps are taken for gaps."""
    frame.attrs = {"notes": notes, KEY: _json().dump_json(Record(names=tuple(frame.columns))).decode()}
    return frame


def record_of(frame: pd.DataFrame) -> Record:
    """The record that a frame carries, or an empty one if `read_table` did not make the frame."""
    return _json().validate_json(frame.attrs.get(KEY, "{}"))


def recalled(record: Record, frame: pd.DataFrame, raw: RawTable) -> RawTable:
    """A frame's cells, to be read as its record says.

    Columns that still hold the same sort of value keep their kinds, and are not cleaned a second time.
    """
    dtypes, reading = frame.dtypes.to_dict(), raw.reading
    kinds = {name: kind for name, (kind, held) in record.kinds.items() if name in dtypes and dtypes[name].kind == held}
    for index, name in enumerate(raw.headings):
        if kinds.get(name) == "category" and isinstance(cells := raw.columns[index], pa.StringArray):
            raw.columns[index] = pc.dictionary_encode(cells)
    reading = replace(
        reading,
        kinds=(*kinds.items(), *reading.kinds),
        as_written=(*kinds, *reading.as_written),
        missing=record.missing if reading.missing is None else reading.missing,
    )
    return replace(raw, reading=reading)


def restored(record: Record, table: Table) -> Table:
    """The table, with what the record knows of how its file was written."""
    spellings = dict(table.spellings)
    for name in record.spellings.keys() & set(table.frame):
        if spelling := record.spelling(name, table.frame[name].to_numpy()):
            spellings[name] = spelling
    columns = tuple(
        replace(column, notation=record.notations.get(column.name, Notation()))
        if column.name in record.kinds
        else column
        for column in table.columns
    )
    return replace(
        table,
        columns=columns,
        header=record.header,
        reading=replace(table.reading, separator=record.separator, encoding=record.encoding),
        spellings=spellings,
        target=record.target if record.target in table.frame else None,
    )
