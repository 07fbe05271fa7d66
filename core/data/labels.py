"""Several yes-or-no target columns, any number of which can be on in one row."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile

import numpy as np
import pandas as pd

from ..errors import InputError, listing
from .table import Table

MOST_LABELS = 100


@dataclass(frozen=True, eq=False)
class Labels:
    """The yes-or-no targets of a dataset that has several, and which of them are on in each row."""

    names: tuple[str, ...]
    values: tuple[tuple[str, ...], ...]  # how each column spells off, then on
    on: np.ndarray  # [row, label]


def read_labels(table: Table, names: Sequence[str]) -> tuple[Labels, np.ndarray]:
    """Reads these columns as labels, and marks the rows that have all of them. 1, yes and true count as on."""
    if not 2 <= len(names) <= MOST_LABELS:
        raise InputError(f"Name from 2 to {MOST_LABELS} label columns, not {len(names)}. For one, make it the target.")
    frame = pd.DataFrame({name: table.labels(name) for name in names})
    kept = frame.notna().all(axis=1).to_numpy()
    values = tuple(table.ordered(name, frame.loc[kept, name].unique()) for name in names)
    for name, found in zip(names, values, strict=True):
        if len(found) != 2:
            raise InputError(
                f"A label column needs two values, such as 0 and 1, and '{name}' has {listing(found, 4) or 'none'}. "
                "Take it out of the labels."
            )
    return Labels(tuple(names), values, (frame[kept] == [on for _, on in values]).to_numpy()), kept


def likely_labels(table: Table, target: str) -> tuple[str, ...]:
    """The columns that look like a set of labels with the target among them; empty if there is no such set.

    They are a run of 0/1 columns at one end of the table, in which no other column has just two values.
    """
    binary = [column.name for column in table.columns if column.distinct == 2]
    for columns in (table.columns, table.columns[::-1]):
        run = {column.name for column in takewhile(lambda column: column.distinct == 2, columns)}
        if target in run and 3 <= len(run) == len(binary) <= min(MOST_LABELS, len(columns) / 4):
            return tuple(binary) if all(set(table.labels(name).dropna()) == {"0", "1"} for name in run) else ()
    return ()
