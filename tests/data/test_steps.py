"""Steps shape a table, cannot leak the target, and never move a row into or out of the sealed test."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.shaping import preview, shaped
from boundarylab.core.data.sources import Builtin, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.steps import Step, StepError, apply_steps
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.findings import findings_of
from boundarylab.core.problems.preparation import prepare
from boundarylab.core.runtime.jobs import JobCache

SMALL = pd.DataFrame({"a": [1.0, 4, 9, 16], "b": [0.0, 2, 0, np.nan], "shop": ["x", "y", "y", "y"]})


def sales(rows=400, drifts=False):
    """If it `drifts`, what `a` says about the class is reversed in the last third."""
    rng = np.random.default_rng(0)
    a, day = rng.normal(size=rows), pd.Timestamp("2021-01-01") + pd.to_timedelta(2 * np.arange(rows), "D")
    signal = np.where(drifts & (np.arange(rows) > 0.62 * rows), -a, a)
    columns = {"a": a.round(2), "b": rng.normal(size=rows).round(2), "shop": rng.choice(list("xyz"), rows), "day": day}
    return pd.DataFrame(columns).assign(y=np.where(2 * signal + rng.normal(size=rows) > 0.3, "yes", "no"))


def patients():
    """Each patient has five rows that are alike, and a class that says nothing about any other patient."""
    rng, who = np.random.default_rng(1), np.repeat(np.arange(80), 5)
    a, b, c = (rng.normal(size=(80, 3))[who] + rng.normal(0, 0.05, (400, 3))).round(3).T
    columns = {"patient_id": [f"P{n}" for n in who], "a": a, "b": b, "c": c, "shop": rng.choice(list("xyz"), 400)}
    return pd.DataFrame(columns).assign(y=rng.choice(["yes", "no"], 80)[who]).sample(frac=1, random_state=0)


def prepared(frame, *steps, split=None, **task):
    task = TargetSpec(steps=steps, **{"target": "y"} | task)
    return prepare(Experiment(Upload("t", "t"), task, split=split or Splitting()), {"t": frame}, JobCache())


def rows_of(data, part):
    return set(data.problem.dataset.features.index[getattr(data.problem.split, part)])


def test_steps_run_in_order_and_mark_each_row_with_the_first_filter_that_it_fails():
    steps = [Step("sqrt(a)", "A"), Step("a > 1"), Step("0", "a", on=False), Step("a * 10", "c"), Step("c < 40")]
    applied = apply_steps(SMALL, steps)
    assert list(applied.frame) == ["a", "b", "shop", "c"]
    assert applied.frame["c"].tolist() == [10, 20, 30, 40]
    assert applied.excluded_by.tolist() == [1, -1, -1, 4]
    assert SMALL["a"].tolist() == [1, 4, 9, 16]


def test_columns_and_gaps_are_counted_in_the_rows_that_are_kept():
    table = shaped(from_frame(SMALL), [Step("a / b", "ratio"), Step("shop == 'y'")])
    assert (table.column("shop").kind, table.column("a").distinct, table.column("ratio").missing) == ("constant", 3, 2)
    assert table.kept_rows.frame.index.tolist() == [1, 2, 3]
    assert [(each.gaps, each.rows_after) for each in table.shaping.outcomes] == [(1, 4), (0, 3)]


def test_a_step_that_fails_is_passed_over_in_the_table_and_stops_the_models():
    steps = Step("aa + 1", "c"), Step("a + 2", "d")
    table = shaped(from_frame(SMALL), steps)
    assert table.shaping.derived == ("d",) and table.shaping.outcomes[0].error.cause.start == 0
    with pytest.raises(StepError, match=r"Cannot make 'c'.*'aa'"):
        prepared(sales(), *steps)


def test_a_preview_shows_a_step_where_it_stands():
    steps = Step("a > 1"), Step("a * 2", "a")
    table = shaped(from_frame(SMALL), steps)
    assert preview(table, steps[:1], Step("a + 1", "a")).frame.to_numpy().tolist() == [[4, 5], [9, 10], [16, 17]]
    assert preview(table, steps, Step("a > 10")).frame["kept"].to_dict() == {1: "no", 2: "yes", 3: "yes"}


def test_a_derived_column_takes_the_kind_that_is_chosen_for_it():
    data = prepared(sales(), Step("round(b)", "code", kind="category"), Step("b > 0", "flag", kind="number"))
    columns, features = data.problem.dataset.columns, data.problem.dataset.features
    assert "code" in columns.categories and {"-1", "0", "1"} <= set(features["code"])
    assert features["flag"].tolist() == (sales()["b"] > 0).tolist()


def test_a_derived_date_gives_its_parts_and_is_not_taken_for_an_outcome_of_its_own_sources():
    frame = sales()
    frame = frame.assign(yr=frame.day.dt.year, m=frame.day.dt.month, d=frame.day.dt.day).drop(columns="day")
    frame["y"] = np.where(frame["m"] == 2, "yes", "no")  # where a straight line through the parts strays most
    data = prepared(frame, Step("date(yr, m, d)", "when"), keep=("m", "when"))
    assert not [check for check in data.checks if "after the outcome" in check.headline]
    assert "weekday of when" in prepared(frame, Step("date(yr, m, d)", "when")).problem.dataset.features


@pytest.mark.parametrize("choice", [{}, {"keep": ("far",)}, {"features": ("a", "far")}])
def test_a_column_that_uses_the_target_is_no_feature_whatever_is_asked(choice):
    steps = Step("where(y == 'yes', 0.001, 0)", "near"), Step("near + b", "far")
    data = prepared(sales(), *steps, split=Splitting(checked=False), **choice)
    (finding,) = [each for each in findings_of(data) if "made from the target" in each.headline]
    assert not {"near", "far"} & set(data.problem.dataset.features)
    assert (finding.columns, finding.fix) == (("near", "far"), None)


def test_a_column_that_uses_the_target_guides_no_split():
    with pytest.raises(InputError, match="'g' is made from the target"):
        prepared(sales(), Step("round(b * 9) + number(y)", "g"), split=Splitting(group="g"))


def test_the_sources_of_a_derived_target_are_left_out_unless_they_are_kept():
    steps = Step("a * 2", "twice"), Step("a > 0", "high")
    data = prepared(sales(), *steps, target="high")
    assert not {"a", "twice"} & set(data.problem.dataset.features)
    assert [check.columns for check in data.checks if "is made" in check.brief] == [("a", "twice")]
    assert "a" in prepared(sales(), *steps, target="high", keep=("a",)).problem.dataset.features


def test_steps_do_not_sway_the_guess_of_the_target():
    assert prepared(sales(), Step("b > 0", "label"), target=None).targets == {"y"}
    iris = Experiment(Builtin("iris"), TargetSpec(steps=(Step("`petal width (cm)` > 1", "wide"),)))
    assert prepare(iris, {}, JobCache()).targets == {"species"}


def test_a_derived_column_is_checked_for_leaks():
    frame = sales().assign(ref=lambda rows: rows["y"] + "-" + rows.index.astype(str))
    data = prepared(frame, Step("before(ref, '-')", "start"))
    assert "start" not in data.problem.dataset.features
    assert ("start",) in [check.columns for check in data.checks if check.code == "leak"]


def test_a_derived_id_is_checked_for_groups():
    frame = patients().rename(columns={"patient_id": "ref"})
    data = prepared(frame, Step("'no. ' + ref", "patient"))
    assert "patient" not in data.problem.dataset.features


def test_a_derived_date_is_checked_for_drift():
    frame = sales(drifts=True)
    frame = frame.assign(yy=frame.day.dt.year - 2000, m=frame.day.dt.month, d=frame.day.dt.day).drop(columns="day")
    frame = frame.sample(frac=1, random_state=0)
    assert prepared(frame, Step("date(yy + 2000, m, d)", "when")).problem.split.date == "when"


SPLITS = {
    "rows": (sales(), Splitting()),
    "by date": (sales(), Splitting(date="day")),
    "drift that is found": (sales(drifts=True), Splitting()),
    "groups that are found": (patients(), Splitting()),
    "copies": (pd.concat([sales(200).drop(columns="day")] * 2), Splitting()),
    "equal rows": (sales().drop(columns="day").round(0), Splitting(duplicates_together=True)),
    "the seed, as in format 1": (sales(), Splitting(checked=False, seed_seals=True)),
}


@pytest.mark.parametrize("case", SPLITS)
def test_no_filter_and_no_unrelated_column_moves_the_seal(case):
    frame, split = SPLITS[case]
    frame, rng = frame.reset_index(drop=True), np.random.default_rng(0)
    sealed = rows_of(prepared(frame, split=split), "test")
    assert len(sealed) > 40
    columns = [Step("a * b", "c2"), Step("bands(b, 0)", "side"), Step("abs(b)", "b"), Step("shop + '!'", "sign")]
    assert rows_of(prepared(frame, *columns, split=split), "test") == sealed
    for _ in range(2):
        low, shop = round(rng.normal(-0.6, 0.3), 2), rng.choice(list("xyz"))
        filters = {
            f"b > {low}": frame["b"] > low,
            f"shop == '{shop}'": frame["shop"] == shop,
            f"y == 'yes' or a > {low}": (frame["y"] == "yes") | (frame["a"] > low),
        }
        for formula, passes in filters.items():
            data, kept = prepared(frame, Step(formula), columns[0], split=split), set(frame.index[passes])
            assert set(data.problem.dataset.features.index) == kept
            assert rows_of(data, "test") == sealed & kept, formula


def test_keeping_only_early_rows_uses_them_all_and_says_that_no_test_is_left():
    data = prepared(sales(), Step("day < '2022-01-01'"), split=Splitting("holdout", date="day"))
    assert rows_of(data, "train") | rows_of(data, "scored") == set(range(183))
    assert max(rows_of(data, "train")) < min(rows_of(data, "scored"))
    assert "no test is left" in data.problem.dataset.warnings[-1]


def test_rows_with_no_date_do_not_fill_the_test_once_they_are_filtered_out():
    frame = sales().assign(day=lambda rows: rows["day"].mask(rows.index % 4 == 0))
    data = prepared(frame, Step("not missing(day)"), split=Splitting(date="day"))
    assert 45 < len(rows_of(data, "test")) < 75 and min(rows_of(data, "test")) > max(rows_of(data, "train"))


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("shop == 'xx'", "None of the 400 rows passes.*No row has 'xx'"),
        ("y == 'yes'", "After the filter.*'y' does not have two classes"),
        ("day > '2023-01-01'", "are in the sealed test"),
    ],
)
def test_a_filter_that_leaves_nothing_to_learn_from_says_so(formula, message):
    with pytest.raises(InputError, match=message):
        prepared(sales(), Step(formula), split=Splitting(date="day"))


def test_new_rows_need_only_the_steps_and_columns_of_the_model():
    steps = Step("a + 1", "a"), Step("a * b", "c"), Step("b * 2", "cost"), Step("y != 'x'"), Step("shop != 'x'")
    shaping = shaped(from_frame(sales()), (*steps, replace(steps[0], on=False))).shaping
    needed, columns = shaping.needed_for(["c"], without=["y"])
    assert (needed, set(columns)) == ((steps[0], steps[1], steps[4]), {"a", "b", "shop"})
