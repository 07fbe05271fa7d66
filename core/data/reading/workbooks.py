"""Reads Excel and OpenDocument workbooks, and chooses the sheet that holds the data."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice

from python_calamine import (
    CalamineError,
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from ...errors import InputError, unknown
from ..table import Reading
from .archives import ZIP, damaged, open_zip
from .error_cells import error_notes
from .extents import check_extents
from .grids import from_grid
from .guide import Guide
from .notes import quoted
from .raw import RawTable
from .xls_extents import check_xls_extents

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
JUDGED_ROWS = 200
LONGEST_LABEL = 40
_ABOUT = re.compile(r"read ?me|about|notes?|info|cover|legend|.*(?:description|dictionary|codebook|metadata)", re.I)


def is_workbook(data: bytes, name: str) -> bool:
    """Whether a file is a workbook. Another kind of zipped office document is refused."""
    if not data.startswith(ZIP):
        return data.startswith(OLE)
    with open_zip(data, name) as archive:
        parts = set(archive.namelist())
    if "xl/workbook.xml" in parts or {"mimetype", "content.xml"} <= parts:
        return True
    if "[Content_Types].xml" in parts:
        raise _other_document(name)
    return False


def sheet_names(data: bytes, name: str) -> tuple[str, ...]:
    """The names of a workbook's worksheets, in order."""
    with _open(data, name) as book:
        return _worksheets(book)


def from_workbook(
    data: bytes, name: str, reading: Reading, progress: Callable[[float], None], guide: Guide | None
) -> RawTable:
    """Cuts the chosen sheet, or else the one with the most data, into columns."""
    with _open(data, name) as book:
        sheets = _worksheets(book)
        if not sheets:
            raise _other_document(name)
        sheet = _fullest(book) if reading.sheet is None else book.get_sheet_by_name(_named(reading.sheet, sheets))
    progress(0.3)
    title = name if len(sheets) == 1 else f"{name}, sheet {sheet.name}"
    table = from_grid(_rows(sheet, progress), title, replace(reading, sheet=sheet.name), guide)
    progress(1.0)
    others = [other for other in sheets if other != sheet.name]
    notes = [f"Read the sheet '{sheet.name}', and not {quoted(others, 12)}."] if others else []
    return replace(table, sheets=sheets, notes=(*notes, *error_notes(data, name, sheet.name)))


@contextmanager
def _open(data: bytes, name: str) -> Iterator[CalamineWorkbook]:
    """Opens a workbook once it is known to be within the limits. Raises InputError if it is locked or damaged."""
    locked = InputError(f"'{name}' is protected by a password. Save a copy without one.")
    if not data.startswith(OLE):
        check_extents(data, name)
    elif "EncryptedPackage".encode("utf-16-le") in data:
        raise locked
    elif not any(stream.encode("utf-16-le") in data for stream in ("Workbook\0", "WORKBOOK\0", "Book\0")):
        raise _other_document(name)
    else:
        check_xls_extents(data, name)
    try:
        with CalamineWorkbook.from_filelike(io.BytesIO(data)) as book:
            yield book
    except PasswordError:
        raise locked from None
    except BaseException as error:
        # Some damage makes the Rust reader panic, with an exception that cannot be imported.
        if isinstance(error, CalamineError | OSError) or type(error).__name__ == "PanicException":
            raise damaged(name) from None
        raise


def _other_document(name: str) -> InputError:
    return InputError(f"'{name}' is a damaged workbook, or another kind of office document. Save it as XLSX or CSV.")


def _worksheets(book: CalamineWorkbook) -> tuple[str, ...]:
    return tuple(sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet)


def _named(given: str, sheets: tuple[str, ...]) -> str:
    """The sheet that a typed name means, whatever its letter case or padding."""
    spelled = {sheet.strip().casefold(): sheet for sheet in sheets}
    if given in sheets:
        return given
    if (found := spelled.get(given.strip().casefold())) is None:
        raise unknown("sheet", given, sheets)
    return found


def _fullest(book: CalamineWorkbook) -> CalamineSheet:
    """The sheet with the most cells of data. Hidden sheets, and those named as notes, count only as a last resort."""
    hidden = {sheet.name for sheet in book.sheets_metadata if sheet.visible != SheetVisibleEnum.Visible}

    def merit(sheet: CalamineSheet) -> tuple[bool, float]:
        rows = list(islice((row for row in _rows(sheet) if any(cell != "" for cell in row)), JUDGED_ROWS))
        cells = sum(1 if len(str(cell)) <= LONGEST_LABEL else 0.2 for row in rows for cell in row if cell != "")
        likely = len(rows) > 2 and sheet.width > 1 and sheet.name not in hidden and not _ABOUT.fullmatch(sheet.name)
        return likely, cells * (sheet.height / JUDGED_ROWS if len(rows) == JUDGED_ROWS else 1)

    return max(map(book.get_sheet_by_name, _worksheets(book)), key=merit)


def _rows(sheet: CalamineSheet, progress: Callable[[float], None] = lambda share: None) -> Iterator[list]:
    """Every row from the sheet's first, so that lines are numbered as the spreadsheet shows them."""
    if sheet.end is None:
        return
    for index, row in enumerate(sheet.iter_rows()):
        if index % 5000 == 0:
            progress(0.3 + 0.6 * index / (sheet.end[0] + 1))
        yield row
