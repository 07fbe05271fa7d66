"""What a DataFrame cannot say about the table that it came from, carried in its `attrs`.

With it, a frame that is handed back gets the same kinds and class labels as its file did.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
import pyarrow as pa

from ..table import Kind, Reading, Spelling, Table

KEY = "boundarylab"
MOST_LABELS = 100


@dataclass(frozen=True)
class Record:
    header: bool = True
    missing: list[str] | None = None
    kinds: Mapping[str, tuple[Kind, str]] = field(default_factory=dict)  # each with the dtype that it was given for
    spellings: Mapping[str, tuple[list[str], list[str]]] = field(default_factory=dict)  # values, and their texts


def to_frame(table: Table) -> pd.DataFrame:
    """The table's frame, with its notes in `attrs["notes"]`."""
    frame, dtypes = table.frame.copy(deep=False), table.frame.dtypes.to_dict()
    given = bool(table.reading.kinds)
    record = Record(
        table.header,
        None if table.reading.missing is None else list(table.reading.missing),
        {c.name: (c.kind, dtypes[c.name].kind) for c in table.columns if c.distinct > 1 or given},
        {
            name: (spelling.values.astype(str).tolist(), spelling.texts.to_pylist())
            for name, spelling in table.spellings.items()
            if len(spelling.values) <= MOST_LABELS
        },
    )
    # One string, because pandas copies `attrs` deeply at every step.
    frame.attrs = {"notes": list(table.notes), KEY: json.dumps(vars(record))}
    return frame


def record_of(frame: pd.DataFrame) -> Record:
    return Record(**json.loads(frame.attrs.get(KEY, "{}")))


def recalled(record: Record, frame: pd.DataFrame, reading: Reading) -> Reading:
    """The reading, with the recorded kinds of those columns that still hold the same sort of value."""
    dtypes = frame.dtypes.to_dict()
    kinds = [
        (name, kind) for name, (kind, held) in record.kinds.items() if name in dtypes and dtypes[name].kind == held
    ]
    missing = tuple(record.missing) if reading.missing is None and record.missing is not None else reading.missing
    return replace(reading, kinds=(*kinds, *reading.kinds), missing=missing)


def respelled(record: Record, table: Table) -> Table:
    """The table, with the recorded spellings of those columns that have gained no new values."""
    spellings = dict(table.spellings)
    for name, (written, texts) in record.spellings.items():
        if name in table.frame and (column := table.frame[name].to_numpy()).dtype.kind in "fM":
            values = np.array(written, "datetime64[us]" if "T" in written[0] else float)
            if values.dtype.kind == column.dtype.kind and (np.isin(column, values) | np.isnan(column)).all():
                spellings[name] = Spelling(values, pa.array(texts))
    return replace(table, header=record.header, spellings=spellings)
