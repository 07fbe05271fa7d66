"""Hands a file to the reader for its format, which is judged by its first bytes and never by its name."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...errors import InputError
from ..table import GUESS, Reading, Table
from . import archives, workbooks
from .arff import from_arff, is_arff
from .assembly import assemble
from .decoding import LEGACY, WESTERN, choose_encoding, encoding_notes
from .delimited import from_text
from .guide import Guide
from .json_tables import from_json, is_json
from .libsvm import from_libsvm, is_libsvm
from .limits import LONGEST_CELL, check_bytes, check_line, check_shape
from .parquet import from_parquet, is_parquet
from .raw import RawTable
from .repair import check_unreadable
from .statistical import from_statistical, is_statistical
from .streams import check_chunks

Progress = Callable[[float], None]

SPLITTING_SHARE = 0.6
MOST_WRAPPINGS = 2
_FOREIGN = {
    "a PDF document": rb"%PDF-",
    "an image": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|RIFF.{4}WEBP",
    "a kind of archive that cannot be opened here": (
        rb"7z\xbc\xaf|Rar!\x1a|\xfd7zXZ|BZh\d1AY|\x28\xb5\x2f\xfd|.{257}ustar(?:\0|  \0)"
    ),
    "a SAS file": rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB(?:RARY|V8  ) HEADER RECORD",
    "a database": rb"SQLite format 3\0",
    "another program's data file": rb"\x89HDF|\x93NUMPY|ARROW1\0|MATLAB \d\.\d MAT|RD[AX][23]\n",
}


def read(data: bytes, name: str, reading: Reading = GUESS, progress: Progress | None = None) -> Table:
    """The table in a file, or an InputError. `progress` is called with a share that rises to 1."""
    report = progress or (lambda share: None)
    raw = split(data, name, reading, progress=lambda share: report(SPLITTING_SHARE * share))
    check_unreadable(raw, name, reading)
    return assemble(raw, lambda share: report(SPLITTING_SHARE + (1 - SPLITTING_SHARE) * share))


def split(
    data: bytes, name: str, reading: Reading, guide: Guide | None = None, progress: Progress = lambda share: None
) -> RawTable:
    """Cuts a file of any format into cells, which stay as the file spells them."""
    if (reading.header_row or 0) < 0:
        raise InputError(f"The header row is counted from 1, or is 0 for none; got {reading.header_row}.")
    raw = _split(data, name, reading, guide=guide, progress=progress, wrappings=MOST_WRAPPINGS)
    check_shape(name, raw.rows, len(raw.columns) - 1)  # a separator at the end of each line makes an empty one
    for cells in raw.columns:
        if not isinstance(cells, np.ndarray) and cells.type == pa.string() and cells.nbytes > LONGEST_CELL:
            check_line(pc.max(pc.binary_length(cells)).as_py() or 0, name)
    return raw


def sheets_in(data: bytes, name: str) -> tuple[str, ...]:
    """What `Reading.sheet` may name, for offering a choice when the file could not be read without one."""
    with suppress(InputError):
        if workbooks.is_workbook(data, name):
            return workbooks.sheet_names(data, name)
        if data.startswith(archives.ZIP):
            return archives.tables_in(data, name)
    return ()


def _split(
    data: bytes, name: str, reading: Reading, guide: Guide | None, progress: Progress, wrappings: int
) -> RawTable:
    """Hands the bytes to their format's reader, after unpacking at most so many `wrappings` of gzip or zip."""
    check_bytes(len(data), name)
    if not data:
        raise InputError(f"'{name}' is empty. Choose a file with rows of data.")
    if workbooks.is_workbook(data, name):
        return workbooks.from_workbook(data, name, reading, progress=progress, guide=guide)
    if data.startswith((archives.GZIP, *archives.ZIP)):
        if not wrappings:
            raise InputError(f"'{name}' is an archive inside other archives. Unpack it, and choose the table itself.")
        if data.startswith(archives.GZIP):
            return _split(
                archives.gunzip(data, name), name, reading, guide=guide, progress=progress, wrappings=wrappings - 1
            )
        return _from_zip(data, name, reading, guide=guide, progress=progress, wrappings=wrappings - 1)
    for what, signature in _FOREIGN.items():
        if re.match(signature, data, re.DOTALL):
            raise InputError(f"'{name}' is {what}. Save the table as CSV, Excel or Parquet.")
    if reading.sheet is not None:
        raise InputError(f"'{name}' is not a workbook, so it has no sheet '{reading.sheet}'. Leave the sheet unset.")
    if is_parquet(data):
        return from_parquet(data, name, reading, progress)
    if is_statistical(data):
        return from_statistical(data, name, replace(reading, header_row=None))
    check_chunks((data[at : at + archives.CHUNK] for at in range(0, len(data), archives.CHUNK)), name)
    if reading.rules > 1 and reading.separator is None and is_libsvm(data):
        return from_libsvm(data, name, replace(reading, header_row=None))
    legacy = guide.encodings if guide else LEGACY
    encoding = choose_encoding(data, name, reading.encoding, legacy=[WESTERN] if reading.rules == 1 else legacy)
    reading = replace(reading, encoding=encoding)
    if is_arff(data, encoding):
        raw = from_arff(data, name, replace(reading, header_row=None), progress)
    elif is_json(data, encoding):
        raw = from_json(data, name, replace(reading, header_row=None))
    else:
        raw = from_text(data, name, reading, progress=progress, guide=guide)
    return replace(raw, notes=(*encoding_notes(data, encoding), *raw.notes))


def _from_zip(
    data: bytes, name: str, reading: Reading, guide: Guide | None, progress: Progress, wrappings: int
) -> RawTable:
    """Cuts the chosen file of a zip into cells, and lists the zip's other tables as sheets."""
    tables = archives.tables_in(data, name)
    member, sheet = archives.choose_member(data, name, reading.sheet)
    unzipped = archives.unzip(data, name, member)
    table = _split(unzipped, member, replace(reading, sheet=sheet), guide=guide, progress=progress, wrappings=wrappings)
    table = replace(table, notes=(f"Read '{member}' from the archive.", *table.notes))
    if tables == (member,):
        return table
    inner = [f"{member}/{each}" for each in table.sheets]
    return replace(table, sheets=(*tables, *inner), reading=replace(table.reading, sheet=reading.sheet))
