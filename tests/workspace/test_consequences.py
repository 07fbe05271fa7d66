"""An edit changes only what it names: the other choices follow the classes, columns and models that they are about."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.sources import File
from boundarylab.core.experiment.edits import leaving_out, with_task
from boundarylab.core.experiment.renaming import with_class_renamed, with_column_renamed
from boundarylab.core.experiment.write_up import WriteUp
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.workspace import datasets, focusing, marking

pytestmark = pytest.mark.slow

COUNTS = {"a": 20, "b": 70, "c": 50, "d": 35, "e": 25}


@pytest.fixture
def graded(moons):
    """Five classes, of which "a" is the rarest, beside a number from 0 to 199 and three columns of scores."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((200, 3)).round(3), columns=["x", "y", "z"])
    frame["size"], frame["grade"] = rng.permutation(200), rng.permutation(np.repeat([*COUNTS], [*COUNTS.values()]))
    datasets.choose(moons, moons.keep_file(File("graded.csv", frame.to_csv(index=False).encode())))
    task(moons, target="grade")
    return moons


def task(work, **changes):
    assert work.apply(lambda e: with_task(e, **changes), drafting=True), work.fault


def classes(work):
    return set(work.comparison.problem.dataset.classes)


def rename_class(work, old, new):
    assert work.apply(lambda e: with_class_renamed(e, work.comparison.problem.dataset.classes, old, new)), work.fault


def rename_column(work, old, new):
    assert work.apply(lambda e: with_column_renamed(e, old, new, work.comparison.problem.dataset.target)), work.fault


def said(work):
    return " ".join(notice.text for notice in work.notices)


def run_of_knn(work):
    for model in work.comparison.models:
        model.fit.result()
    return next(row.run.key for row in work.runs.rows() if row.on_board and row.run.title == "k-NN")


def test_dropping_one_of_three_merged_classes_leaves_the_other_two_merged(graded):
    task(graded, groups=(("a", "b", "c"),))
    task(graded, dropped=("c",))
    assert classes(graded) == {"a + b", "d", "e"}
    assert "'c', since it is dropped" in said(graded)


def test_a_merged_class_keeps_its_name_its_costs_and_its_role_when_it_loses_a_member(graded):
    task(graded, groups=(("a", "b", "c"),))
    rename_class(graded, "a + b + c", "Pass")
    matrix = ((0, 1, 2), (3, 0, 4), (5, 6, 0))
    graded.apply(lambda e: e.deciding(positive="Pass", matrix=matrix))
    task(graded, dropped=("b",))
    assert (classes(graded), graded.comparison.positive) == ({"Pass", "d", "e"}, "Pass")
    assert graded.experiment.decision.matrix == matrix


@pytest.mark.parametrize("positive", [None, "a"], ids=["by default", "by choice"])
def test_the_positive_class_stays_positive_when_it_is_merged_with_another(graded, positive):
    task(graded, dropped=("d", "e"))
    graded.apply(lambda e: e.deciding(positive=positive, against_rest=True, miss=9))
    assert graded.comparison.positive == "a"
    task(graded, groups=(("a", "b"),))  # now 90 rows against the 50 of "c"
    decision = graded.experiment.decision
    assert (graded.comparison.positive, decision.miss, decision.against_rest, said(graded)) == ("a + b", 9, True, "")


def test_a_positive_class_that_is_taken_apart_or_dropped_is_let_go_with_a_notice(graded):
    task(graded, groups=(("a", "b"),))
    graded.apply(lambda e: e.deciding(positive="a + b", against_rest=True))
    task(graded, groups=())
    assert graded.experiment.decision.positive is None and "there is no class 'a + b' now" in said(graded)
    was = graded.comparison.positive
    task(graded, dropped=(was,))
    assert f"There is no class '{was}' now, so '{graded.comparison.positive}' is the positive class." in said(graded)


@pytest.mark.parametrize("positive", [None, "over 150"], ids=["by default", "by choice"])
def test_the_same_side_of_a_cut_stays_positive_when_the_cut_moves(graded, positive):
    task(graded, target="size", cut=150)
    graded.apply(lambda e: e.deciding(positive=positive))
    rename_class(graded, "150 or less", "Small")
    task(graded, cut=40)
    assert (classes(graded), graded.comparison.positive) == ({"Small", "over 40"}, "over 40")


def test_a_cost_matrix_outlasts_a_target_that_could_not_be_run(graded):
    matrix = tuple(tuple(abs(true - said) for said in range(5)) for true in range(5))
    graded.apply(lambda e: e.deciding(matrix=matrix))
    assert not graded.apply(lambda e: with_task(e, target="size"), drafting=True) and graded.draft
    assert graded.apply(lambda e: with_task(e, target="grade"), drafting=True)
    assert graded.experiment.decision.matrix == matrix


def test_renaming_a_class_does_not_make_another_one_positive(uploaded):
    for old, new in (("yes", "gone"), ("no", "yes")):
        rename_class(uploaded, old, new)
        assert uploaded.comparison.positive == "gone"


@pytest.mark.parametrize("renamed", ["column", "class"])
def test_a_new_name_does_not_turn_a_column_of_scores_round(moons, renamed):
    lines = "".join(f"{0.2 if row % 3 == 0 else 0.9},{'fraud' if row % 3 == 0 else 'ok'}\n" for row in range(60))
    datasets.choose(moons, moons.keep_file(File("scored.csv", f"p_ok,y\n{lines}".encode())))
    task(moons, target="y", scores=("p_ok",))
    if renamed == "column":
        rename_column(moons, "p_ok", "vendor")
    else:
        rename_class(moons, "ok", "genuine")
    comparison = moons.comparison
    assert (comparison.positive, comparison.measures(comparison.chosen).estimates["roc_auc"].value) == ("fraud", 1)


def test_the_breakdown_and_a_tried_value_follow_a_renamed_column(uploaded):
    problem = uploaded.comparison.problem
    focusing.break_down_by(uploaded, ["plan"])
    focusing.change_row(uploaded, int(problem.dataset.features.index[problem.split.scored[0]]), "age", 30.0)
    rename_column(uploaded, "plan", "tariff")
    rename_column(uploaded, "age", "years")
    assert (uploaded.focus.by, uploaded.focus.changes) == (("tariff",), (("years", 30.0),))


def test_restoring_a_run_keeps_the_names_the_threshold_and_the_report_that_came_later(uploaded):
    uploaded.apply(lambda e: leaving_out(["spend"], e).setting(1, {"n_neighbors": 3}))
    key = run_of_knn(uploaded)
    uploaded.apply(lambda e: with_task(e, left_out=()).setting(1, {"n_neighbors": 21}))
    rename_column(uploaded, "spend", "bill")
    rename_column(uploaded, "churn", "outcome")
    rename_class(uploaded, "yes", "gone")
    rename_class(uploaded, "no", "yes")
    notes = WriteUp(notes="For Monday.")
    uploaded.apply(lambda e: replace(e.deciding(threshold=0.3), write_up=notes, view=replace(e.view, colour="bill")))
    marking.restore(uploaded, key)
    experiment, comparison = uploaded.experiment, uploaded.comparison
    assert (experiment.entry(1).spec["n_neighbors"], experiment.task.left_out) == (3, ("bill",))
    assert (comparison.problem.dataset.target, classes(uploaded)) == ("outcome", {"gone", "yes"})
    assert (comparison.positive, comparison.threshold) == ("gone", 0.3)
    assert (experiment.write_up, experiment.view.colour) == (notes, "bill")


def test_a_restored_merge_keeps_the_name_that_it_had(graded):
    task(graded, groups=(("a", "b", "c"),))
    rename_class(graded, "a + b + c", "Pass")
    key = run_of_knn(graded)
    task(graded, dropped=("b",))
    rename_class(graded, "e", "Fail")
    marking.restore(graded, key)
    assert (classes(graded), graded.experiment.task.dropped) == ({"Pass", "d", "Fail"}, ())


def test_a_new_model_inherits_nothing_from_the_one_whose_slot_it_takes(moons):
    moons.apply(lambda e: replace(e, chosen=1, pinned=("1.n_neighbors", "data.noise")))
    moons.apply(lambda e: e.removing(1))
    assert said(moons) == "k-NN has left the board, so the decision now follows the recommendation."
    moons.apply(lambda e: e.adding(ModelSpec("knn")))
    assert (moons.experiment.chosen, moons.experiment.pinned) == (None, ("data.noise",))


def test_the_decision_stays_with_a_column_of_scores_when_another_leaves(graded):
    task(graded, scores=("x", "y", "z"))
    graded.apply(lambda e: replace(e, chosen=1))
    assert graded.comparison.chosen.title == "y"
    task(graded, scores=("y", "z"))
    assert graded.comparison.chosen.title == "y"


def test_each_target_gets_its_own_positive_class_back(moons):
    frame = pd.DataFrame(np.random.default_rng(0).random((120, 3)).round(3), columns=["x", "y", "z"])
    frame = frame.assign(left=["yes", "no", "no"] * 40, paid=["yes", "no"] * 60, grade=[*"aabbc"] * 24)
    datasets.choose(moons, moons.keep_file(File("three.csv", frame.to_csv(index=False).encode())))
    task(moons, target="paid")
    for target, positive in [("grade", "b"), ("left", "no")]:
        task(moons, target=target)
        moons.apply(lambda e, positive=positive: e.deciding(positive=positive, against_rest=True))
    for target, positive in [("paid", "yes"), ("grade", "b"), ("left", "no")]:
        task(moons, target=target)
        assert (moons.comparison.positive, moons.comparison.two_class) == (positive, True)
