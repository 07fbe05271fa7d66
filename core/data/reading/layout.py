"""Finds where a file's table starts, what its columns are named, and what was skipped above it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import takewhile

from ...errors import InputError, counted
from ..table import Reading
from .cells import NO_VALUE
from .head import RULE, Row, filled_rows, is_comment, uncommented, usual_width
from .header_row import find_header, is_caption, profile_of, table_start, two_headers
from .headers import joined_names, orange_roles
from .limits import check_shape
from .notes import Incident, skipped
from .raw import Declared
from .repair import ColumnProfile


@dataclass(frozen=True)
class Layout:
    """Where a table lies in its file, with what is needed to judge the rows below its header."""

    names: tuple[str, ...]  # blank where the file gives none
    header_line: int  # 0 when there is no header
    header_cells: tuple[str, ...]
    first_line: int
    value_columns: frozenset[int]  # those that hold numbers or dates
    incidents: tuple[Incident, ...]
    usual: Callable[[], Sequence[ColumnProfile]]  # what each column holds; worked out only if a row needs repair
    ends_omitted: bool = False  # blank cells are written, but never at the end of a row
    declared: Declared = field(default_factory=Declared)
    guided: bool = False  # the columns were known beforehand

    @property
    def width(self) -> int:
        """The number of columns."""
        return len(self.names)


def find_layout(head: Sequence[Row], name: str, reading: Reading) -> Layout:
    """Works out the layout from a file's first rows, obeying any header row that the user has given."""
    rows, given = filled_rows(head, name), reading.header_row
    if given and not any(row.line == given for row in rows):
        raise InputError(f"Line {given} of '{name}' holds no column names. Set another header row, or 0 for none.")
    check_shape(name, columns=usual_width(rows) - (not rows[-1].cells[-1]))
    profile = profile_of([row for row in rows if row.line > (given or 0)] or rows)
    if given is None:
        header = find_header(rows, profile, reading)
    else:
        header = next((row for row in rows if row.line == given), None)

    below = [row for row in rows if row.line > header.line] if header else rows[table_start(rows, profile) :]
    cells, declared, taken = header.cells if header else [], Declared(), [header]
    if header and reading.rules > 1:
        # The header's own width is the table's if enough rows have it, however many others are longer or shorter.
        fitting = [row for row in below if len(row.cells) == len(cells)]
        if len(cells) != profile.width and len(fitting) >= max(2, len(below) / 10):
            profile = profile_of(fitting)
        declared, count = orange_roles(below[:2], profile.width)
        taken, below = [header, *below[:count]], below[count:]
        if not count and (pair := two_headers(rows, header, profile, may_look_up=not given)):
            cells, taken = joined_names(pair[0].cells, pair[1].cells), list(pair)
            below = [row for row in below if row.line > pair[1].line]
    captions = list(takewhile(lambda row: is_caption(row, profile), below[:2])) if header else []
    if reading.rules > 1:  # 'unknown' among numbers is a gap in a row of data
        captions = list(takewhile(lambda row: NO_VALUE.isdisjoint(map(str.casefold, row.cells)), captions))
    data = below[len(captions) :]
    if not data:
        raise no_rows(name)

    incidents = lines_above(head, data[0].line, taken, captions)
    if len(taken) > 1:
        action = "Took the columns' types and roles from {}" if declared.gaps else "Took the columns' names from {}"
        incidents += [Incident(action, "header row", row.line) for row in taken if row]
    regular = [row.cells for row in data if len(row.cells) == profile.width]
    names = _names(header._replace(cells=cells), regular, profile.width, name=name, reading=reading) if header else []
    unfilled = [ColumnProfile()] * (len(names) - profile.width)  # named columns that most rows stop short of
    return Layout(
        names=tuple(names or [""] * profile.width),
        header_line=header.line if header else 0,
        header_cells=tuple(header.cells) if header else (),
        first_line=data[0].line,
        value_columns=profile.value_columns,
        incidents=tuple(incidents),
        usual=cache(
            lambda: [ColumnProfile.of([row[index] for row in regular]) for index in range(profile.width)] + unfilled
        ),
        ends_omitted=bool(unfilled) or (all(r.cells[-1] for r in data) and any("" in r.cells for r in data)),
        declared=declared,
    )


def no_rows(name: str) -> InputError:
    """The error for a file that has a header and nothing below it."""
    return InputError(
        f"'{name}' has column names but no rows of data. Choose a file with rows, or set the header row to 0."
    )


def lines_above(head: Sequence[Row], line: int, headers: Sequence[Row | None], units: Sequence[Row]) -> list[Incident]:
    """What was skipped before the first row of data, which is on that line."""
    above = takewhile(lambda row: row.line < line, head)
    return [
        skipped("units row" if row in units else _noun(row), row.line, row.cells) for row in above if row not in headers
    ]


def _noun(row: Row) -> str:
    """What to call a line that was skipped above the data."""
    if not any(row.cells):
        return "blank line"
    if is_comment(row):
        return "comment line"
    return "ruled line" if RULE.fullmatch("".join(row.cells)) else "title line"


def _names(header: Row, regular: Sequence[list[str]], width: int, name: str, reading: Reading) -> list[str]:
    """A heading for each column, blank where the header gives none. Raises InputError if it is far too short."""
    names = uncommented(header.cells) if header.cells[0] != "#" or len(header.cells) > width else header.cells
    if len(names) < width and any(any(cells[len(names) :]) for cells in regular):
        # R and pandas write no name over the row labels.
        if len(names) == width - 1 and (reading.rules > 1 or len({cells[0] for cells in regular}) == len(regular)):
            return ["", *names]
        if len(names) < width - 1 and any(cell.isdecimal() for cell in regular[0][len(names) :]):
            raise InputError(
                f"Line {header.line} of '{name}' names {counted(len(names), 'column')}, but the rows have {width} "
                "cells. Put quotes around values that hold the separator, or set the separator or the header row."
            )
    return names + [""] * (width - len(names))
