"""Durations, periods and year-first dates keep their meaning, in a training table and in its new rows."""

import io
import random
from datetime import date, datetime, time, timedelta

import openpyxl
import pandas as pd
import pyreadstat
import pytest

from boundarylab.core import read_table
from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.schema import Schema, read_rows
from boundarylab.core.data.sources import File
from boundarylab.core.data.table import Reading


def file_of(cells):
    return (
        pd.DataFrame({"v": cells, "y": [("a", "b")[at % 2] for at in range(len(cells))]}).to_csv(index=False).encode()
    )


def table_of(cells, **choices):
    return read(file_of(cells), "t.csv", Reading(**choices))


def as_new_rows(table, data):
    """The column as a saved model reads it: through a schema that has been stored."""
    schema = Schema.from_json(Schema.of(table, ["v"]).to_json())
    rows = read_rows(schema, File("new", data) if isinstance(data, bytes) else data, "new file")
    assert not rows.problems
    return rows.frame["v"].tolist()


SECONDS = [3600, 90_000, 176_400, 5430]
LENGTHS = [timedelta(seconds=seconds) for seconds in SECONDS]


def spss(tmp_path, values, shown):
    pyreadstat.write_sav(pd.DataFrame({"v": values}, dtype=float), tmp_path / "f", variable_format={"v": shown})
    return (tmp_path / "f").read_bytes()


def stata(tmp_path, values, shown):
    pyreadstat.write_dta(pd.DataFrame({"v": values}, dtype=float), tmp_path / "f", variable_format={"v": shown})
    return (tmp_path / "f").read_bytes()


def excel(values):
    book = openpyxl.Workbook()
    for row in [("v", "y"), *zip(values, "abab", strict=True)]:
        book.active.append(row)
    book.save(saved := io.BytesIO())
    return saved.getvalue()


DURATIONS = {
    "SPSS TIME": lambda path: spss(path, SECONDS, "TIME11.2"),
    "SPSS DTIME": lambda path: spss(path, SECONDS, "DTIME14"),
    "Stata": lambda path: stata(path, [1000 * seconds for seconds in SECONDS], "%tcHH:MM:SS"),
    "Excel": lambda path: excel([time(1), *LENGTHS[1:]]),
    "Parquet": lambda path: pd.DataFrame({"v": LENGTHS}).to_parquet(),
    "pandas' CSV": lambda path: file_of(LENGTHS),
    "hours past 24": lambda path: file_of(["1:00:00", "25:00:00", "49:00:00", "01:30:30"]),
}


@pytest.mark.parametrize("kind", DURATIONS)
def test_a_duration_is_its_seconds(kind, tmp_path):
    data = DURATIONS[kind](tmp_path)
    table = read(data, "t")
    assert (table.frame["v"].tolist(), table.column("v").kind) == (SECONDS, "number")
    assert as_new_rows(table, file_of(["2 days 00:00:01", "0:01:00", "3 days", "75"])) == [172_801, 60, 259_200, 75]
    assert as_new_rows(from_frame(pd.DataFrame({"v": LENGTHS})), data) == SECONDS


@pytest.mark.parametrize(
    ("spell", "seconds"),
    [
        (lambda n: f"{n}h {n}m", 3660),
        (lambda n: f"{n} days" if n > 1 else "1 day", 86_400),
        (lambda n: f"PT{n}H{n}S", 3601),
        (lambda n: f"{n}:{n:02}", 3660),
        (lambda n: f"{n}:{n:02}.0", 61),
        (lambda n: f"-{n}:00:00", -3600),
        (lambda n: str(timedelta(hours=-n)), -3600),
    ],
)
def test_a_duration_may_be_spelt_in_other_ways(spell, seconds):
    table = table_of([spell(n) for n in range(1, 31)])
    assert (table.frame["v"].tolist(), table.column("v").kind) == ([n * seconds for n in range(1, 31)], "number")
    assert as_new_rows(table, file_of([spell(7)])) == [7 * seconds]


def test_a_races_short_times_are_minutes_and_seconds_in_new_rows_too():
    table = table_of(["58:30", "59:10", "1:02:05"])
    assert (table.frame["v"].tolist(), as_new_rows(table, file_of(["58:30"]))) == ([3510, 3550, 3725], [3510])


def test_a_number_with_one_unit_and_a_few_ratios_are_no_durations():
    assert table_of([f"{n} min" for n in range(20)]).frame["v"].tolist() == list(range(20))
    assert table_of(["1:10", "1:20", "1:50"] * 5).column("v").kind == "category"


def test_the_second_rules_keep_clock_times_and_so_do_their_models(tmp_path):
    data = spss(tmp_path, SECONDS, "TIME8")
    table, clocks = read(data, "t", Reading(rules=2)), ["01:00:00"] * 3 + ["01:30:30"]
    assert table.frame["v"].tolist() == as_new_rows(table, data) == clocks


MONTHS = [datetime(2021 + at // 12, at % 12 + 1, 1) for at in range(9, 27)]
QUARTERS = MONTHS[::3]
WEEKS = [datetime(2020, 12, 14) + timedelta(weeks=at) for at in range(8)]  # 2020 had 53 weeks
PERIODS = [
    *((MONTHS, form) for form in ("{:%b-%y}", "{:%B %Y}", "{:%Y-%m}", "{:%m/%Y}", "{:%YM%m}", "{:%Y %b}", "{:%b '%y}")),
    *((QUARTERS, form) for form in ("{:%Y}-Q{q}", "{:%Y}Q{q}", "Q{q} {:%Y}", "Q{q}-{:%y}", "{q}Q{:%y}")),
    ([*QUARTERS[2::4], datetime(2023, 4, 1)], "{:%Y}Q{q}"),
    *((WEEKS, form) for form in ("{:%G-W%V}", "{:%GW%V}", "{:W%V %G}", "{:Week %V, %G}")),
]


@pytest.mark.parametrize(("starts", "form"), PERIODS)
def test_a_period_is_the_day_on_which_it_starts(starts, form):
    cells = [form.format(start, q=(start.month + 2) // 3) for start in starts]
    table = table_of(cells)
    assert (table.frame["v"].tolist(), table.column("v").kind) == (starts, "date")
    assert table_of(cells, kinds=(("v", "date"),)).frame["v"].tolist() == starts
    assert as_new_rows(table, file_of(cells[-1:])) == starts[-1:]
    assert table_of(cells, kinds=(("v", "category"),)).ordered("v", cells) == tuple(cells)


@pytest.mark.parametrize("form", ["%Y%m", "%m.%Y", "%m/%y", "%y-%b"])
def test_a_doubtful_spelling_is_a_month_in_a_column_that_is_said_to_hold_dates(form):
    table = table_of([f"{start:{form}}" for start in MONTHS], kinds=(("v", "date"),))
    assert table.frame["v"].tolist() == MONTHS
    assert as_new_rows(table, file_of([f"{MONTHS[4]:{form}}"])) == [MONTHS[4]]


@pytest.mark.parametrize(("frequency", "starts"), [("M", MONTHS), ("Q", QUARTERS), ("W", WEEKS)])
def test_pandas_periods_are_dates_in_a_frame_and_in_its_files(frequency, starts):
    frame = pd.DataFrame({"v": pd.DatetimeIndex(starts).to_period(frequency), "y": 1})
    tables = from_frame(frame), read(frame.to_parquet(), "t"), read(frame.to_csv(index=False).encode(), "t")
    assert [table.frame["v"].tolist() for table in tables] == [starts] * 3


def test_periods_that_spss_and_stata_store_as_numbers_are_dates(tmp_path):
    april = datetime(2022, 4, 1)
    seconds = (april - datetime(1582, 10, 14)).total_seconds()
    assert read_table(spss(tmp_path, [seconds], "QYR8"))["v"][0] == april
    for shown, count, start in [("%tm", 747, april), ("%tq", 249, april), ("%tw", 62 * 52 + 1, datetime(2022, 1, 8))]:
        assert read_table(stata(tmp_path, [count, None], shown))["v"].tolist() == [start, pd.NaT]


@pytest.mark.parametrize(
    "cells",
    [
        [f"20{year:02}-{year + 1:02}" for year in range(5, 12)],
        [f"{date(2020, 1, 1) + timedelta(3 * day):%b-%d}" for day in range(100)],
        ["5-9", "Oct-14", "15-19"],
        ["Lot 12", "Lot 13", "Box 20"],
    ],
)
def test_seasons_birthdays_and_bands_are_not_periods(cells):
    assert table_of(cells * 3).frame["v"].tolist() == cells * 3


def random_days(seed):
    rng = random.Random(seed)
    start = datetime(rng.choice([1995, 2003, 2015, 2022]), 1, 1)
    return [start + timedelta(rng.randrange(rng.choice([300, 1500]))) for _ in range(60)]


@pytest.mark.parametrize("form", ["%y-%m-%d", "%y/%m/%d", "%y.%m.%d", "%y-%b-%d", "%d/%m/%y", "%m-%d-%y", "%d-%b-%y"])
def test_the_rest_of_a_column_shows_where_its_year_is(form):
    for days in map(random_days, range(6)):
        table = table_of([f"{day:{form}}" for day in days])
        assert table.frame["v"].tolist() == days
        assert not table.column("v").notation.ambiguous
        assert as_new_rows(table, file_of([f"{days[0]:{form}}"])) == days[:1]


@pytest.mark.parametrize("form", ["%y-%m-%d", "%d-%m-%y"])
def test_month_ends_are_not_mistaken_for_the_days_of_a_year(form):
    ends = pd.date_range("2005-01-31", "2023-12-31", freq="ME").tolist()
    assert table_of([f"{day:{form}}" for day in ends]).frame["v"].tolist() == ends


def test_where_nothing_settles_the_years_place_there_is_a_note_and_an_override():
    data = file_of(["23-02-05", "14-07-21"])
    assert any("If the year is first, set the date order" in note for note in read_table(data).attrs["notes"])
    assert read_table(data, year_first=True)["v"].tolist() == [datetime(2023, 2, 5), datetime(2014, 7, 21)]
    assert read_table(data, day_first=True)["v"].tolist() == [datetime(2005, 2, 23), datetime(2021, 7, 14)]


def test_a_year_first_column_lends_its_order_to_another_and_the_second_rules_keep_theirs():
    days = [datetime(2022, 1, 1) + timedelta(10 * at) for at in range(80)]
    data = pd.DataFrame({"v": [f"{day:%y-%m-%d}" for day in days], "due": "24-05-06"}).to_csv(index=False).encode()
    assert read_table(data)["due"][0] == datetime(2024, 5, 6)
    assert read_table(data, rules=2)["v"][0] == datetime(2001, 1, 22)
