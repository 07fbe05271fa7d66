"""Codes that an SPSS or Stata file declares to mean no value become gaps, and a note says so."""

import pandas as pd
import pyreadstat

from boundarylab.core.data.reading import read


def test_spss_codes_for_no_value_are_counted_and_named(tmp_path):
    frame = pd.DataFrame(
        {"age": [30, 999, 999, None, 52, 998], "pay": [1, 2, 3, 4, 5, 6], "town": ["a", "b", "zz", "a", "b", "a"]}
    )
    missing = {"age": [{"lo": 990, "hi": 999}], "pay": [-1], "town": ["zz"]}
    labels = {"age": {999: "Refused"}}
    pyreadstat.write_sav(frame, tmp_path / "f", variable_value_labels=labels, missing_ranges=missing)
    table = read((tmp_path / "f").read_bytes(), "f")
    assert table.frame["age"].isna().sum() == 4
    assert list(table.notes) == [
        "Left 3 cells empty in 'age', since the file declares '999' ('Refused'), '998' to mean no value.",
        "Left 1 cell empty in 'town', since the file declares 'zz' to mean no value.",
    ]


def test_a_labelled_missing_value_of_stata_is_named(tmp_path):
    frame = pd.DataFrame({"age": [30, "a", "a", 41, 52, 63], "y": [0, 1] * 3})
    labels = {"age": {"a": "Refused"}}
    pyreadstat.write_dta(frame, tmp_path / "f", variable_value_labels=labels, missing_user_values={"age": ["a"]})
    notes = read((tmp_path / "f").read_bytes(), "f").notes
    assert "Left 2 cells empty in 'age', since the file declares 'a' ('Refused') to mean no value." in notes
