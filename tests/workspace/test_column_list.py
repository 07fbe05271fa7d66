"""The list of columns: what it says of each, that it sees no sealed row, and the edits that are made in it."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.columns.listing import Query
from boundarylab.core.data.ordering import sort_labels
from boundarylab.core.data.reading import read
from boundarylab.core.data.sources import File, source_name
from boundarylab.core.data.steps import Step
from boundarylab.core.data.table import Reading
from boundarylab.core.experiment.edits import with_split, with_task
from boundarylab.core.experiment.step_edits import adding_step
from boundarylab.core.workspace import datasets, inbox
from boundarylab.core.workspace.column_edits import column_list
from tests.workspace.conftest import customers


def visits():
    frame = customers()
    return frame.assign(
        customer_id=[f"C{k:04}" for k in range(240)],
        day=pd.date_range("2024-01-01", periods=240),
        region=[f"Region {(1, 2, 10)[k % 3]}" for k in range(240)],
        spend=frame["spend"].mask(np.arange(240) % 4 == 0),
    )


def put(work, frame):
    datasets.choose(work, work.keep_file(File("own.csv", frame.to_csv(index=False).encode())))
    if work.likely_targets:
        datasets.answer_target(work, "churn")
    return work


@pytest.fixture
def work(moons):
    return put(moons, visits())


def lines(work, **query):
    listed = column_list(work)
    return {column.name: listed.line(column) for column in listed.found(Query(**query))}


def send(work, **change):
    inbox.take(work, {"column": {"of": source_name(work.drafted.source), **change}})


def edit(work, column, **change):
    send(work, key=lines(work)[column].key, **change)


def step(work, formula, name=None):
    assert work.apply(lambda experiment: adding_step(experiment, Step(formula, name)))


def features(work):
    return set(work.comparison.prepared.problem.dataset.features)


def test_each_column_has_its_role_and_the_reason_for_one_that_was_not_chosen(work):
    step(work, "churn == 'yes'", "left")
    assert {name: (line.use.role, line.use.reason) for name, line in lines(work).items()} == {
        **dict.fromkeys(["age", "calls", "spend", "plan", "region", "weekday of day"], ("feature", "")),
        "churn": ("target", ""),
        "refund": ("unused", "gives the answer away"),
        "customer_id": ("unused", "only names its row"),
        "day": ("feature", "through its parts"),
        "left": ("unused", "made from the target"),
    }
    assert lines(work)["left"].use.ticked is None


def test_the_charts_gaps_and_aucs_are_those_of_the_kept_rows_that_are_not_sealed(work):
    step(work, "age > 35")
    rows, shown = visits().loc[work.comparison.prepared.used_rows], lines(work)
    assert 100 < len(rows) < (visits()["age"] > 35).sum() and rows["age"].min() > 35
    assert shown["region"].chart.labels == ["Region 1", "Region 2", "Region 10"]
    expected = pd.crosstab(rows["churn"], rows["region"], normalize="index")[shown["region"].chart.labels]
    assert shown["region"].chart.shares == pytest.approx(expected.to_numpy(), abs=1e-4)
    assert shown["spend"].gaps == pytest.approx(rows["spend"].isna().mean())
    assert shown["spend"].chart.labels[-1] == "(missing)"
    assert shown["calls"].alone == pytest.approx(roc_auc_score(rows["churn"] == "yes", rows["calls"]), abs=0.06)
    assert shown["refund"].alone > 0.98 and abs(shown["plan"].alone - 0.5) < 0.15


@pytest.mark.parametrize("drafting", [False, True])
def test_the_sealed_rows_classes_change_nothing_in_the_list_and_the_others_do(moons, drafting):
    def seen(flipped):
        frame = visits().drop(columns="refund")
        frame.loc[flipped, "churn"] = frame["churn"].map({"yes": "no", "no": "yes"})
        assert put(moons, frame).apply(partial(with_split, date="day")), moons.fault
        step(moons, "age / (churn == 'yes')", "leaky")
        assert moons.comparison.prepared.used_rows.max() == 191
        if drafting:
            edit(moons, "calls", role="target")
        assert bool(moons.draft) == drafting
        return list(lines(moons, sort="alone").items())

    assert seen([]) == seen(list(range(192, 240))) != seen(list(range(48)))


def test_it_is_searched_and_sorted(work):
    assert list(lines(work, search=" DAY")) == ["day", "weekday of day"]
    assert next(iter(lines(work, sort="gaps", descending=True))) == "spend"
    best_first = list(lines(work, sort="alone", descending=True))
    assert (best_first[:2], best_first[-1]) == (["refund", "calls"], "churn")
    put(work, customers().rename(columns={"age": "x10", "calls": "X2", "spend": "x1"}))
    assert list(lines(work, search="x", sort="name")) == ["x1", "X2", "x10"]


@pytest.mark.parametrize("name", ["spend", "day", "customer_id"])
def test_a_column_gets_each_role_that_it_is_offered_from_each_other(moons, name):
    work = put(moons, visits().assign(spend=np.arange(240) % 60 + 0.5))
    roles = [role for role in lines(work)[name].use.choices if role != "target"]
    assert {"feature", "group", "unused"} <= set(roles)
    for first in roles:
        for second in roles:
            for role in (first, second):
                edit(work, name, role=role)
                assert (work.fault, lines(work)[name].use.role) == ("", role)
            split = work.experiment.split
            assert (split.group == name, split.date == name) == (second == "group", second == "date")
            if name != "day":
                assert (name in features(work)) == (second == "feature")


def test_ticks_reach_a_leak_a_dates_part_and_all_that_a_search_finds(work):
    before = features(work)
    edit(work, "refund", ticked=True)
    edit(work, "weekday of day", ticked=False)
    assert features(work) == before - {"weekday of day"} | {"refund"}
    send(work, search="re", ticked=False)
    assert features(work) == before - {"weekday of day", "region"}
    edit(work, "day", ticked=True)
    assert features(work) == before - {"region"}


def test_an_edit_that_follows_a_renaming_unheard_lands_on_the_same_column(work):
    key = lines(work)["age"].key
    send(work, key=key, name="calls")
    assert "calls" in work.refusal
    send(work, key=key, name="years")
    send(work, key=key, ticked=False)
    assert work.experiment.task.left_out == ("years",)


def test_an_edit_for_other_data_or_a_lost_column_or_a_wrong_kind_is_refused(work):
    before = work.experiment
    for change in (
        {"key": lines(work)["age"].key, "ticked": False, "of": "moons"},
        {"key": "made:gone", "ticked": False},
        {"key": lines(work)["plan"].key, "kind": "number"},
        {"key": lines(work)["plan"].key, "role": "date"},
        {"key": lines(work)["weekday of day"].key, "name": "w"},
    ):
        work.refusal = ""
        send(work, **change)
        assert work.refusal and work.drafted == before


def test_a_derived_column_of_generated_data_is_renamed_and_the_others_are_not(moons):
    step(moons, "round(x1)", "near")
    edit(moons, "near", name="whole")
    edit(moons, "whole", kind="category")
    assert moons.comparison.prepared.problem.dataset.columns.categories == ("whole",)
    assert [name for name, line in lines(moons).items() if line.editable] == ["whole"]


def test_a_draft_is_listed_and_mended_in_the_list(moons):
    work = put(moons, customers())
    edit(work, "spend", role="target")
    assert "continuous" in work.fault and column_list(work).classes == ()
    assert {line.alone for line in lines(work).values()} == {None}
    assert np.sum(lines(work)["plan"].chart.shares) == pytest.approx(1, abs=1e-3)
    edit(work, "age", ticked=False)
    edit(work, "churn", name="left")
    edit(work, "left", role="target")
    assert work.draft is None and features(work) == {"calls", "spend", "plan"}


def test_the_question_of_the_target_outlasts_other_edits_and_is_answered_in_the_list(work):
    work.ask(with_task(work.experiment, target=None), ("churn", "plan"))
    edit(work, "plan", name="tariff")
    assert work.likely_targets == ("churn", "tariff")
    assert "target" not in [line.use.role for line in lines(work).values()]
    edit(work, "tariff", role="target")
    assert work.draft is None and work.comparison.classes == ("basic", "gold", "plus")


def test_numbers_inside_levels_count_by_value_but_not_under_earlier_rules():
    ordered = ("Region 2", "Region 10", "Region B", "dose 0.25", "dose 0.5", "dose 10")
    assert sort_labels(reversed(ordered)) == ordered
    table = read(b"x,y\n1,Region 10\n2,Region 2\n3,Region 2\n", "a.csv", Reading())
    assert table.ordered("y", ordered[:2]) == ordered[:2]
    assert replace(table, reading=Reading(rules=2)).ordered("y", ordered[:2]) == ("Region 10", "Region 2")
