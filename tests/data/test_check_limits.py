"""The checks ask about a sign of the usual class, say which column is in use, and never leave a table unusable."""

import gc
import weakref

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.preparation import check_and_split
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.target import guess_target

ROWS = 900


def checked(frame, test=0.2, **task):
    return check_and_split(from_frame(frame), TargetSpec("y", **task), Splitting("holdout", test=test), seed=0)


def loans():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(ROWS, 3)).round(3), columns=list("abc"))
    return frame.assign(y=np.where(frame["a"] + rng.normal(0, 2, ROWS) > -2.2, "yes", "no"))


@pytest.mark.parametrize(("share", "asked"), [(0.5, True), (0.2, False)])
def test_a_value_that_marks_half_of_the_usual_class_is_kept_and_asked_about(share, asked):
    frame = loans()
    result = checked(frame.assign(sold=((frame["y"] == "yes") & (np.random.default_rng(1).random(ROWS) < share)) * 1))
    assert [(check.code, check.columns) for check in result.checks] == [("dominant", ("sold",))] * asked
    assert "sold" in result.dataset.features


def test_each_part_of_a_leak_says_what_became_of_its_own_columns():
    frame = loans()
    frame = frame.assign(action=frame["y"].map({"yes": "lend", "no": "deny"}), reject=(frame["y"] == "no") * 1)
    out, used = checked(frame, keep=("reject",)).checks
    assert out.why.endswith("'action' is left out.") and used.why.endswith("'reject' is in use.")
    assert used.headline.startswith("'reject'")


def test_an_id_that_is_the_only_column_stays_in_use_with_a_warning():
    case = np.repeat(np.arange(60), 6)
    result = checked(pd.DataFrame({"who": [f"p{each}" for each in case], "y": np.where(case % 3, "no", "yes")}))
    (check,) = (check for check in result.checks if check.code == "groups")
    assert list(result.dataset.features) == ["who"] and not check.heeded and "no other column" in check.why


def test_leaks_that_are_the_only_columns_stay_in_use_with_a_warning():
    y = loans()["y"]
    result = checked(pd.DataFrame({"p": y + "!", "q": (y == "no") * 1, "r": (y == "no") * 5, "y": y}))
    assert set(result.dataset.features) == set("pqr")
    assert [check.heeded for check in result.checks if check.code == "leak"] == [False]


@pytest.mark.parametrize("share", [0.1, 0.2])
def test_near_copies_along_a_curve_form_groups_small_enough_for_the_test_share(share):
    turn = np.arange(200)  # 44 is nearly seven full turns, so every 44th row is nearly the same
    frame = pd.DataFrame({"x": np.sin(turn), "z": np.cos(3 * turn), "w": np.sin(5 * turn)})
    result = checked(frame.assign(y=np.sin(turn) + np.sin(7 * turn) > 0.6), test=share)
    assert np.bincount(result.split.groups).max() <= 20
    assert len(result.split.test) / 200 == pytest.approx(share, abs=0.1)


def test_what_is_remembered_of_a_table_does_not_keep_it_alive():
    table = from_frame(loans())
    check_and_split(table, TargetSpec(guess_target(table)), Splitting("holdout"), seed=0)
    remains = [weakref.ref(table), weakref.ref(table.frame)]
    del table
    gc.collect()
    assert [each() for each in remains] == [None, None]
