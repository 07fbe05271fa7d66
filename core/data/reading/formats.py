"""Which reader a file needs, judged by its first bytes and never by its name."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from ...errors import InputError
from ..table import GUESS, Reading, Table
from . import archives, workbooks
from .arff import from_arff, is_arff
from .decoding import choose_encoding
from .delimited import from_text
from .limits import check_bytes, check_chunks
from .parquet import from_parquet, is_parquet

Progress = Callable[[float], None]

MOST_WRAPPINGS = 2
_FOREIGN = {
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP",
    "a kind of archive that cannot be opened here": (
        rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar(?:\0|  \0)"
    ),
    "a database": rb"SQLite format 3\0",
    "another program's data file": rb"\x89HDF|\x93NUMPY|ARROW1\0|\$FL[23]@|<stata_dta>|MATLAB \d\.\d MAT|RD[AX][23]\n",
}


def read(data: bytes, name: str, reading: Reading = GUESS, progress: Progress | None = None) -> Table:
    """The table in a file, or an InputError. `progress` is called with a share that rises to 1."""
    if (reading.header_row or 0) < 0:
        raise InputError(f"The header row is counted from 1, or is 0 for none; got {reading.header_row}.")
    return _read(data, name, reading, progress or (lambda share: None), MOST_WRAPPINGS)


def sheets_in(data: bytes, name: str) -> tuple[str, ...]:
    """What `Reading.sheet` may name, for offering a choice when the file could not be read without one."""
    with suppress(InputError):
        if workbooks.is_workbook(data, name):
            return workbooks.sheet_names(data, name)
        if data.startswith(archives.ZIP):
            return archives.tables_in(data, name)
    return ()


def _read(data: bytes, name: str, reading: Reading, progress: Progress, wrappings: int) -> Table:
    check_bytes(len(data), name)
    if not data:
        raise InputError(f"'{name}' is empty. Choose a file with rows of data.")
    if workbooks.is_workbook(data, name):
        return workbooks.from_workbook(data, name, reading, progress)
    if data.startswith((archives.GZIP, *archives.ZIP)):
        if not wrappings:
            raise InputError(f"'{name}' is an archive inside other archives. Unpack it, and choose the table itself.")
        if data.startswith(archives.GZIP):
            return _read(archives.gunzip(data, name), name, reading, progress, wrappings - 1)
        return _from_zip(data, name, reading, progress, wrappings - 1)
    for what, signature in _FOREIGN.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"'{name}' is {what}. Give the table as CSV, Excel, Parquet or ARFF.")
    if reading.sheet is not None:
        raise InputError(f"'{name}' is not a workbook, so it has no sheet '{reading.sheet}'. Leave the sheet unset.")
    if is_parquet(data):
        return from_parquet(data, name, reading, progress)
    check_chunks((data[at : at + archives.CHUNK] for at in range(0, len(data), archives.CHUNK)), name)
    encoding = choose_encoding(data, name, reading.encoding)
    reader = from_arff if is_arff(data, encoding) else from_text
    table = reader(data, name, replace(reading, encoding=encoding), progress)
    if encoding.startswith("utf-8") or (encoding == "cp1252" and data.isascii()):
        return table
    return replace(table, notes=(f"Read the text as {encoding}.", *table.notes))


def _from_zip(data: bytes, name: str, reading: Reading, progress: Progress, wrappings: int) -> Table:
    tables = archives.tables_in(data, name)
    member, sheet = archives.choose_member(data, name, reading.sheet)
    table = _read(archives.unzip(data, name, member), member, replace(reading, sheet=sheet), progress, wrappings)
    table = replace(table, notes=(f"Read '{member}' from the archive.", *table.notes))
    if tables == (member,):
        return table
    inner = [f"{member}/{each}" for each in table.sheets]
    return replace(table, sheets=(*tables, *inner), reading=replace(table.reading, sheet=reading.sheet))
