"""Codes with letters in them make a column of labels, however many of its other codes are all digits."""

import pytest

from boundarylab.core import read_table

DIAGNOSES = [str(code) for code in range(401, 430)] + ["250.01", "250.8", "038"]


def file_of(cells):
    return "".join(f"{cell},{'ab'[at % 2]}\n" for at, cell in enumerate(cells)).join(["v,y\n", ""]).encode()


@pytest.mark.parametrize("codes", [["V57", "V57"], ["V57", "E878", "V58.1"], ["0001F", "0001F"]])
def test_codes_among_numbers_are_labels_in_new_rows_too(codes):
    cells = DIAGNOSES * 8 + codes
    frame = read_table(file_of(cells))
    assert frame["v"].tolist() == cells
    assert read_table(file_of(["38", "401", codes[0]]), like=frame)["v"].tolist() == ["038", "401", codes[0]]
    assert read_table(file_of(cells), rules=2)["v"].isna().sum() == len(codes)


@pytest.mark.parametrize("slips", [["E01"] * 3, ["refused"] * 3, ["l2.5"]])
def test_stray_words_among_measurements_are_still_gaps(slips):
    frame = read_table(file_of([f"{at}.25" for at in range(100)] + slips))
    assert (frame["v"].dtype, frame["v"].isna().sum()) == (float, len(slips))


DIGIT_CODES = ["008.45", "038.9", "38.9", "042", "250.00", "250.1", "250.10", "401.9", "428.0"]


@pytest.mark.parametrize(
    "codes",
    [
        DIGIT_CODES,
        DIGIT_CODES + [f"{500 + at * at}.{at % 9 + 1}" for at in range(20)],
        ["038.9", "250.1", "250.10", "401.9", "428.0"],
        ["1", "01", "001", "2", "02"],
        ["0042", "42", "0107", "3310", "0800"],
    ],
)
def test_codes_of_digits_that_are_equal_as_numbers_stay_apart(codes):
    frame = read_table(file_of(codes * 6))
    assert frame["v"].tolist() == codes * 6
    assert "leading zeros show codes" in " ".join(frame.attrs["notes"])
    assert read_table(file_of(codes[::-1]), like=frame)["v"].tolist() == codes[::-1]
    for choices in ({"rules": 1}, {"rules": 2}, {"kinds": {"v": "number"}}):
        assert read_table(file_of(codes * 6), **choices)["v"].tolist() == list(map(float, codes * 6))


@pytest.mark.parametrize(
    "cells",
    [
        ["1.5", "1.50", "0.25", "7", "7.0"],
        ["0", "1", "1.0", "0.0"],
        ["01", "1", "03", "3", "04", "11"],
        ["01.5", "1.5", "1.50", "07.25", "12"],
        [form.format(day) for day in range(1, 120) for form in ("{}", "{:03}")],
        ["007.5", "012.25", "130.0", "480.1"],
    ],
)
def test_numbers_with_varying_decimals_or_padding_stay_numbers(cells):
    assert read_table(file_of(cells * 6))["v"].tolist() == list(map(float, cells * 6))
