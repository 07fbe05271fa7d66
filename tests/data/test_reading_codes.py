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
