"""Any text gives a result or a refusal, any name survives quoting, and no row's result depends on another row."""

import random

import pandas as pd
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from boundarylab.core.data.formulas import FUNCTIONS, FormulaError, clicks, parse

pytestmark = pytest.mark.filterwarnings("error")
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)
FRAME = pd.DataFrame(
    {
        "x": [0.0, -1.5, 1e308, None, 2.0],
        "t": ["yes", "3", "2024-01-31", None, "May é"],
        "d": pd.Series(["0001-01-01", "9999-12-31", "2024-02-29 12:00", None, "1970-01-01"], dtype="datetime64[us]"),
    }
)
ATOMS = ["x", "x", "t", "`t`", "d", "0", "1", "-2", "0.5", "1e308", "'a'", "''", "'3'", "'2024-01-31'", "True", "None"]
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "==", "!=", "<", ">=", "and", "or", "in", "not in"]
SOUP = [*ATOMS, *OPERATORS, *FUNCTIONS, *"()()[]{},:.'\"`\\=&#\n\x00\ud800", "not", "if", "else", "is", "lambda", "for"]


def outcome(text):
    """The formula's column, or None if it is refused. Anything else that is raised fails the test."""
    try:
        formula = parse(text)
        assert isinstance(formula.words(), str)
        assert formula.renamed({}) == text
        formula.evaluate(FRAME, doubting=True)
        return formula.evaluate(FRAME).values
    except FormulaError as error:
        assert 0 <= error.start <= error.end <= len(text)
        assert str(error).encode() and error.pointer.encode()
        return None


def well_formed(chance, depth):
    """A formula whose grammar is right, though its types may not be."""
    if depth == 0 or chance.random() < 0.25:
        return chance.choice(ATOMS)
    a, b, c = (well_formed(chance, depth - 1) for _ in range(3))
    first, second, third = chance.choices(ATOMS[5:], k=3)
    function = chance.choice(list(FUNCTIONS.values()))
    call = f"{function.name}({', '.join([a, b, c][: function.fewest + (chance.random() < 0.1)])})"
    operation = f"({a} {chance.choice(OPERATORS)} {b})"
    others = [f"(not {a})", f"-{a}", f"({a} in [{first}, {second}])", f"where({a}, {b}, {c})", f"({a} < {b} <= {c})"]
    recodings = [f"recode({a}, {{{first}: {second}}})", f"recode({a}, {{{first}: {second}}}, {third})"]
    return chance.choice([call] * 8 + [operation] * 5 + others + recodings)


@SEEDED
@given(st.text(st.characters(exclude_categories=())))
def test_arbitrary_text_gives_a_result_or_a_refusal(text):
    values = outcome(text)
    assert values is None or len(values) == len(FRAME)


def test_a_soup_of_tokens_gives_a_result_or_a_refusal():
    chance = random.Random(0)
    soups = (chance.choice(["", " "]).join(chance.choices(SOUP, k=chance.randint(1, 7))) for _ in range(5000))
    assert sum(outcome(soup) is not None for soup in soups) > 50


def test_each_row_alone_gets_what_it_gets_among_the_others():
    chance, results = random.Random(0), 0
    for text in dict.fromkeys(well_formed(chance, depth=chance.randint(1, 3)) for _ in range(1200)):
        if (values := outcome(text)) is not None:
            results += 1
            alone = [parse(text).evaluate(rows).values for rows in (FRAME[:0], *(FRAME[i : i + 1] for i in range(5)))]
            pd.testing.assert_series_equal(pd.concat(alone), values, obj=text)
    assert results > 150


@SEEDED
@given(name=st.text(), level=st.text(min_size=1), other=st.text())
@example(name="`a``", level='it\'s "a"\\', other="not")
@example(name="True", level="`x`\n\U000e0001", other="ﬁ")
def test_any_name_and_any_level_survive_quoting_and_renaming(name, level, other):
    frame = pd.DataFrame({name: [level, level + "!"]})
    kept = parse(clicks.keep_levels(name, [level]))
    assert kept.holds(frame).values.tolist() == [True, False]
    assert parse(kept.renamed({name: other})).names == (other,)
    assert parse(clicks.regroup(name, {level + "!": level})).evaluate(frame).values.tolist() == [level, level]
