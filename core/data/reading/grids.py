"""A grid of cells, such as a spreadsheet with its titles and totals, as a Table."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import pandas as pd

from ..table import GUESS, DecimalMark, Reading, Table
from .assembly import assemble
from .body import pack, sweep
from .layout import Row, find_layout, take_head
from .notes import line_notes


def from_grid(grid: Iterable[Iterable[object]], name: str, reading: Reading = GUESS) -> Table:
    """The table among cells that hold strings, numbers, dates or None. Lines are the grid's rows, counted from 1."""
    decimal = reading.decimal or "."
    rows = (Row(line, [_text(cell, decimal) for cell in cells]) for line, cells in enumerate(grid, 1))
    head = take_head(rows, reading.header_row)
    layout = find_layout(head, name, reading)
    incidents = list(layout.incidents)
    below = chain((row for row in head if row.line >= layout.first_line), rows)
    body = sweep([pack(below, layout, incidents)], layout, name, incidents)
    table = assemble(layout.names, body, replace(reading, header_row=layout.header_line), typed_decimal=decimal)
    return replace(table, notes=(*line_notes(incidents), *table.notes))


def _text(cell: object, decimal: DecimalMark) -> str:
    if isinstance(cell, str):
        return cell
    if pd.isna(cell):
        return ""
    # Spreadsheets store whole numbers as floats, and show them without the point.
    return str(cell).removesuffix(".0").replace(".", decimal) if isinstance(cell, float) else str(cell)
