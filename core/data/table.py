"""A file as it was understood: typed columns, and an account of every guess."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import unknown

DecimalMark = Literal[".", ","]
Kind = Literal["number", "category", "text", "date", "id", "constant", "empty"]
USABLE_KINDS: tuple[Kind, ...] = ("number", "category", "text")


@dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves that choice to the reader."""

    separator: str | None = None  # one character; " " means any run of spaces
    header_row: int | None = None  # the line, counted from 1; 0 means that there is no header
    decimal: DecimalMark | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None  # a blank cell is a gap whatever these are
    kinds: tuple[tuple[str, Kind], ...] = ()
    day_first: bool | None = None  # whether 01/02/2024 is in February


GUESS = Reading()


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    distinct: int


@dataclass(frozen=True, eq=False)
class Spelling:
    """How the file writes each distinct value of a column of numbers or dates."""

    values: np.ndarray
    texts: pa.Array


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are float64, dates datetime64, and categories and text `str`; gaps are NaN or NaT."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    header: bool = True
    notes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)  # the choices in force, guessed or given
    sheets: tuple[str, ...] = ()
    spellings: Mapping[str, Spelling] = field(default_factory=dict, repr=False)

    def column(self, name: str) -> Column:
        """The column of that name, whatever its letter case or padding."""
        for matches in (lambda c: c.name == name, lambda c: c.name.casefold() == name.strip().casefold()):
            if found := next(filter(matches, self.columns), None):
                return found
        raise unknown("column", name, (column.name for column in self.columns))

    def labels(self, name: str) -> pd.Series:
        """A column as class labels: strings, as the file spells them."""
        values = self.frame[name]
        if spelling := self.spellings.get(name):
            return values.map(pd.Series(spelling.texts.to_pylist(), index=spelling.values)).astype("str")
        if pd.api.types.is_float_dtype(values):
            return values.map({value: f"{value:.15g}" for value in values.dropna().unique()}).astype("str")
        return values.astype("str")
