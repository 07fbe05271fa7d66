"""Takes the first rows of a file, by which its layout is judged, and tells what one such row looks like."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ...errors import InputError
from .cells import is_gap

HEAD_ROWS = 200
HEAD_CELLS = 200_000
RULE = re.compile(r"[-=_:+|\s]*(?:---|===)[-=_:+|\s]*")
_UNIT = re.compile(r"[(\[].*[)\]]|[%$€£-]|°.|[kcmµ]?[gmlsL](?:/\w+)?|units?|years?|days?|text|string|float|int", re.I)


class Row(NamedTuple):
    """One row's cells, with the number of the line on which it starts."""

    line: int
    cells: list[str]


def take_head(rows: Iterable[Row], header_row: int | None) -> list[Row]:
    """Enough of the first rows to judge the layout by, with their cells trimmed."""
    head, count, cells = [], 0.0, 0
    for row in rows:
        head.append(Row(row.line, [cell.strip() for cell in row.cells]))
        if row.line > (header_row or 0) and any(head[-1].cells):
            count, cells = count + (0.1 if is_comment(row) else 1), cells + len(row.cells)
        if count >= HEAD_ROWS or (cells > HEAD_CELLS and count >= 12):
            break
    return head


def usual_width(rows: Sequence[Row]) -> int:
    """The number of cells that most rows have, leaving aside blank lines, comments and titles."""
    rows = [row for row in rows if any(row.cells)]
    widths = Counter(len(row.cells) for row in [row for row in rows if not is_comment(row)] or rows)
    if widths[1] < 0.7 * widths.total():
        del widths[1]
    # A tie goes to the later rows, since titles come first.
    return max(reversed(widths), key=widths.__getitem__, default=0)


def filled_rows(head: Sequence[Row], name: str) -> list[Row]:
    """The rows that are neither blank nor ruled lines. A file with none is refused as empty."""
    rows = [row for row in head if any(row.cells) and not RULE.fullmatch("".join(row.cells))]
    if not rows:
        raise InputError(f"'{name}' is empty. Choose a file with rows of data.")
    return rows


def is_units(row: Row) -> bool:
    """Whether most of a row's cells are units or types, such as (kg) or float."""
    return sum(bool(_UNIT.fullmatch(cell)) for cell in row.cells) > count_filled(row.cells) / 2


def uncommented(cells: list[str]) -> list[str]:
    """Names without the comment sign that NumPy puts before them. '# of rooms' keeps its own."""
    return cells[1:] if cells[0] == "#" else [re.sub(r"^# +(?!of )", "", cells[0]), *cells[1:]]


def is_comment(row: Row) -> bool:
    """Whether a row opens with a comment sign."""
    first = row.cells[0] if row.cells else ""
    return first.startswith(("#", "//", "% ")) and not is_gap(first)


def count_filled(cells: Sequence[str]) -> int:
    """The number of cells that are not blank."""
    return len(cells) - cells.count("")
