"""Dialects and layouts: each way of writing a small table gives the same table."""

import pytest

from boundarylab.core.data.reading import decoding, limits, read
from boundarylab.core.data.table import Reading
from boundarylab.core.errors import InputError

CLEAN = "size,weight,kind\n1.5,10,café\n2.25,20,tea\n3.5,15,café\n4.75,40,tea\n"
ROWS = CLEAN.split("\n", 1)[1]
EXPECTED = {"size": [1.5, 2.25, 3.5, 4.75], "weight": [10, 20, 15, 40], "kind": ["café", "tea", "café", "tea"]}


def table_of(text, **choices):
    return read(text if isinstance(text, bytes) else text.encode(), "sample.csv", Reading(**choices))


def cells(text, **choices):
    frame = table_of(text, **choices).frame
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


def with_line(line, at=3):
    lines = CLEAN.splitlines()
    return "\n".join([*lines[:at], line, *lines[at:]])


SAME_TABLE = {
    "semicolons": (CLEAN.replace(",", ";"), "semicolons"),
    "tabs": (CLEAN.replace(",", "\t"), "tabs"),
    "bars": (CLEAN.replace(",", "|"), "'|'"),
    "aligned": ("  " + CLEAN.replace(",", "   "), "spaces"),
    "decimal commas": (CLEAN.replace(",", ";").replace(".", ","), "comma as the decimal mark in 'size'"),
    "byte-order mark": (CLEAN.encode("utf-8-sig"), ""),
    "utf-16": (CLEAN.encode("utf-16"), "utf-16"),
    "utf-16 with no mark": (CLEAN.encode("utf-16-le"), "utf-16-le"),
    "utf-16, high byte first": (CLEAN.encode("utf-16-be"), "utf-16-be"),
    "decomposed accents": (CLEAN.replace("é", "e\u0301"), ""),
    "cp1252": (CLEAN.encode("cp1252"), "which gives 'café'"),
    "crlf": (CLEAN.replace("\n", "\r\n"), ""),
    "cr": (CLEAN.replace("\n", "\r"), ""),
    "no last line end": (CLEAN.strip(), ""),
    "title": ("Drinks, by size\n\n" + CLEAN, "1 title line (line 1): 'Drinks by size'"),
    "padded title": ("Drinks,,\n,,\n" + CLEAN, "1 blank line (line 2)"),
    "export details": ("Made,2024-01-05\nRows,4\n\n" + CLEAN, "2 title lines (lines 1–2)"),
    "group names": ("measures,,label\n" + CLEAN, "line 1"),
    "units": (with_line("cm,kg,", 1), "1 units row (line 2)"),
    "sep line": ("sep=;\n" + CLEAN.replace(",", ";"), "names the separator"),
    "comments": ("# made by hand, twice, slowly\n" + with_line("# more"), "2 comment lines (lines 1, 5)"),
    "commented header": ("# " + CLEAN, ""),
    "commented header with spaces": ("# " + CLEAN.replace(",", " "), ""),
    "blank row": (with_line(""), "1 blank line (line 4)"),
    "row of separators": (with_line(",,"), "1 blank line (line 4)"),
    "repeated header": (with_line("size,weight,kind"), "1 repeated header (line 4)"),
    "total": (CLEAN + "Total,85,\n", "1 total row (line 6)"),
    "footer": (CLEAN + "Source: the shop\n", "'Source: the shop'"),
    "padded footer": (CLEAN + "Source: the shop,,\n", "'Source: the shop'"),
    "empty last column": (CLEAN.replace("\n", ",\n"), "Dropped column 4"),
    "separator after the header only": (CLEAN.replace("kind", "kind,"), "Dropped column 4"),
    "separator after the rows only": ("size,weight,kind\n" + ROWS.replace("\n", ",\n"), "Dropped column 4"),
    "padding": (CLEAN.replace(",", " , "), ""),
    "padded quotes": (CLEAN.replace(",tea", ', "tea"'), ""),
    "stray quote": (CLEAN.replace("20,tea", '20,"tea'), "stray quotes as plain text in 1 line (line 3)"),
    "missing separator": (CLEAN.replace("2.25,20", "2.25 20"), "Restored a missing separator"),
    "overlong row": (with_line("9,9,tea,9"), "cells do not match the columns (line 4)"),
    "whole lines in quotes": ("".join(f'"{line}"\n' for line in CLEAN.splitlines()), "quotes around whole lines"),
    "label padded with NUL": (CLEAN.replace("20,tea", "20,tea\0"), "Merged labels"),
    "markdown": ("".join(f"| {line} |\n" for line in with_line("---,---,---", 1).replace(",", " | ").split("\n")), ""),
}


@pytest.mark.parametrize("quirk", SAME_TABLE)
def test_a_quirk_gives_the_clean_table_and_a_note(quirk):
    text, note = SAME_TABLE[quirk]
    assert cells(text) == EXPECTED
    assert note in " ".join(table_of(text).notes)


def test_a_clean_file_needs_no_notes():
    table = table_of(CLEAN)
    assert table.notes == ()
    assert (table.reading.separator, table.reading.header_row, table.reading.decimal) == (",", 1, ".")


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        (ROWS, ["column_1", "column_2", "column_3"], 4),
        ("Drinks\n" + ROWS, ["column_1", "column_2", "column_3"], 4),
        ("1.5,,\n" + ROWS, ["column_1", "column_2", "column_3"], 5),
        ("red,s,y\nred,l,n\nblue,s,y\nblue,l,n\nred,l,y\n", ["column_1", "column_2", "column_3"], 5),
        ("colour,size\nred,s\nred,l\nblue,s\n", ["colour", "size"], 3),
        ("Shirts\ncolour,size\nred,s\nred,l\nblue,s\n", ["colour", "size"], 3),
        ("0,1,2\n" + "0.5,1.5,1\n0.7,1.25,0\n" * 3, ["0", "1", "2"], 6),
        ("town,2019,2020,2021\n" + "a,5,7,1\nb,3,1,4\n" * 3, ["town", "2019", "2020", "2021"], 6),
        ("1,2,3\n4,5,6\n7,8,9\n", ["column_1", "column_2", "column_3"], 3),
        ('"x" "y"\n"1" 0.5 "a"\n"2" 0.7 "b"\n"3" 0.1 "a"\n', ["column_1", "x", "y"], 3),
        ("#,name,hp\n1,a,45\n2,b,60\n", ["#", "name", "hp"], 2),
        ("doors,y\n5more,a\n2,b\n4,b\n2,b\n", ["doors", "y"], 4),
        (
            "mass [kg],age<30,a.b,a.b,,a.b_2\n1,2,3,4,5,6\n",
            ["mass [kg]", "age<30", "a.b", "a.b_3", "column_5", "a.b_2"],
            1,
        ),
        ("word\nsome text here\nmore\nand yet more of it\nlast one\n", ["word"], 4),
    ],
)
def test_the_header_is_told_from_the_data(text, names, rows):
    frame = table_of(text).frame
    assert (list(frame), len(frame)) == (names, rows)


def test_quoted_cells_keep_separators_quotes_and_line_breaks():
    assert cells('t,y\n"a, b",1\n"say ""hi""",0\n"two\nlines",1\n')["t"] == ["a, b", 'say "hi"', "two\nlines"]


def test_two_stray_quotes_do_not_swallow_the_rows_between_them():
    assert cells('t\ty\n"one\t1\ntwo\t0\nthree"\t1\n"so" good\t0\n')["t"] == ['"one', "two", 'three"', '"so" good']


def test_single_quotes_enclose_cells_too():
    assert cells("t,y\n'a, b',1\n'c',0\n'd, e',1\n'f',0\n")["t"] == ["a, b", "c", "d, e", "f"]


def test_aligned_text_may_hold_single_spaces():
    assert cells("city      n\nNew York  1\nParis     2\nRome      3\n")["city"] == ["New York", "Paris", "Rome"]


def test_a_short_row_is_filled_with_gaps():
    text = with_line("9.5,30")
    assert [column[2] for column in cells(text).values()] == [9.5, 30, None]
    assert table_of(text).notes == ("Filled the end of 1 row with gaps (line 4).",)


def test_rows_that_only_resemble_comments_or_totals_are_kept():
    assert cells("c,n\n#fff,1\n#000,2\n#0f0,3\n")["n"] == [1, 2, 3]
    assert cells("firm,n,y\nShell,1,a\nEni,2,b\nBP,4,b\nTotal,3,a\n")["n"] == [1, 2, 4, 3]


def test_overrides_are_obeyed():
    assert cells("a:b\n1:2\n3:4\n", separator=":") == {"a": [1, 3], "b": [2, 4]}
    assert cells("1,2\n3,4\n5,6\n", header_row=2) == {"3": [5], "4": [6]}
    assert cells("a,b\n1,2\n", header_row=0) == {"column_1": ["a", "1"], "column_2": ["b", "2"]}
    assert cells("x,y\n1,да\n2,нет\n".encode("cp1251"), encoding="cp1251")["y"] == ["да", "нет"]
    assert cells("x,y\n-9,NA\n2,EU\n3,\n", missing=("-9",)) == {"x": [None, 2, 3], "y": ["NA", "EU", None]}


@pytest.mark.parametrize(
    ("data", "choices", "message"),
    [
        (b"", {}, "is empty"),
        (b" \n\n,,\n", {}, "is empty"),
        (b"\xef\xbb\xbf", {}, "is empty"),
        (b"a,b,c\n", {}, "no rows"),
        (bytes(range(256)) * 4, {}, "binary"),
        (b"<html><table></table></html>", {}, "HTML"),
        (b"a,b\n\xe9,1\n", {"encoding": "utf-8"}, "not valid utf-8"),
        (CLEAN, {"encoding": "klingon"}, "no encoding 'klingon'"),
        (CLEAN, {"separator": "ab"}, "one character"),
        (CLEAN, {"header_row": 9}, "Line 9"),
        (CLEAN, {"decimal": ";"}, "decimal mark"),
        (CLEAN, {"kinds": (("sise", "id"),)}, "Did you mean 'size'"),
        (CLEAN, {"kinds": (("kind", "number"),)}, "holds no numbers"),
        ("x,y,c\n1,5,2,5,a\n3,5,4,5,b\n", {}, "names 3 columns, but the rows have 5"),
        ("t,y\n7,1\n8,0\n9,1\n4,e,1\n5,g,h,0\n", {}, "lines 5–6"),
    ],
)
def test_unusable_input_gets_one_plain_error(data, choices, message):
    with pytest.raises(InputError, match=message):
        table_of(data, **choices)


def test_limits_are_named(monkeypatch):
    with pytest.raises(InputError, match="25,000"):
        table_of(("1," * 25_000 + "1\n") * 2)
    with pytest.raises(InputError, match="5,000,000"):
        table_of(b"1\n" * 5_100_000)
    monkeypatch.setattr(limits, "MAX_BYTES", 2**20)
    with pytest.raises(InputError, match="limit of 1 MB"):
        table_of(b"1\n" * 2**20)


def test_a_file_of_many_blocks_is_judged_by_all_rows_and_reports_progress(monkeypatch):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 4000)
    rows = [f'{index}.5,{index % 3},"a"\n' for index in range(3000)]
    rows[1500], rows[2900] = '1500.5,0,"a\nb"\n', "\n2900.5,5+,a\n"
    shares = []
    table = read(("x,n,t\n" + "".join(rows)).encode(), "long.csv", progress=shares.append)
    assert table.frame["x"].tolist() == [index + 0.5 for index in range(3000)]
    assert table.column("n").kind == "category"
    assert "Skipped 1 blank line (line 2903)." in table.notes
    assert len(shares) > 5 and shares == sorted(shares) and shares[-1] == 1


def test_a_single_column_keeps_its_decimal_commas():
    assert cells("weight\n1,5\n12,25\n") == {"weight": [1.5, 12.25]}
    assert cells("1,5\n3\n12,25\n") == {"column_1": [1.5, 3, 12.25]}
    assert cells("1,5\n12,25\n") == {"column_1": [1, 12], "column_2": [5, 25]}


def test_a_blank_in_aligned_text_stays_in_its_column():
    text = "   a     b  y\n 1.5    10  u\n 2.5        v\n12.5   200  u\n        30  v\n 4.5    40  u\nThe end\n"
    assert cells(text) == {"a": [1.5, 2.5, 12.5, None, 4.5], "b": [10, None, 200, 30, 40], "y": list("uvuvu")}
    assert "in 2 lines (lines 3, 5)" in " ".join(table_of(text).notes)


def test_every_skipped_line_is_named():
    blank = {number * (number + 1) // 2 for number in range(2, 70)}
    text = "x,y\n" + "".join("\n" if line in blank else f"{line},a\n" for line in range(2, 2500))
    assert f"Skipped 68 blank lines (lines {', '.join(map(str, sorted(blank)))})." in table_of(text).notes
    assert "Skipped 5 blank lines (lines 2–10 in steps of 2)." in table_of(CLEAN.replace("\n", "\n\n")).notes


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_a_long_file_may_have_its_only_accent_in_its_last_row(encoding):
    text = "size,kind\n" + "1.5,tea\n2.5,milk\n" * 30_000 + "3.5,café\n"
    assert cells(text.encode(encoding))["kind"][-2:] == ["milk", "café"]


@pytest.mark.parametrize("odd", ["", "a,NA,0.5", "a,nan,0.5", "a,,0.5", "Total,7.5,8.5", "# a,7.5,8.5", "t,x,z", "a,1"])
@pytest.mark.parametrize("at", [1500, 3000])
def test_parsing_later_blocks_straight_to_floats_changes_nothing(monkeypatch, odd, at):
    rows = [f"{'ab'[index % 2]},{index}.25,{index % 50}.50" for index in range(3000)]
    text = "\n".join(["t,x,z", *rows[:at], odd, *rows[at:]]) + "\n"
    whole = table_of(text)
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 4000)
    in_blocks = table_of(text)
    assert in_blocks.frame.equals(whole.frame)
    assert (in_blocks.columns, in_blocks.notes) == (whole.columns, whole.notes)


def test_a_wide_table_keeps_its_cells_in_order():
    rows = [[row * 2000 + column + 0.5 for column in range(1500)] for row in range(15)]
    assert table_of("".join(",".join(map(str, row)) + "\n" for row in rows)).frame.to_numpy().tolist() == rows


def test_aligned_cells_may_hold_a_space_as_narrow_as_the_gutter():
    text = " n     city y\n" + " 1 New York a\n20    Paris b\n" * 3
    assert cells(text) == {"n": [1, 20] * 3, "city": ["New York", "Paris"] * 3, "y": ["a", "b"] * 3}


def test_quotes_may_be_escaped_with_a_backslash():
    assert cells('t,y\n"say \\"hi\\" now, please",1\n"b",0\n')["t"] == ['say "hi" now, please', "b"]


SENTENCES = ["see you there", "call now, and win a prize", "fine, thanks, and how are you", "I will be late again"] * 4


@pytest.mark.parametrize("mark", ["\t", ",", " "])
@pytest.mark.parametrize("header", [True, False])
def test_a_label_may_be_followed_by_an_unquoted_sentence(mark, header):
    labels, texts = ["ham", "spam"] * 8, [f"{text} {'x' * (at + 1)}" for at, text in enumerate(SENTENCES)]
    rows = [("label", "text")] * header + list(zip(labels, texts, strict=True))
    assert list(cells("".join(mark.join(row) + "\n" for row in rows)).values()) == [labels, texts]


def test_sentences_among_other_columns_are_not_taken_for_one_text():
    text = "".join(f"{'ab'[at % 2]},{text.replace(',', '')},{at % 3}\n" for at, text in enumerate(SENTENCES))
    assert cells(text)["column_3"] == [at % 3 for at in range(16)]
