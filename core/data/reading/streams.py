"""Measures a file as its bytes go by, so that one which is past a limit is refused before it is held in memory."""

import codecs
from collections.abc import Iterable
from itertools import chain

import numpy as np

from .json_tables import is_json
from .limits import SLACK_LINES, check_bytes, check_cells, check_shape

_SEPARATORS = b",;\t|"
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}[],'))
TABLE_DEPTH = 2  # a table's rows are members of the document, or of one of its members


def check_chunks(chunks: Iterable[bytes], name: str) -> int:
    """The size of a stream, which is refused as soon as it has too many bytes, or plainly too many rows or cells."""
    chunks = iter(chunks)
    first, size = next(chunks, b""), 0
    encoding = next((each for each in ("utf-8", "utf-16-le", "utf-16-be") if is_json(first, each)), None)
    count = _JsonCount(encoding) if encoding else _LineCount()
    for chunk in chain([first], chunks):
        size += len(chunk)
        check_bytes(size, name)
        count.add(chunk)
        check_shape(name, rows=count.rows)
        check_cells(name, count.cells)
    return size


class _LineCount:
    """The least that delimited text holds. Chunks with quotes are left to the parser, which counts as it goes."""

    def __init__(self) -> None:
        self.rows, self.cells = -SLACK_LINES, 0
        self._marks = np.zeros(len(_SEPARATORS), int)

    def add(self, chunk: bytes) -> None:
        if b'"' not in chunk:
            codes = np.frombuffer(chunk, np.uint8)
            self.rows += int(np.count_nonzero(codes == ord("\n")))
            self._marks += [np.count_nonzero(codes == mark) if mark in chunk else 0 for mark in _SEPARATORS]
            self.cells = int(self._marks.max())


class _JsonCount:
    """The least that JSON holds, judged by the brackets and commas outside its strings."""

    def __init__(self, encoding: str) -> None:
        self.rows = self.cells = 0
        self._decoder = None if encoding == "utf-8" else codecs.getincrementaldecoder(encoding)("replace")
        self._documents = self._depth = self._quotes = 0
        self._commas = dict.fromkeys(range(1, TABLE_DEPTH + 1), 0)  # in the list or object that is open at each depth
        self._escape = b""  # a backslash that ended the last chunk

    def add(self, chunk: bytes) -> None:
        if self._decoder:
            chunk = self._decoder.decode(chunk).encode()
        chunk = (self._escape + chunk).replace(b"\\\\", b"").replace(b'\\"', b"")
        self._escape = b"\\" if chunk.endswith(b"\\") else b""
        marks = np.frombuffer(chunk.translate(None, _NOT_STRUCTURE), np.uint8)
        quotes = marks == ord('"')
        marks = marks[~quotes & (np.logical_xor.accumulate(quotes) == bool(self._quotes % 2))]
        self._quotes += int(np.count_nonzero(quotes))
        if not len(marks):
            return
        commas, opens = marks == ord(","), (marks == ord("{")) | (marks == ord("["))
        closes = ~commas & ~opens
        depths = self._depth + np.cumsum(opens.view(np.int8) - closes.view(np.int8), dtype=np.int32)
        self._depth = int(depths[-1])
        self._documents += int(np.count_nonzero(closes & (depths == 0)))
        self.cells += int(np.count_nonzero(commas))
        self.rows = max(self.rows, self._documents)
        for depth, so_far in self._commas.items():
            starts = np.flatnonzero(events := opens[~closes & (depths == depth)])
            runs = np.diff(starts, prepend=-1 - so_far, append=len(events)) - 1
            self.rows, self._commas[depth] = max(self.rows, int(runs.max())), int(runs[-1])
