"""Dates that are written as numbers are read as dates, under any heading, and other large numbers are not."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.reading import read
from boundarylab.core.data.schema import Schema, read_rows
from boundarylab.core.data.sources import File
from boundarylab.core.data.table import Reading

RNG = np.random.default_rng(0)
TIMES = pd.Series(pd.Timestamp("2021-03-01") + pd.to_timedelta(RNG.integers(0, 6e7, 60), "s"))
SECONDS = (TIMES - pd.Timestamp(0)) // pd.Timedelta(seconds=1)
SPELLINGS = {
    "months": (TIMES.dt.strftime("%Y%m"), TIMES.dt.to_period("M").dt.start_time),
    "days": (TIMES.dt.strftime("%Y%m%d"), TIMES.dt.floor("D")),
    "minutes": (TIMES.dt.strftime("%Y%m%d%H%M"), TIMES.dt.floor("min")),
    "seconds": (TIMES.dt.strftime("%Y%m%d%H%M%S"), TIMES),
    "unix": (SECONDS, TIMES),
    "unix in milliseconds": (SECONDS * 1000, TIMES),
}


def csv(values, heading="v1"):
    return pd.DataFrame({"x": np.arange(len(values)) % 7, heading: values}).to_csv(index=False).encode()


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_numbers_that_are_dates_are_read_as_dates_and_so_is_one_new_row(spelling):
    written, meant = SPELLINGS[spelling]
    table = read(csv(written), "t.csv")
    assert table.column("v1").kind == "date" and table.frame["v1"].tolist() == meant.tolist()
    schema = Schema.from_json(Schema.of(table, ["v1"]).to_json())
    for new in (File("new.csv", csv(written[:1])), pd.DataFrame({"v1": [int(written[0])]})):
        assert read_rows(schema, new, "new rows").frame["v1"].tolist() == [meant[0]]


def test_a_gap_among_them_stays_a_gap():
    written, meant = SPELLINGS["days"]
    found = read(csv(written.mask(written.index == 3)), "t.csv").frame["v1"]
    assert pd.isna(found[3]) and found.drop(3).tolist() == meant.drop(3).tolist()


@pytest.mark.parametrize(
    "values",
    [
        RNG.integers(200_000, 209_000, 60),
        RNG.integers(20_000_000, 21_000_000, 60),
        1_400_000_000 + np.arange(60),
        RNG.integers(10**9, 10**10, 60),
        np.repeat(RNG.integers(1.2e9, 1.8e9, 20), 3),
        RNG.integers(1200, 1800, 60) * 10**6,
        [20220810, 20220811, 20220812, 20220231] * 15,
    ],
    ids=["prices", "amounts", "running ids", "phones", "customers", "round sums", "no such day"],
)
def test_other_numbers_of_that_size_are_no_dates(values):
    assert read(csv(values), "t.csv").column("v1").kind != "date"


def test_the_user_has_the_last_word_and_earlier_rules_keep_their_numbers():
    days = csv(SPELLINGS["days"][0])
    for reading in (Reading(kinds=(("v1", "number"),)), Reading(rules=2)):
        assert read(days, "t.csv", reading).frame["v1"].dtype.kind == "f"
    in_1990 = read(csv([631_152_000, 631_238_400]), "t.csv", Reading(kinds=(("v1", "date"),)))
    assert in_1990.frame["v1"].tolist() == [pd.Timestamp("1990-01-01"), pd.Timestamp("1990-01-02")]


SERIALS = [45352, 45353.5, 45291, 45657] * 5
MEANT = pd.to_datetime(["2024-03-01 00:00", "2024-03-02 12:00", "2023-12-31 00:00", "2024-12-31 00:00"] * 5).tolist()


@pytest.mark.parametrize(("heading", "kinds"), [("orderDate", ()), ("joined", (("joined", "date"),))])
def test_a_spreadsheets_serials_are_dates_where_the_heading_or_the_user_says_so(heading, kinds):
    table = read(csv(SERIALS, heading), "t.csv", Reading(kinds=kinds))
    assert table.frame[heading].tolist() == MEANT


def test_serials_under_another_heading_stay_numbers_with_a_note_that_salaries_do_not_get():
    table = read(csv(SERIALS, "joined"), "t.csv")
    assert table.frame["joined"].tolist() == SERIALS
    assert any("spreadsheet's dates in 'joined'" in note for note in table.notes)
    for salaries in ([31_000, 42_500, 38_200, 47_000] * 5, [31_017, 42_523, 88_201, 47_009] * 5):
        assert not any("spreadsheet" in note for note in read(csv(salaries, "pay"), "t.csv").notes)


def test_new_rows_may_give_a_column_of_dates_as_serials():
    table = read(csv(MEANT), "t.csv")
    found = read_rows(Schema.of(table, ["v1"]), File("new.csv", csv(SERIALS)), "new rows")
    assert found.frame["v1"].tolist() == MEANT
