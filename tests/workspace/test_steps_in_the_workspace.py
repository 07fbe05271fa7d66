"""Steps belong to a dataset's set-up: they are stored, undone and renamed with it, and an edit loses nothing else."""

import base64
import json
import zlib
from dataclasses import replace
from functools import partial

import pytest

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.steps import MOST_STEPS, Step
from boundarylab.core.errors import InputError
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.changes import describe
from boundarylab.core.experiment.edits import leaving_out, with_kind, with_split, with_target, with_task
from boundarylab.core.experiment.renaming import with_column_renamed
from boundarylab.core.experiment.step_edits import adding_step, changing_step, removing_step, switching_step
from boundarylab.core.workspace import datasets

STEPS = (Step("spend / AGE", "rate"), Step("rate * 12", "worth"), Step("plan != 'gold'"))


@pytest.fixture
def work(uploaded):
    assert uploaded.apply(lambda e: with_task(e, target="churn", steps=STEPS).deciding(miss_column="worth"))
    return uploaded


def features(work):
    return list(work.comparison.problem.dataset.features)


def said(work):
    return " ".join(notice.text for notice in work.notices)


def rename(work, old, new):
    table = work.comparison.prepared.table
    known, target = list(table.unshaped.frame), work.comparison.problem.dataset.target
    return work.apply(partial(with_column_renamed, old=old, new=new, target=target, known=known))


def link_of(plain, version=3):
    return f"{version}.{base64.urlsafe_b64encode(zlib.compress(json.dumps(plain).encode())).decode()}"


def test_steps_stay_with_their_dataset_and_travel_in_its_link_and_file(work):
    source = work.experiment.source
    assert stored.from_link(work.link).task.steps == stored.from_file(datasets.saved_file(work))[0].task.steps == STEPS
    datasets.choose(work, Generated(rows=100))
    assert work.experiment.task.steps == ()
    assert work.apply(partial(adding_step, step=Step("x1 * x2", "product"))) and "product" in features(work)
    datasets.choose(work, source)
    assert work.experiment.task.steps == STEPS


@pytest.mark.parametrize("version", [1, 2])
def test_an_experiment_of_an_earlier_format_has_no_steps(version):
    task = stored.from_link(link_of({"task": {"target": "y"}}, version)).task
    assert (task.target, task.steps) == ("y", ())


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"formula": "a > 1"}] * (MOST_STEPS + 1), "at most 50 steps"),
        ([{"formula": "a" * 10_001}], "'formula' is not valid"),
        ([{"formula": "a.b()"}], "In the formula"),
        ([{"formula": "a", "name": " "}], "needs a name"),
    ],
)
def test_a_link_with_steps_past_the_limits_is_refused(steps, message):
    with pytest.raises(InputError, match=message):
        stored.from_link(link_of({"task": {"steps": steps}}))


@pytest.mark.parametrize("step", [Step("agee + 1", "x"), Step("age > 500"), Step("churn == 'yes'"), Step("plan")])
@pytest.mark.parametrize("drafting", [False, True])
def test_a_step_that_cannot_run_keeps_the_last_good_board(work, step, drafting):
    before, board = work.experiment, work.comparison
    assert not work.apply(partial(adding_step, step=step), drafting)
    assert work.refusal and (work.drafted, work.comparison) == (before, board)


def test_each_edit_of_a_step_has_a_name_and_is_undone(work):
    start = work.experiment
    edits = {
        "add filter age > 20": partial(adding_step, step=Step("age > 20")),
        "edit column rate = spend": partial(changing_step, index=0, step=Step("spend", "rate")),
        "switch off filter plan != 'gold'": partial(switching_step, index=2, on=False),
        "remove filter plan != 'gold'": partial(removing_step, index=2),
        "rename rate → pace": partial(changing_step, index=0, step=replace(STEPS[0], name="pace")),
        "rate as id": partial(with_kind, ["rate"], kind="id"),
    }
    for name, edit in edits.items():
        assert work.apply(edit) and describe(start, work.experiment) == name
        work.undo()
        assert (work.experiment.task, work.experiment.decision) == (start.task, start.decision)


def test_switching_off_a_step_in_use_says_what_follows_and_loses_nothing_else(work):
    work.apply(lambda e: with_split(leaving_out(["worth", "calls"], e), folds=3).deciding(false_alarm=7.0))
    assert work.apply(partial(switching_step, index=0, on=False))
    now = work.experiment
    assert [step.on for step in now.task.steps] == [False, False, True]
    assert (now.decision.miss_column, now.decision.false_alarm, now.split.folds) == (None, 7, 3)
    assert all(words in said(work) for words in ("makes 'worth'", "cost of a miss", "no longer have 'rate'"))
    assert work.apply(lambda e: switching_step(switching_step(e, 0, True), 1, True))
    assert features(work) == ["age", "spend", "plan", "rate"]


def test_formulas_and_choices_follow_the_names_of_columns(work):
    before = work.comparison.problem.dataset.features.to_numpy().tolist()
    assert rename(work, "age", "years old") and rename(work, "rate", "pace") and rename(work, "worth", "age")
    assert rename(work, "plan", "tier") and not said(work)
    expected = (Step("spend / `years old`", "pace"), Step("pace * 12", "age"), Step("tier != 'gold'"))
    assert (work.experiment.task.steps, work.experiment.decision.miss_column) == (expected, "age")
    assert work.comparison.problem.dataset.features.to_numpy().tolist() == before


@pytest.mark.parametrize(("old", "new"), [("age", "Rate"), ("rate", "calls"), ("rate", "worth")])
def test_a_column_cannot_take_the_name_of_another(work, old, new):
    assert not rename(work, old, new) and "already" in work.refusal


def test_a_new_version_of_a_column_is_renamed_with_it(work):
    work.apply(partial(adding_step, step=Step("log(spend)", "spend")))
    assert rename(work, "spend", "outlay") and work.experiment.task.steps[-1] == Step("log(outlay)", "outlay")


def test_a_derived_target_keeps_its_cut_under_a_new_name(work):
    assert work.apply(lambda e: with_task(with_target(e, "rate"), cut=1.5).deciding(miss_column=None))
    assert rename(work, "rate", "pace") and not said(work)
    assert (work.experiment.task.target, work.experiment.task.cut) == ("pace", 1.5)


def test_a_filter_leaves_the_seal_clean(work):
    work.attend(results=True)
    work.apply(partial(switching_step, index=2, on=False))
    assert sealed.seal_of(work.comparison, work.files, work.job_cache).clean


def test_an_opening_holds_under_new_names_but_not_under_other_steps(work):
    def current():
        return sealed.seal_of(work.comparison, work.files, work.job_cache).current

    opened = sealed.opened(work.comparison)
    work.apply(lambda _: opened)
    assert rename(work, "rate", "pace") and rename(work, "age", "years") and current()
    assert work.apply(partial(changing_step, index=1, step=Step("min(pace * 12, 1e9)", "worth")))
    assert not current()
