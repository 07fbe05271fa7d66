"""The table of runs, and a pinned card against the live one."""

import json
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from sklearn.metrics import accuracy_score, f1_score, roc_auc_score

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin, File
from boundarylab.core.experiment.edits import leaving_out, with_target
from boundarylab.core.experiment.renaming import with_class_renamed, with_column_renamed
from boundarylab.core.experiment.settings import Experiment, FeatureView
from boundarylab.core.workspace import datasets, marking
from boundarylab.core.workspace.workspace import Workspace
from tests.workspace.conftest import customers

pytestmark = pytest.mark.slow


def turn(work, k):
    work.apply(lambda e: e.setting(1, {"n_neighbors": k}))


def scores(work, slot=1):
    return work.comparison.models[slot].fit.result().scores[:, work.comparison.positive_index]


def part(work, name, slot=1):
    return work.board.parts[work.board.manifest["cards"][slot][name]].make()


def test_every_fit_is_one_run_judged_at_the_present_threshold(moons):
    tried = {}
    for k in (1, 5, 40, 5):
        turn(moons, k)
        tried[f"n_neighbors={k}"] = scores(moons)
    moons.apply(lambda e: e.deciding(miss=3, threshold=0.3))
    frame, truth = moons.runs.frame().set_index("settings"), moons.comparison.truth
    assert frame["change"].tolist()[:3] == ["at the start", "at the start", "k-NN: Neighbours k 15 → 1"]
    assert len(frame) == 5 and frame["comparable"].all()
    for settings, own in tried.items():
        cost = (3 * (truth & (own <= 0.3)) + (~truth & (own > 0.3))).mean()
        expected = [roc_auc_score(truth, own), accuracy_score(truth, own > 0.3), f1_score(truth, own > 0.3), cost]
        assert frame.loc[settings, ["roc_auc", "accuracy", "f1", "cost"]].tolist() == pytest.approx(expected)


def test_runs_on_other_rows_are_not_comparable_and_restoring_one_brings_its_rows_back(moons, table):
    uploaded = moons
    uploaded.apply(lambda e: replace(e, split=e.split.changed(mode="holdout")))  # any seed's folds score the same rows
    datasets.choose(uploaded, uploaded.keep_file(table))
    turn(uploaded, 3)
    then, earlier = uploaded.experiment, uploaded.runs.rows()[0]
    uploaded.apply(lambda e: replace(e, seed=1).setting(1, {"n_neighbors": 9}))
    assert [row.comparable for row in uploaded.runs.rows()] == [True] * 2 + [False] * 5
    marking.restore(uploaded, earlier.run.key)
    assert replace(uploaded.experiment, uses=()) == then
    assert [row.on_board for row in uploaded.runs.rows() if row.run.key == earlier.run.key] == [True]


def test_the_demos_runs_do_not_show_under_an_upload_and_come_back_with_the_demo(moons, table):
    def shown():
        for model in moons.comparison.models:
            model.fit.result()
        return {row["run"] for row in moons.runs.payload()["rows"]}

    turn(moons, 3)
    demo, source = shown(), moons.experiment.source
    datasets.choose(moons, moons.keep_file(table))
    assert demo and shown() and not demo & shown()
    datasets.choose(moons, source)
    assert demo <= shown()


def test_the_best_of_many_tries_on_noise_is_said_to_flatter(moons):
    """With half of the labels flipped, every model's true AUC is 0.5."""
    shown, expected = [], []
    for seed in range(6):
        source = Generated(rows=200, label_noise=0.5)
        moons.apply(lambda e, new=source, seed=seed: replace(e, source=new, seed=seed, view=FeatureView("scores")))
        assert moons.runs.optimism(moons.runs.rows(), "roc_auc") == ""
        for k in (1, 2, 4, 8, 16, 32, 64, 100):
            turn(moons, k)
        rows = [row for row in moons.runs.rows() if row.comparable]
        shown.append(max(row.figures["roc_auc"] for row in rows))
        expected.append(float(moons.runs.optimism(rows, "roc_auc").rpartition(" ")[2].rstrip(".")))
    assert np.mean(shown) - 0.5 > 0.05
    assert abs(np.mean(expected) - 0.5) < np.mean(shown) - 0.5 - 0.02


def test_a_pin_keeps_its_numbers_and_is_paired_with_the_model_that_lost_a_column(uploaded):
    marking.pin(uploaded, 0)
    before, matrix = scores(uploaded, 0), part(uploaded, "thresholdTable", 0)["confusion"]
    uploaded.apply(lambda e: leaving_out(["calls"], e).deciding(miss=2))
    after, truth, (pin,) = scores(uploaded, 0), uploaded.comparison.truth, uploaded.board.manifest["pins"]
    assert (pin["threshold"], pin["since"]) == (0.5, "leave out calls; miss 1 → 2")
    assert not part(uploaded, "difference", 0)["sameCosts"]
    assert np.array_equal(uploaded.board.parts[pin["thresholdTable"]].make()["confusion"], matrix)

    found, stops = part(uploaded, "difference", 0), uploaded.board.manifest["stops"]
    assert found["auc"][0] == pytest.approx(roc_auc_score(truth, after) - roc_auc_score(truth, before))
    assert found["auc"][2] < 0 and found["before"].tolist() == (before > 0.5).tolist()
    for threshold in (0.2, 0.5, 0.8):
        was_wrong, is_wrong, at = (before > 0.5) != truth, (after > threshold) != truth, stops.index(threshold)
        assert (found["mended"][at], found["spoilt"][at]) == (sum(was_wrong & ~is_wrong), sum(~was_wrong & is_wrong))
        extra = np.where(truth, 2, 1) * (1.0 * is_wrong - was_wrong)
        # A Bayesian bootstrap, with one more row on which either model misses.
        weights = np.random.default_rng(0).dirichlet(np.ones(len(extra) + 1), 20_000)
        ends = [np.quantile(weights @ np.append(extra, miss), tail) for miss, tail in ((-2, 0.025), (2, 0.975))]
        assert found["cost"][0, at] == pytest.approx(extra.mean())
        assert found["cost"][1:, at] == pytest.approx(ends, abs=0.01)
    assert part(uploaded, "ghost", 0)["lines"]


def test_the_ghost_lies_where_the_pinned_model_is_undecided(moons):
    marking.pin(moons, 0)
    trained = moons.comparison.models[0].fit.result().trained
    moons.apply(
        lambda e: replace(
            e, source=Generated(rows=200, noise=0.1, noise_columns=1), view=FeatureView("all", ("x1", "x2"))
        )
    )
    plane, (line,) = moons.comparison.pictures.plot_data.plane, part(moons, "ghost", 0)["lines"]
    low, high = np.array(plane.bounds).T
    assert trained.probabilities(plane.rows(low + line * (high - low))[["x1", "x2"]]) == pytest.approx(0.5, abs=0.01)
    assert "other rows" in part(moons, "difference", 0)["reason"]


def test_a_pin_with_other_classes_is_not_compared_and_stays_with_its_dataset(uploaded, table):
    marking.pin(uploaded, 1)
    uploaded.apply(partial(with_target, name="plan"))
    assert "other classes" in part(uploaded, "difference")["reason"]
    datasets.choose(uploaded, Builtin("iris"))
    assert uploaded.board.manifest["pins"] == []
    datasets.choose(uploaded, uploaded.keep_file(table))
    assert len(uploaded.board.manifest["pins"]) == 1


def test_with_three_classes_flips_are_counted_by_the_predicted_class(moons):
    datasets.choose(moons, Generated.of("blobs", rows=150, classes=3, noise=1))
    marking.pin(moons, 1)
    before = moons.comparison.models[1].fit.result().scores.argmax(axis=1)
    turn(moons, 1)
    flips = (before != moons.comparison.models[1].fit.result().scores.argmax(axis=1)).sum()
    assert part(moons, "difference")["flipped"].tolist() == [flips] != [0]


def test_starred_and_pinned_runs_are_saved_without_the_rows_of_other_files(uploaded, shared_cache, table):
    marking.mark(uploaded, uploaded.runs.rows()[0].run.key, starred=True)
    datasets.choose(uploaded, Generated(rows=100))
    marking.pin(uploaded, 1)
    turn(uploaded, 2)
    marking.mark(uploaded, uploaded.runs.rows()[0].run.key, name="=wiggly")
    saved, other = datasets.saved_file(uploaded), Workspace(Experiment(), {}, shared_cache)
    assert json.loads(saved)["files"] == {}
    assert datasets.open_file(other, saved) == ""
    assert other.state.marked == uploaded.state.marked
    assert other.board.manifest["pins"] == uploaded.board.manifest["pins"]
    marking.restore(other, other.state.marked[0].run.key)
    assert other.missing.digest == table.digest


@pytest.mark.parametrize("wrong", [{"thumbnail": "http://example.test/a.png"}, {"figures": 3}, {"experiment": []}])
def test_a_damaged_run_in_a_file_is_refused_in_words(moons, wrong):
    marking.mark(moons, moons.runs.rows()[0].run.key, starred=True)
    document = json.loads(datasets.saved_file(moons))
    document["runs"][0]["run"] |= wrong
    assert "cannot be opened" in datasets.open_file(moons, json.dumps(document).encode())


def test_the_command_keeps_the_runs_of_a_file_that_it_saves_again(moons, command, tmp_path):
    marking.pin(moons, 0)
    (path := tmp_path / "work.json").write_bytes(datasets.saved_file(moons))
    command("compare", "--experiment", path, "--cost-fn", 3, "--save", path)
    document = json.loads(path.read_text())
    assert (document["experiment"]["decision"]["miss"], len(document["pins"])) == (3, 1)


def test_a_pin_is_not_compared_with_another_target_that_has_the_same_labels(moons):
    frame = customers().assign(late=lambda rows: np.where(rows["spend"] > 50, "yes", "no")).drop(columns="refund")
    datasets.choose(moons, moons.keep_file(File("two.csv", frame.to_csv(index=False).encode())))
    moons.apply(lambda e: with_target(e.deciding(positive="yes"), "churn"), drafting=True)
    marking.pin(moons, 1)
    moons.apply(partial(with_target, name="late"))
    assert "another target" in part(moons, "difference")["reason"]


def test_renaming_is_no_new_try_and_no_other_change(uploaded):
    uploaded.apply(lambda e: leaving_out(["age"], e).deciding(positive="yes"))
    marking.pin(uploaded, 1)
    count = len(uploaded.runs.rows())
    uploaded.apply(lambda e: with_column_renamed(e, "age", "years", "churn"))
    uploaded.apply(lambda e: with_class_renamed(e, ("no", "yes"), "yes", "left"))
    assert uploaded.board.manifest["pins"][0]["since"] == "rename age → years; rename yes → left"
    assert len(uploaded.runs.rows()) == count and part(uploaded, "difference")["flipped"].min() == 0


def test_a_restored_run_keeps_the_costs_and_runs_under_its_own_names(uploaded):
    earlier = uploaded.runs.rows()[0].run.key
    uploaded.apply(lambda e: replace(e, seed=3).deciding(miss=9, threshold=0.2))
    marking.restore(uploaded, earlier)
    assert (uploaded.experiment.decision.miss, uploaded.comparison.threshold) == (9, 0.2)
    assert "seed 3 → 0" in uploaded.notices[0].text
    turn(uploaded, 2)
    uploaded.apply(lambda e: with_class_renamed(e, ("no", "yes"), "yes", "left").deciding(positive="left"))
    marking.restore(uploaded, earlier)
    assert (uploaded.fault, uploaded.experiment.decision.miss) == ("", 9)


def test_a_run_that_was_starred_at_threshold_zero_is_saved_with_the_threshold_of_its_figures(moons):
    moons.apply(lambda e: e.deciding(threshold=0.0))
    turn(moons, 3)
    truth, score = moons.comparison.truth, scores(moons)
    marking.mark(moons, moons.runs.rows()[0].run.key, starred=True)
    turn(moons, 9)
    moons.apply(lambda e: e.deciding(threshold=0.4))
    (saved,) = json.loads(datasets.saved_file(moons))["runs"]
    assert saved["run"]["threshold"] == 0.4
    assert saved["run"]["figures"]["accuracy"] == pytest.approx(accuracy_score(truth, score > 0.4))
