"""Measures a zipped workbook before it is loaded.

The reader sets memory aside for the whole rectangle around a sheet's cells, so one stray value in a far corner costs
as much as a full sheet. The size that a sheet declares is no guide: it counts cells that are merely formatted. A text
that many cells repeat is stored once, and the reader copies it into each of them.
"""

import re
from array import array
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from string import ascii_uppercase, digits
from xml.parsers import expat

from ...errors import InputError
from .archives import chunks, damaged, open_zip
from .limits import MAX_BYTES, check_bytes, check_line, check_shape, check_unpacked

CELL_BYTES = 32
MOST_CELLS = 2 * MAX_BYTES // CELL_BYTES  # more than a sheet within the limit can fill
_CELL_TAGS = ("table:table-cell", "table:covered-table-cell")
_FILLED_CELL = re.compile(rb"""r=["']([A-Z]{1,8}+\d{1,18}+)["'][^<>]*+(?<!/)>\s*+<(?!/)""")
_UNADDRESSED_CELL = re.compile(rb"""<(?:[\w.-]++:)?c(?! r="[A-Z]{1,3}+\d{1,7}+")[\s/>]""")
_SHEET_TAG = re.compile(rb"""<(/?)(?:[\w.-]++:)?(row|c|v|is)(?=[\s/>])([^<>]*+)>""")
_ADDRESS = re.compile(rb"""\sr\s*+=\s*+["']([A-Za-z]{0,8}+)(\d{1,18}+)["']""")
_SHARED_TEXT_CELL = re.compile(rb"""t=["']s["'][^<>]*+>\s*+<(?:\w++:)?v>(\d{1,9}+)<""")


def check_extents(data: bytes, name: str) -> None:
    """Refuses a zipped workbook whose XML, whose texts, or the rectangle around any sheet's cells, is past a limit."""
    with open_zip(data, name) as archive:
        check_bytes(sum(part.file_size for part in archive.infolist()), name)
        lengths: Sequence[int] = ()
        for part in archive.infolist():
            if part.filename.lower() == "xl/sharedstrings.xml":
                with archive.open(part) as stream:
                    lengths = _shared_text_lengths(chunks(stream))
        for part in archive.infolist():
            # Reading a part to its end also proves the size that the archive gives for it.
            with archive.open(part) as stream:
                if part.filename == "content.xml":
                    _check_open_document(chunks(stream), name)
                elif not _check_excel(_in_whole_tags(chunks(stream), name), name, lengths):
                    stream.seek(0)
                    _check_cell_by_cell(_in_whole_tags(chunks(stream), name), name)


def check_sheet(name: str, rows: int, columns: int, earlier: int = 0) -> None:
    """Refuses a sheet that spans too much. XLS and ODS load every sheet at once, so their `earlier` cells count too."""
    check_shape(name, rows=rows - 1)
    check_shape(name, columns=columns)
    if earlier + rows * columns > MOST_CELLS:
        others = ", with the sheets before it," if rows * columns <= MOST_CELLS else ""
        raise InputError(
            f"A sheet of '{name}' spans {rows:,} rows and {columns:,} columns, which{others} unpack to more than the "
            f"limit of {MAX_BYTES // 2**20} MB. Delete any stray cells far from the table, or use a sample of its rows."
        )


def _shared_text_lengths(xml: Iterable[bytes]) -> Sequence[int]:
    """The number of characters in each of the texts that an XLSX workbook's cells refer to."""
    lengths = array("i")

    def start(tag: str, attributes: dict[str, str]) -> None:
        if tag.rpartition(":")[2] == "si":
            lengths.append(0)

    def characters(text: str) -> None:
        if lengths:
            lengths[-1] += len(text)

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.CharacterDataHandler = start, characters
    with suppress(expat.ExpatError):  # the reader forgives more than this parser does
        for chunk in xml:
            parser.Parse(chunk)
    return lengths


def _in_whole_tags(xml: Iterable[bytes], name: str) -> Iterator[bytes]:
    """The same bytes, in chunks that never end inside a tag."""
    unclosed = b""
    for chunk in xml:
        chunk = unclosed + chunk
        last = chunk.rfind(b"<")
        end = last if last > chunk.rfind(b">") else len(chunk)
        unclosed = chunk[end:]
        check_line(len(unclosed), name)
        yield chunk[:end]


def _check_excel(xml: Iterable[bytes], name: str, lengths: Sequence[int]) -> bool:
    """Measures one part of an XLSX workbook, whose shared texts have these lengths.

    It goes by the cells' addresses, which is quick, and returns whether every cell opens with one.
    """
    rows = columns = characters = 0
    tail, all_addressed = b"", True
    for chunk in xml:
        all_addressed = all_addressed and not _UNADDRESSED_CELL.search(chunk)
        if cells := _FILLED_CELL.findall(tail + chunk):
            addresses = b" ".join(cells)
            letters = set(addresses.translate(None, digits.encode()).split())
            numbers = set(addresses.translate(None, ascii_uppercase.encode()).split())
            rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
            check_sheet(name, rows, columns)
        shared = map(int, _SHARED_TEXT_CELL.findall(chunk))
        characters += sum(lengths[index] for index in shared if index < len(lengths))
        check_unpacked(characters, name)
        tail = chunk[-200:]
    return all_addressed


def _check_cell_by_cell(xml: Iterable[bytes], name: str) -> None:
    """Measures an XLSX sheet in which a row or a cell may have no address, and then follows the one before it."""
    row, column = 1, 0
    cell_row = rows = columns = 0
    for chunk in xml:
        for closing, tag, attributes in _SHEET_TAG.findall(chunk):
            address = _ADDRESS.search(attributes) if attributes else None
            if tag == b"row":
                row = int(address[2]) if address else row
                if closing or attributes.endswith(b"/"):
                    row, column = row + 1, 0
            elif closing:
                continue
            elif tag == b"c":
                cell_row, column = (
                    (int(address[2]), _column_number(address[1].upper())) if address else (row, column + 1)
                )
            else:
                rows, columns = max(rows, cell_row), max(columns, column)
        check_sheet(name, rows, columns)


def _column_number(letters: bytes) -> int:
    """The number of a spreadsheet's column from its letters, so that A is 1 and AA is 27."""
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


def _check_open_document(xml: Iterable[bytes], name: str) -> None:
    """Measures the sheets of an OpenDocument workbook.

    Here cells have no addresses, and one element may stand for any number of equal rows or cells.
    """
    row = column = widest = last_filled = earlier = characters = 0
    row_copies = cell_copies = 1
    in_cell = False

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest, last_filled, earlier, row_copies, cell_copies, in_cell
        if tag == "table:table":
            earlier += last_filled * widest
            row = widest = last_filled = 0
        elif tag == "table:table-row":
            row_copies = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + row_copies, 0
        elif tag in _CELL_TAGS:
            cell_copies = int(attributes.get("table:number-columns-repeated", 1))
            column += cell_copies
            if in_cell := "office:value-type" in attributes:
                widest, last_filled = max(widest, column), row
                check_sheet(name, rows=row, columns=widest, earlier=earlier)

    def count(text: str) -> None:
        nonlocal characters
        characters += len(text) * row_copies * cell_copies if in_cell else 0
        check_unpacked(characters, name)

    def end(tag: str) -> None:
        nonlocal in_cell
        in_cell = in_cell and tag not in _CELL_TAGS

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.CharacterDataHandler = start, end, count
    try:
        for chunk in xml:
            parser.Parse(chunk)
    except expat.ExpatError:
        if row:  # otherwise it may be encrypted, which the reader can tell
            raise damaged(name) from None
