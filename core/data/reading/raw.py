"""The form in which every format hands over a file: cut into cells, of which none is yet interpreted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from ..table import DecimalMark, Kind, Reading
from .notes import UNREADABLE, Incident

# Strings to interpret, levels declared to be categories, or values that are already float64 or datetime64.
Cells: TypeAlias = pa.ChunkedArray | pa.Array | np.ndarray


@dataclass(frozen=True)
class Declared:
    """What a file says of its own columns, which it names by their positions."""

    kinds: Mapping[int, Kind] = field(default_factory=dict)
    target: int | None = None
    gaps: tuple[str, ...] | None = None  # its marks for no value
    codes: Mapping[int, Mapping[str, str]] = field(default_factory=dict)  # the label of each stored code
    gap_codes: Mapping[int, tuple[str, ...]] = field(default_factory=dict)  # a column's own marks for no value
    durations: frozenset[int] = frozenset()  # the columns whose numbers are lengths of time, in seconds
    sparse: bool = False  # a column that it leaves out holds zeros


@dataclass(frozen=True, eq=False)
class RawTable:
    """A file's headings and columns of cells, with an account of how it was cut into them."""

    headings: Sequence[str]  # blank where the file gives none
    columns: list[Cells]
    reading: Reading  # with the choices that cutting it has settled
    notes: tuple[str, ...] = ()
    incidents: Sequence[Incident] = ()
    lines: np.ndarray | None = None  # where each row starts, in a file of lines
    sheets: tuple[str, ...] = ()
    typed_decimal: DecimalMark | None = None  # where numbers are stored as such: the mark that they were given
    declared: Declared = field(default_factory=Declared)
    frame: pd.DataFrame | None = None  # the cells in their own types, where they came so

    @property
    def rows(self) -> int:
        """The number of rows that could be read."""
        return len(self.columns[0])

    @property
    def unreadable(self) -> list[Incident]:
        """The rows that could not be cut into its columns."""
        return [incident for incident in self.incidents if incident.action == UNREADABLE]

    @property
    def first_line(self) -> int:
        """The line on which the first row starts, whether or not that row can be read."""
        assert self.lines is not None
        return min([int(self.lines[0]), *(incident.line for incident in self.unreadable)])
