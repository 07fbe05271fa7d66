"""Measures an XLS workbook before it is loaded, from the addresses of its cells.

The reader loads every sheet as it opens the file, and sets memory aside for the whole rectangle around each one's
cells. It also copies a shared text into each cell that refers to it. The records' numbers and layouts are those of
Microsoft's specification [MS-XLS].
"""

import struct
from bisect import bisect_left
from contextlib import suppress
from itertools import accumulate

from .archives import undamaged
from .compound_files import streams_named
from .extents import check_sheet
from .limits import check_unpacked

_PAIR = struct.Struct("<HH")  # a record opens with its type and length, and a cell with its row and column
_BEGIN, _END, _PASSWORD = 0x0809, 0x000A, 0x002F
_SHARED_TEXTS, _CONTINUATION, _SHARED_TEXT_CELL = 0x00FC, 0x003C, 0x00FD
_WIDE, _PHONETIC, _RICH = 1, 4, 8  # a shared text's flags
_RUN_OF_NUMBERS = 0x00BD  # MulRk, which takes 6 bytes for each cell and 6 more
# Formula, MulRk, RString, LabelSst, Number, Label, BoolErr and RK. Cells that are merely formatted are left out.
_FILLED = frozenset({0x0006, _RUN_OF_NUMBERS, 0x00D6, _SHARED_TEXT_CELL, 0x0203, 0x0204, 0x0205, 0x027E})


def check_xls_extents(data: bytes, name: str) -> None:
    """Refuses an XLS workbook if its texts, or the rectangles around all its sheets' cells, are past a limit."""
    with undamaged(name):
        for stream in streams_named(data, ("workbook", "book")):
            _check_records(stream, name)


def _check_records(stream: bytes, name: str) -> None:
    """Measures each sheet in a workbook's records. A chart inside a sheet has a beginning and an end of its own."""
    at = depth = rows = columns = earlier = characters = 0
    lengths: list[int] = []
    while at + 2 * _PAIR.size <= len(stream):
        kind, length = _PAIR.unpack_from(stream, at)
        if kind in _FILLED:
            row, column = _PAIR.unpack_from(stream, at + _PAIR.size)
            width = column + (length // 6 - 1 if kind == _RUN_OF_NUMBERS else 1)
            if row >= rows or width > columns:
                rows, columns = max(rows, row + 1), max(columns, width)
                check_sheet(name, rows=rows, columns=columns, earlier=earlier)
            if kind == _SHARED_TEXT_CELL:
                index = int.from_bytes(stream[at + 10 : at + 14], "little")
                characters += lengths[index] if index < len(lengths) else 0
        elif kind == _SHARED_TEXTS:
            lengths = _text_lengths(_with_continuations(stream, at))
        elif kind == _PASSWORD:  # the rest is encrypted, which the reader reports
            return
        elif kind in (_BEGIN, _END):
            depth += 1 if kind == _BEGIN else -1
            if depth <= 0:
                earlier, depth, rows, columns = earlier + rows * columns, 0, 0, 0
        at += _PAIR.size + length
    check_unpacked(characters, name)


def _with_continuations(stream: bytes, at: int) -> list[bytes]:
    """The contents of the record that starts here, and of those that continue it."""
    parts: list[bytes] = []
    while at + _PAIR.size <= len(stream):
        kind, length = _PAIR.unpack_from(stream, at)
        if parts and kind != _CONTINUATION:
            break
        at += _PAIR.size + length
        parts.append(stream[at - length : at])
    return parts


def _text_lengths(parts: list[bytes]) -> list[int]:
    """The number of characters in each shared text. A text that runs on into the next part gives its flags again."""
    data, ends = b"".join(parts), list(accumulate(map(len, parts)))
    lengths, at = [], 8  # past two counts
    with suppress(IndexError, struct.error):  # whether the texts are too damaged to use is for the reader to say
        while at < len(data):
            left, flags = struct.unpack_from("<HB", data, at)
            lengths.append(left)
            at, trailing = at + 3, 0
            if flags & _RICH:
                at, trailing = at + 2, 4 * struct.unpack_from("<H", data, at)[0]
            if flags & _PHONETIC:
                at, trailing = at + 4, trailing + struct.unpack_from("<I", data, at)[0]
            while left:
                end, size = ends[bisect_left(ends, at)], 2 if flags & _WIDE else 1
                taken = min(left, (end - at) // size)
                at, left = at + size * taken, left - taken
                if left:
                    at, flags = end + 1, data[end]
            at += trailing
    return lengths
