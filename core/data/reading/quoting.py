"""Finds where the quoted cells of delimited text begin and end, as a strict CSV parser sees them."""

import re
from collections.abc import Iterator

import numpy as np

from .decoding import with_line_feeds
from .dialect import Dialect
from .limits import LONGEST_CELL


def quotes_are_plain(raw: bytes, dialect: Dialect) -> bool:
    """Whether quotes come in pairs that open at the start of a cell and close at its end. Arrow does not check."""
    codes = np.frombuffer(raw, np.uint8)
    quotes = np.flatnonzero(codes == ord(dialect.quote))
    neighbours = np.concatenate([codes[quotes[::2] - 1], codes[quotes[1::2] + 1]])
    edges = [ord(mark) for mark in (dialect.delimiter, dialect.quote, "\n", "\r")]
    return len(quotes) % 2 == 0 and bool(np.isin(neighbours, edges).all())


def whole_rows(blocks: Iterator[tuple[str, float]], dialect: Dialect) -> Iterator[tuple[str, float]]:
    """The blocks of a file, joined wherever one would end inside a cell.

    Each row then ends with a line feed, while the line breaks inside a cell stay as they were written.
    """
    for text, done in blocks:
        while _ends_inside_a_cell(text, dialect) and (more := next(blocks, None)):
            text, done = text + more[0], more[1]
        if "\r" in text:
            text = _with_cells_kept(text, dialect) if _cells_hold_returns(text, dialect) else with_line_feeds(text)
        yield text if text.endswith("\n") else text + "\n", done


def _protected(dialect: Dialect) -> str:
    """The pattern of a stretch in which a line break ends no row: a quoted cell, or an escaped character."""
    opening = rf'"(?<![^{re.escape(dialect.delimiter)}\r\n]")'
    if dialect.escaped:
        return rf'{opening}(?:[^"\\]++|\\[\s\S]|"")*+"|\\[\s\S]'
    return rf'{opening}(?:[^"]++|"")*+"'


def _ends_inside_a_cell(text: str, dialect: Dialect) -> bool:
    """Whether a quote is still open at the end of the text. One that opened too long ago is a stray."""
    if dialect.escaped and text.endswith(("\\\n", "\\\r")):
        return True
    if '"' not in text or (not dialect.escaped and quotes_are_plain(text.encode(), dialect)):
        return False
    inside_unquoted = rf'(?<=[^{re.escape(dialect.delimiter)}\r\n])"'
    closed = re.match(rf'(?:[^"\\]++|{_protected(dialect)}|{inside_unquoted}|\\)*+', text)
    return closed is not None and 0 < len(text) - closed.end() < LONGEST_CELL


def _cells_hold_returns(text: str, dialect: Dialect) -> bool:
    """Whether the text is validly quoted, and may have a carriage return inside a cell."""
    if dialect.escaped:
        return True
    if '"' not in text or dialect.quote != '"' or dialect.needs_tidying or dialect.separator == " ":
        return False
    if not quotes_are_plain(raw := text.encode(), dialect):
        return dialect.parses(with_line_feeds(text))
    codes = np.frombuffer(raw, np.uint8)
    quotes_before = np.searchsorted(np.flatnonzero(codes == ord('"')), np.flatnonzero(codes == ord("\r")))
    return bool((quotes_before % 2).any())


def _with_cells_kept(text: str, dialect: Dialect) -> str:
    """The text with a line feed at the end of each row, and the line breaks inside cells as they were."""
    return re.sub(rf"({_protected(dialect)})|\r\n?", lambda found: found[1] or "\n", text)
