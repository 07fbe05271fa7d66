"""Takes a stream out of a compound file, the container of XLS, as Microsoft's specification [MS-CFB] lays it out.

The file is cut into sectors. A table gives the sector that follows each one, and a directory gives each stream's first.
"""

import struct
from collections.abc import Collection, Iterator

import numpy as np

_LAST_SECTOR = 0xFFFFFFFA  # higher numbers mark the end of a chain, or a sector that is not in use
_HEADER = struct.Struct("<30xH16xI8xI4xI4x")
_ENTRY = struct.Struct("<64sHB49xII4x")
_STREAM = 2  # the type of a directory's entry
SMALL_STREAM, SMALL_SECTOR = 4096, 64  # bytes; small streams share one stream, which has sectors of its own


def streams_named(data: bytes, names: Collection[str]) -> Iterator[bytes]:
    """The contents of each stream with one of these lower-case names. A damaged file raises ValueError."""
    if len(data) < 512:
        raise ValueError("The header is incomplete.")
    shift, directory_start, small_table_start, index_sector = _HEADER.unpack_from(data)
    if shift not in (9, 12):
        raise ValueError("The size of a sector is unknown.")
    size = 2**shift
    sectors = memoryview(data)[size:]
    table_sectors = len(data) // size // (size // 4) + 1  # enough to hold a number for each sector

    # The index lists the table's sectors. It starts in the header, and each further part names the next.
    index = _numbers(data[_HEADER.size : 512])
    while index_sector <= _LAST_SECTOR and len(index) < table_sectors:
        *listed, index_sector = _numbers(sectors[index_sector * size :][:size])
        index += listed
    table = _numbers(b"".join(sectors[at * size :][:size] for at in index[:table_sectors]))

    directory = _chain(sectors, size, table, start=directory_start)
    entries = list(_ENTRY.iter_unpack(directory[: len(directory) - len(directory) % _ENTRY.size]))
    for title, title_bytes, kind, start, length in entries:
        if kind != _STREAM or title[: title_bytes - 2].decode("utf-16-le", "replace").lower() not in names:
            continue
        if length >= SMALL_STREAM:
            yield _chain(sectors, size, table, start=start)[:length]
        else:
            shared = memoryview(_chain(sectors, size, table, start=entries[0][3]))
            small_table = _numbers(_chain(sectors, size, table, start=small_table_start))
            yield _chain(shared, SMALL_SECTOR, small_table, start=start)[:length]


def _numbers(data: bytes | memoryview) -> list[int]:
    """The 32-bit numbers in these bytes."""
    return np.frombuffer(data, "<u4", len(data) // 4).tolist()


def _chain(sectors: memoryview, size: int, table: list[int], start: int) -> bytes:
    """The contents of the sectors that follow one another from `start`."""
    parts: list[memoryview] = []
    while start < len(table):
        if len(parts) > len(sectors) // size:
            raise ValueError("A chain of sectors runs in a circle.")
        parts.append(sectors[start * size :][:size])
        start = table[start]
    return b"".join(parts)
