"""Archives, workbooks, Parquet and ARFF: told by content, refused plainly, and measured before they are unpacked."""

import datetime as dt
import gzip
import io
import random
import tracemalloc
import zipfile
from contextlib import suppress
from decimal import Decimal

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boundarylab.core.data.reading import limits, read, sheets_in
from boundarylab.core.data.table import Reading
from boundarylab.core.errors import InputError

ROWS = [["size", "weight", "kind"], [1.5, 10, "café"], [2.25, 20, "tea"], [3.5, 15, "café"], [4.75, 40, "tea"]]
EXPECTED = {name: list(values) for name, *values in zip(*ROWS, strict=True)}
CSV = "".join(",".join(map(str, row)) + "\n" for row in ROWS).encode()
ARFF_HEAD = (
    "% Drinks\n@RELATION drinks\n@attribute size real\n@attribute weight INTEGER\n@attribute kind {café, tea}\n@data\n"
)
ARFF = ARFF_HEAD.encode() + CSV.split(b"\n", 1)[1]
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(600)


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def xlsx(hidden=(), cells=(), **sheets):
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
        for address, value in cells:
            sheet[address] = value
            sheet[address].number_format = "0.00"
    book.save(buffer)
    return buffer.getvalue()


def ods(rows, rows_repeated=1, cells_repeated=1):
    def cell(value):
        kind = 'value-type="string"' if isinstance(value, str) else f'value-type="float" office:value="{value}"'
        repeats = f'table:number-columns-repeated="{cells_repeated}"'
        return f"<table:table-cell {repeats} office:{kind}><text:p>{value}</text:p></table:table-cell>"

    opening = f'<table:table-row table:number-rows-repeated="{rows_repeated}">'
    body = "".join(f"{opening}{''.join(map(cell, row))}</table:table-row>" for row in rows)
    # LibreOffice pads a formatted sheet to its full size.
    body += '<table:table-row table:number-rows-repeated="1048000">'
    body += '<table:table-cell table:number-columns-repeated="16384"/></table:table-row>'
    content = f'<office:document-content><table:table table:name="Data">{body}</table:table></office:document-content>'
    mime = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped({"mimetype": mime, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def parquet(columns, **options):
    buffer = io.BytesIO()
    pq.write_table(pa.table(columns), buffer, **options)
    return buffer.getvalue()


def table_of(data, **choices):
    return read(data.encode() if isinstance(data, str) else data, "sample.csv", Reading(**choices))


def cells(data, **choices):
    frame = table_of(data, **choices).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


FORMATS = {
    "gzip": gzip.compress(CSV),
    "gzip in two members": gzip.compress(CSV[:30]) + gzip.compress(CSV[30:]),
    "zip": zipped({"d/": "", "d/t.csv": CSV, "__MACOSX/d/._t.csv": "x", "README.txt": "a b", "d/t.names": "a"}),
    "gzip in a zip": zipped({"t.csv.gz": gzip.compress(CSV)}),
    "xlsx": xlsx(Data=ROWS),
    "xlsx in a zip": zipped({"t.xlsx": xlsx(Data=ROWS)}),
    "xlsx with a formatted far corner": xlsx(Data=ROWS, cells=[("XFD1048576", None)]),
    "xlsx among other sheets": xlsx(Empty=[], Notes=ROWS * 3, Old=ROWS * 2, Data=ROWS, Key=ROWS[:3], hidden=["Old"]),
    "ods": ods(ROWS),
    "parquet": parquet(EXPECTED),
    "arff": ARFF,
    "arff in utf-16": ARFF.decode().encode("utf-16"),
    "arff with tabs": ARFF_HEAD.encode() + CSV.split(b"\n", 1)[1].replace(b",", b"\t"),
    "gzipped arff": gzip.compress(ARFF),
}


@pytest.mark.parametrize("kind", FORMATS)
def test_every_format_gives_the_same_table_whatever_its_name(kind):
    shares = []
    table = read(FORMATS[kind], "sample.csv", progress=shares.append)
    assert table.frame.to_dict("list") == EXPECTED
    assert shares == sorted(shares) and shares[-1] == 1
    assert read(FORMATS[kind], "sample.csv", table.reading).frame.equals(table.frame)


@pytest.mark.parametrize("kind", ["gzip", "zip", "xlsx", "ods", "parquet", "arff"])
def test_random_damage_gives_a_table_or_an_input_error(kind):
    rng = random.Random(0)
    for _ in range(40):
        data = bytearray(FORMATS[kind])
        data[rng.randrange(len(data))] = rng.randrange(256)
        with suppress(InputError):
            assert len(table_of(bytes(data)).frame)


def test_a_zip_of_several_tables_names_them_and_the_sheet_chooses():
    data = zipped({"d/train.csv": CSV, "d/test.csv": "a,b\n1,2\n", "book.xlsx": xlsx(A=ROWS, B=[["c"], [3]])})
    with pytest.raises(InputError, match=r"'d/train.csv', 'd/test.csv', 'book.xlsx'. Set the sheet"):
        table_of(data)
    assert sheets_in(data, "") == table_of(data, sheet="test.csv").sheets == ("d/train.csv", "d/test.csv", "book.xlsx")
    assert cells(data, sheet="d/train.csv") == cells(data, sheet="book.xlsx") == EXPECTED
    assert cells(data, sheet="book.xlsx/B") == {"c": [3]}


def test_a_sheet_is_cleared_of_titles_and_totals_by_its_own_row_numbers():
    rows = [[], ["Drinks"], [], *ROWS[:3], [], *ROWS[3:], ["Total", 85]]
    data = xlsx(About=[["Sold in May"]], Sales=[[None, *row] for row in rows])
    assert cells(data) == cells(data, sheet="sales", header_row=4) == EXPECTED
    assert table_of(data).sheets == ("About", "Sales")
    assert table_of(data).notes == (
        "Read the sheet 'Sales', and not 'About'.",
        "Skipped 3 blank lines (lines 1, 3, 7).",
        "Skipped 1 title line (line 2): 'Drinks'.",
        "Skipped 1 total row (line 10): 'Total 85'.",
    )


def test_spreadsheet_cells_keep_their_meaning():
    days = [dt.datetime(2024, 2, day) for day in (1, 2, 3)]
    table = table_of(xlsx(Data=[["day", "doors", "y"], *zip(days, [2, 4, "5+"], [0, 1, 0], strict=True)]))
    assert table.frame["day"].tolist() == days
    assert (table.labels("doors").tolist(), table.labels("y").tolist()) == (["2", "4", "5+"], ["0", "1", "0"])


def test_parquet_keeps_types_and_a_named_index_and_notes_what_it_leaves_out():
    frame = pd.DataFrame(
        {
            "day": [dt.date(2024, 2, 1), None, dt.date(2024, 2, 3)],
            "price": [Decimal("1.250"), Decimal("2.500"), None],
            "grade": pd.Categorical(["1", "2", "1"]),
            "tags": [[1], [], [2, 3]],
        },
        index=pd.MultiIndex.from_arrays([[7, 9, 8], [5, 1, 3]], names=["id", None]),
    )
    table = table_of(frame.to_parquet())
    assert {c.name: c.kind for c in table.columns} == {
        "day": "date",
        "price": "number",
        "grade": "category",
        "id": "id",
    }
    assert table.frame["price"].tolist()[:2] == [1.25, 2.5]
    assert "'tags'" in table.notes[0] and "index" in table.notes[1]


def test_arff_reads_quotes_escapes_dates_comments_and_gaps():
    text = r"""@relation 'a b'
        @attribute 'the note' string % free text
        @attribute day date "dd.MM.yyyy HH:mm"
        @attribute region{NA,
            'E, U'}
        @data
        'it\'s 5% off, today', "01.02.2024 10:30", NA % first
        % between
        "two\nlines",?,'E, U',
        ?,'03.02.2024 00:00',NA,{2}
        cut short
    """
    assert cells(text) == {
        "the note": ["it's 5% off, today", "two\nlines", None],
        "day": [dt.datetime(2024, 2, 1, 10, 30), None, dt.datetime(2024, 2, 3)],
        "region": ["NA", "E, U", "NA"],
    }
    assert table_of(text).notes[:2] == (
        "Ignored the weight of 1 row (line 10).",
        "Skipped 1 row whose cells do not match the columns (line 11): 'cut short'.",
    )


def test_sparse_arff_rows_leave_out_zeros_and_first_levels():
    found = cells(ARFF_HEAD + "{0 1.5, 2 'tea'}\n{}\n{0 ?,1 4}\n")
    assert found == {"size": [1.5, 0, None], "weight": [0, 0, 4], "kind": ["tea", "café", "café"]}


UNUSABLE = {
    "pdf": (b"%PDF-1.7\n1 0 obj\n", "PDF"),
    "png": (b"\x89PNG\r\n\x1a\n" + bytes(40), "image"),
    "tar.gz": (gzip.compress(bytes(257) + b"ustar\0" + bytes(300)), "archive"),
    "docx": (zipped({"[Content_Types].xml": "", "word/document.xml": ""}), "office document"),
    "doc": (OLE + "WordDocument".encode("utf-16-le"), "office document"),
    "encrypted workbook": (OLE + "EncryptedPackage".encode("utf-16-le"), "password"),
    "broken xls": (OLE + "Workbook\0".encode("utf-16-le"), "damaged"),
    "empty workbook": (xlsx(A=[], B=[]), "empty"),
    "empty gzip": (gzip.compress(b""), "empty"),
    "zip of no table": (zipped({"readme.md": "Hello"}), "no table, only 'readme.md'"),
    "endless wrapping": (gzip.compress(gzip.compress(gzip.compress(CSV))), "inside other archives"),
    "relational arff": (b"@relation r\n@attribute bag relational\n@data\n", "Line 2"),
    "arff with no data": (ARFF_HEAD, "no rows"),
    "arff of another width": (ARFF_HEAD + "1,2\n3,4\n", "starting with line 7"),
    **{f"cut {kind}": (FORMATS[kind][:-20], "damaged") for kind in ("gzip", "zip", "xlsx", "parquet")},
}


@pytest.mark.parametrize("kind", UNUSABLE)
def test_a_damaged_or_foreign_file_gets_one_plain_error(kind):
    data, message = UNUSABLE[kind]
    with pytest.raises(InputError, match=message):
        table_of(data)


@pytest.mark.parametrize(("kind", "message"), [("xlsx", "Did you mean 'Data'"), ("parquet", "not a workbook")])
def test_a_sheet_that_is_not_there_is_named(kind, message):
    with pytest.raises(InputError, match=message):
        table_of(FORMATS[kind], sheet="Date")


def repeated(value, rows):
    return pa.DictionaryArray.from_arrays(pa.repeat(0, rows), [value])


TOO_LARGE = {
    "gzip": (lambda: gzip.compress(b"1234567," * 2**17) * 65, "64 MB"),
    "gzip rows": (lambda: gzip.compress(b"1,2,3,4,5\n" * 100_000) * 51, "5,000,000"),
    "zip": (lambda: zipped({"t.csv": bytes(65 * 2**20)}), "64 MB"),
    "xlsx": (lambda: zipped({"xl/workbook.xml": "", "xl/sharedStrings.xml": bytes(65 * 2**20)}), "64 MB"),
    "xlsx far corner": (lambda: xlsx(Data=ROWS, cells=[("XFD1048576", 1)]), "1,048,576 rows and 16,384 columns"),
    "ods rows": (lambda: ods([[1]], rows_repeated=6_000_000), "5,000,000"),
    "ods cells": (lambda: ods([[1]], 1_000_000, 1000), "MB"),
    "parquet rows": (lambda: parquet({"a": pa.nulls(5_000_001, pa.int8())}), "5,000,000"),
    "parquet columns": (lambda: parquet(dict.fromkeys(map(str, range(25_001)), pa.array([1]))), "25,000"),
    "parquet numbers": (lambda: parquet(dict.fromkeys("abcdefghi", pa.repeat(1.0, 10**6))), "64 MB"),
    "parquet strings": (lambda: parquet({"a": repeated("x" * 10**4, 10**5)}, store_schema=False), "64 MB"),
    "sparse arff": (lambda: "@attribute a real\n" * 1000 + "@data\n" + "{}\n" * 10**5, "64 MB"),
}


@pytest.mark.parametrize("kind", TOO_LARGE)
def test_a_file_past_a_limit_is_refused_without_being_unpacked(kind, monkeypatch):
    make, message = TOO_LARGE[kind]
    data = make()
    table_of(CSV)  # the first reading loads chardet's models
    monkeypatch.setattr(limits, "MAX_BYTES", 64 * 2**20)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match=message):
            table_of(data)
        assert tracemalloc.get_traced_memory()[1] < 16 * 2**20
    finally:
        tracemalloc.stop()
