"""No value is changed by a guess: spellings, gaps, bounds, dates and encodings."""

import io
from datetime import datetime

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from boundarylab.core import InputError, compare, read_table
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.ordering import sort_labels
from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.roles import make_dataset


def csv(**columns):
    return pd.DataFrame(columns).to_csv(index=False).encode()


def column(values, **choices):
    return read_table(csv(v=values, y=np.resize(["p", "q"], len(values))), **choices)["v"]


def auc(data, **choices):
    return compare(read_table(data, **choices), "y", ["logistic"]).to_dict()["models"][0]["metrics"]["roc_auc"]


@pytest.mark.parametrize(
    "labels",
    [
        ["AA", "Aa", "aa"],
        ["AA"] * 80 + ["Aa"] * 18 + ["aa"],
        ["a", "A", "b", "B"],
        ["AaBb", "AABB", "aabb"],
        ["Co", "CO"],
    ],
)
def test_labels_whose_case_is_a_code_stay_apart(labels):
    assert column(labels * 5).tolist() == labels * 5
    assert column(labels * 5, any_case=["v"]).nunique() == len({label.lower() for label in labels})


@pytest.mark.parametrize(
    ("labels", "count"),
    [
        (["Yes", "yes", "YES", "No", "no"], 2),
        (["M", "m", "F", "f"], 2),
        (["PayPal", "Paypal", "paypal", "Cash"], 2),
        (["UK", "uk", "US"], 2),
        (["A"] * 20 + ["a"] + ["B"] * 20, 2),
    ],
)
def test_spellings_of_one_label_merge_unless_the_user_keeps_them(labels, count):
    assert column(labels * 3).nunique() == count
    kept = column(labels * 3, as_written="v")
    assert kept.tolist() == from_frame(kept.to_frame()).frame["v"].tolist() == labels * 3


def test_genotypes_keep_their_signal():
    genotypes = np.random.default_rng(0).choice(["AA", "Aa", "aa"], 300)
    assert auc(csv(genotype=genotypes, y=np.where(genotypes == "aa", "ill", "well"))) == 1


def test_declared_levels_never_merge():
    levels = ["Yes", "yes", "Yes ", "NA"]
    assert from_frame(pd.DataFrame({"v": pd.Categorical(levels * 3)})).frame["v"].tolist() == levels * 3
    arff = b"@relation r\n@attribute v {Yes,yes,YES}\n@attribute n numeric\n@data\nYes,1\nyes,2\nYES,3\n?,4\n"
    assert read_table(arff)["v"].fillna("gap").tolist() == ["Yes", "yes", "YES", "gap"]


@pytest.mark.parametrize(
    ("labels", "gaps"),
    [(["EU", "NA", "SA"], 0), (["EMEA", "NA", "APAC"], 0), (["yes", "no", "NA"], 30), (["YES", "NO", "NA"], 30)],
)
def test_na_is_a_label_only_among_codes_like_it(labels, gaps):
    assert column(labels * 30).isna().sum() == gaps


def test_na_is_a_gap_where_another_column_uses_it_so():
    assert read_table(csv(state=["CA", "NY", "NA"] * 5, size=["NA", 1.5, 2.5] * 5))["state"].isna().sum() == 5


def test_a_bound_keeps_its_value_among_measurements():
    found = column([*np.arange(20) + 0.5, ">300", "< 0.01", "≥7", "90+"])
    assert found.tolist()[20:] == [300, 0.01, 7, 90]
    assert any("'>300'" in note and "bound" in note for note in found.attrs["notes"])
    assert column(["1", "2", ">2"] * 9).tolist() == ["1", "2", ">2"] * 9


def test_censored_values_keep_their_signal():
    level = np.random.default_rng(0).lognormal(4, 1, 2000).round(1)
    assert auc(csv(troponin=np.where(level > 300, ">300", level), y=np.where(level > 300, "yes", "no"))) > 0.98


TEMPERATURES = np.linspace(5, 25, 60).round(1).tolist()


@pytest.mark.parametrize("choices", [{}, {"missing": ["-999"]}])
def test_a_code_far_from_the_other_values_is_a_gap_with_a_note(choices):
    found = column([*TEMPERATURES, *[-999.0] * 31], **choices)
    assert (found.isna().sum(), found.min()) == (31, 5)
    assert any("31 cells holding '-999'" in note for note in found.attrs["notes"])


def test_a_code_can_be_kept_and_then_outlasts_the_frame():
    kept = column([*TEMPERATURES, -999], as_written=["v"])
    assert kept.min() == from_frame(kept.to_frame()).frame["v"].min() == -999


@pytest.mark.parametrize(
    "values",
    [[*range(0, 400, 7), 999, 999], [*range(-1500, 1500, 50), -999], [*range(20), *[999] * 200], [*range(15), 99]],
    ids=["a price", "inside the range", "most rows", "one long tail"],
)
def test_a_number_that_only_resembles_a_code_stays(values):
    assert column(values).tolist() == values


def test_one_date_order_holds_for_the_whole_file():
    frame = read_table(csv(opened=["25/03/2023", "02/03/2023"], billed=["01/02/2020", "01/03/2020"]))
    assert frame["billed"].tolist() == [datetime(2020, 2, 1), datetime(2020, 3, 1)]


@pytest.mark.parametrize("years", [range(1955, 1995), range(1922, 2008), range(2020, 2036), range(1995, 2025)])
def test_years_of_two_digits_stay_together(years):
    assert column([f"01/13/{year % 100:02}" for year in years]).dt.year.tolist() == list(years)


def test_a_workbooks_error_cells_are_noted():
    book, data = openpyxl.Workbook(), io.BytesIO()
    for row in [["x", "y"], *([("#DIV/0!", at)[at % 3 > 0], "ab"[at % 2]] for at in range(60))]:
        book.active.append(row)
    book.save(data)
    frame = read_table(data.getvalue())
    assert frame["x"].isna().sum() == 20
    assert "Read 20 cells holding '#DIV/0!' as missing (A2, A5," in frame.attrs["notes"][0]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["Москва", "Казань", "Пермь"]),
        ("cp1250", ["Łódź", "Gdańsk", "Kraków"]),
        ("cp1250", ["žena", "muž", "středoškolské"]),
        ("gbk", ["北京", "上海", "广州"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
        ("cp1252", ["München", "Köln", "Gießen"]),
        ("cp1252", ["Orléans", "Nîmes", "Besançon"]),
    ],
)
def test_a_text_that_is_not_unicode_is_read_right_and_quoted(encoding, words):
    frame = read_table(csv(city=words * 20, age=range(60)).decode().encode(encoding))
    assert frame["city"].tolist() == words * 20
    assert f"'{words[0]}'" in frame.attrs["notes"][0] and "--encoding" in frame.attrs["notes"][0]


def test_pounds_are_numbers_whichever_encoding_is_detected():
    assert read_table(csv(price=["£5", "£7.50"] * 9, n=[1, 2] * 9).decode().encode("cp1252"))["price"].max() == 7.5


def test_labels_of_bytes_that_are_no_text_stay_apart():
    pq.write_table(pa.table({"x": [1, 2], "y": [b"caf\xe9", b"caf\xe8"]}), data := io.BytesIO())
    assert read_table(data.getvalue())["y"].nunique() == 2


@pytest.mark.parametrize(
    "labels",
    [
        ("low", "medium", "high"),
        ("Strongly disagree", "Disagree", "Neutral", "Agree"),
        ("S", "M", "L", "XL"),
        ("under 5", "5-9", "10-14", "15+"),
        ("low + medium", "high", "very_high"),
        ("high", "low"),
        ("cat", "high", "low"),
    ],
)
def test_ordered_labels_keep_their_natural_order(labels):
    assert sort_labels(labels[::-1]) == labels


def test_classes_follow_the_order_that_a_frame_declares():
    frame = pd.DataFrame({"x": range(9), "y": pd.Categorical(list("abc") * 3, list("cab"), ordered=True)})
    assert make_dataset(from_frame(frame), TargetSpec("y")).classes == ("c", "a", "b")


@pytest.mark.parametrize("rising", [("500", "1,000", "2,000"), ("$5", "$10"), ("(5)", "3", "10")])
def test_classes_that_are_numbers_follow_their_values_however_they_are_written(rising):
    table = read(csv(x=np.arange(60) / 7, y=np.resize(rising[::-1], 60)), "bands.csv")
    assert make_dataset(table, TargetSpec("y")).classes == rising


def test_a_column_can_be_renamed_but_not_to_a_name_that_is_taken():
    data = b"1,a\n2,b\n3,a\n"
    assert list(read_table(data, names={"column_2": "risk"}, kinds={"risk": "category"})) == ["column_1", "risk"]
    with pytest.raises(InputError, match="no other column has"):
        read_table(data, names={"column_2": "Column_1"})
