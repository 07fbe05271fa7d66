"""A file as it was understood: typed columns, and an account of every guess."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from ..errors import unknown

Kind = Literal["number", "category", "text", "date", "id", "constant", "empty"]
USABLE_KINDS: tuple[Kind, ...] = ("number", "category", "text")


@dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves that choice to the reader."""

    separator: str | None = None  # one character; " " means any run of spaces
    header_row: int | None = None  # counted from 1; 0 means that there is no header
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None
    kinds: tuple[tuple[str, Kind], ...] = ()


@dataclass(frozen=True)
class Column:
    name: str
    kind: Kind
    missing: int
    distinct: int


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers are float64, dates datetime64, and categories and text `str`; gaps are NaN or NaT."""

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    header: bool = True
    notes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)  # the choices in force, guessed or given
    sheets: tuple[str, ...] = ()

    def column(self, name: str) -> Column:
        """The column of that name, whatever its letter case or padding."""
        for matches in (lambda c: c.name == name, lambda c: c.name.casefold() == name.strip().casefold()):
            if found := next(filter(matches, self.columns), None):
                return found
        raise unknown("column", name, (column.name for column in self.columns))

    def labels(self, name: str) -> pd.Series:
        """A column as class labels: strings, as the file spells them."""
        values = self.frame[name]
        if pd.api.types.is_float_dtype(values):
            return values.map({value: f"{value:.15g}" for value in values.dropna().unique()}).astype("str")
        return values.astype("str")
