import pytest

from boundarylab.core.wording import beside_numbers, number, percent, without_flags


@pytest.mark.parametrize(
    ("value", "text"),
    [(1839 / 2000, "0.920"), (2635 / 2000, "1.318"), (0.0625, "0.063"), (-1234.5, "−1,235"), (0.91949, "0.919")],
)
def test_a_tie_rounds_away_from_zero_as_it_does_by_hand(value, text):
    assert number(value) == text


def test_a_class_that_is_named_by_a_number_stands_apart_from_its_figure():
    assert [beside_numbers(name) for name in ("6", "class_1", "spam")] == ["'6'", "'class_1'", "spam"]


def test_nearly_all_is_never_written_as_all():
    assert [percent(share) for share in (0.994, 0.996, 0.99999, 1)] == ["99%", "99.6%", "99.9%", "100%"]


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("Turn it (--turn), or choose a class (--positive).", "Turn it, or choose a class."),
        ("Judge them (--scores with --model), or keep them (--keep).", "Judge them, or keep them."),
        ("Merge it on the Data page, or with --drop or --merge.", "Merge it on the Data page."),
        ("Left out 'size (--large)' and '--keep'.", "Left out 'size (--large)' and '--keep'."),
    ],
)
def test_a_message_loses_its_asides_on_options_and_keeps_the_names_that_it_quotes(message, shown):
    assert without_flags(message) == shown
