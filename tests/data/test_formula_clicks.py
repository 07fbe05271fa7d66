"""Each click writes a readable formula that does what was clicked."""

import math
from datetime import date, datetime

import pandas as pd
import pytest

from boundarylab.core.data.formulas import clicks, parse
from boundarylab.core.errors import InputError


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (clicks.regroup("x", {"a": "A", "b": "B", "c": "B", "d": "d"}), "recode(x, {'a': 'A', ('b', 'c'): 'B'})"),
        (clicks.regroup("x", {"a": "a"}, others="rest"), "recode(x, {'a': 'a'}, 'rest')"),
        (clicks.bands("age", [65.0, 18, 18]), "bands(age, 18, 65)"),
        (clicks.logarithm("lead time", least=0), "log(1 + `lead time`)"),
        (clicks.logarithm("x", least=0.1), "log(x)"),
        (clicks.date_from("y", "m"), "date(y, m, 1)"),
        (clicks.days_between("out", "in"), "days(out, `in`)"),
        (clicks.keep_range("x", -1, 2.5), "-1 <= x <= 2.5"),
        (clicks.keep_range("x", 0, None), "x >= 0"),
        (clicks.keep_levels("x", ["a"]), "x == 'a'"),
        (clicks.keep_levels("x", [1.0, 2.0], gaps=True, drop=True), "x not in [1, 2] or missing(x)"),
    ],
)
def test_a_click_writes_the_formula_that_a_person_would(written, expected):
    assert parse(written).text == expected


def test_a_logarithm_loses_no_row_to_zeros_or_negative_numbers():
    values = parse(clicks.logarithm("x", least=-9)).evaluate(pd.DataFrame({"x": [-9.0, 0.0, 9.0]})).values
    assert values.tolist() == pytest.approx([-math.log(10), 0, math.log(10)])


def test_a_range_of_days_keeps_the_whole_of_its_last_day():
    frame = pd.DataFrame({"d": [datetime(2023, 12, 31, 23), datetime(2024, 1, 31, 23), datetime(2024, 2, 1)]})
    by_day = clicks.keep_range("d", date(2024, 1, 1), date(2024, 1, 31))
    by_time = clicks.keep_range("d", None, datetime(2024, 1, 31, 22))
    assert parse(by_day).holds(frame).values.tolist() == [False, True, False]
    assert parse(by_time).holds(frame).values.tolist() == [True, False, False]


@pytest.mark.parametrize(
    "click",
    [
        lambda: clicks.regroup("x", {"a": "a"}),
        lambda: clicks.bands("x", []),
        lambda: clicks.bands("x", [math.inf]),
        lambda: clicks.keep_range("x", None, None),
        lambda: clicks.keep_range("x", 2, 1),
        lambda: clicks.keep_range("x", date(2024, 2, 1), date(2024, 1, 1)),
        lambda: clicks.keep_levels("x", []),
    ],
)
def test_a_click_that_makes_no_sense_is_refused(click):
    with pytest.raises(InputError):
        click()
