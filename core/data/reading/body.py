"""Makes the rows below the header rectangular, and clears them of lines that are not data."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..table import Reading
from .cells import is_gap, is_value, is_word
from .head import HEAD_ROWS, RULE, Row
from .layout import Layout
from .limits import check_shape
from .measurements import join_measured
from .notes import UNREADABLE, Incident, skipped, unreadable
from .raw import Cells
from .repair import Repair, repaired, with_separator_restored

FOOTER_ROWS = 12
_TOTAL = r"(?:(?:grand |sub-? ?)?totals?|sum|summe|gesamt|totale|average|mean):?"


@dataclass(frozen=True, eq=False)
class Block:
    """Rows of equal width, as one array of strings for each column."""

    lines: np.ndarray
    columns: Sequence[pa.ChunkedArray]
    parsed: bool = False  # every row is data, and some columns are already floats


def pack(rows: Iterable[Row], layout: Layout, reading: Reading, incidents: list[Incident]) -> Block:
    """The rows that can be brought to the layout's width. What was done to the others is added to `incidents`."""
    lines: list[int] = []
    flat: list[str] = []
    for row in rows:
        cells = row.cells if len(row.cells) == layout.width else _fit(row, layout, reading, incidents)
        if cells is not None:
            lines.append(row.line)
            flat.extend(cells)
    return Block(np.array(lines, int), by_column(flat, layout.width))


def by_column(flat: list[str], width: int) -> list[pa.ChunkedArray]:
    """Cells that are listed row after row, as columns."""
    rows = len(flat) // width
    turned = pa.chunked_array([pa.array(flat, pa.string()).take(np.arange(len(flat)).reshape(-1, width).T.ravel())])
    return [turned.slice(at * rows, rows) for at in range(width)]


def joined(parts: Sequence[Sequence[pa.ChunkedArray]]) -> list[pa.ChunkedArray]:
    """The columns of several blocks, end to end."""
    return list(parts[0]) if len(parts) == 1 else [_chained(pieces) for pieces in zip(*parts, strict=True)]


def plainly_data(columns: Sequence[pa.ChunkedArray]) -> bool:
    """Whether rows with numbers in them are sure to be neither comments, totals nor titles."""
    strings = [column for column in columns[:2] if column.type == pa.string()]
    words = [column for column in strings if not pc.all(pc.ascii_is_decimal(column)).as_py()]
    return not any(_matching(column, rf"\s*(?:#.*|{_TOTAL}\s*)") for column in words)


def sweep(
    blocks: list[Block], layout: Layout, name: str, reading: Reading, incidents: list[Incident]
) -> tuple[list[Cells], np.ndarray]:
    """The columns without blank rows, repeated headers, comments and totals, and the lines of the rows that are left.

    Empties `blocks`, to free their memory.
    """
    every = np.concatenate([block.lines for block in blocks])
    lines = np.concatenate([block.lines for block in blocks if not block.parsed])
    columns = joined([block.columns for block in blocks if not block.parsed])
    unwanted = _not_data(columns, layout) if len(lines) else {}
    for index, noun in list(unwanted.items()):
        if noun != "repeated header" and _vouched(_cells(columns[:2], index), layout):
            del unwanted[index]
    if reading.rules >= 3:
        unwanted = _without_texts(unwanted, columns, layout)
    for index, noun in unwanted.items():
        shown = [] if noun in ("blank line", "repeated header") else _cells(columns[:12], index)
        incidents.append(skipped(noun, int(lines[index]), shown))
    rows = len(every)
    if len(unwanted) == rows:
        if bad := next((incident for incident in incidents if incident.action == UNREADABLE), None):
            raise InputError(
                f"No row of '{name}' has the {layout.width} cells expected: line {bad.line} has {len(bad.cells)}. "
                "Put quotes around values that hold the separator, or set the separator or the header row."
            )
        raise InputError(f"'{name}' has no rows of data. Choose a file with rows, or set the separator or header row.")
    check_shape(name, rows=rows - len(unwanted))
    if not unwanted and len(lines) == rows:
        blocks.clear()
        return list(columns), every
    dropped = lines[list(unwanted)]
    del columns
    parts = [_without(blocks.pop(0), dropped) for _ in range(len(blocks))]
    kept: list[Cells] = []
    for _ in range(layout.width):
        pieces = [part.pop() for part in parts]
        kept.append(_chained(pieces) if all(piece.type == pa.string() for piece in pieces) else join_measured(pieces))
    return kept[::-1], every[~np.isin(every, dropped)]


def _without(block: Block, lines: np.ndarray) -> list[pa.ChunkedArray]:
    """A block's columns without the rows that start on these lines."""
    keep = pa.array(~np.isin(block.lines, lines))
    return [column.filter(keep) for column in block.columns] if keep.false_count else list(block.columns)


def _chained(pieces: Iterable[pa.ChunkedArray]) -> pa.ChunkedArray:
    return pa.chunked_array([chunk for piece in pieces for chunk in piece.chunks], pa.string())


def _fit(row: Row, layout: Layout, reading: Reading, incidents: list[Incident]) -> Sequence[str] | None:
    """Brings a row of another width to the layout's, or gives None to skip it. It adds to `incidents`."""
    cells, width = [cell.strip() for cell in row.cells], layout.width
    padded = row.cells[:width] + [""] * (width - len(cells))
    unnamed_end = layout.header_line and len(cells) > 1 and not any(layout.names[len(cells) :])
    if not any(cells):
        return padded
    if tuple(cells) == layout.header_cells:
        incidents.append(skipped("repeated header", row.line))
    elif cells[0].startswith(("#", "//")) and not is_gap(cells[0]) and not _vouched(cells, layout):
        incidents.append(skipped("comment line", row.line, cells))
    elif not any(cells[width:]) and (len(cells) > width or unnamed_end):
        return padded
    elif len(cells) < width and _is_title(cells, layout, reading):
        incidents.append(skipped("title or footer line", row.line, cells))
    elif repair := _repair(row, layout, reading):
        incidents.append(Incident(repair.action, "row", row.line))
        return repair.cells
    else:
        incidents.append(unreadable(row.line, row.cells))
    return None


def _repair(row: Row, layout: Layout, reading: Reading) -> Repair | None:
    """The repair of a row with too many cells or too few, under the reading's edition; None if there is none."""
    if reading.rules > 1:
        return repaired(row.cells, layout.usual(), reading.separator or "", layout.ends_omitted)
    if len(row.cells) > layout.width:
        return None
    filled = Repair((*row.cells, *[""] * (layout.width - len(row.cells))), "Filled the end of {} with gaps")
    return with_separator_restored(row.cells, layout.width) or filled


def _is_title(cells: Sequence[str], layout: Layout, reading: Reading) -> bool:
    """Whether a short row is a title or a footer, and not data with cells missing."""
    if with_separator_restored(cells, layout.width) or _vouched(cells, layout):
        return False
    if len(cells) == 1:
        return reading.rules == 1 or not is_value(cells[0])
    return not layout.guided and _is_prose(cells, layout)


def _vouched(cells: Sequence[str], layout: Layout) -> bool:
    """Whether the training table shows a row to be data: it opens with a known level, or with a text."""
    if not layout.guided:
        return False
    return any(
        cell.casefold() in usual.levels if usual.levels else usual.words and bool(cell)
        for cell, usual in zip(cells[:2], layout.usual(), strict=False)
    )


def _is_prose(cells: Sequence[str], layout: Layout) -> bool:
    """Whether a short row has words where the table has values, and values nowhere that it should."""
    over_values = [cell for index, cell in enumerate(cells) if index in layout.value_columns]
    return any(map(is_word, over_values)) and sum(map(is_value, over_values)) <= len(over_values) // 3


def _not_data(columns: Sequence[pa.ChunkedArray], layout: Layout) -> dict[int, str]:
    """The index of each row that is not data, with what it is. Arrow finds the suspects; only those are looked at."""
    first = pc.utf8_trim_whitespace(columns[0])
    filled = _filled_up_to_two(columns)
    found = dict.fromkeys(np.flatnonzero(filled == 0).tolist(), "blank line")
    if layout.header_line:
        found |= dict.fromkeys(_repeated_headers(columns, layout.names), "repeated header")

    hashed = _matching(first, r"#.*")
    if len(hashed) < len(first) / 2:
        for index in hashed:
            cell = first[index].as_py()
            if not is_gap(cell) and (0 in layout.value_columns or cell.startswith("# ") or filled[index] == 1):
                found.setdefault(index, "comment line")
    for index in _matching(first, r"[-=_:+]{3,}"):
        if RULE.fullmatch("".join(_cells(columns, index))):
            found.setdefault(index, "ruled line")

    totals = {index for column in columns[:2] for index in _matching(column, rf"\s*{_TOTAL}\s*")}
    at_foot = all(index >= len(first) - FOOTER_ROWS for index in totals) and len(totals) <= 3
    for index in sorted(totals) if len(totals) < len(first) / 3 else ():
        if _is_total(_cells(columns, index), layout, at_foot):
            found.setdefault(index, "total row")

    # A lone cell may be a row with many gaps; it is a title only if it heads a section or ends the file.
    lone = np.flatnonzero(filled == 1).tolist() if layout.width > 1 else []
    for index in reversed(lone if len(lone) < len(first) / 2 else []):
        cell = first[index].as_py()
        if is_word(cell) and index not in found:
            apart = index + 1 == len(first) or index + 1 in found or index - 1 in found
            if (0 in layout.value_columns) or (apart and " " in cell and pc.sum(pc.equal(first, cell)).as_py() == 1):
                found[index] = "title or footer line"
    return found


def _without_texts(unwanted: dict[int, str], columns: Sequence[pa.ChunkedArray], layout: Layout) -> dict[int, str]:
    """The unwanted rows, less those whose first cell only resembles a comment or a footer, as any text may."""
    suspects = [index for index, noun in unwanted.items() if noun in ("comment line", "title or footer line")]
    if not suspects or 0 in layout.value_columns:
        return unwanted
    sentences = median(len(cell.split()) for cell in columns[0][:HEAD_ROWS].to_pylist()) >= 3
    rows = {index: _cells(columns[:12], index) for index in suspects}
    data = {
        index
        for index, cells in rows.items()
        if (sentences and len(cells) == 2) or (any(cells[1:]) and not _is_prose(cells, layout))
    }
    return {index: noun for index, noun in unwanted.items() if index not in data}


def _is_total(cells: Sequence[str], layout: Layout, at_foot: bool) -> bool:
    """Whether a row with a word such as 'Total' sums up the others, and is not data."""
    words = [index for index, cell in enumerate(cells) if is_word(cell)]
    if len(words) != 1:
        return False
    unlabelled = any(not cell for index, cell in enumerate(cells) if index not in layout.value_columns)
    totalling = re.search("total|sum|gesamt", cells[words[0]], re.IGNORECASE) is not None
    return words[0] in layout.value_columns or (unlabelled and (at_foot or totalling)) or (at_foot and totalling)


def _filled_up_to_two(columns: Sequence[pa.ChunkedArray]) -> np.ndarray:
    """How many of each row's cells are not blank, counted no further than two."""
    filled = np.zeros(len(columns[0]), int)
    open_rows = np.arange(len(filled))
    for column in columns:
        filled[open_rows] += pc.binary_length(pc.utf8_trim_whitespace(_at(column, open_rows))).to_numpy() > 0
        open_rows = open_rows[filled[open_rows] < 2]
        if not len(open_rows):
            break
    return filled


def _repeated_headers(columns: Sequence[pa.ChunkedArray], names: Sequence[str]) -> list[int]:
    """The positions of the rows that repeat the header."""
    rows = np.arange(len(columns[0]))
    for column, name in zip(columns, names, strict=True):
        if name and len(rows):
            cells = pc.utf8_lower(pc.utf8_trim_whitespace(_at(column, rows)))
            rows = rows[pc.equal(cells, name.lower()).to_numpy()]
    return rows.tolist()


def _at(column: pa.ChunkedArray, rows: np.ndarray) -> pa.ChunkedArray:
    return column if len(rows) == len(column) else column.take(rows)


def _matching(cells: pa.ChunkedArray, pattern: str) -> list[int]:
    """The positions of the cells that match a pattern as a whole, in any letter case."""
    return np.flatnonzero(pc.match_substring_regex(cells, f"(?i)^(?:{pattern})$").to_numpy()).tolist()


def _cells(columns: Sequence[pa.ChunkedArray], index: int) -> list[str]:
    """One row's cells, trimmed."""
    return [column[index].as_py().strip() for column in columns]
