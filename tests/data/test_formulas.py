"""Formulas give, for each row, what plain Python gives for that row."""

import calendar
import math
from datetime import datetime, timedelta

import pandas as pd
import pytest

from boundarylab.core.data.formulas import FUNCTIONS, parse

FRAME = pd.DataFrame(
    {
        "x": [1.5, 0.0, -7.0, 12.0, None, 2.5, 30.0],
        "n": [2.0, 0.0, 3.0, None, 1.0, -2.0, 12.0],
        "hotel": ["City Hotel", "Resort", None, "a.b c", "Hôtel Été", "City Hotel", "x"],
        "part": ["ty", "z", "a", ".", None, " ", "x"],
        "code": ["1", "02", "3.0", "10", None, "1", "7"],
        "flag": ["yes", "no", None, "yes", "no", "yes", "no"],
        "named": ["July", "feb", "Sept.", " MARCH", "12", None, "February"],
        "seen": pd.to_datetime(
            ["2024-02-29 13:30", "1969-12-31 23:00", None, "2023-01-01", "2024-01-31", "1700-05-05", "2024-03-02"],
            format="ISO8601",
        ),
    }
)
MONTHS = {name.lower(): number for number, name in enumerate(calendar.month_abbr)} | {"12": 12}
NEW_YEAR = datetime(2024, 1, 1)

# Each of these gives a gap wherever a column that it uses has one.
ROW_BY_ROW = {
    "x + n * 2 - 1": lambda x, n: x + n * 2 - 1,
    "x / n": lambda x, n: x / n,
    "x // n": lambda x, n: x // n,
    "x % n": lambda x, n: x % n,
    "-x ** 2": lambda x: -(x**2),
    "x ** n": lambda x, n: math.pow(x, n),
    "x ** 0": lambda x: 1,
    "(x > 0) + (n > 0)": lambda x, n: (x > 0) + (n > 0),
    "0 <= x < 12": lambda x: 0 <= x < 12,
    "x != n": lambda x, n: x != n,
    "not x": lambda x: not x,
    "-x in [0, 7, -12]": lambda x: -x in [0, 7, -12],
    "hotel not in ('Resort', 'x')": lambda hotel: hotel not in ("Resort", "x"),
    "hotel == part": lambda hotel, part: hotel == part,
    "'Hotel' in hotel": lambda hotel: "Hotel" in hotel,
    "log(x)": lambda x: math.log(x),
    "log(x, 10)": lambda x: math.log10(x),
    "sqrt(x)": lambda x: math.sqrt(x),
    "exp(x * 100)": lambda x: math.exp(x * 100),
    "abs(x) * sign(n)": lambda x, n: abs(x) * ((n > 0) - (n < 0)),
    "floor(-x)": lambda x: math.floor(-x),
    "round(x)": lambda x: round(x),
    "round(x / 7, 2)": lambda x: round(x / 7, 2),
    "min(x, n, 2)": lambda x, n: min(x, n, 2),
    "MAX(X, 0)": lambda x: max(x, 0),
    "max(seen, '2024-01-01')": lambda seen: max(seen, NEW_YEAR),
    "where(x > 1, 'big', 'small')": lambda x: "big" if x > 1 else "small",
    "None if x < 0 else x": lambda x: None if x < 0 else x,
    "where(flag, 1, 2)": lambda flag: 1 if flag == "yes" else 2,
    "flag == True": lambda flag: flag == "yes",
    "number(flag) + number(code)": lambda flag, code: (flag == "yes") + float(code),
    "code == 2": lambda code: float(code) == 2,
    "code > 2": lambda code: float(code) > 2,
    "code in [3, '10']": lambda code: code in ("3.0", "10"),
    "n == '3'": lambda n: n == 3,
    "n in ['2', '12']": lambda n: n in (2, 12),
    "date(2023, named, x)": lambda named, x: datetime(2023, MONTHS[named.strip()[:3].lower()], int(f"{x:g}")),
    "date(2024, n, 31)": lambda n: datetime(2024, int(n), 31),
    "date(2024, 'Feb', code)": lambda code: datetime(2024, 2, int(float(code))),
    "days(seen, '2024-01-01')": lambda seen: (seen - NEW_YEAR) / timedelta(days=1),
    "seen - x": lambda seen, x: seen - timedelta(days=x),
    "seen >= '2024-01-31'": lambda seen: seen >= datetime(2024, 1, 31),
    "seen in ['2023-01-01']": lambda seen: seen == datetime(2023, 1, 1),
    "year(seen) * 100 + month(seen)": lambda seen: seen.year * 100 + seen.month,
    "day(seen) * 100 + hour(seen)": lambda seen: seen.day * 100 + seen.hour,
    "weekday(seen)": lambda seen: seen.weekday(),
    "weekday(seen) in ['Sat', 'Sunday']": lambda seen: seen.weekday() >= 5,
    "month(seen) == 'January'": lambda seen: seen.month == 1,
    "month(named)": lambda named: MONTHS[named.strip()[:3].lower()],
    "before(hotel, ' ')": lambda hotel: hotel.partition(" ")[0],
    "before(hotel, part)": lambda hotel, part: hotel.partition(part)[0] or None,
    "after(hotel, 't')": lambda hotel: hotel.partition("t")[2] or None,
    "after(hotel + '!', 'City Hotel')": lambda hotel: "!" if hotel == "City Hotel" else None,
    "contains(hotel, '.')": lambda hotel: "." in hotel,
    "contains(hotel, part)": lambda hotel, part: part in hotel,
    "lower(left(hotel, 2)) + '/' + text(x)": lambda hotel, x: f"{hotel[:2].lower()}/{x:g}",
    "len(hotel)": lambda hotel: len(hotel),
    "bands(x, 0, 2.5)": lambda x: "under 0" if x < 0 else "0 to under 2.5" if x < 2.5 else "2.5 or more",
    "recode(hotel, {('Resort', 'x'): 'R'})": lambda hotel: "R" if hotel in ("Resort", "x") else hotel,
    "recode(hotel, {'Resort': 1, 'x': None}, 0)": lambda hotel: {"Resort": 1, "x": None}.get(hotel, 0),
    "recode(n, {0: 'none'})": lambda n: "none" if n == 0 else f"{n:g}",
    "recode(n, {-2: None})": lambda n: None if n == -2 else n,
}


def cells(series):
    return [None if pd.isna(cell) else cell for cell in series.astype(object)]


def in_python(function, row):
    """The function's answer for one row, and whether it failed."""
    arguments = [row[name] for name in function.__code__.co_varnames]
    if any(map(pd.isna, arguments)):
        return None, False
    try:
        answer = function(*(each.to_pydatetime() if isinstance(each, pd.Timestamp) else each for each in arguments))
    except (ArithmeticError, ValueError):
        return None, True
    return ("no", "yes")[answer] if isinstance(answer, bool) else answer, False


@pytest.mark.parametrize("text", ROW_BY_ROW)
def test_each_row_gets_what_python_gives_and_each_failure_is_counted(text):
    answers, failed = zip(*(in_python(ROW_BY_ROW[text], row) for row in FRAME.to_dict("records")), strict=True)
    result = parse(text).evaluate(FRAME)
    assert cells(result.values) == [pytest.approx(each) if isinstance(each, float) else each for each in answers]
    assert sum(count for _, count in result.failures) == sum(failed)


@pytest.mark.parametrize("text", ROW_BY_ROW)
def test_the_type_is_the_same_with_no_rows_and_with_only_gaps(text):
    dtype = parse(text).evaluate(FRAME).values.dtype
    assert str(dtype) in ("float64", "str", "datetime64[us]")
    assert parse(text).evaluate(FRAME[:0]).values.dtype == dtype
    gaps = parse(text).evaluate(FRAME.reindex([70, 80]))
    assert (gaps.values.dtype, gaps.failures) == (dtype, ())
    assert gaps.values.isna().to_dict() == {70: True, 80: True}


def test_a_gap_in_a_condition_matters_only_if_it_could_change_the_answer():
    frame = pd.DataFrame({"a": [0, 0, 0, 1, 1, 1, None, None, None], "b": [0, 1, None] * 3})
    assert cells(parse("a > 0 and b > 0").evaluate(frame).values) == [
        *("no", "no", "no", "no", "yes", None, "no", None, None)
    ]
    assert cells(parse("a > 0 or b > 0").evaluate(frame).values) == [
        *("no", "yes", None, "yes", "yes", "yes", None, "yes", None)
    ]


def test_gaps_can_be_found_and_filled():
    assert cells(parse("missing(hotel)").evaluate(FRAME[1:3]).values) == ["no", "yes"]
    assert cells(parse("fill(hotel, 'unknown')").evaluate(FRAME[1:3]).values) == ["Resort", "unknown"]
    assert cells(parse("fill(x, n)").evaluate(FRAME[3:5]).values) == [12, 1]


@pytest.mark.parametrize(
    "text", ["where(n != 0, x / n, 0)", "n != 0 and x / n > 1", "fill(x / n, 0)", "missing(x / n)", "0 < n < x / n"]
)
def test_a_failure_that_does_not_reach_the_result_is_not_counted(text):
    assert parse(text).evaluate(FRAME).failures == ()


def test_a_row_is_counted_once_under_its_first_cause():
    assert parse("log(x) + 1 / (n - 2) + 1 / n").evaluate(FRAME).notes == (
        "2 rows have a gap because of the logarithm of zero or less.",
        "1 row has a gap because of a division by zero.",
    )


def test_a_filter_drops_and_counts_the_rows_that_it_cannot_judge():
    result = parse("x > 1").holds(FRAME)
    assert result.values.tolist() == [True, False, False, True, False, True, True]
    assert result.undecided == 1


def test_bands_and_answers_come_with_their_order():
    assert parse("bands(x, -5, 10)").evaluate(FRAME).order == ("under -5", "-5 to under 10", "10 or more")
    assert parse("x > 1").evaluate(FRAME).order == ("no", "yes")


def test_a_column_may_share_its_name_with_a_function_or_a_word_of_pythons():
    frame = pd.DataFrame({"year": [2020.0], "class": [3.0], "date": [4.0], "ﬁ": [1.0], "fi": [10.0]})
    assert cells(parse("year(date(year, class, date)) +\n ﬁ").evaluate(frame).values) == [2021]


def test_the_columns_are_listed_once_as_the_table_spells_them():
    assert parse("N if HOTEL == 'x' else `n` + log(x)").columns(FRAME.columns) == ("n", "hotel", "x")


@pytest.mark.parametrize(
    ("text", "renames", "expected"),
    [
        ("log( log )+LOG  >0 and b=='log'", {"log": "a b", "LOG": "a b"}, "log( `a b` )+`a b`  >0 and b=='log'"),
        ("b - log", {"b": "log", "log": "b"}, "log - b"),
        ("not`b`or log", {"b": "c"}, "not`c`or log"),
        ("LOG + b", {"LOG": "log", "b": "LOG"}, "log + LOG"),
    ],
)
def test_a_rename_changes_only_the_names_of_columns(text, renames, expected):
    assert parse(text).renamed(renames) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("hotel == 'City' and not missing(`lead time`)", "hotel is 'City' and lead time is not missing"),
        ("18 <= age < 65", "age is at least 18 and age is less than 65"),
        ("max(adr, 0) * (a + b)", "(the greatest of adr and 0) times (a plus b)"),
        ("a - (b - c) + d", "a minus (b minus c) plus d"),
        ("x not in [1, 2, 3]", "x is not 1, 2 or 3"),
        ("days(out, `in`)", "the days from in to out"),
    ],
)
def test_a_formula_is_said_in_words(text, words):
    assert parse(text).words() == words


@pytest.mark.parametrize("name", FUNCTIONS)
def test_the_usage_of_each_function_is_itself_a_formula(name):
    assert parse(FUNCTIONS[name].usage.replace("…", "c")).words()
