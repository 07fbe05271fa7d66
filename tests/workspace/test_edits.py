"""An edit changes only what it names, and Undo takes it back."""

import gc
import random
import tracemalloc
from dataclasses import fields, is_dataclass, replace
from functools import partial

import pytest

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.controls import set_source
from boundarylab.core.experiment.edits import (
    leaving_out,
    putting_back,
    with_reading,
    with_split,
    with_target,
    with_task,
)
from boundarylab.core.experiment.labels import title_of
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.runs.log import MOST_RUNS
from boundarylab.core.workspace import datasets, inbox
from boundarylab.core.workspace.history import MOST_STEPS
from boundarylab.core.workspace.inbox import Inbox
from tests.sweeps import sweep


def features(work):
    return list(work.comparison.problem.dataset.features)


def choices(settings, prefix=""):
    """Every choice by its path, without the record of the test."""
    found = {}
    for each in fields(settings):
        value = getattr(settings, each.name)
        if is_dataclass(value):
            found |= choices(value, f"{prefix}{each.name}.")
        elif each.name not in ("uses", "openings"):
            found[prefix + each.name] = value
    return found


def seen(work):
    state = work.state
    return choices(state.experiment), choices(state.drafted), work.fault, [*map(choices, state.shelf)], state.pins


def random_edit(rng):
    """The paths that it names, and the edit."""
    column = rng.choice(["age", "calls", "spend", "plan", "refund"])
    kind, number = rng.choice(["number", "category", "id"]), rng.choice([0, 0.3, 2, 7])
    target, pair = rng.choice(["churn", "churn", "plan", "spend"]), tuple(rng.sample(["age", "calls", "plan"], 2))
    label, mode = rng.choice(["yes", "no", "gold"]), rng.choice(["holdout", "cv"])
    return rng.choice(
        [
            ("task.left_out task.keep", partial(leaving_out, [column])),
            ("task.left_out task.keep", partial(putting_back, [column])),
            ("source.reading.kinds", lambda e: with_reading(e, kinds=((column, kind),))),
            ("source.reading.separator", lambda e: with_reading(e, separator="," if number else ";")),
            ("task.target", lambda e: with_target(e, target)),
            ("task.cut", lambda e: with_task(e, cut=50 if number else None)),
            ("task.dropped", lambda e: with_task(e, dropped=(label,) if number else ())),
            ("view.kind view.axes", lambda e: replace(e, view=replace(e.view, kind="all", axes=pair))),
            ("split.mode", lambda e: with_split(e, mode=mode)),
            ("seed", lambda e: replace(e, seed=int(number))),
            ("decision.miss", lambda e: e.deciding(miss=number)),
            ("decision.miss_column", lambda e: e.deciding(miss_column=column)),
            ("decision.positive", lambda e: e.deciding(positive=label)),
            ("decision.threshold decision.rule", lambda e: e.deciding(threshold=number)),
            ("decision.threshold decision.rule", lambda e: e.deciding(rule="cost")),
            ("models", lambda e: e.setting(1, {"n_neighbors": int(number)})),
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", sweep(range(4), 1))
def test_random_edits_change_only_what_they_name_and_undo_restores_each_state(uploaded, seed):
    work, rng = uploaded, random.Random(seed)
    work.apply(lambda e: replace(e, view=FeatureView("scores")))
    states, steps = [seen(work)], len(work.history.past)
    for _ in range(30):
        named, edit = random_edit(rng)
        before = choices(work.drafted)
        work.apply(edit, drafting=True)
        said = " ".join(notice.text for notice in work.notices)
        for path in (path for path, value in choices(work.drafted).items() if value != before[path]):
            assert not work.refusal
            # A target that was only guessed is written down before an edit can sway the guess.
            pinned_guess = path == "task.target" and before[path] is None
            assert path in named.split() or title_of(path.rpartition(".")[2]) in said or pinned_guess
        work.refusal = ""
        if len(work.history.past) > steps + len(states) - 1:
            states.append(seen(work))
        assert seen(work) == states[-1]
    assert len(states) > 8
    for state in reversed(states[:-1]):
        work.undo()
        assert seen(work) == state
    for state in states[1:]:
        work.redo()
        assert seen(work) == state


def test_a_left_out_column_and_a_leak_stay_out_under_another_kind_and_another_target(uploaded):
    uploaded.apply(lambda e: replace(leaving_out(["spend"], e), view=FeatureView("all", ("age", "calls"))))
    uploaded.apply(lambda e: with_reading(e, kinds=(("plan", "id"),)))
    assert (features(uploaded), uploaded.notices) == (["age", "calls"], ())
    uploaded.apply(lambda e: with_reading(with_target(e, "plan"), kinds=()))
    assert features(uploaded) == ["age", "calls", "refund", "churn"]
    assert uploaded.experiment.view == FeatureView("all", ("age", "calls"))


def test_a_leak_stays_out_when_only_one_other_column_is_left(uploaded):
    uploaded.apply(partial(leaving_out, ["age", "spend", "plan"]))
    assert features(uploaded) == ["calls"]


def test_a_choice_that_can_no_longer_hold_is_named(uploaded):
    uploaded.apply(lambda e: replace(e.deciding(positive="no"), view=FeatureView("all", ("age", "plan"))))
    uploaded.apply(lambda e: with_target(e, "plan"))
    axes, positive = (notice.text for notice in uploaded.notices)
    assert "axes" in axes and "'plan'" in axes and "no class 'no'" in positive


@pytest.mark.parametrize(
    "edit",
    [
        lambda e: with_reading(e, kinds=(("plan", "number"),)),
        partial(leaving_out, ["age", "calls", "spend", "plan"]),
        lambda e: with_task(e, dropped=("yes",)),
    ],
)
def test_a_refused_change_of_the_data_leaves_no_draft_and_no_step(uploaded, edit):
    state, history = uploaded.state, uploaded.history
    assert not uploaded.apply(edit, drafting=True)
    assert uploaded.refusal and (uploaded.state, uploaded.history) == (state, history)


def test_a_painted_class_comes_back_with_its_class(moons):
    datasets.choose(moons, Canvas(classes=3))
    for code in range(3):
        inbox.take(moons, {"stroke": {"code": code, "spots": [[0.1 + 0.3 * code, y / 10] for y in range(8)]}})
    moons.apply(partial(set_source, "classes", value=2))
    assert len(moons.comparison.problem.dataset.y) == 16 and "8 painted points" in moons.notices[0].text
    moons.apply(partial(set_source, "classes", value=3))
    assert moons.comparison.problem.dataset.counts.tolist() == [8, 8, 8]


def test_each_step_is_named(moons):
    moons.apply(lambda e: e.setting(1, {"n_neighbors": 3}))
    moons.apply(lambda e: e.deciding(miss=5))
    datasets.choose(moons, Builtin("iris"))
    names = ["k-NN: Neighbours k 15 → 3", "miss 1 → 5", "dataset Moons → Iris"]
    assert [step.name for step in moons.history.past] == names


def test_a_contact_and_a_success_keep_their_names_in_steps(moons):
    moons.apply(lambda e: e.deciding(contact=True, gain=5, miss=0))
    moons.apply(lambda e: e.deciding(false_alarm=2, gain=30))
    assert moons.history.past[-1].name == "contact 1 → 2; success 5 → 30"


def test_costs_that_rest_on_a_column_stay_behind_together(moons):
    datasets.choose(moons, Builtin("breast_cancer"))
    moons.apply(lambda e: replace(e, decision=e.decision.in_terms_of(True)))
    moons.apply(lambda e: e.deciding(gain_column="mean area"))
    moons.apply(lambda e: e.deciding(false_alarm=12))
    names = ["costs as a contact and a success", "success as in mean area", "contact 1 → 12"]
    assert [step.name for step in moons.history.past[-3:]] == names
    datasets.choose(moons, Generated.of("circles"))
    assert moons.comparison.threshold == 0.5
    (notice,) = moons.notices
    assert notice.text.startswith("These choices do not carry over to other data: costs.") and not notice.fix


def test_undo_never_reseals_the_test(moons):
    moons.apply(lambda e: e.deciding(miss=9))  # enough to flag other test rows
    moons.apply(lambda _: sealed.opened(moons.comparison))
    moons.undo()
    seal = sealed.seal_of(moons.comparison, moons.files, moons.job_cache)
    assert (moons.experiment.decision.miss, seal.openings, seal.clean) == (1, 1, False)


def test_undo_does_not_unuse_the_test_rows(uploaded):
    uploaded.apply(lambda e: with_split(e, mode="train"))
    uploaded.undo()
    assert sealed.seal_of(uploaded.comparison, uploaded.files, uploaded.job_cache).used == 48


@pytest.mark.exhaustive
def test_memory_stops_growing_over_a_thousand_edits(moons):
    moons.apply(lambda e: replace(e, models=e.models[:1], view=FeatureView("scores")))

    def held_after(edits):
        for number in edits:
            moons.apply(lambda e, miss=number + 1: e.deciding(miss=miss))
        gc.collect()
        return tracemalloc.get_traced_memory()[0]

    held_after(range(500))
    tracemalloc.start()
    try:
        earlier, later = held_after(range(500, 750)), held_after(range(750, 1000))
    finally:
        tracemalloc.stop()
    assert later - earlier < 0.1 * earlier
    assert len(moons.history.past) == MOST_STEPS and len(moons.runs.rows()) <= MOST_RUNS


def test_resent_edits_are_taken_once_and_in_order():
    box, edits = Inbox(), [{"number": number} for number in (1, 2, 3)]
    messages = [("a", edits[:1]), ("a", edits), ("a", edits[:2]), ("b", edits[:1]), ("a", edits[1:])]
    assert [edit["number"] for message in messages for edit in box.unheard(*message)] == [1, 2, 3, 1]
