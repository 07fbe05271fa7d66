"""A formula that is wrong, or past a limit, is refused at its place and with the way out."""

import pickle

import pandas as pd
import pytest

from boundarylab.core.data.formulas import DEEPEST, MOST_CHARACTERS, MOST_OPERATIONS, FormulaError, parse

FRAME = pd.DataFrame(
    {
        "adr": [1.0, 2.0],
        "hotel": ["City Hotel", "Resort Hotel"],
        "code": ["1", "2"],
        "lead time": 3.0,
        "capital-gain": 4.0,
        "Age": 5.0,
        "AGE": 6.0,
        "seen": pd.Timestamp("2024-01-01"),
    }
)


def refusal(text, frame=FRAME):
    with pytest.raises(FormulaError) as caught:
        parse(text).evaluate(frame)
    return caught.value


@pytest.mark.parametrize(
    ("text", "place", "says"),
    [
        ("hotel = 'x'", "=", "=="),
        ("(adr > 1) & (adr < 2)", "&", "'and'"),
        ("adr > 1 AND adr < 2", "AND", "small letters"),
        ("adr ^ 2", "^", "**"),
        ("hotel == 'City", "'City", "never closed"),
        ("hotel == “City”", "“", "straight quotes"),
        ("log(adr", "(", "never closed"),
        ("adr >", ">", "ends too soon"),
        ("adr + * 2", "*", "cannot be read"),
        ("adr > 1,000", "adr > 1,000", "no comma"),
        ("2 * lead time", "lead time", "`lead time`"),
        ("2 * capital-gain", "capital-gain", "`capital-gain`"),
        ("'é😀' + `lead time` + hotle", "hotle", "Did you mean hotel?"),
        ("lead_time", "lead_time", "Did you mean `lead time`?"),
        ("age", "age", "Age, AGE"),
        ("1 + sqr(adr)", "sqr", "Did you mean sqrt(x)?"),
        ("adr - mean(adr)", "mean", "one row at a time"),
        ("max(adr)", "max(adr)", "at least 2 arguments, not 1"),
        ("where(adr > 1, 2)", "where(adr > 1, 2)", "3 arguments, not 2"),
        ("hotel - 1", "hotel", "hotel is text"),
        ("code * 2", "code", "number(code)"),
        ("adr == 'high'", "'high'", "adr is a number"),
        ("adr in [1, 'high']", "'high'", "adr is a number"),
        ("seen > '01/02/2024'", "'01/02/2024'", "'2024-01-31'"),
        ("seen > 2024-01-01", "2024-01-01", "in quotes"),
        ("month(seen) == 'Juli'", "'Juli'", "Did you mean 'July'?"),
        ("hotel == 'a' or 'b'", "'b'", "whole comparison"),
        ("hotel in ('a')", "'a'", "['a']"),
        ("adr == None", "None", "missing(x)"),
        ("where(adr > 1, 'a', 0)", "0", "one kind"),
        ("bands(adr, 5, 5)", "5", "must rise"),
        ("recode(code, {'1': 'a', ('2', '1'): 'b'})", "'1'", "twice"),
        ("'a' * 10**9", "'a'", "is text"),
        ("adr + 9**9**9", "9**9**9", "too large"),
        ("1e999", "1e999", "too large"),
    ],
)
def test_a_mistake_is_pointed_at_and_explained(text, place, says):
    error = refusal(text)
    assert text[error.start : error.end] == place
    assert says in error.problem


@pytest.mark.parametrize(
    "text",
    [
        *("hotel.upper()", "'a'.upper()", "(adr).real", "hotel[0]", "lambda: 1", "[a for a in hotel]", "f'{adr}'"),
        *("__import__('math')", "import math", "eval('1')", "open('a')", "(a := 1)", "max(*adr)", "round(adr, n=1)"),
        *("adr; adr", "adr # note", "log(adr)(1)", "{**adr}", "[1] * 10**9", "1 << 9", "...", "1j", "", "\x00"),
    ],
)
def test_the_rest_of_python_is_refused(text):
    assert refusal(text).problem


def test_the_error_shows_its_place_and_survives_a_trip_between_processes():
    error = pickle.loads(pickle.dumps(refusal("adr +\nhotle")))
    assert error.pointer == "adr + hotle\n      ^^^^^"
    assert "at character 7" in str(error)


@pytest.mark.parametrize(
    ("write", "limit"),
    [
        (lambda count: "adr".ljust(count), MOST_CHARACTERS),
        (lambda count: "abs(" * count + "adr" + ")" * count, DEEPEST),
        (lambda count: "-" * count + "adr", DEEPEST),
        (lambda count: "adr" + " + adr" * count, MOST_OPERATIONS),
        (lambda count: f"max({', '.join(['adr'] * count)})", MOST_OPERATIONS),
    ],
)
def test_a_formula_works_up_to_each_limit_and_is_refused_past_it(write, limit):
    assert parse(write(limit)).evaluate(FRAME).values.notna().all()
    assert parse(write(limit)).words()
    assert f"at most {limit:,}" in refusal(write(limit + 1)).problem


def test_text_that_is_doubled_step_after_step_is_soon_refused():
    frame = FRAME.copy()
    with pytest.raises(FormulaError, match="at most 50,000 bytes"):
        for _ in range(14):
            frame["hotel"] = parse("hotel + hotel").evaluate(frame).values


@pytest.mark.parametrize("text", ["{}", "t + {}", "where(x > 0, {}, t)", "recode(x, {{1: {}}})", "fill(lower({}), t)"])
def test_a_long_text_is_not_copied_into_every_row_of_a_large_table(text):
    frame = pd.DataFrame({"x": 1.0, "t": "a"}, index=range(30_000))
    assert "200 MB" in refusal(text.format(repr("a" * 9000)), frame).problem


@pytest.mark.parametrize("text", ["adr", "adr + 1", "seen", "'yes'", "before(hotel, ' ')"])
def test_a_filter_must_be_a_condition(text):
    with pytest.raises(FormulaError, match="a condition is needed"):
        parse(text).holds(FRAME)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("hotel == 'city hotel'", "Did you mean 'City Hotel'?"),
        ("hotel in ['City Hotel', 'Resort']", "Did you mean 'Resort Hotel'?"),
        ("recode(hotel, {'Cty Hotel': 'a'})", "Did you mean 'City Hotel'?"),
        ("hotel == 1", "No row has 1 in hotel"),
        ("hotel > 1", "none of them is a number"),
        ("code > '10'", "by the alphabet"),
        ("code + code", "number(x)"),
        ("'lead time' == 'a'", "backticks"),
    ],
)
def test_a_formula_that_is_probably_not_what_was_meant_is_doubted(text, says):
    (doubt,) = parse(text).evaluate(FRAME, doubting=True).doubts
    assert says in doubt


def test_a_formula_that_fits_the_table_is_not_doubted():
    assert parse("hotel == 'City Hotel' and code in [1, '2'] and code > 0").evaluate(FRAME, doubting=True).doubts == ()
