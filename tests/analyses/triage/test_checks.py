from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.checks.skill import skill
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.data.steps import Step
from boundarylab.core.experiment.settings import lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow

EVERY_ROW = Splitting(test=0)


def finding(verdict, code):
    return next((found for found in verdict.findings if found.code == code), None)


def drifting(frame):
    order = np.argsort((frame["y"] == "yes") + np.random.default_rng(0).normal(0, 0.6, len(frame)))
    return frame.iloc[order].assign(day=pd.date_range("2020-01-01", periods=len(frame)))


def test_a_clean_table_has_no_findings(checked, customers):
    assert [checked(customers(seed=seed)).findings for seed in range(5)] == [()] * 5


@pytest.mark.parametrize("name", ["id", "n"])
@pytest.mark.parametrize("step", [1, 7])
def test_a_running_number_in_rows_sorted_by_class_is_left_out_and_named(finished, customers, name, step):
    verdict = finished(customers(200).sort_values("y").assign(**{name: 1000 + step * np.arange(200)}))
    assert any(found.columns == (name,) and found.code in ("id", "leak") for found in verdict.findings)
    assert finding(verdict, "row_order").headline == "The file is sorted by class."
    assert verdict.best.auc < 0.9


def test_an_id_that_is_asked_for_is_still_caught(checked, customers):
    frame = customers().sort_values("y").assign(id=np.arange(300))
    verdict = checked(frame, task=TargetSpec(features=("a", "b", "id")))
    assert (verdict.leaks, verdict.left_out) == (("id",), ())
    assert "gives the answer away" in finding(verdict, "leak").headline


def test_drift_along_the_file_is_found(checked, customers):
    assert "place in the file predicts its class" in finding(checked(drifting(customers())), "row_order").headline


def test_the_order_of_shuffled_labels_scores_a_half():
    labels = [np.random.default_rng(seed).integers(0, 2, 400) for seed in range(30)]
    assert np.mean([skill(pd.Series(np.arange(400.0)), y).auc for y in labels]) == pytest.approx(0.5, abs=0.025)


@pytest.mark.parametrize(("kept", "headline"), [("n >= 40", "Exact duplicates: 10 of 170 rows."), ("n >= 50", None)])
def test_duplicates_are_counted_among_the_rows_that_pass_a_filter(checked, customers, kept, headline):
    frame = customers(200).assign(n=np.arange(200.0))
    verdict = checked(pd.concat([frame, frame[:50]], ignore_index=True), task=TargetSpec(steps=(Step(kept),)))
    assert getattr(finding(verdict, "duplicates"), "headline", None) == headline


def test_duplicates_are_counted_and_kept_in_one_fold(checked, customers):
    verdict = checked(pd.concat([customers(200), customers(200)[:50]]), split=EVERY_ROW)
    assert finding(verdict, "duplicates").headline == "Exact duplicates: 50 of 250 rows."
    assert finding(verdict, "conflicting_labels") is None
    a = verdict.case.problem.dataset.features["a"].to_numpy()
    assert not any(set(a[fit]) & set(a[held]) for fit, held in verdict.case.problem.split.folds)


def test_twins_of_different_classes_are_conflicts(checked, customers):
    frame = customers(200)
    flipped = frame[:12].assign(y=frame["y"][:12].map({"yes": "no", "no": "yes"}))
    assert "12 rows" in finding(checked(pd.concat([frame, flipped]), split=EVERY_ROW), "conflicting_labels").headline


def test_imbalance_gives_the_score_of_doing_nothing(checked, clouds):
    found = finding(checked(clouds({"no": 475, "yes": 25})), "imbalance")
    assert "always answering 'y: no' is right 95.0% of the time" in found.headline
    assert found.remedy == "Count a miss as 19 false alarms"


def test_with_many_classes_imbalance_does_not_speak_of_a_threshold(checked, clouds):
    assert "threshold" not in finding(checked(clouds({"p": 300, "q": 60, "r": 20})), "imbalance").why


def test_a_rare_class_is_named_with_its_rows(checked, clouds):
    assert finding(checked(clouds({"p": 80, "q": 80, "r": 4})), "rare_class").headline == "Class 'y: r' has 4 rows."


def test_only_a_mostly_missing_column_is_named(checked, customers):
    frame = customers()
    frame = frame.assign(b=frame["b"].mask(frame.index % 5 == 0), c=frame["c"].mask(frame.index % 5 > 0))
    assert finding(checked(frame), "missing").columns == ("c",)


def test_too_few_rows_for_the_columns(checked, clouds):
    verdict = checked(clouds({"p": 25, "q": 25}, columns=30))
    assert finding(verdict, "few_rows").headline == "There are only 40 rows to learn from, for 30 columns."


@pytest.mark.parametrize(
    "code",
    [
        "leak",
        "id",
        "row_order",
        "duplicates",
        "imbalance",
        "rare_class",
        "missing",
        "few_rows",
        "dominant",
    ],
)
def test_a_fix_gives_an_experiment_that_runs(checked, finished, customers, clouds, code):
    base = customers(200)
    frame = {
        "leak": base.assign(left=base["y"].str.upper()),
        "id": base.assign(id=np.arange(200)),
        "row_order": drifting(base),
        "duplicates": pd.concat([base, base[:40]]),
        "imbalance": clouds({"no": 190, "yes": 20}),
        "rare_class": clouds({"p": 80, "q": 80, "r": 2}),
        "missing": base.assign(c=base["c"].mask(base.index % 5 > 0)),
        "few_rows": clouds({"p": 25, "q": 25}, columns=30),
        "dominant": customers(200, strength=2).drop(columns="b"),
    }[code]
    task = TargetSpec(features=("a", "id") if code == "id" else None, keep=("left",) if code == "leak" else ())
    verdict = (finished if code == "dominant" else checked)(frame, task=task, models=lineup([ModelSpec("logistic")]))
    found, before = finding(verdict, code), verdict.case.experiment
    after = found.fix(before)
    assert found.remedy
    assert after != before
    comparison = run(after, {"frame": frame}, JobCache())
    assert {model.error for model in comparison.runs} == {None}
    assert not set(found.columns) & set(comparison.problem.dataset.features)
    if code in ("id", "row_order", "rare_class", "missing"):
        parts = {"task": replace(after.task, target=None), "split": after.split}
        again = finding(checked(frame, **parts), code)
        assert again is None or again.fix is None
