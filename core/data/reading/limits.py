"""The largest table that is read."""

from collections.abc import Iterable

import numpy as np

from ...errors import InputError

MAX_BYTES = 500 * 2**20
MAX_ROWS = 5_000_000
MAX_COLUMNS = 25_000
SLACK_LINES = 1000  # for titles, comments and blank lines


def check_bytes(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise InputError(f"'{name}' holds more than the limit of {MAX_BYTES // 2**20} MB. Use a sample of its rows.")


def check_chunks(chunks: Iterable[bytes], name: str) -> int:
    """The size of a stream, which is refused as soon as it has too many bytes, or plainly too many rows."""
    size = lines = 0
    for chunk in chunks:
        size += len(chunk)
        check_bytes(size, name)
        if b'"' not in chunk:  # a line end between quotes is not the end of a row
            lines += int(np.count_nonzero(np.frombuffer(chunk, np.uint8) == ord("\n")))
            check_shape(name, rows=lines - SLACK_LINES)
    return size


def check_shape(name: str, rows: int = 0, columns: int = 0) -> None:
    if rows > MAX_ROWS:
        raise InputError(f"'{name}' has more rows than the limit of {MAX_ROWS:,}. Use a sample of them.")
    if columns > MAX_COLUMNS:
        raise InputError(f"'{name}' has {columns:,} columns; the limit is {MAX_COLUMNS:,}. Leave some out.")
