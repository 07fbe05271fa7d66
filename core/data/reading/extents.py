"""Measures a zipped workbook before it is loaded.

The reader sets memory aside for the whole rectangle around a sheet's cells, so one stray value in a far corner costs
as much as a full sheet. The size that a sheet declares is no guide: it counts cells that are merely formatted.
"""

import re
from collections.abc import Iterable
from string import ascii_uppercase, digits
from xml.parsers import expat

from ...errors import InputError
from .archives import chunks, damaged, open_zip
from .limits import MAX_BYTES, check_bytes, check_shape

CELL_BYTES = 32
MOST_CELLS = 2 * MAX_BYTES // CELL_BYTES  # more than a sheet within the limit can fill
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,8}+\d{1,18}+)["'][^<>]*+(?<!/)>\s*+<(?!/)""")


def check_extents(data: bytes, name: str) -> None:
    """Refuses a zipped workbook whose XML, or the rectangle around any sheet's cells, is past a limit."""
    with open_zip(data, name) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), name)
        for part in archive.infolist():
            # Reading a part to its end also proves the size that the archive gives for it.
            with archive.open(part) as stream:
                (_check_open_document if part.filename == "content.xml" else _check_excel)(chunks(stream), name)


def _check(name: str, rows: int, columns: int) -> None:
    check_shape(name, rows=rows - 1)
    check_shape(name, columns=columns)
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"A sheet of '{name}' spans {rows:,} rows and {columns:,} columns, which unpack to more than the limit of "
            f"{MAX_BYTES // 2**20} MB. Delete any stray cells far from the table, or use a sample of its rows."
        )


def _check_excel(xml: Iterable[bytes], name: str) -> None:
    rows = columns = 0
    tail = b""
    for chunk in xml:
        if cells := _FILLED_CELL.findall(tail + chunk):
            addresses = b" ".join(cells)
            letters = set(addresses.translate(None, digits.encode()).split())
            numbers = set(addresses.translate(None, ascii_uppercase.encode()).split())
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
            _check(name, rows, columns)
        tail = chunk[-200:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_open_document(xml: Iterable[bytes], name: str) -> None:
    """Here cells have no addresses, and one element may stand for any number of equal rows or cells."""
    row = column = widest = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest
        if tag == "table:table":
            row = widest = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag in ("table:table-cell", "table:covered-table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, column)
                _check(name, row, widest)

    parser = expat.ParserCreate()
    parser.StartElementHandler = start
    try:
        for chunk in xml:
            parser.Parse(chunk)
    except expat.ExpatError:
        if row:  # otherwise it may be encrypted, which the reader can tell
            raise damaged(name) from None
