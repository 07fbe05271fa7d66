"""Finds the columns of space-aligned text, where only a word's place shows that a cell is blank or holds a space."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from .cells import is_gap, is_value

LONGEST_LINE = 2000
_WORD = re.compile(r'"[^"]*"|\S+')


class Span(NamedTuple):
    """The stretch of each line that one column of aligned text takes up."""

    start: int
    end: int
    values: bool  # whether the column holds numbers or dates


def find_spans(lines: Sequence[str]) -> tuple[Span, ...]:
    """Finds the columns of aligned text: the stretches between the gutters that run down its usual lines."""
    # The first line is left out, since names are often set differently from their values.
    rows = [list(_WORD.finditer(line.expandtabs())) for line in lines[1:] if len(line) < LONGEST_LINE]
    with_values = [row for row in rows if any(is_value(word[0]) for word in row)]
    if len(with_values) > len(rows) / 2:  # the others are names, titles and footers
        rows = with_values
    widths = Counter(map(len, rows))
    usual = [row for row in rows if widths[len(row)] >= max(2, len(rows) / 10)]
    spans: list[Span] = []
    for word in sorted((word for row in usual for word in row), key=re.Match.start):
        if spans and word.start() <= (last := spans[-1]).end:
            spans[-1] = Span(last.start, max(last.end, word.end()), last.values or is_value(word[0]))
        else:
            spans.append(Span(word.start(), word.end(), is_value(word[0])))
    return tuple(spans)


def place(line: str, spans: Sequence[Span]) -> list[str] | None:
    """A line's words under their columns, if each lines up with one and is of its sort."""
    row = [""] * len(spans)
    for word in _WORD.finditer(line.expandtabs()):
        under = [at for at, span in enumerate(spans) if word.start() < span.end and span.start < word.end()]
        if len(under) != 1:
            return None
        cell = row[under[0]] = " ".join([row[under[0]], word[0].strip('"')]).strip()
        if spans[under[0]].values and not is_value(cell) and not is_gap(cell):
            return None
    return row if any(row[1:]) else None
