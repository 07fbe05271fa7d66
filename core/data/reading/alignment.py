"""Space-aligned text, in which only the places of a row's other cells show that one is blank."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from .cells import is_gap, is_value

LONGEST_LINE = 2000


class Span(NamedTuple):
    start: int
    end: int
    values: bool  # whether the column holds numbers or dates


def find_spans(lines: Sequence[str], wide_gaps: bool) -> tuple[Span, ...]:
    """Where each column lies in the fullest lines; nowhere if they do not line up."""
    # The first line is left out, since names are often set differently from their values.
    rows = [_cells(line, wide_gaps) for line in lines[1:] if len(line) < LONGEST_LINE]
    widths = Counter(map(len, rows))
    width = max((width for width, count in widths.items() if count >= max(2, len(rows) / 5)), default=0)
    spans = []
    for column in zip(*[row for row in rows if len(row) == width][1 if widths[width] > 3 else 0 :], strict=True):
        values = any(is_value(cell[0]) for cell in column)
        spans.append(Span(min(cell.start() for cell in column), max(cell.end() for cell in column), values))
    return tuple(spans) if all(left.end < right.start for left, right in pairwise(spans)) else ()


def place(line: str, spans: Sequence[Span], wide_gaps: bool) -> list[str] | None:
    """A short line's cells under their columns, if each lines up with one and is of its sort."""
    row = [""] * len(spans)
    for cell in _cells(line, wide_gaps):
        under = [at for at, span in enumerate(spans) if cell.start() < span.end and span.start < cell.end()]
        if (
            len(under) != 1
            or row[under[0]]
            or (spans[under[0]].values and not is_value(cell[0]) and not is_gap(cell[0]))
        ):
            return None
        row[under[0]] = cell[0].strip('"')
    return row if any(row[1:]) else None


def _cells(line: str, wide_gaps: bool) -> list[re.Match[str]]:
    return list(re.finditer(r"\S+(?: \S+)*" if wide_gaps else r'"[^"]*"|\S+', line.expandtabs()))
