import numpy as np
import pandas as pd
import pytest

from boundarylab.core import InputError
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.roles import make_dataset


def dataset(y, columns=None, **task):
    x = np.random.default_rng(0).normal(size=len(y))
    return make_dataset(from_frame(pd.DataFrame({"x": x, **(columns or {}), "y": y})), TargetSpec("y", **task))


def counts(made):
    return dict(zip(made.classes, made.counts.tolist(), strict=True))


def test_numeric_classes_are_sorted_by_value_and_keep_their_spelling():
    assert dataset([10, 9, -1, 100] * 3).classes == ("-1", "9", "10", "100")


@pytest.mark.parametrize(("y", "positive"), [("aaabbbbb", "a"), ("aaaaabbb", "b"), ("bbbbaaaa", "b")])
def test_the_default_positive_class_is_the_rarest_and_on_a_tie_the_last(y, positive):
    made = dataset(list(y))
    assert made.classes[made.default_positive()] == positive


def test_rows_without_a_class_are_left_out_with_a_note():
    made = dataset(["a", None, "b", "a", None, "b"])
    assert made.features.index.tolist() == [0, 2, 3, 5]
    assert "Left out 2 rows" in made.notes[-1]


def test_a_class_of_one_row_is_named_with_the_ways_out():
    (warning,) = dataset(list("a" * 10 + "b" * 10 + "c")).warnings
    assert "'c' has 1 row" in warning
    assert "Drop it or merge it" in warning


@pytest.mark.parametrize(
    ("task", "expected"),
    [({"dropped": ("C",)}, {"a": 10, "b": 10}), ({"groups": (("c", "b"),)}, {"a": 10, "b + c": 11})],
)
def test_a_rare_class_can_be_dropped_or_merged(task, expected):
    made = dataset(list("a" * 10 + "b" * 10 + "c"), **task)
    assert (counts(made), made.warnings) == (expected, ())


def test_a_cut_puts_its_own_value_in_the_lower_class():
    assert counts(dataset([1.5, 2.5, 5, 5, 5.5, 9, 9.5, np.nan], cut=5)) == {"5 or less": 4, "over 5": 3}


def test_a_running_number_beside_sorted_classes_is_left_out():
    made = dataset(["a"] * 30 + ["b"] * 30, {"row": range(1, 61), "site": "north"})
    assert list(made.features) == ["x"]
    with pytest.raises(InputError, match=r"'row' \(id\), 'site' \(constant\)"):
        dataset(["a"] * 30 + ["b"] * 30, {"row": range(1, 61), "site": "north"}, left_out=("x",))


def test_a_date_that_is_asked_for_counts_in_days():
    made = dataset(list("abab"), {"day": pd.date_range("1970-01-03", periods=4)}, features=("day",))
    assert made.features["day"].tolist() == [2, 3, 4, 5]


def test_a_hundred_classes_are_allowed_and_one_more_is_not():
    labels = [f"k{k}" for k in range(101)]
    assert len(dataset(labels[:100] * 4).classes) == 100
    with pytest.raises(InputError, match="101 classes, and the limit is 100"):
        dataset(labels * 4)


@pytest.mark.parametrize(
    ("y", "task", "message"),
    [
        (["a"] * 6, {}, "only one class, 'a'"),
        (np.linspace(0, 1, 41), {}, "continuous.*median is 0.5"),
        (list("ababab"), {"cut": 1}, "cannot be cut"),
        ([1, 2, 3] * 2, {"cut": 7}, "only one class, '7 or less'"),
        (list("ababab"), {"dropped": ("z",)}, "no class 'z'"),
        (list("ababab"), {"groups": (("a", "b"),)}, "only one class"),
        (list("ababab"), {"features": ("x", "y")}, "'y' is the target"),
        (list("ababab"), {"features": ()}, "No column is left"),
    ],
)
def test_a_task_that_cannot_be_learnt_is_refused(y, task, message):
    with pytest.raises(InputError, match=message):
        dataset(y, **task)
