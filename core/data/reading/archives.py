"""Unpacks gzip and zip files, and chooses the table in a zip.

Contents are measured as a stream before any of them is kept, since a small file can hold gigabytes.
"""

import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from ...errors import InputError, unknown
from .limits import check_bytes
from .notes import quoted
from .streams import check_chunks

GZIP = b"\x1f\x8b"
ZIP = (b"PK\x03\x04", b"PK\x05\x06")
CHUNK = 2**20
_CLUTTER = re.compile(r"(?:^|/)(?:__MACOSX/|\.[^./]|~\$|Thumbs\.db$|desktop\.ini$)")
_COMPANION = re.compile(
    r"(?:.*[-_. ])?(?:read[-_ ]?me(?:[-_. ].*)?|(?:licen[sc]e|copying|citation|changelog|names|description)(?:\.txt)?)"
    r"|index|.*\.(?:info|md|rst|rtf|pdf|docx?|pptx?|html?|xml|json|ya?ml|png|jpe?g|gif|svg|py|r|ipynb)",
    re.IGNORECASE,
)


def gunzip(data: bytes, name: str) -> bytes:
    """The contents of a gzip file, once they are known to be within the limits."""
    with undamaged(name), gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
        size = check_chunks(chunks(stream), name)
        stream.seek(0)
        return stream.read(size)


@contextmanager
def open_zip(data: bytes, name: str) -> Iterator[ZipFile]:
    """Opens a zip, and refuses one that is damaged, locked, or packed in a way that cannot be bounded."""
    with undamaged(name), ZipFile(io.BytesIO(data)) as archive:
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError(f"'{name}' is protected by a password. Unpack it, and choose the table itself.")
        # Python unpacks the other methods with no bound on their output.
        if any(member.compress_type not in (ZIP_STORED, ZIP_DEFLATED) for member in archive.infolist()):
            raise InputError(f"'{name}' is compressed in an unusual way. Unpack it, and choose the table itself.")
        yield archive


def tables_in(data: bytes, name: str) -> tuple[str, ...]:
    """The files in a zip, without those that only come along with a table."""
    files = _files_in(data, name)
    tables = [path for path in files if not _COMPANION.fullmatch(PurePosixPath(path).name)]
    # A JSON file beside a table only describes it.
    return tuple(tables or [path for path in files if path.lower().endswith(".json")])


def choose_member(data: bytes, name: str, sheet: str | None) -> tuple[str, str | None]:
    """The file to read, and the sheet inside it. `sheet` names a file, a sheet, or both as 'book.xlsx/Sheet2'."""
    files, tables = _files_in(data, name), tables_in(data, name)
    if sheet is not None:
        for path in files:
            if sheet == path or sheet.startswith(f"{path}/"):
                return path, sheet[len(path) + 1 :] or None
        if len(named := [path for path in files if PurePosixPath(path).name.casefold() == sheet.casefold()]) == 1:
            return named[0], None
    if len(tables) == 1:
        return tables[0], sheet
    if not tables:
        held = f", only {quoted(files)}" if files else ""
        raise InputError(f"'{name}' holds no table{held}. Save the table as CSV, Excel or Parquet.")
    if sheet is not None:
        raise unknown("file", sheet, tables)
    raise InputError(
        f"'{name}' holds several files: {quoted(tables, 12)}. Set the sheet to the one with the table, or unpack it."
    )


def unzip(data: bytes, name: str, member: str) -> bytes:
    """The contents of one file in a zip, once they are known to be within the limits."""
    with open_zip(data, name) as archive:
        check_bytes(archive.getinfo(member).file_size, member)
        with archive.open(member) as stream:
            size = check_chunks(chunks(stream), member)
            stream.seek(0)
            return stream.read(size)


def chunks(stream: IO[bytes] | gzip.GzipFile) -> Iterator[bytes]:
    """A stream's bytes, a megabyte at a time."""
    return iter(partial(stream.read, CHUNK), b"")


def _files_in(data: bytes, name: str) -> list[str]:
    """The paths in a zip, without folders and the files that operating systems add."""
    with open_zip(data, name) as archive:
        return [path for path in archive.namelist() if not path.endswith("/") and not _CLUTTER.search(path)]


@contextmanager
def undamaged(name: str) -> Iterator[None]:
    """Turns any failure to unpack a file into the error that calls it damaged."""
    try:
        yield
    except InputError:
        raise
    except (BadZipFile, EOFError, NotImplementedError, OSError, ValueError, zlib.error):
        raise damaged(name) from None


def damaged(name: str) -> InputError:
    """The error for a file that its format's library cannot read."""
    return InputError(f"'{name}' is damaged or incomplete. Download or save it again.")
