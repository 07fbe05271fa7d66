"""A workbook that would unpack past a limit is refused before its reader opens it."""

import io
import struct
import zipfile

import pandas as pd
import pytest

from boundarylab.core import InputError, read_table
from boundarylab.core.data.reading import archives, workbooks

END_OF_CHAIN, FREE = 0xFFFFFFFE, 0xFFFFFFFF
LONG = "x" * 30_000
TABLE = {(0, 0): "size", (0, 1): "kind", (1, 0): 1.5, (1, 1): "tea", (2, 0): 2.5, (2, 1): "milk"}


def record(kind, body=b""):
    return struct.pack("<HH", kind, len(body)) + body


def shared_texts(texts):
    """Each text opens a record of its own, and runs on into the next after 4,000 characters."""
    records = record(0x00FC, struct.pack("<II", len(texts), len(texts)))
    for text in texts:
        for at in range(0, len(text), 4000):
            opening = b"" if at else struct.pack("<H", len(text))
            records += record(0x003C, opening + b"\1" + text[at : at + 4000].encode("utf-16-le"))
    return records


def xls(*sheets):
    """A workbook of sheets, each a mapping from row and column to a text, a number, or None for a formatted blank."""
    texts = sorted({value for sheet in sheets for value in sheet.values() if isinstance(value, str)})

    def cell(place, value):
        address = struct.pack("<HHH", *place, 0)
        if isinstance(value, str):
            return record(0x00FD, address + struct.pack("<I", texts.index(value)))
        return record(0x0201, address) if value is None else record(0x0203, address + struct.pack("<d", value))

    def part(kind, body):
        return record(0x0809, struct.pack("<HH12x", 0x0600, kind)) + body + record(0x000A)

    def opening(starts):
        entries = (struct.pack("<IHBB", start, 0, 2, 0) + b"S%d" % at for at, start in enumerate(starts))
        return part(0x0005, b"".join(record(0x0085, entry) for entry in entries) + shared_texts(texts))

    parts = [part(0x0010, b"".join(cell(*item) for item in sorted(sheet.items()))) for sheet in sheets]
    first = len(opening([0] * len(sheets)))
    return compound(opening([first + sum(map(len, parts[:at])) for at in range(len(parts))]) + b"".join(parts))


def compound(stream):
    """A compound file whose one stream has its sectors in reverse order, so that only its table can join them.

    A stream of under 4,096 bytes lies inside the root's stream, in small sectors that have a table of their own.
    """
    length, count, small = len(stream), len(stream) // 512 + 1, len(stream) < 4096
    stream, tables = stream.ljust(512 * count, b"\0"), count // 125 + 1
    table = [END_OF_CHAIN, *range(count - 1), END_OF_CHAIN, END_OF_CHAIN, *[0xFFFFFFFD] * tables]

    def numbers(values, room):
        return struct.pack(f"<{room}I", *values, *[FREE] * (room - len(values)))

    def entry(title, kind, child, start, size):
        fields = (title.encode("utf-16-le"), 2 * len(title) + 2, kind, 1, FREE, FREE, child, start, size)
        return struct.pack("<64sHBBIII36xIQ", *fields)

    header = workbooks.OLE + struct.pack("<16x5H10x2I4x", 0x3E, 3, 0xFFFE, 9, 6, tables, count)
    header += struct.pack("<5I", 4096, count + 1, 1, END_OF_CHAIN, 0)
    header += numbers(range(count + 2, count + 2 + tables), 109)
    body = b"".join(stream[512 * at :][:512] for at in reversed(range(count)))
    root = entry("Root Entry", 5, 1, *((count - 1, len(stream)) if small else (END_OF_CHAIN, 0)))
    directory = root + entry("Workbook", 2, FREE, 0 if small else count - 1, length)
    directory += struct.pack("<68x3I48x", FREE, FREE, FREE) * 2
    small_table = [*range(1, -(-length // 64)), END_OF_CHAIN] if small else []
    return header + body + directory + numbers(small_table, 128) + numbers(table, 128 * tables)


def zipped(parts):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, text in parts.items():
            archive.writestr(path, text)
    return buffer.getvalue()


def xlsx_of_one_text(rows):
    cells = "".join(f'<row><c r="A{row}" t="s"><v>1</v></c></row>' for row in range(1, rows + 1))
    texts = f"<sst><si><t>a</t></si><si><t>{LONG}</t></si></sst>"
    return zipped({"xl/workbook.xml": "", "xl/worksheets/sheet1.xml": cells, "xl/sharedStrings.xml": texts})


def xlsx_with(rows):
    """A whole workbook, whose one sheet has this XML for its rows."""
    pd.DataFrame().to_excel(buffer := io.BytesIO())
    with zipfile.ZipFile(buffer) as archive:
        parts = {path: archive.read(path) for path in archive.namelist()}
    return zipped(parts | {"xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{rows}</sheetData></worksheet>"})


def ods(sheets, rows, columns, text):
    cell = f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="string">'
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}<text:p>{text}</text:p></table:table-cell>'
    body = f"<table:table>{row}</table:table-row></table:table>" * sheets
    return zipped({"mimetype": "", "content.xml": f"<office:document-content>{body}</office:document-content>"})


@pytest.fixture
def unopened(monkeypatch):
    """Makes any attempt to open a workbook fail."""
    monkeypatch.setattr(workbooks, "CalamineWorkbook", None)


@pytest.mark.parametrize("blanks", [1, 500])
def test_an_xls_workbook_is_read_however_far_its_formatting_reaches(blanks):
    formatted = TABLE | {(65_535 - at, 255): None for at in range(blanks)}
    frame = read_table(xls(formatted, formatted, formatted))
    assert frame.to_dict("list") == {"size": [1.5, 2.5], "kind": ["tea", "milk"]}


@pytest.mark.usefixtures("unopened")
@pytest.mark.parametrize(
    "build", [lambda: xls(*[TABLE | {(65_535, 255): 1.0}] * 3), lambda: ods(3, 65_536, 256, "a")], ids=["xls", "ods"]
)
def test_sheets_that_are_loaded_together_are_measured_together(build):
    with pytest.raises(InputError, match="65,536 rows and 256 columns, which, with the sheets before it, unpack"):
        read_table(build())


@pytest.mark.usefixtures("unopened")
@pytest.mark.parametrize(
    "build",
    [
        lambda: xls({(row, 0): LONG for row in range(20_000)} | {(0, 1): "a" * 9000}),
        lambda: xlsx_of_one_text(20_000),
        lambda: ods(1, 10_000, 2, LONG),
    ],
    ids=["xls", "xlsx", "ods"],
)
def test_a_text_that_is_stored_once_counts_for_each_cell_that_holds_it(build):
    with pytest.raises(InputError, match="unpacks to more than the limit of 500 MB"):
        read_table(build())


ONE = "<c><v>1</v></c>"


@pytest.mark.usefixtures("unopened")
@pytest.mark.parametrize(
    "rows",
    [
        f"<row>{ONE * 6000}</row>" + f"<row>{ONE}</row>" * 5999,
        f'<row>{"<c/>" * 5999}{ONE}</row>{"<row/>" * 5998}<row><c t="inlineStr"><is><t>a</t></is></c></row>',
        f'<row><c r="HVS1"/>{ONE}</row><row r="6000">{ONE}</row>',
        '<x:row><x:c s="0" r = "hvt6000"><x:v>1</x:v></x:c></x:row>',
    ],
    ids=["no addresses", "blanks between", "some addresses", "an unusual spelling"],
)
def test_cells_without_addresses_meet_the_limit_on_a_sheets_size(rows, monkeypatch):
    monkeypatch.setattr(archives, "CHUNK", 37)
    with pytest.raises(InputError, match=r"spans (5,\d{3}|6,000) rows and 6,000 columns"):
        read_table(xlsx_with(rows))


def test_a_sheet_without_addresses_is_read_however_far_its_blanks_reach():
    rows = "".join(f"<row><c><v>{at}.5</v></c><c><v>{at % 2}</v></c></row>" for at in range(5))
    frame = read_table(xlsx_with(f'{rows}<row r="900000">{"<c/>" * 6000}</row>'), header_row=0)
    assert frame.to_numpy().tolist() == [[at + 0.5, at % 2] for at in range(5)]


def test_an_xls_workbook_whose_sectors_run_in_a_circle_is_damaged():
    data = xls(TABLE | {(3, 1): "a" * 3000})
    with pytest.raises(InputError, match="damaged"):
        read_table(data[:-512] + struct.pack("<I", 1) + data[-508:])
