"""A file as it was understood: typed columns, and an account of every guess."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from ..errors import unknown
from .calendar_names import Unit
from .kinds import Kind as Kind
from .ordering import sort_labels
from .outcomes import Shaping
from .references import ColumnName

Clock = Literal["h:mm", "m:ss"]
DecimalMark = Literal[".", ","]
USABLE_KINDS: tuple[Kind, ...] = ("number", "category", "text")
# The editions of the reader's rules. A stored experiment names its own, and so keeps the rows and values that it had.
Edition = Literal[1, 2, 3]
LATEST_RULES: Edition = 3


@dataclass(frozen=True)
class Reading:
    """How to read a file. None leaves that choice to the reader."""

    separator: str | None = None  # one character; " " means any run of spaces
    header_row: int | None = None  # the line, counted from 1; 0 means that there is no header
    decimal: DecimalMark | None = None
    encoding: str | None = None
    sheet: str | None = None
    missing: tuple[str, ...] | None = None  # a blank cell is a gap whatever these are
    kinds: tuple[tuple[ColumnName, Kind], ...] = ()
    day_first: bool | None = None  # whether 01/02/2024 is in February
    names: tuple[tuple[str, ColumnName], ...] = ()  # the file's name for a column, and the one that it is given
    as_written: tuple[ColumnName, ...] = ()  # columns in which no spellings merge, and no number such as -999 is a gap
    any_case: tuple[ColumnName, ...] = ()  # columns whose labels are one whatever their letter case
    skip_unreadable: bool = False
    rules: Edition = LATEST_RULES
    year_first: bool = False  # 23-02-05 is in 2023, whatever `day_first` says

    @property
    def date_order(self) -> Literal["day", "month", "year"] | None:
        """The part of a date that comes first, where that has been chosen."""
        if self.year_first:
            return "year"
        return None if self.day_first is None else "day" if self.day_first else "month"


GUESS = Reading()


@dataclass(frozen=True)
class Notation:
    """How a column was written, where its values no longer show it. Saved models hold these fields."""

    heading: str = ""  # its name in the file, if it has been given another
    decimal: DecimalMark = "."
    grouped: bool = False  # its numbers have thousands marks
    unit: str = ""
    day_first: bool | None = None
    ambiguous: bool = False  # nothing in the file settled its decimal mark or its date order
    gaps: tuple[str, ...] = ()  # the cells that were read as no value
    aliases: tuple[tuple[str, str], ...] = ()  # other spellings and codes, each with its label
    order: tuple[str, ...] = ()  # its labels, where the file declares an order
    case_sensitive: bool = False  # some of its labels differ in letter case alone
    as_written: bool = False  # a number such as -999 is a value in it
    year_first: bool = False  # its dates are written as 23-02-05 for 5 February 2023
    period: bool = False  # its dates are the first days of months, quarters or weeks
    duration: Clock | None = None  # its numbers are the seconds of durations, in which 1:30 is read this way


@dataclass(frozen=True)
class Column:
    """What the reader found of one column: its kind, its counts of gaps and of values, and how it was written."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    notation: Notation = field(default_factory=Notation)


@dataclass(frozen=True)
class DatePart:
    """A column that is made from a date: its hour, its weekday or its month. Saved models hold these fields."""

    source: str  # the date's column
    unit: Unit

    @property
    def name(self) -> str:
        """The column's name, such as 'hour of departure'."""
        return f"{self.unit} of {self.source}"

    @classmethod
    def named(cls, name: str) -> "DatePart | None":
        """The part that a column of this name would be, or None if no part has such a name."""
        unit, _, source = name.partition(" of ")
        return next((cls(source, each) for each in get_args(Unit) if each == unit and source), None)


@dataclass(frozen=True, eq=False)
class Spelling:
    """How the file writes each distinct value of a column of numbers or dates, from the least."""

    values: np.ndarray
    texts: pa.Array


@dataclass(frozen=True, eq=False)
class Table:
    """A file's typed columns, with the notes on how they were read.

    Numbers are float64, dates datetime64, and categories and text `str`; gaps are NaN or NaT. Steps may have added
    columns and excluded rows. The frame still holds those rows, and the columns' kinds and counts are of the others.
    """

    frame: pd.DataFrame
    columns: tuple[Column, ...]
    header: bool = True
    notes: tuple[str, ...] = ()
    reading: Reading = field(default_factory=Reading)  # the choices in force, guessed or given
    sheets: tuple[str, ...] = ()
    spellings: Mapping[str, Spelling] = field(default_factory=dict, repr=False)
    target: str | None = None  # where the file declares one
    date_parts: tuple[DatePart, ...] = ()  # the last columns, which are made from its dates and are not in the file
    excluded: np.ndarray = field(default_factory=lambda: np.empty(0, int), repr=False)  # positions that filters reject
    shaping: Shaping = field(default_factory=Shaping, repr=False)
    before_steps: "Table | None" = field(default=None, repr=False)

    @property
    def unshaped(self) -> "Table":
        """The table as it was read, before any step."""
        return self.before_steps or self

    @property
    def kept_rows(self) -> "Table":
        """The table with only the rows that pass its filters. Its frame's index still holds their positions."""
        return self._filtered if len(self.excluded) else self

    @cached_property
    def _filtered(self) -> "Table":
        return replace(self, frame=self.frame.drop(index=self.excluded), excluded=self.excluded[:0])

    def sources(self, names: Iterable[str]) -> list[str]:
        """The file's own columns that these columns are, or are made from."""
        made_from = {part.name: part.source for part in self.date_parts}
        return list(dict.fromkeys(made_from.get(name, name) for name in names))

    @property
    def as_in_file(self) -> "Table":
        """The table without the columns that are made from its dates."""
        own = self.columns[: len(self.columns) - len(self.date_parts)]
        return replace(self, frame=self.frame[[column.name for column in own]], columns=own, date_parts=())

    def parts_of(self, name: str) -> list[str]:
        """The columns that are made from this one."""
        return [part.name for part in self.date_parts if part.source == name]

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
            spelt = values.map(pd.Series(spelling.texts.to_pylist(), index=spelling.values)).astype("str")
            return spelt.fillna(_plain_labels(values[spelt.isna()]))  # a test file may add values
        return _plain_labels(values)

    def ordered(self, name: str, labels: Iterable[str]) -> tuple[str, ...]:
        """Sorts labels of a column into the order that the file declares, or else into their natural order."""
        naturally, order = self.reading.rules > 1, self.column(name).notation.order
        if naturally and not order and name in self.spellings:  # as texts, '1,000' would come before '500'
            order = tuple(self.spellings[name].texts.to_pylist())
        found = sort_labels(labels, naturally, by_digits=self.reading.rules > 2)
        return tuple(sorted(found, key=order.index)) if set(found) <= set(order) else found


def _plain_labels(values: pd.Series) -> pd.Series:
    """A column as strings, with whole numbers written without a point."""
    if pd.api.types.is_float_dtype(values):
        values = values.map({value: f"{value:.15g}" for value in values.dropna().unique()})
    return values.astype("str")
