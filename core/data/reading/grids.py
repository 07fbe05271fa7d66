"""Finds the table in a grid of cells, such as a spreadsheet with its titles and totals."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import tee

import pandas as pd

from ..table import DecimalMark, Reading
from .body import pack, sweep
from .guide import Guide
from .head import Row, take_head
from .layout import find_layout
from .raw import RawTable


def from_grid(grid: Iterable[Iterable[object]], name: str, reading: Reading, guide: Guide | None = None) -> RawTable:
    """The table among cells that hold strings, numbers, dates or None. Lines are the grid's rows, counted from 1."""
    decimal = reading.decimal or "."
    rows: Iterable[Row] = (
        Row(line, [cell_text(cell, decimal) for cell in cells]) for line, cells in enumerate(grid, 1)
    )
    rows, ahead = tee(rows)
    head = take_head(ahead, reading.header_row)
    del ahead  # or it would hold on to every later row
    layout = find_layout(head, name, reading) if guide is None else guide.layout(head, name, reading)[0]
    incidents = list(layout.incidents)
    below = (row for row in rows if row.line >= layout.first_line)
    reading = replace(reading, header_row=layout.header_line)
    body, lines = sweep([pack(below, layout, reading, incidents)], layout, name, reading=reading, incidents=incidents)
    return RawTable(
        layout.names, body, reading, incidents=incidents, lines=lines, typed_decimal=decimal, declared=layout.declared
    )


def cell_text(cell: object, decimal: DecimalMark = ".") -> str:
    """A spreadsheet's cell as the text that a CSV file would hold for it."""
    if isinstance(cell, str):
        return cell
    if pd.isna(cell):
        return ""
    # Spreadsheets store whole numbers as floats, and show them without the point.
    return str(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)
