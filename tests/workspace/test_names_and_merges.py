"""The names of classes outlast merges, and a dataset on the shelf keeps its decided model."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.data_summary import preview
from boundarylab.core.data.sources import Builtin, File
from boundarylab.core.experiment.edits import with_target, with_task
from boundarylab.core.experiment.renaming import with_class_renamed
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.workspace import datasets

VOTES = ["A", "N", "U", "Y"] * 30


@pytest.fixture
def poll(moons):
    """Four kinds of vote, of which "Y" is positive and is renamed "For"."""
    frame = pd.DataFrame(np.random.default_rng(0).random((120, 2)).round(3), columns=["x", "z"])
    frame["school"], frame["vote"] = ["low", "mid", "high"] * 40, VOTES
    datasets.choose(moons, moons.keep_file(File("poll.csv", frame.to_csv(index=False).encode())))
    assert moons.apply(lambda e: with_target(e, "vote").deciding(positive="Y"), drafting=True)
    rename(moons, "Y", "For")
    return moons


def classes(work):
    return work.comparison.problem.dataset.classes


def task(work, **changes):
    assert work.apply(lambda e: with_task(e, **changes), drafting=True), work.fault


def rename(work, old, new):
    assert work.apply(lambda e: with_class_renamed(e, classes(work), old, new)), work.fault


def test_a_merge_of_a_renamed_class_can_be_renamed_and_shows_in_the_preview(poll):
    task(poll, groups=(("Y", "U", "A"),))
    rename(poll, "A + U + Y", "Not no")
    assert (set(classes(poll)), poll.comparison.positive) == ({"Not no", "N"}, "Not no")
    shown = preview(poll.comparison.prepared.table, poll.comparison)["vote"]
    assert shown.tolist() == ["N" if VOTES[row] == "N" else "Not no" for row in shown.index]


@pytest.mark.parametrize("away", [{"groups": (("Y", "U"),)}, {"dropped": ("Y",)}], ids=["merged", "dropped"])
def test_a_name_returns_with_its_class(poll, away):
    task(poll, **away)
    assert "For" not in classes(poll)
    task(poll, groups=(), dropped=())
    assert set(classes(poll)) == {"A", "N", "U", "For"}


def test_a_merged_class_can_take_the_name_of_a_member(poll):
    task(poll, groups=(("Y", "U"),))
    rename(poll, "U + Y", "For")
    rename(poll, "For", "Leaning")
    assert (set(classes(poll)), poll.comparison.positive) == ({"A", "N", "Leaning"}, "Leaning")


def test_a_waiting_name_gives_way_to_a_class_that_returns_with_it(poll):
    task(poll, dropped=("U",))
    rename(poll, "A", "U")
    task(poll, dropped=("A",))
    rename(poll, "U", "Unsure")
    assert set(classes(poll)) == {"N", "Unsure", "For"}


def test_another_target_says_what_is_let_go(poll):
    task(poll, groups=(("Y", "U"),), dropped=("A",))
    poll.apply(lambda e: with_target(e, "school"), drafting=True)
    first, second = (notice.text for notice in poll.notices)
    assert all(word in first for word in ("'vote'", "merged classes", "dropped classes", "class names", "Undo"))
    assert "positive class" in second


@pytest.mark.parametrize(("here", "there", "title"), [(1, 0, "k-NN"), (None, 1, None)])
def test_a_dataset_gets_its_decided_model_back(uploaded, table, here, there, title):
    uploaded.apply(lambda e: replace(e, chosen=here))
    datasets.choose(uploaded, Builtin("iris"))
    uploaded.apply(lambda e: replace(e, chosen=there))
    datasets.choose(uploaded, uploaded.keep_file(table))
    choice = uploaded.comparison.users_choice
    assert (choice and choice.title, uploaded.notices) == (title, ())


def test_a_model_that_took_the_slot_of_the_decided_one_is_not_decided_on(uploaded, table):
    uploaded.apply(lambda e: replace(e, chosen=1))
    datasets.choose(uploaded, Builtin("iris"))
    uploaded.apply(lambda e: e.removing(1).adding(ModelSpec("logistic")))
    datasets.choose(uploaded, uploaded.keep_file(table))
    assert uploaded.comparison.users_choice is None
    uploaded.apply(uploaded.notices[0].fix)
    assert uploaded.comparison.chosen.title == "k-NN"
