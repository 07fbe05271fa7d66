"""What the user is told as they shape a table: of gaps, of pins, of steps that are off, and of a lost target."""

from functools import partial

import pytest

from boundarylab.core.data.formulas import clicks
from boundarylab.core.data.sources import File
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.changes import describe
from boundarylab.core.experiment.edits import with_kind, with_target, with_task
from boundarylab.core.experiment.step_edits import adding_step, removing_step, switching_step
from boundarylab.core.workspace import datasets, marking
from tests.comparison.test_question import two_likely_targets
from tests.workspace.test_column_list import lines, put, visits
from tests.workspace.test_runs import part


def add(work, formula, name=None):
    work.apply(partial(adding_step, step=Step(formula, name)), drafting=True)
    assert not work.refusal


def test_a_chart_says_whether_its_last_bar_is_the_gaps(moons):
    listed = lines(put(moons, visits()))
    assert listed["spend"].chart.ends_in_gaps and not listed["age"].chart.ends_in_gaps


def test_a_difference_says_that_the_rows_differ_when_the_pin_scored_more(uploaded):
    marking.pin(uploaded, 1)
    assert part(uploaded, "difference")["sameRows"] and part(uploaded, "difference")["sameCosts"]
    add(uploaded, "age > 32")
    assert not part(uploaded, "difference")["sameRows"]


def test_a_step_that_is_off_says_why_it_could_not_run(uploaded):
    add(uploaded, "round(calls)", "whole")
    add(uploaded, "age / whole", "ratio")
    add(uploaded, "age + 1", "older")
    uploaded.apply(partial(switching_step, index=2, on=False))
    uploaded.apply(partial(with_kind, ["whole"], kind="category"))
    whole, ratio, older = uploaded.comparison.prepared.table.shaping.outcomes
    assert not ratio.step.on and "whole" in ratio.obstacle
    assert whole.obstacle == older.obstacle == ""


def test_a_step_whose_column_is_switched_off_points_to_that_step_and_not_to_a_slip(uploaded):
    add(uploaded, "round(calls)", "whole")
    add(uploaded, "whole > 1")
    uploaded.apply(partial(switching_step, index=0, on=False))
    said = "It needs 'whole', so the step that makes that column must run first."
    assert uploaded.comparison.prepared.table.shaping.outcomes[1].obstacle == said
    assert any(said in notice.text for notice in uploaded.notices)


def test_turning_a_score_is_told_in_words(uploaded):
    plain = uploaded.experiment
    turned = with_task(plain, turned=("age",))
    assert (describe(plain, turned), describe(turned, plain)) == ("turn round age", "turn back age")


@pytest.mark.parametrize("edit", [partial(switching_step, index=0, on=False), partial(removing_step, index=0)])
def test_a_close_call_is_asked_until_answered_and_again_when_the_target_goes(moons, edit):
    datasets.choose(moons, moons.keep_file(File("two.csv", two_likely_targets().to_csv(index=False).encode())))
    asked = moons.likely_targets
    add(moons, f"spend > {two_likely_targets()['spend'].median()}", "big")
    assert moons.likely_targets == asked != ()
    datasets.answer_target(moons, "big")
    moons.apply(edit, drafting=True)
    assert moons.likely_targets == asked
    moons.undo()
    assert moons.draft is None and moons.comparison.problem.dataset.target == "big"


def test_a_clear_guess_takes_the_place_of_a_target_that_goes(uploaded):
    add(uploaded, "age > 42", "old")
    uploaded.apply(partial(with_target, name="old"))
    assert uploaded.apply(partial(removing_step, index=0))
    assert uploaded.comparison.problem.dataset.target == "churn"


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        ("wt < 105", "say whether wt is less than 105"),
        ("missing(wt)", "say whether wt is missing"),
        ("wt / 16", "as wt divided by 16"),
    ],
)
def test_a_column_that_is_made_from_a_condition_says_whether_it_holds(formula, words):
    assert Step(formula, "low").words() == f"Make 'low' {words}."


def test_a_backward_range_gives_whole_numbers_as_they_were_typed():
    with pytest.raises(InputError, match=r"starts at 320, after its end at 2\.5\."):
        clicks.keep_range("days", 320.0, 2.5)
