import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.ordering import sort_labels
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.roles import target_of
from boundarylab.core.data.target import guess_target, likely_targets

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
        ({"Class": np.linspace(1.5, 30, ROWS), "passed": np.resize([0, 1], ROWS)}, "passed"),
        ({"a": np.linspace(0.5, 9, ROWS), "b": np.resize([0, 1], ROWS), "c": (np.arange(ROWS) < 2) * 1}, "b"),
    ],
)
def test_the_target_is_guessed_from_name_values_and_place(columns, target):
    assert guess_target(from_frame(pd.DataFrame(columns))) == target


def test_among_closing_flags_the_one_that_the_measurements_explain_is_the_target():
    income = measure()
    flags = {name: choice(0, 1) for name in "pqr"}
    assert guess_target(from_frame(pd.DataFrame({"income": income, "bought": (income > 1) * 1, **flags}))) == "bought"


def likely(**columns):
    return likely_targets(from_frame(pd.DataFrame(columns)))


def test_a_class_of_travel_is_not_the_class_to_predict_but_stays_so_in_a_stored_experiment():
    columns = {"class": choice(1, 2, 3), "sex": choice("male", "female"), "fare": measure(), "survived": choice(0, 1)}
    table = from_frame(pd.DataFrame({"id": range(ROWS), **columns}))
    assert likely_targets(table) == ("survived",)
    assert target_of(table, TargetSpec(rules=2)) == "class"


def test_a_column_that_all_but_restates_another_makes_a_close_call_and_the_yes_or_no_comes_first():
    cancelled = choice(0, 1)
    status = np.where(cancelled == 1, choice(*["Cancelled"] * 9, "No-Show"), "Check-Out")
    found = likely(hotel=choice("city", "resort"), is_cancelled=cancelled, rate=measure(), booking_status=status)
    assert found == ("is_cancelled", "booking_status")


def test_the_same_classes_under_other_names_are_no_rival_and_the_words_are_preferred():
    churn = choice(0, 1)
    words = np.where(churn == 1, "Yes", "No")
    assert likely(spend=measure(), churn_text=words, churn_value=churn, worth=measure()) == ("churn_text",)


def test_the_flag_that_sums_up_the_others_is_the_target():
    kind = choice(0, 0, 0, 0, 0, 0, 1, 2, 3)
    kinds = {name: (kind == code) * 1 for code, name in enumerate("pqr", 1)}
    assert likely(torque=measure(), stopped=(kind > 0) * 1, **kinds, speed=measure()) == ("stopped",)
    assert likely(torque=measure(), halt=(kind > 0) * 1, **kinds)[0] == "halt"


def test_with_nothing_to_choose_between_the_ends_of_a_table_both_are_offered():
    found = likely(works=choice("yes", "no"), income=measure(), rent=measure(), abroad=choice("yes", "no"))
    assert set(found) == {"works", "abroad"}


def test_a_last_column_that_the_others_go_with_is_not_asked_about():
    bought = choice(0, 1).astype(int)
    measures = {name: measure() + bought for name in ("visits", "spend", "stay")}
    others = {"marital_status": choice("single", "wed"), "phone": choice(0, 1)}
    assert likely(plan=choice("a", "b"), **measures, **others, bought=bought) == ("bought",)


def test_labels_sort_by_value_only_when_all_are_amounts():
    assert sort_labels(["10", "2", "-1", "+1", "2"]) == ("-1", "+1", "2", "10")
    assert sort_labels(["10", "2", "5+"]) == ("2", "5+", "10")
    assert sort_labels(["10", "2", "x"]) == ("2", "10", "x")
    assert sort_labels(["10", "2", "x"], by_digits=False) == ("10", "2", "x")
