"""A column's values decide whether Mar 22 is a day or a month of 2022."""

from datetime import datetime, timedelta

import pytest

from boundarylab.core.data.reading import read
from boundarylab.core.data.table import Reading


def table_of(cells, **choices):
    rows = "".join(f"{cell},{at % 2}\n" for at, cell in enumerate(cells * 4))
    return read(f"v,y\n{rows}".encode(), "t.csv", Reading(**choices))


def days(month, day, count, step=1):
    return [datetime(2021, month, day) + timedelta(step * at) for at in range(count)]


@pytest.mark.parametrize(
    "cells",
    [
        [f"{day:%b %d}" for day in days(3, 1, 28)],
        [f"{day:%b-%d}" for day in days(3, 1, 8, step=7)],
        [f"{day:%B %d}" for day in days(12, 27, 10)],
        [f"{day:%b} {day.day}" for day in days(3, 20, 4, step=6)],
        [f"{day:%b %d}" for day in days(1, 1, 365)],
        ["Mar 01", "Mar 02", "Mar 15", "Mar 28", "Apr 03", "Apr 30"],
    ],
)
def test_days_without_a_year_are_labels_in_the_order_of_time(cells):
    table = table_of(cells[::-1])
    assert table.frame["v"].tolist() == cells[::-1] * 4
    assert table.ordered("v", sorted(cells)) == tuple(cells)
    assert "days without a year" in " ".join(table.notes)


@pytest.mark.parametrize(("first", "count", "step"), [(2022, 3, 1), (2019, 12, 3), (2001, 288, 1), (1999, 24, 1)])
def test_months_of_consecutive_years_are_dates(first, count, step):
    months = [datetime(first + at // 12, at % 12 + 1, 1) for at in range(0, count * step, step)]
    assert table_of([f"{month:%b-%y}" for month in months]).frame["v"].tolist() == months * 4


@pytest.mark.parametrize(
    "cells",
    [
        ["Mar-19", "Mar-20", "Mar-21"],
        [f"Mar-{year}" for year in range(10, 23)],
        [f"Dec {year:02}" for year in range(1, 25)],
        ["Jan 01", "Feb 01"],
        ["Feb 05", "Jun 17", "Oct 26"],
    ],
)
def test_a_note_says_when_nothing_settles_it_and_the_kind_then_does(cells):
    table = table_of(cells)
    assert table.ordered("v", sorted(cells)) == tuple(cells)
    assert "could be days or months of years" in " ".join(table.notes)
    assert table_of(cells, kinds=(("v", "date"),)).frame["v"][0].year == 2000 + int(cells[0][-2:])
    assert "Mar 22" not in " ".join(table_of(cells, rules=2).notes)
