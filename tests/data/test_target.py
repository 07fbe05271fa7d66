import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.ordering import sort_labels
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.target import guess_target

ROWS = 300
RANDOM = np.random.default_rng(0)


def measure():
    return RANDOM.normal(size=ROWS)


def choice(*values):
    return RANDOM.choice(np.array(values, object), ROWS)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"a": measure(), "b": choice(0, 1), "c": choice(0, 1)}, "c"),
        ({"a": measure(), "Label": choice(1, 2, 3), "c": choice("u", "v")}, "Label"),
        ({"id": range(ROWS), "b": choice("u", "v"), "c": measure(), "d": measure()}, "b"),
        ({"breed": choice(*"uvw"), "farm": choice(*"pqr"), "c": measure(), "born": choice(2007, 2008)}, "breed"),
        ({"id": range(ROWS), "lived": choice(0, 1), "c": measure(), "port": choice("p", "q", "r", None)}, "lived"),
        ({"x": choice(1, 2, 3), "y": choice(1, 2, 3), "colour": choice("u", "v")}, "colour"),
        ({"a": measure(), "truth": choice(0, 1), "predicted_label": choice(0, 1)}, "truth"),
        ({"a": measure(), "b": measure()}, None),
    ],
)
def test_the_target_is_guessed_from_name_values_and_place(columns, target):
    assert guess_target(from_frame(pd.DataFrame(columns))) == target


def test_among_closing_flags_the_one_that_the_measurements_explain_is_the_target():
    income = measure()
    flags = {name: choice(0, 1) for name in "pqr"}
    assert guess_target(from_frame(pd.DataFrame({"income": income, "bought": (income > 1) * 1, **flags}))) == "bought"


def test_labels_sort_by_value_only_when_all_are_amounts():
    assert sort_labels(["10", "2", "-1", "+1", "2"]) == ("-1", "+1", "2", "10")
    assert sort_labels(["10", "2", "5+"]) == ("2", "5+", "10")
    assert sort_labels(["10", "2", "x"]) == ("10", "2", "x")
