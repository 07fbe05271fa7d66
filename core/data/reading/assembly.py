"""Named columns of cells as a Table: the last step for every format."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, unknown
from ..table import Column, DecimalMark, Kind, Reading, Table
from .cells import MISSING_MARKS, is_value
from .columns import Cells, Rules, Typed, type_column
from .kinds import Place
from .notes import Remark, column_notes, quoted
from .numbers import Decimal, evident_decimal

T = TypeVar("T")

THREADED_ROWS = 50_000
MOST_THREADS = 4
MOST_BLOCKS = 64


def assemble(
    headings: Sequence[str],
    columns: list[Cells],
    reading: Reading,
    progress: Callable[[float], None] = lambda share: None,
    typed_decimal: DecimalMark | None = None,
) -> Table:
    """The table. Empties `columns` as it goes, so that text and numbers are never both held in full.

    `typed_decimal` is for formats that store numbers as numbers: it is the mark that they were written out with.
    """
    header = reading.header_row != 0
    headings = [_tidy(heading) for heading in headings]
    names, renamed = _unique_names(headings)
    kinds = _given_kinds(reading, names)
    missing = MISSING_MARKS if reading.missing is None else tuple(mark.strip() for mark in reading.missing)
    rules = Rules(
        _decimal(columns, reading, typed_decimal),
        pa.array(["", *missing, *(f"'{mark}'" for mark in missing)]),
        reading.day_first,
    )

    # Arrow and NumPy release the interpreter lock, which pays only when columns are long.
    threaded = len(columns[0]) >= THREADED_ROWS
    waiting = dict(enumerate(columns))
    columns.clear()

    def type_at(index: int) -> Typed:
        place = Place(headings[index], index == 0, header)
        return type_column(waiting.pop(index), names[index], place, rules, kinds.get(names[index]))

    typed: dict[str, Typed] = {}
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
        for index, column in enumerate((pool.map if threaded else map)(type_at, range(len(names)))):
            typed[names[index]] = column
            if index % (len(names) // 50 + 1) == 0:
                progress(index / len(names))

    notes = [] if header else ["The file has no header, so its columns are named column_1, column_2 and so on."]
    last = max((index for index, name in enumerate(names) if typed[name].distinct), default=len(names))
    remarks = []
    for index, (name, heading) in enumerate(zip(names, headings, strict=True)):
        if not heading and not typed[name].distinct and last < len(names) and (header or index > last):
            notes.append(f"Dropped column {index + 1}, which has no name and no values.")
            del typed[name]
            continue
        if header and not heading:
            remarks.append((name, Remark("Where the header is blank, used the name")))
        remarks += [(name, remark) for remark in _remarks(typed[name], guessed=name not in kinds)]

    table = Table(
        frame=_frame(typed),
        columns=tuple(Column(name, column.kind, column.missing, column.distinct) for name, column in typed.items()),
        header=header,
        notes=(*notes, *renamed, *column_notes(remarks)),
        reading=replace(
            reading,
            missing=missing,
            decimal=_agreed([column.decimal for column in typed.values()], reading.decimal or "."),
            day_first=_agreed([column.day_first for column in typed.values()], reading.day_first),
        ),
        spellings={name: column.spelling for name, column in typed.items() if column.spelling},
    )
    progress(1.0)
    return table


def _tidy(heading: str) -> str:
    heading = " ".join(heading.split())
    return heading[1:-1].strip() if len(heading) > 1 and heading[0] == heading[-1] == "'" else heading


def _unique_names(headings: Sequence[str]) -> tuple[list[str], list[str]]:
    """A distinct name for each column, and a note on those that had to change."""
    taken, names, changed = set(headings), [], []
    copies: dict[str, int] = {}
    for position, heading in enumerate(headings, 1):
        name = stem = heading or f"column_{position}"
        if stem in copies or (not heading and stem in taken):
            while name in taken:
                copies[stem] = copies.get(stem, 1) + 1
                name = f"{stem}_{copies[stem]}"
            changed.append(name)
        copies.setdefault(stem, 1)
        taken.add(name)
        names.append(name)
    return names, [f"Some columns share a name; the later ones are now {quoted(changed, 12)}."] if changed else []


def _given_kinds(reading: Reading, names: Sequence[str]) -> dict[str, Kind]:
    spelled = {name.casefold(): name for name in names} | {name: name for name in names}
    kinds = {}
    for name, kind in reading.kinds:
        if kind not in get_args(Kind):
            raise unknown("kind of column", kind, get_args(Kind))
        if (found := spelled.get(name) or spelled.get(name.strip().casefold())) is None:
            raise unknown("column", name, names)
        kinds[found] = kind
    return kinds


def _decimal(columns: Sequence[Cells], reading: Reading, typed_decimal: DecimalMark | None) -> Decimal:
    if reading.decimal is not None:
        if reading.decimal not in get_args(DecimalMark):
            raise InputError(f"The decimal mark must be '.' or ','; got {reading.decimal!r}.")
        return Decimal(reading.decimal, given=True)
    if mark := typed_decimal or evident_decimal(columns):
        return Decimal(mark, evident=True)
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    return Decimal("," if reading.separator == ";" and _has_commas(columns) else ".")


def _has_commas(columns: Sequence[Cells]) -> bool:
    sample = (cell for column in columns[:100] for cell in map(str, column[:300]))
    return any("," in cell and is_value(cell) for cell in sample)


def _remarks(column: Typed, guessed: bool) -> list[Remark]:
    remarks = list(column.remarks)
    if column.decimal == ",":
        remarks.append(Remark("Read the comma as the decimal mark in"))
    if column.kind == "id" and guessed:
        remarks.append(Remark("Found row numbers or identifiers in", ". If that is wrong, set the column's kind."))
    return remarks


def _frame(typed: dict[str, Typed]) -> pd.DataFrame:
    columns = {
        name: pd.array(column.values, dtype="str")
        if isinstance(column.values, pa.Array)
        else np.require(column.values, requirements="W")
        for name, column in typed.items()
    }
    # Copying joins the columns into one block, without which pandas is slow on a wide table.
    return pd.DataFrame(columns, copy=len(columns) > MOST_BLOCKS)


def _agreed(choices: Sequence[T | None], default: T | None) -> T | None:
    """The choice that the columns share; None when they differ, since no one setting then describes them."""
    made = {choice for choice in choices if choice is not None}
    return default if not made else made.pop() if len(made) == 1 else None
