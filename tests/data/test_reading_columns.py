"""Values, labels and kinds, from files, grids and DataFrames."""

from datetime import datetime

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.reading.assembly import assemble
from boundarylab.core.data.reading.grids import from_grid
from boundarylab.core.data.table import Reading
from boundarylab.core.errors import InputError


def one_column(values, name="v", separator="\t", **choices):
    lines = [f"{name}{separator}y", *(f"{value}{separator}{'ab'[index % 2]}" for index, value in enumerate(values))]
    return read("\n".join(lines).encode(), "sample.txt", Reading(**choices))


@pytest.mark.parametrize(
    ("written", "numbers"),
    [
        (["1,5", "12,25"], [1.5, 12.25]),
        (["1,234.5", "2,000", "7"], [1234.5, 2000, 7]),
        (["1.234,5", "2.000", "7"], [1234.5, 2000, 7]),
        (["1\xa0234,5", "2 000"], [1234.5, 2000]),
        (["1'234.5", "12,34,567"], [1234.5, 1234567]),
        (["$1,200.50", "-$3", "($4.00)"], [1200.5, -3, -4]),
        (["12,5 €", "3 €"], [12.5, 3]),
        (["12%", "7.5%"], [12, 7.5]),
        (["12 kg", "7.5 kg"], [12, 7.5]),
        (["−2", "3-", "１２", "1e3", ".5"], [-2, -3, 12, 1000, 0.5]),
        (["1", "?", "NA", "", "#DIV/0!", "-", "inf", "2"], [1, *[np.nan] * 6, 2]),
    ],
)
def test_numbers_are_read_as_people_write_them(written, numbers):
    table = one_column(written)
    np.testing.assert_array_equal(table.frame["v"], numbers)
    assert any("'v'" in note for note in table.notes)


@pytest.mark.parametrize(
    ("written", "separator", "guess", "other", "overridden"),
    [("1,234", "\t", 1234, ",", 1.234), ("1,234", ";", 1.234, ".", 1234), ("1.234", ";", 1.234, ",", 1234)],
)
def test_an_ambiguous_number_names_the_override(written, separator, guess, other, overridden):
    table = one_column([written, "17"], separator=separator)
    assert table.frame["v"][0] == guess
    assert any("ambiguous" in note and f"decimal mark to '{other}'" in note for note in table.notes)
    settled = one_column([written, "17"], separator=separator, decimal=other)
    assert settled.frame["v"][0] == overridden
    assert not any("ambiguous" in note for note in settled.notes)


def test_another_column_settles_an_ambiguous_number():
    assert read(b"a;b\n1.234;0,5\n2.500;1,25\n", "f").frame["a"].tolist() == [1234, 2500]


def test_a_rare_word_among_measurements_is_a_named_gap():
    table = one_column([*np.arange(30) / 4, "broken"])
    assert (table.column("v").kind, table.column("v").missing) == ("number", 1)
    assert any("'broken'" in note for note in table.notes)


@pytest.mark.parametrize(
    "written",
    [
        ["2024-01-31", "2024-02-01"],
        ["2024/01/31", "2024/2/1"],
        ["31/01/2024", "01/02/2024"],
        ["1/31/24", "2/1/24"],
        ["31.01.2024", "01.02.2024"],
        ["31 Jan 2024", "February 1, 2024"],
        ["2024-01-31T01:00:00+01:00", "2024-02-01 00:00"],
    ],
)
def test_dates_are_read_in_several_spellings(written):
    table = one_column(written)
    assert table.column("v").kind == "date"
    assert table.frame["v"].tolist() == [datetime(2024, 1, 31), datetime(2024, 2, 1)]


def test_an_ambiguous_date_is_noted_and_can_be_settled():
    written = ["01/02/2024", "03/04/2024"]
    assert any("ambiguous" in note and "date order" in note for note in one_column(written).notes)
    assert one_column(written, day_first=True).frame["v"][0] == datetime(2024, 2, 1)
    assert one_column(written, day_first=False).frame["v"][0] == datetime(2024, 1, 2)


@pytest.mark.parametrize(
    "labels",
    [
        ["None", "Low", "High"],
        ["2", "4", "5+"],
        ["1.0", "2.0"],
        ["01", "02"],
        ["+1", "-1"],
        ["true", "false"],
        ["<=50K", ">50K", "*a*", "<b>x</b>", "=1+1", '"; import os'],
    ],
)
def test_labels_keep_the_spelling_of_the_file(labels):
    assert one_column([f"{label} " for label in labels * 2]).labels("v").tolist() == labels * 2


def test_labels_that_differ_in_case_or_padding_are_one_class():
    table = one_column(["Yes", "yes", "Yes ", "No", "NO", "No"])
    assert table.labels("v").tolist() == ["Yes"] * 3 + ["No"] * 3
    assert "'yes' as 'Yes'" in " ".join(table.notes) and "padding" in " ".join(table.notes)


RANDOM = np.random.default_rng(0)
KINDS = {
    "few numbers": ("v", [0, 1, 2] * 10, "number"),
    "open-ended count": ("v", ["2", "4", "5+"] * 10, "category"),
    "drives": ("v", ["2WD", "4WD"] * 10, "category"),
    "income": ("income", RANDOM.choice(np.arange(20_000, 200_000), 99, replace=False), "number"),
    "sorted prices": ("price", np.sort(RANDOM.choice(np.arange(10**5, 10**6), 99, replace=False)), "number"),
    "running number": ("v", range(1, 31), "id"),
    "shuffled running number": ("v", RANDOM.permutation(50), "id"),
    "named id": ("customerID", [507, 31, 88, 2], "id"),
    "unnamed row numbers": ("", [0, 3, 4, 9], "id"),
    "codes": ("v", [f"C-{index}x" for index in range(30)], "id"),
    "zero-padded codes": ("v", [f"{index * 37:05}" for index in range(30)], "id"),
    "very long codes": ("v", [10**18 + index for index in range(30)], "id"),
    "sentences": ("v", [f"this is review {index}" for index in range(30)], "text"),
    "constant": ("v", ["same", "Same", "same"], "constant"),
    "empty": ("v", ["", "NA", "?"], "empty"),
}


@pytest.mark.parametrize("case", KINDS)
def test_kinds_are_the_same_from_a_file_and_from_a_frame(case):
    name, values, kind = KINDS[case]
    assert one_column(values, name).columns[0].kind == kind
    assert from_frame(pd.DataFrame({name: list(values)})).columns[0].kind == kind


def test_a_given_kind_is_obeyed():
    assert one_column(["01", "2", "01"], kinds=(("V", "category"),)).frame["v"].tolist() == ["01", "2", "01"]
    assert one_column(["2", "4", "many"], kinds=(("v", "number"),)).column("v").missing == 1
    assert one_column(range(30), kinds=(("v", "number"),)).column("v").kind == "number"
    assert one_column(["20240131", "20240201"], kinds=(("v", "date"),)).frame["v"][0] == datetime(2024, 1, 31)
    assert one_column(["x", "z"], kinds=(("v", "id"),)).column("v").kind == "id"


def test_a_frame_may_hold_any_dtypes_and_names():
    columns = [
        [True, False, True],
        pd.Categorical([1, 2, None]),
        pd.array([1, None, 3], "Int64"),
        [1.5, np.inf, 2.5],
        pd.date_range("2024-01-01", periods=3, tz="Europe/Paris"),
        pd.to_timedelta([1, 2, 60], unit="s"),
        [2, "5+", None],
        [[1], {"a": 1}, b"x"],
        [None] * 3,
    ]
    frame = pd.DataFrame(dict(enumerate(columns))).set_axis([0, 0, ("a", "b"), *"defghi"], axis=1).set_axis([7, 7, 2])
    before = frame.copy()
    table = from_frame(frame)
    assert [(column.name, column.kind, column.missing) for column in table.columns] == [
        ("0", "category", 0),
        ("0_2", "category", 1),
        ("a b", "number", 1),
        ("d", "number", 1),
        ("e", "date", 0),
        ("f", "number", 0),
        ("g", "category", 1),
        ("h", "category", 0),
        ("i", "empty", 3),
    ]
    assert table.labels("0").tolist() == ["True", "False", "True"]
    assert table.frame.index.tolist() == [0, 1, 2]
    pd.testing.assert_frame_equal(frame, before)


def test_an_empty_frame_is_refused():
    with pytest.raises(InputError, match="no rows"):
        from_frame(pd.DataFrame({"a": []}))


def test_a_grid_is_cleared_of_its_title_margin_and_total():
    grid = [
        [None, "Stock", None, None],
        [None] * 4,
        [None, "mass", "doors", "sold"],
        [None, 1.234, 2.0, datetime(2024, 1, 5)],
        [None, 2.345, 4.0, datetime(2024, 1, 6)],
        [None, 3.456, "5+", datetime(2024, 1, 7)],
        [None, 4.567, 2.0, datetime(2024, 1, 8)],
        [None, "Total", 8.0, None],
    ]
    table = assemble(from_grid(grid, "stock.xlsx", Reading()))
    assert [column.kind for column in table.columns] == ["number", "category", "date"]
    assert table.frame["mass"].tolist() == [1.234, 2.345, 3.456, 4.567]
    assert table.labels("doors").tolist() == ["2", "4", "5+", "2"]
    assert table.reading.header_row == 3
