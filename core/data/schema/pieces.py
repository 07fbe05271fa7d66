"""Cuts a large file of new rows into many small ones, so that it can be answered in little memory.

Delimited text, gzipped or not, and Parquet are cut up. Other formats cannot be, and are one piece.
"""

import contextlib
import gzip
import io
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from ...errors import InputError
from ..reading import split
from ..reading.archives import GZIP, undamaged
from ..reading.limits import LONGEST_CELL, MAX_BYTES, check_line
from ..sources import File
from ..table import GUESS, Reading
from .fields import Schema
from .matching import SchemaGuide

PIECE_BYTES, PIECE_CELLS = 2**21, 400_000


@dataclass(frozen=True, eq=False)
class Piece:
    """A part of a large file, which can be read as a file of its own."""

    file: File
    reading: Reading = GUESS
    lines_before: int = 0  # of rows, in the earlier pieces
    done: float = 1.0  # the share of the whole file, up to its end
    alone: bool = True


def pieces(schema: Schema, stream: IO[bytes], name: str) -> Iterator[Piece]:
    """Yields a file's pieces in order. A small file, or one that cannot be cut up, is a single piece."""
    size = stream.seek(0, io.SEEK_END)
    stream.seek(0)
    start = stream.read(5)
    stream.seek(0)
    if start == b"PAR1\x15":
        yield from _of_parquet(stream, name)
        return
    with undamaged(name):
        blocks = _blocks(gzip.GzipFile(fileobj=stream) if start.startswith(GZIP) else stream, name)
        first, second = next(blocks, b""), next(blocks, None)
        if second is not None and (found := _head(schema, File(name, first))):
            head, reading = found
            lines = 0
            for block in chain([first[len(head) :], second], blocks):
                yield Piece(
                    File(name, head + block), reading, lines_before=lines, done=stream.tell() / size, alone=False
                )
                lines += block.count(b"\n")
            return
    stream.seek(0)
    yield Piece(File(name, stream.read(MAX_BYTES + 1)))


def _blocks(stream: IO[bytes] | gzip.GzipFile, name: str) -> Iterator[bytes]:
    """Yields a stream in blocks. Each ends at the end of a line, and outside quotes unless a quote is never closed."""
    while block := stream.read(PIECE_BYTES):
        parts, quotes, extra = [block], block.count(b'"'), 0
        while (quotes % 2 or not parts[-1].endswith(b"\n")) and extra < LONGEST_CELL:
            if not (line := stream.readline(LONGEST_CELL)):
                break
            parts.append(line)
            quotes, extra = quotes + line.count(b'"'), extra + len(line)
        if b"\n" in block:  # or else it is no file of such lines
            check_line(0 if parts[-1].endswith(b"\n") else len(parts[-1]) + 1, name)
        yield b"".join(parts)


def _head(schema: Schema, first: File) -> tuple[bytes, Reading] | None:
    """The lines above the rows, which every piece then starts with. None unless it is delimited text."""
    if b"\0" in first.data or not first.data.endswith(b"\n"):
        return None
    with contextlib.suppress(InputError):
        raw = split(first.data, first.name, Reading(rules=schema.rules), SchemaGuide(schema))
        if raw.lines is not None and raw.reading.separator is not None:
            head = b"".join(each + b"\n" for each in first.data.split(b"\n", raw.first_line - 1)[:-1])
            return head, replace(GUESS, separator=raw.reading.separator, header_row=raw.reading.header_row)
    return None


def _of_parquet(stream: IO[bytes], name: str) -> Iterator[Piece]:
    """Yields a Parquet file in pieces, each a Parquet file of its own."""
    with undamaged(name):
        file = pq.ParquetFile(stream, pre_buffer=False, buffer_size=PIECE_BYTES)
        rows, at_once, done = file.metadata.num_rows, max(1, PIECE_CELLS // max(file.metadata.num_columns, 1)), 0
        if rows <= at_once:
            stream.seek(0)
            yield Piece(File(name, stream.read(MAX_BYTES + 1)))
            return
        for batch in file.iter_batches(at_once):
            pq.write_table(pa.Table.from_batches([batch]), written := io.BytesIO(), compression="none")
            done += len(batch)
            yield Piece(File(name, written.getvalue()), done=done / rows, alone=False)
