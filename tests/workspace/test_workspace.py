from dataclasses import replace

import pytest

from boundarylab.core.data.sources import File
from boundarylab.core.experiment.edits import with_task
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace.workspace import Workspace

START = Experiment(models=lineup([ModelSpec("knn")]))


@pytest.fixture
def work():
    return Workspace(START, {}, JobCache())


@pytest.fixture
def file(clouds):
    return File("clouds.csv", clouds({"a": 30, "b": 30}).to_csv(index=False).encode())


def test_a_refused_edit_changes_nothing_and_says_why(work):
    assert not work.apply(lambda e: e.deciding(miss=-1))
    assert (work.experiment, work.draft) == (START, None) and "cost of a miss" in work.refusal


def test_a_draft_is_mended_step_by_step_while_the_board_stays(work, file):
    source = work.keep_file(file)
    assert not work.apply(lambda e: with_task(e.on(source), target="nope"), drafting=True)
    assert (work.experiment, work.drafted.source) == (START, source)
    assert work.apply(lambda e: with_task(e, target="y"), drafting=True)
    assert (work.comparison.classes, work.draft, work.refusal) == (("a", "b"), None, "")


def test_a_link_asks_for_its_file(work, file):
    linked = replace(START, source=Workspace(START, {}, JobCache()).keep_file(file))
    work.apply(lambda _: linked, drafting=True)
    assert work.missing == linked.source


def test_a_held_knob_leaves_the_experiment_as_it_is(work):
    assert work.try_knob("0", "n_neighbors", "3").manifest["cards"][0]["settings"] == "Neighbours k = 3"
    assert work.experiment == START and work.try_knob("0", "n_neighbors", "0") is None


def test_a_threshold_and_a_rule_each_take_the_others_place(work):
    work.apply(lambda e: e.deciding(threshold=0.3).deciding(rule="cost"))
    assert (work.experiment.decision.rule, work.experiment.decision.threshold) == ("cost", None)
    work.apply(lambda e: e.deciding(threshold=0.3))
    assert (work.experiment.decision.rule, work.experiment.decision.threshold) == (None, 0.3)
