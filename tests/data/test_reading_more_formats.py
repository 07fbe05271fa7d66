"""JSON, SPSS, Stata and libsvm."""

import gzip
import json

import pandas as pd
import pyreadstat
import pytest

from boundarylab.core import InputError, read_table
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading import limits, read
from boundarylab.core.data.roles import make_dataset

TABLE = pd.DataFrame({"size": [1.5, None, 3.5, 4.25], "kind": ["café", "tea", None, "tea"], "y": [1, 2, 1, 3]})
GRADES = {1: "worst", 2: "so-so", 3: "best"}


def cells(frame):
    return frame.astype(object).where(frame.notna(), None).to_dict("list")


@pytest.mark.parametrize(
    "text",
    [
        TABLE.to_json(orient="records"),
        TABLE.to_json(orient="records", indent=2),
        TABLE.to_json(orient="records", lines=True),
        TABLE.to_json(orient="columns"),
        TABLE.to_json(orient="index"),
        json.dumps(TABLE.to_dict("list")),
        json.dumps({"count": 4, "data": TABLE.to_dict("records")}, ensure_ascii=False),
    ],
)
def test_json_reads_as_the_table_that_it_holds(text):
    assert cells(read_table(text.encode())) == cells(read_table(gzip.compress(text.encode()))) == cells(TABLE)


def test_inner_objects_become_columns_and_lists_are_left_out():
    frame = read_table(b'[{"a": {"b": 1, "c": true}, "tags": [1]}, {"d": "x", "a": {"c": false}}]')
    assert cells(frame) == {"a.b": [1, None], "a.c": ["true", "false"], "d": [None, "x"]}
    assert "'tags'" in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[{"a": 1},\n{"a": ]', "not valid JSON, at line 2"),
        ('[{"a": 1}, 2]', "not a table"),
        ('{"a": 1}\n{"a": \n{"a": 3}\n[]\n', "lines 2, 4"),
        ('{"format": "boundarylab-experiment", "version": 2}', "is an experiment file"),
        ('{"a": ' * 5000 + "1" + "}" * 5000, "not a table"),
    ],
    ids=range(5),
)
def test_json_that_is_no_table_gets_a_plain_error(text, message):
    with pytest.raises(InputError, match=message):
        read_table(text.encode())


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    frame, labels = TABLE.assign(kind=TABLE["kind"].fillna(""), age=[30, 41, 52, 63]), {"y": GRADES, "age": {30: "min"}}
    getattr(pyreadstat, f"write_{request.param}")(frame, tmp_path / "f", variable_value_labels=labels)
    return (tmp_path / "f").read_bytes()


def test_spss_and_stata_give_their_value_labels_in_the_order_of_their_codes(labelled):
    table = read(labelled, "f")
    assert cells(table.frame) == cells(TABLE.assign(y=TABLE["y"].map(GRADES), age=[30, 41, 52, 63]))
    assert make_dataset(table, TargetSpec("y")).classes == ("worst", "so-so", "best")
    assert "Kept the codes in 'age'" in table.notes[0]


def test_a_second_file_may_hold_the_codes_of_those_labels(labelled):
    assert read_table(b"y\n3\n1\n", like=read_table(labelled)[["y"]])["y"].tolist() == ["best", "worst"]
    assert read_table(labelled, like=TABLE[["y"]])["y"].tolist() == [1, 2, 1, 3]


@pytest.mark.parametrize("labelled", ["sav"], indirect=True)
def test_a_damaged_file_that_crashes_its_reader_gets_a_plain_error(labelled):
    with pytest.raises(InputError, match="damaged"):
        read_table(labelled[:369] + bytes([154]) + labelled[370:])


def test_half_an_spss_or_stata_file_gets_a_plain_error(labelled):
    with pytest.raises(InputError, match="damaged"):
        read_table(labelled[: len(labelled) // 2])


def test_libsvm_leaves_out_zeros_and_a_later_file_may_leave_out_whole_columns():
    frame = read_table(b"+1 1:0.5 3:2 # first\n-1 2:1.5\n-1\n")
    expected = {"label": [1, -1, -1], "feature_1": [0.5, 0, 0], "feature_2": [0, 1.5, 0], "feature_3": [2, 0, 0]}
    assert cells(frame) == expected
    assert read_table(b"1 1:4\n", like=frame).to_numpy().tolist() == [[1, 4, 0, 0]]


def test_times_of_day_are_not_libsvm():
    assert cells(read_table(b"1 10:30 17:45\n0 11:00 18:15\n1 10:30 17:45\n"))["column_2"][0] == "10:30"


def test_the_limits_hold_for_every_format(labelled, monkeypatch):
    with pytest.raises(InputError, match="25,000"):
        read_table(b"1 1:1 900000000:1\n")
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    for data in (labelled, TABLE.to_json(orient="records").encode(), b"1 1:1\n" * 4):
        with pytest.raises(InputError, match="more rows than the limit"):
            read_table(data)


def test_a_missing_code_that_spss_declares_is_a_gap_in_later_files(tmp_path):
    ages = pd.DataFrame({"age": [30, 41, 99, 63.0]})
    pyreadstat.write_sav(ages, tmp_path / "f", missing_ranges={"age": [99]})
    assert cells(read_table(b"age\n99\n50\n", like=read_table(tmp_path / "f"))) == {"age": [None, 50]}


def test_json_rows_without_keys_are_read():
    assert cells(read_table(TABLE.to_json(orient="split").encode())) == cells(TABLE)
    assert list(cells(read_table(TABLE.to_json(orient="values").encode())).values()) == list(cells(TABLE).values())
