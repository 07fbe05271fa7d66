"""Cuts delimited and space-aligned text into cells. Arrow reads the regular blocks, and `csv` the others."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv

from ...errors import InputError
from ..table import DecimalMark, Reading
from .alignment import place
from .body import Block, pack, plainly_data, sweep
from .decoding import occurrences, text_blocks, with_line_feeds
from .dialect import SEPARATOR_LINE, SEPARATORS, Dialect, sniff
from .guide import Guide
from .head import Row, take_head, usual_width
from .layout import Layout, find_layout
from .limits import SLACK_LINES, check_lines, check_shape
from .measurements import measured_columns
from .notes import Incident
from .quoting import quotes_are_plain, whole_rows
from .raw import RawTable

# The default of 128 kB would reject a long document in one cell.
csv.field_size_limit(2**30)

WIDE, FEWEST_WIDE_LINES = 1000, 200
_MARKUP = re.compile(r"\s*(?:<\?xml|<!doctype|<html|<table)", re.IGNORECASE)


class Piece(NamedTuple):
    """A block of the text below the header, ready to be parsed."""

    text: str
    line: int  # the number of its first
    lines: int
    done: float  # the share of the file, up to its end
    raw: bytes  # the text as UTF-8, or nothing where Arrow would misread it


def from_text(
    data: bytes, name: str, reading: Reading, progress: Callable[[float], None], guide: Guide | None
) -> RawTable:
    """Cuts a text file into columns, after finding its dialect and its header. A `guide` knows what to expect."""
    check_lines(data, name)
    texts = text_blocks(data, name, reading.encoding or "utf-8", keep_returns=reading.rules >= 3)
    opening = next(texts, ("", 1.0))
    first = with_line_feeds(opening[0])
    if _MARKUP.match(first):
        raise InputError(f"'{name}' holds XML or HTML, not rows of cells. Save it as CSV.")
    dialect = sniff(first, name, reading)

    incidents: list[Incident] = []
    line, start = 1, 0
    if declared := SEPARATOR_LINE.match(first):
        incidents.append(Incident("Skipped {} that names the separator", "line", 1))
        line, start = 2, declared.end()
    if guide is not None:
        dialect = _guided(first[start:], line, name, reading=reading, sniffed=dialect, guide=guide)
    texts = chain([opening], texts)
    if reading.rules >= 3:
        texts = whole_rows(texts, dialect)
    first, share = next(texts)
    first = first[start:]
    head = _head(first, line, dialect, reading)
    layout = find_layout(head, name, reading) if guide is None else guide.layout(head, name, reading)[0]
    reading = replace(reading, separator=dialect.separator, header_row=layout.header_line)
    incidents += layout.incidents

    blocks: list[Block] = []
    count, measured = 0, frozenset[int]()
    with ThreadPoolExecutor(1) as pool:
        pieces = _pieces(chain([(first, share)], texts), line, dialect, layout)
        piece = next(pieces, None)
        while piece:
            # The last block stays text, since that is where totals and footers are.
            measured = measured if piece.done < 1 else frozenset()
            # Arrow releases the interpreter lock, so the next piece is decoded meanwhile.
            parsing = pool.submit(_regular_block, piece, dialect, layout.width, measured)
            coming = next(pieces, None)
            if (block := parsing.result()) is None and measured:
                block, measured = _regular_block(piece, dialect, layout.width, frozenset()), frozenset()
            if block and not blocks and piece.done < 1 and guide is None:
                measured = measured_columns(block.columns, reading)
            rows = _rows(piece.text, piece.line, dialect, width=layout.width, incidents=incidents, reading=reading)
            blocks.append(block or pack(rows, layout, reading, incidents))
            count += len(blocks[-1].lines)
            check_shape(name, rows=count - SLACK_LINES, columns=layout.width - 1)
            progress(piece.done)
            piece = coming
    parsed = any(block.parsed for block in blocks)
    body, lines = sweep(blocks, layout, name, reading=reading, incidents=incidents)

    notes = dialect.notes if guide is None or layout.width > 1 else []
    if layout.width == 1 and not dialect.one_column and guide is None:
        notes.append("Found only one column. If there are more, set the separator.")
    decimal: DecimalMark | None = "." if parsed else None
    return RawTable(
        layout.names,
        body,
        reading,
        notes=tuple(notes),
        incidents=incidents,
        lines=lines,
        typed_decimal=decimal,
        declared=layout.declared,
    )


def _head(text: str, line: int, dialect: Dialect, reading: Reading) -> list[Row]:
    """The first rows of a text. They are split twice, since judging a stray quote takes the table's width."""
    width = usual_width(
        take_head(_rows(text, line, dialect, width=None, incidents=[], reading=reading), header_row=None)
    )
    return take_head(_rows(text, line, dialect, width=width, incidents=[], reading=reading), reading.header_row)


def _guided(text: str, line: int, name: str, reading: Reading, sniffed: Dialect, guide: Guide) -> Dialect:
    """The dialect in which the file best fits the expected columns. A tie goes to the training file's separator."""
    separators = [reading.separator] if reading.separator else [guide.separator or sniffed.separator, *SEPARATORS]
    dialects = [sniff(text, name, replace(reading, separator=mark)) for mark in dict.fromkeys(separators)]
    # A few sentences can pass for labels with texts, and one column has no separator at all.
    dialects += [sniffed, *(replace(each, label_first=not each.label_first) for each in dialects)]
    fits: dict[Dialect, float] = {}
    for dialect in dict.fromkeys(dialects):
        with suppress(InputError):
            fits[dialect] = guide.layout(_head(text, line, dialect, reading), name, reading)[1]
    return max(fits, key=fits.__getitem__, default=sniffed)


def _pieces(texts: Iterable[tuple[str, float]], line: int, dialect: Dialect, layout: Layout) -> Iterator[Piece]:
    """The text below the header."""
    for text, done in texts:
        if (above := layout.first_line - line) > 0:
            text, line = "".join(text.split("\n", above)[above:]), layout.first_line
        lines = occurrences(text, "\n")
        # On a few wide lines, Arrow's cost for each column would outweigh its speed.
        worthwhile = layout.width <= WIDE or lines >= FEWEST_WIDE_LINES
        yield Piece(text, line, lines, done=done, raw=_for_arrow(text, dialect) if worthwhile else b"")
        line += lines


def _for_arrow(text: str, dialect: Dialect) -> bytes:
    """The text as bytes for Arrow's parser; empty if that parser would misread it."""
    if "\r" in text or not dialect.delimiter.isascii() or dialect.padded_quotes or dialect.needs_tidying:
        return b""
    if dialect.separator == " " and (text[:1] == " " or any(gap in text for gap in ("  ", "\t", "\n ", " \n"))):
        return b""
    raw = text.encode()
    return raw if dialect.quote not in text or quotes_are_plain(raw, dialect) else b""


def _regular_block(piece: Piece, dialect: Dialect, width: int, measured: frozenset[int]) -> Block | None:
    """The block, if each of its lines is plainly one row of `width` cells, with a number in each `measured` one."""
    if not piece.raw:
        return None
    names = [str(index) for index in range(width)]
    types = {title: pa.float64() if index in measured else pa.string() for index, title in enumerate(names)}
    try:
        table = pa.csv.read_csv(
            pa.py_buffer(piece.raw),
            pa.csv.ReadOptions(column_names=names, block_size=max(2**20, 2**10 * width)),
            pa.csv.ParseOptions(delimiter=dialect.delimiter, quote_char=dialect.quote, ignore_empty_lines=False),
            pa.csv.ConvertOptions(column_types=types, null_values=[], check_utf8=False),
        )
    except pa.ArrowInvalid:
        return None
    columns = table.columns
    if table.num_rows != piece.lines or (measured and not plainly_data(columns)):
        return None
    if not all(np.isfinite(columns[index].to_numpy()).all() for index in measured):
        return None
    return Block(piece.line + np.arange(piece.lines), columns, parsed=bool(measured))


def _rows(
    text: str, line: int, dialect: Dialect, width: int | None, incidents: list[Incident], reading: Reading
) -> Iterator[Row]:
    """The rows of a block. A stray quote affects its own line only."""
    written = text.split("\n")[:-1]
    lines = list(map(dialect.tidy, written))
    start = end = 0
    is_valid = cache(lambda: reading.rules >= 3 and dialect.parses(text))

    def from_start() -> Iterator[str]:
        nonlocal end
        while end < len(lines):
            end += 1
            yield lines[end - 1] + "\n"

    reader = dialect.reader(from_start(), strict=True)
    while start < len(lines):
        try:
            cells: list[str] | None = next(reader)
        except csv.Error:
            cells = None
        # A row of several lines is beyond doubt if it has the table's width, in a text with no stray quote.
        in_doubt = cells is not None and end - start > 1 and not (len(cells) == width and is_valid())
        if cells is None or (in_doubt and _swallows_rows(cells, lines[start:end], dialect, width)):
            cells, end = _split_alone(lines[start], dialect, width), start + 1
            if any(dialect.quote in cell for cell in cells):
                incidents.append(Incident("Read stray quotes as plain text in {}", "line", line + start))
            reader = dialect.reader(from_start(), strict=True)
        if dialect.spans and len(cells) != len(dialect.spans) and (placed := place(written[start], dialect.spans)):
            cells = placed
            incidents.append(Incident("Placed cells by their alignment in {}", "line", line + start))
        yield Row(line + start, cells)
        start = end


def _swallows_rows(cells: list[str], lines: list[str], dialect: Dialect, width: int | None) -> bool:
    """Whether a quoted cell that spans these lines is really two stray quotes with whole rows between them."""
    if width is None or width == 1:
        return False
    whole = [len(_split_alone(line, dialect, width)) == width for line in lines]
    return all(whole) or (whole[0] and len(cells) != width)


def _split_alone(line: str, dialect: Dialect, width: int | None) -> list[str]:
    """One line's cells, where quotes count only if they enclose a whole cell."""
    quote, mark = re.escape(dialect.quote), re.escape(dialect.delimiter)
    padding = "" if dialect.delimiter == " " else " *"
    enclosed = rf"{padding}{quote}((?:[^{quote}]|{quote}{quote})*){quote}{padding}(?:{mark}|$)"
    found = re.finditer(rf"{enclosed}|([^{mark}]*){mark}", line + dialect.delimiter)
    cells = [match[2] if match[1] is None else match[1].replace(dialect.quote * 2, dialect.quote) for match in found]
    if dialect.delimiter == " ":
        cells = list(filter(None, cells))
    if width is not None and len(cells) != width:
        lenient = next(dialect.reader([with_line_feeds(line).replace("\n", " ")]), [])
        return lenient if len(lenient) == width else cells
    return cells
