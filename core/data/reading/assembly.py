"""Turns a file's cells into a Table, by naming and typing its columns. It is the last step for every format."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TypeVar, get_args

import numpy as np
import pandas as pd
import pyarrow as pa

from ...errors import InputError, unknown
from ..table import Column, DecimalMark, Kind, Reading, Table
from .cells import MISSING_MARKS, is_value
from .columns import Rules, Typed, type_column
from .dates import DateOrder, evident_order
from .durations import AS_SECONDS
from .gaps import na_is_a_label, numbers_among
from .kinds import Place
from .notes import IF_SO, Remark, column_notes, line_notes, quoted
from .numbers import Decimal, evident_decimal
from .raw import Cells, RawTable

T = TypeVar("T")

THREADED_ROWS = 50_000
MOST_THREADS = 4
MOST_BLOCKS = 64


def assemble(raw: RawTable, progress: Callable[[float], None] = lambda share: None) -> Table:
    """Names and types a file's columns, and gathers the notes on every guess.

    It empties `raw.columns` as it goes, so that text and numbers are never both held in full.
    """
    reading, header = raw.reading, raw.reading.header_row != 0
    headings = [_tidy(heading) for heading in raw.headings]
    own_names, name_notes = unique_names(headings)
    names = _renamed(own_names, reading)
    kinds: dict[str, Kind] = {names[index]: kind for index, kind in raw.declared.kinds.items() if kind != "category"}
    kinds |= _given_kinds(reading, names)
    as_written, any_case = set(_named(reading.as_written, names)), set(_named(reading.any_case, names))
    rules, na_is_label = _rules(raw)

    # Arrow and NumPy release the interpreter lock, which pays only when columns are long.
    threaded = raw.rows >= THREADED_ROWS
    waiting = dict(enumerate(raw.columns))
    raw.columns.clear()

    def type_at(index: int) -> Typed:
        name, cells = names[index], waiting.pop(index)
        column_rules = replace(rules, kind=kinds.get(name), as_written=name in as_written, any_case=name in any_case)
        if index in raw.declared.durations and reading.rules >= 3:
            column_rules = replace(column_rules, find_codes=False)
        if raw.declared.kinds.get(index) == "category" and isinstance(cells, pa.ChunkedArray):
            cells = cells.combine_chunks().dictionary_encode()
        place = Place(headings[index], first=index == 0, under_header=header, one_of_two=len(names) == 2)
        typed = type_column(cells, name, place, column_rules)
        if index in raw.declared.durations and reading.rules >= 3:
            typed = typed.noting(AS_SECONDS, duration="h:mm")
            typed = replace(typed, kind=column_rules.kind or "number") if typed.kind == "id" else typed
        if codes := raw.declared.codes.get(index):
            typed = typed.noting(aliases=tuple(codes.items()))
        if gaps := raw.declared.gap_codes.get(index):
            typed = typed.noting(gaps=(*typed.notation.gaps, *gaps))
        return typed if name == own_names[index] else typed.noting(heading=own_names[index])

    typed: dict[str, Typed] = {}
    with ThreadPoolExecutor(min(pa.cpu_count(), MOST_THREADS)) as pool:
        for index, column in enumerate((pool.map if threaded else map)(type_at, range(len(names)))):
            typed[names[index]] = column
            if index % (len(names) // 50 + 1) == 0:
                progress(index / len(names))

    notes = [*raw.notes, *line_notes(raw.incidents)]
    if not header:
        notes.append("The file has no header, so its columns are named column_1, column_2 and so on.")
    if na_is_label:
        notes.append("Read NA as a label, like the codes beside it. If it means no value, name it as a missing mark.")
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

    target = None if raw.declared.target is None else names[raw.declared.target]
    table = Table(
        frame=_frame(typed),
        columns=tuple(
            Column(name, column.kind, column.missing, column.distinct, column.notation)
            for name, column in typed.items()
        ),
        header=header,
        notes=(*notes, *name_notes, *column_notes(remarks)),
        reading=replace(
            reading,
            decimal=_agreed([column.decimal for column in typed.values()], reading.decimal or "."),
            day_first=_agreed([column.notation.day_first for column in typed.values()], reading.day_first),
            year_first=reading.year_first or any(column.notation.year_first for column in typed.values()),
        ),
        sheets=raw.sheets,
        spellings={name: column.spelling for name, column in typed.items() if column.spelling},
        target=target if target in typed else None,
    )
    progress(1.0)
    return table


def _rules(raw: RawTable) -> tuple[Rules, bool]:
    """The choices for the whole table, and whether NA is a label in it."""
    reading, format_1 = raw.reading, raw.reading.rules == 1
    stated = raw.declared.gaps if reading.missing is None else tuple(mark.strip() for mark in reading.missing)
    na_is_label = stated is None and not format_1 and na_is_a_label(raw.columns)
    usual = [mark for mark in MISSING_MARKS if mark != "NA" or not na_is_label]
    missing = gap_marks(usual if stated is None else stated)
    rules = Rules(
        decimal=_decimal(raw.columns, reading, raw.typed_decimal),
        missing=missing,
        missing_declared=missing if format_1 else gap_marks(stated or ()),
        missing_numbers=numbers_among(stated or ()),
        given_order=DateOrder.given_by(reading),
        usual_order=DateOrder()
        if format_1 or reading.day_first is not None
        else evident_order(raw.columns, reading.rules),
        find_codes=reading.missing is None and not format_1,
        edition=reading.rules,
    )
    return rules, na_is_label


def gap_marks(marks: Sequence[str]) -> pa.Array:
    """Every cell that means no value, given these marks: a blank, and each mark with or without single quotes."""
    return pa.array(["", *marks, *(f"'{mark}'" for mark in marks)])


def _tidy(heading: str) -> str:
    """A heading without extra spaces, or single quotes around it."""
    heading = " ".join(heading.split())
    return heading[1:-1].strip() if len(heading) > 1 and heading[0] == heading[-1] == "'" else heading


def unique_names(headings: Sequence[str]) -> tuple[list[str], list[str]]:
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


def _renamed(names: Sequence[str], reading: Reading) -> list[str]:
    """The columns' names after the user's renames. Raises InputError if a new name is empty or taken."""
    old, new = _named((old for old, _ in reading.names), names), [_tidy(new) for _, new in reading.names]
    given = dict(zip(old, new, strict=True))
    for heading, name in given.items():
        others = {*names, *(other for column, other in given.items() if column != heading)} - {heading}
        if not name or name.casefold() in map(str.casefold, others):
            raise InputError(f"'{heading}' cannot be named '{name}'. Choose a name that no other column has.")
    return [given.get(name, name) for name in names]


def _named(given: Iterable[str], names: Sequence[str]) -> list[str]:
    """The columns that these names mean, whatever their letter case or padding."""
    spelled = {name.casefold(): name for name in names} | {name: name for name in names}
    found = []
    for name in given:
        if (column := spelled.get(name) or spelled.get(name.strip().casefold())) is None:
            raise unknown("column", name, names)
        found.append(column)
    return found


def _given_kinds(reading: Reading, names: Sequence[str]) -> dict[str, Kind]:
    """The kinds that the user has chosen, by column. Raises InputError for an unknown kind or column."""
    kinds = [kind for _, kind in reading.kinds]
    for kind in kinds:
        if kind not in get_args(Kind):
            raise unknown("kind of column", kind, get_args(Kind))
    return dict(zip(_named((name for name, _ in reading.kinds), names), kinds, strict=True))


def _decimal(columns: Sequence[Cells], reading: Reading, typed_decimal: DecimalMark | None) -> Decimal:
    """The table's decimal mark: the user's, or the one that its values show, or the usual one for its separator."""
    if reading.decimal is not None:
        if reading.decimal not in get_args(DecimalMark):
            raise InputError(f"The decimal mark must be '.' or ','; got {reading.decimal!r}.")
        return Decimal(reading.decimal, given=True)
    if mark := typed_decimal or evident_decimal(columns):
        return Decimal(mark, evident=True)
    # Spreadsheets separate with semicolons where the comma is the decimal mark.
    return Decimal("," if reading.separator == ";" and _has_commas(columns) else ".")


def _has_commas(columns: Sequence[Cells]) -> bool:
    """Whether any of the first cells is a number with a comma in it."""
    sample = (cell for column in columns[:100] for cell in map(str, column[:300]))
    return any("," in cell and is_value(cell) for cell in sample)


def _remarks(column: Typed, guessed: bool) -> list[Remark]:
    """A column's remarks, with those on a decimal comma and on a guess that it is an id."""
    remarks = list(column.remarks)
    if column.decimal == ",":
        remarks.append(Remark("Read the comma as the decimal mark in"))
    if column.kind == "id" and guessed:
        remarks.append(Remark("Found row numbers or identifiers in", f". {IF_SO} wrong, set the column's kind."))
    return remarks


def _frame(typed: dict[str, Typed]) -> pd.DataFrame:
    """The typed columns as a DataFrame."""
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
    if not made:
        return default
    return made.pop() if len(made) == 1 else None
