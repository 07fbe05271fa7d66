"""Codes make a column of labels, whether letters or zeros show them, and measurements stay numbers."""

import random

import pytest

from boundarylab.core import read_table
from boundarylab.core.data.reading import decoding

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


UNPADDED = ["250.00", "250.1", "250.10", "272.4", "401.9", "414.01", "428.0", "486"]


@pytest.mark.parametrize(
    "codes",
    [UNPADDED, ["250.1", "250.10", "401.9", "428.0"], [f"3.{part}" for part in range(1, 14)] + ["4.1"]],
    ids=["diagnoses", "few diagnoses", "versions"],
)
def test_codes_with_spellings_of_their_own_stay_apart_without_a_leading_zero(codes):
    frame = read_table(file_of(codes * 8))
    assert frame["v"].tolist() == codes * 8
    assert "show codes" in " ".join(frame.attrs["notes"])
    assert read_table(file_of(codes[::-1]), like=frame)["v"].tolist() == codes[::-1]
    for choices in ({"rules": 1}, {"rules": 2}, {"kinds": {"v": "number"}}):
        assert read_table(file_of(codes * 8), **choices)["v"].tolist() == list(map(float, codes * 8))


@pytest.mark.parametrize("later", [["038.9", "250.10"], ["250.10"], ["250.10", "V57"]])
def test_codes_are_found_when_the_first_block_shows_no_sign_of_them(monkeypatch, later):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 2000)
    usual = ["250.1", *(f"{300 + at * at}.{at % 9 + 1}" for at in range(20))]
    cells = usual * 40 + later * 20 + usual * 40
    assert read_table(file_of(cells))["v"].tolist() == cells


def many_diagnoses(first):
    """Some 2,500 codes of one or two places, three rows of each, among which only 250.1 and 250.10 are equal."""
    rng = random.Random(0)
    codes = {
        f"{rng.randrange(first, 999):03}.{rng.randrange(1, 10)}{rng.choice(['', *'123456789'])}" for _ in range(2500)
    }
    padded = [f"{whole}.00" for whole in range(300, 340)]
    cells = [*sorted(codes), *padded, "250.1"] * 3
    rng.shuffle(cells)
    return cells + ["250.10"] * 3 + cells


@pytest.mark.parametrize("block", [2**22, 30_000])
@pytest.mark.parametrize("first", [1, 100], ids=["leading zeros", "none"])
def test_codes_stay_apart_in_a_column_of_thousands(monkeypatch, first, block):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", block)
    cells = many_diagnoses(first)
    assert read_table(file_of(cells))["v"].tolist() == cells
    assert read_table(file_of(cells), rules=2)["v"].tolist() == list(map(float, cells))


def test_a_merge_among_thousands_of_numbers_is_told():
    frame = read_table(file_of([f"{at / 10}" for at in range(10, 3000)] + ["250.10"]))
    assert frame["v"].dtype == float
    assert any("'250.10' as one number" in note for note in frame.attrs["notes"])


@pytest.mark.parametrize("spread", [3, 20, 60])
@pytest.mark.parametrize("share", [0.02, 0.5, 0.9])
def test_thousands_of_measurements_that_two_people_wrote_down_stay_numbers(spread, share):
    rng = random.Random(spread)
    values = [round(rng.gauss(500, spread), 2) for _ in range(12_000)]
    cells = [f"{value:.2f}" if rng.random() < share else f"{value:g}" for value in values]
    assert read_table(file_of(cells))["v"].tolist() == values


@pytest.mark.parametrize(
    "cells",
    [
        ["250.1", "250.10"] * 10,
        ["250.1", "250.10", "401.9", "428.0"],
        ["9.99", "19.9", "19.90", "24.5", "49.00", "120.5"] * 20,
        [f"{at / 10}" for at in range(10, 60)] * 4 + ["2.50"],
    ],
    ids=["two codes", "too few rows", "prices", "one slip"],
)
def test_a_note_names_spellings_that_may_be_codes_and_the_kind_keeps_them_apart(cells):
    frame = read_table(file_of(cells))
    assert frame["v"].tolist() == list(map(float, cells))
    assert any("0' as one number in 'v'" in note and "kind to category" in note for note in frame.attrs["notes"])
    labelled = read_table(file_of(cells), kinds={"v": "category"})
    assert labelled["v"].tolist() == cells
    assert read_table(file_of(cells[::-1]), like=labelled)["v"].tolist() == cells[::-1]
    assert "as one number" not in " ".join(read_table(file_of(cells), rules=2).attrs["notes"])


@pytest.mark.parametrize("seed", range(30))
def test_measurements_that_two_people_wrote_down_stay_numbers(seed):
    rng = random.Random(seed)
    mean, places, share = rng.choice([5, 170, 500]), rng.choice([1, 2]), rng.choice([0.02, 0.5, 0.9])
    values = [round(rng.gauss(mean, 1), places) for _ in range(rng.choice([30, 300, 2000]))]
    cells = [f"{value:.2f}" if rng.random() < share else f"{value:g}" for value in values]
    assert read_table(file_of(cells))["v"].tolist() == values


@pytest.mark.parametrize(
    "cells",
    [
        ["0", "1", "1.0", "0.0"],
        ["8", "8.0", "9.5", "10.033333"],
        [form.format(at / 10) for at in range(10, 60) for form in ("{}", "{:.2f}")],
    ],
)
def test_plain_numbers_in_two_spellings_need_no_note(cells):
    assert not read_table(file_of(cells * 6)).attrs["notes"]


@pytest.mark.parametrize(("written", "twin"), [("{:g}", "250.10"), ("{:.2f}", "250.1")], ids=["bare", "padded"])
def test_thousands_of_codes_in_one_style_do_not_merge_silently_with_a_later_twin(monkeypatch, written, twin):
    monkeypatch.setattr(decoding, "BLOCK_CHARACTERS", 30_000)
    rng = random.Random(0)
    codes = [written.format(code / 100) for code in (25010, *rng.sample(range(30_000, 99_900), 1500))]
    cells = codes * 6 + [twin] * 6 + codes * 3
    frame = read_table(file_of(cells))
    assert frame["v"].tolist() == cells or "'250.1', '250.10' as one number" in " ".join(frame.attrs["notes"])
    whole = read_table(file_of([twin] * 6 + codes * 9))
    assert (frame["v"].dtype, frame.attrs["notes"]) == (whole["v"].dtype, whole.attrs["notes"])
