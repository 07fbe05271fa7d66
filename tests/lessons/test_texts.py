"""Every built-in lesson, against its own experiment."""

import re
from dataclasses import replace
from functools import cache
from typing import get_args

import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.controls import controls, with_settings
from boundarylab.core.experiment.stored import from_link, to_link
from boundarylab.core.lessons import figures
from boundarylab.core.lessons.lesson import BUILT_IN, LeakageDemo, read_lessons
from boundarylab.core.lessons.worked_examples import WorkedExample
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow

FOUND, FAULTS = read_lessons(BUILT_IN)
LESSONS = {lesson.name: lesson for lesson in FOUND}
TRICKED = {lesson.head.mistake.trick: lesson for lesson in FOUND if lesson.head.mistake and lesson.head.mistake.trick}
every_lesson = pytest.mark.parametrize("name", LESSONS)


@cache
def worked(name):
    return WorkedExample.start(LESSONS[name], JobCache())


def test_every_text_loads():
    assert FAULTS == []
    assert len(LESSONS) == len(list(BUILT_IN.glob("*.md"))) >= 15


@every_lesson
def test_a_lessons_claims_hold(name):
    claims = LESSONS[name].head.claims
    assert claims
    assert [claim for claim in claims if not worked(name).holds(claim)] == []


@every_lesson
def test_an_explanation_has_worked_numbers_and_no_typed_results(name):
    assert not re.search(r"\d\.\d|\d%|\d\d", re.sub(r"\{[^}]*\}|C4\.5", "", LESSONS[name].explanation))
    text = worked(name).filled(LESSONS[name].explanation)
    assert text != LESSONS[name].explanation
    assert not re.search("[{}]|undefined", text)


@every_lesson
def test_a_lesson_has_something_to_move_and_its_controls_apply(name):
    lesson = LESSONS[name]
    live = controls(lesson.experiment, worked(name).variants[""].problem.dataset)
    assert set(lesson.head.controls) <= set(live)
    assert lesson.head.controls or lesson.head.mistake or "0.updates" in lesson.panels


def test_the_cost_of_a_threshold_picked_by_eye_is_worked_out_once_for_each_set_of_costs(monkeypatch):
    lesson, first = LESSONS["threshold"], worked("threshold")
    cost = first.figure("0.fresh_cost")
    dearer = replace(lesson, cases={"": with_settings(lesson.experiment, {"cost.miss": 1000, "cost.false_alarm": 10})})
    assert WorkedExample.start(dearer, first.job_cache).figure("0.fresh_cost") == pytest.approx(2 * cost)
    monkeypatch.delattr(figures, "sweep")
    assert WorkedExample.start(lesson, first.job_cache).figure("wrong.0.fresh_cost") == cost


def test_the_six_mistakes_are_switches():
    mistakes = {name: m.trick or m.set for name, lesson in LESSONS.items() if (m := lesson.head.mistake)}
    assert mistakes == {
        "scaling": {"all.scale": "none"},
        "gamma": {"0.gamma": 1000},
        "accuracy": {"cost.threshold": 1},
        "threshold": {"cost.threshold": 0.5},
        "oversampling": "oversample before the split",
        "calibration": "calibrate on training rows",
    }


@pytest.mark.parametrize("trick", get_args(LeakageDemo))
def test_a_link_made_with_a_trick_on_gives_the_honest_numbers(trick):
    working, job_cache = worked(TRICKED[trick].name), JobCache()
    opened = run(from_link(to_link(working.variants["wrong"].experiment)), {}, job_cache)
    wrong, honest, linked = (
        [c.measures(model).estimates["brier"].value for model in c.models]
        for c in (working.variants["wrong"], WorkedExample.start(working.lesson, JobCache()).variants[""], opened)
    )
    assert linked == honest != wrong


@pytest.mark.parametrize("trick", get_args(LeakageDemo))
@pytest.mark.parametrize("setting", ["trick", "rebalance", "calibration"])
def test_no_setting_or_command_takes_a_trick(trick, setting, command):
    with pytest.raises(InputError):
        with_settings(TRICKED[trick].experiment, {f"0.{setting}": trick})
    assert command("compare", "--dataset", "moons", "--model", f"knn:{setting}={trick}").status == 2


def test_only_the_learn_page_imports_the_leakage_demos(pytestconfig):
    root = pytestconfig.rootpath
    sources = [path for folder in ("core", "pages") for path in (root / folder).rglob("*.py")]
    users = {
        path
        for path in sources
        if re.search(r"import.*\bleakage_demos\b|leakage_demos import", path.read_text("utf-8"))
    }
    assert users == {root / "core/lessons/worked_examples.py", root / "pages/ui/sections/lessons.py"}


@pytest.mark.parametrize("name", ["scaling", "gamma", "accuracy", "threshold", "oversampling", "calibration"])
def test_a_mistake_does_its_harm_on_other_data_too(name):
    lesson = LESSONS[name]
    working = WorkedExample.start(replace(lesson, cases={"": replace(lesson.experiment, seed=1)}), JobCache())
    assert {working.holds(claim) for claim in lesson.head.claims if "wrong." in claim} == {True}


def test_a_slider_of_neighbours_ends_at_the_number_of_rows(study, clouds):
    comparison = study(clouds({"a": 12, "b": 12}), "knn:n_neighbors=3")
    assert controls(comparison.experiment, comparison.problem.dataset)["0.n_neighbors"].parameter.stops()[-1] == 24
