"""With default settings, no copy, entity or leak crosses the split, and clean tables are left alone."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core import compare, generate, triage
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.problems.findings import findings_of


def noise(rows, seed=0, width=4):
    rng = np.random.default_rng(seed)
    return (
        pd.DataFrame(rng.normal(size=(rows, width)).round(3)).add_prefix("x").assign(y=rng.choice(["no", "yes"], rows))
    )


def customers(name="customer_id", write=float, count=150):
    """Six rows for each, which are alike and share a random label."""
    ids = np.repeat(np.arange(count), 6)
    frame = noise(count).iloc[ids].reset_index(drop=True)
    frame.iloc[:, :4] += np.random.default_rng(1).normal(0, 0.1, (len(ids), 4))
    frame.insert(0, name, [write(1000 + number) for number in ids])
    return frame


def shops(name="shop"):
    rng = np.random.default_rng(0)
    shop = rng.integers(150, size=3000)
    late = rng.random(3000) < expit(rng.choice([-3, 3], 150)[shop])
    return noise(3000, width=2).round(2).assign(**{name: np.char.mod("S%03d", shop)}).drop(columns="y").assign(y=late)


def refunds():
    frame = noise(300)
    frame.insert(4, "refund", np.where(frame["y"] == "yes", "issued", "none"))
    return frame


def codes(board):
    return [finding.code for finding in findings_of(board.prepared)]


def crosses(board, values):
    split, values = board.problem.split, np.asarray(values)
    pairs = [(split.unsealed, split.test), (split.train, split.scored), *split.folds]
    return any(set(values[one]) & set(values[other]) for one, other in pairs)


def auc(board):
    return board.measures(board.chosen).estimates["roc_auc"].value


@pytest.mark.parametrize("with_ids", [False, True])
def test_copies_stay_on_one_side_and_earn_nothing(study, with_ids):
    frame = pd.concat([noise(300)] * 3, ignore_index=True)
    board = study(frame.reset_index(names="id") if with_ids else frame, "random_forest:n_estimators=30")
    assert codes(board) == ["duplicates"] and not crosses(board, frame.index % 300)
    assert auc(board) < 0.7


def test_a_single_copy_of_measurements_is_one(study):
    assert codes(study(pd.concat([noise(300), noise(300)[:1]], ignore_index=True))) == ["duplicates"]


def test_copies_count_once_in_an_interval(study):
    once = noise(600)
    boards = [study(frame, "logistic") for frame in (once, pd.concat([once] * 4, ignore_index=True))]
    widths = [np.ptp(board.measures(board.chosen).estimates["roc_auc"].interval) for board in boards]
    assert widths[1] == pytest.approx(widths[0], rel=0.1)


@pytest.mark.parametrize("width", [3, 8, 14])
def test_rows_that_a_few_categories_make_equal_are_split_as_any_others(study, width):
    frame = noise(4000, width=width)
    frame = (frame.iloc[:, :-1] > 0).astype(str).assign(y=frame["y"])
    board, unchecked = study(frame), study(frame, split=Splitting(checked=False))
    assert codes(board) == []
    assert board.problem.split.scored.tolist() == unchecked.problem.split.scored.tolist()


@pytest.mark.parametrize("name", ["customer_id", "Patient", "v7"])
@pytest.mark.parametrize("write", [float, "k{:x}".format])
def test_a_repeating_id_guides_the_split_and_is_no_feature(study, name, write):
    frame = customers(name, write)
    board = study(frame)
    assert codes(board) == ["groups"] and not crosses(board, frame[name])
    assert list(board.problem.dataset.features) == ["x0", "x1", "x2", "x3"]


def test_rows_without_an_id_stand_alone(study):
    frame = customers()
    frame.loc[:59, "customer_id"] = np.nan
    assert not crosses(study(frame), frame["customer_id"].fillna(pd.Series(range(900))))


def test_triage_finds_no_signal_in_customers_with_random_labels():
    document = triage(customers(count=60), "y").to_dict()
    assert not document["signal"]["found"] and document["findings"][0]["code"] == "groups"


@pytest.mark.parametrize("name", ["shop", "c1"])
@pytest.mark.parametrize("model", ["logistic", "tree:max_depth=3", "c45", "gaussian_nb"])
def test_shops_that_really_differ_stay_a_feature_with_all_their_levels(study, name, model):
    board = study(shops(name), model)
    assert codes(board) == [] and auc(board) > 0.92  # the shops' true rates score 0.953


def test_a_measurement_that_sets_the_class_is_no_entity(study):
    frame = noise(2000).assign(x0=lambda own: (own["x0"] * 15).round())
    assert codes(study(frame.assign(y=frame["x0"] + 10 * frame["x1"] > 0))) == []


def test_groups_copies_and_dates_apply_together(study):
    frame = customers()
    frame.insert(0, "day", pd.Timestamp("2024") + pd.to_timedelta(frame.index // 6 + frame.index % 6 * 3, "D"))
    frame = pd.concat([frame, frame[:30].assign(customer_id=lambda own: own["customer_id"] + 500)], ignore_index=True)
    board = study(frame, split=Splitting(date="day"))
    split = board.problem.split
    assert not crosses(board, frame["customer_id"]) and not crosses(board, frame["x0"])
    for earlier, later in [(split.train, split.scored), (split.scored, split.test), *split.folds]:
        assert frame["day"][earlier].max() < frame["day"][later].min()
    assert len(split.unsealed) + len(split.test) > 0.9 * len(frame)


def test_a_leak_is_left_out_and_named_unless_it_is_asked_for(command, tmp_path):
    refunds().to_csv(file := tmp_path / "refund.csv", index=False)
    found = command("compare", file, "--model", "logistic", "--json").json
    assert "refund" not in found["features"] and found["models"][0]["metrics"]["roc_auc"] < 0.7
    assert [(each["code"], each["columns"]) for each in found["findings"]] == [("leak", ["refund"])]
    assert found["findings"] == triage(refunds(), "y").to_dict()["findings"][:1]
    for asked in ({"keep": ["Refund"]}, {"features": ["x0", "x1", "refund"]}, {"checks": False}):
        assert compare(refunds(), "y", ["logistic"], **asked).leaderboard()["roc_auc"][0] == 1


@pytest.mark.parametrize("with_code", [True, False])
def test_a_code_and_its_dummies_are_one_leak(study, with_code):
    rng = np.random.default_rng(0)
    y = rng.integers(3, size=600)
    code = np.where(rng.random(600) < 0.03, rng.integers(3, size=600), y)
    leaks = pd.get_dummies(code, prefix="is", dtype=float).assign(**({"code": code} if with_code else {}))
    board = study(pd.concat([leaks, noise(600).assign(y=np.array([*"abc"])[y])], axis=1))
    assert [set(finding.columns) for finding in findings_of(board.prepared)] == [set(leaks)]


def test_generated_data_and_tables_of_two_features_have_no_leaks(study):
    assert codes(study(refunds()[["x0", "refund", "y"]])) == []
    blobs = generate("blobs", noise=0.01, noise_columns=3)
    assert len(compare(blobs, models=["lda"]).to_dict()["features"]) == 5


@pytest.mark.parametrize("checked", [True, False])
@pytest.mark.parametrize("make", [refunds, customers, lambda: pd.concat([noise(99)] * 2, ignore_index=True)])
def test_one_click_does_otherwise_and_another_goes_back(study, make, checked):
    board, seen = study(frame := make(), split=Splitting(checked=checked)), []
    for _ in range(3 if checked else 1):
        (finding,) = findings_of(board.prepared)
        seen.append(finding.heeded)
        edited = finding.fix(board.experiment)
        board = study(frame, task=edited.task, split=edited.split)
    assert seen == ([True, False, True] if checked else [False])
    assert checked or all(finding.heeded for finding in findings_of(board.prepared))


@pytest.mark.parametrize("make", [refunds, customers, lambda: pd.concat([noise(99)] * 2, ignore_index=True)])
def test_the_sealed_rows_stay_whatever_the_seed_mode_classes_or_fixes(study, make):
    frame = make()
    frame.loc[frame["x1"].nlargest(4).index, "y"] = "rare"
    first = study(frame)
    fixed = findings_of(first.prepared)[0].fix(first.experiment)

    def sealed(board):
        rows = board.problem.dataset.features.index[board.problem.split.test]
        return [row for row in rows if frame["y"][row] != "rare"]

    others = [
        study(frame, seed=5),
        study(frame, split=Splitting("cv")),
        study(frame, task=TargetSpec(dropped=("rare",))),
        study(frame, task=TargetSpec(groups=(("rare", "no"),))),
        study(frame, task=fixed.task, split=replace(fixed.split, validation=0.3)),
    ]
    assert [sealed(board) for board in others] == [sealed(first)] * 5
    assert others[0].problem.split.scored.tolist() != first.problem.split.scored.tolist()


def test_a_dozen_subjects_of_one_class_each_are_groups_and_no_leak(study):
    frame = noise(12).assign(y=["no", "yes"] * 6).iloc[np.arange(600) % 12].reset_index(names="mouse")
    frame.iloc[:, 1:5] += np.random.default_rng(1).normal(0, 0.5, (600, 4))
    assert codes(study(frame)) == ["groups"]


def test_a_category_with_attributes_of_its_own_is_no_entity(study):
    rng = np.random.default_rng(0)
    car = rng.integers(40, size=800)
    frame = (
        noise(40, width=3).iloc[car, :3].reset_index(drop=True).assign(car=np.char.mod("c%d", car), km=rng.random(800))
    )
    assert codes(study(frame.assign(y=rng.random(800) < expit(rng.normal(0, 1.5, 40))[car]))) == []


def test_an_amount_that_is_0_unless_the_outcome_happened_is_a_leak(study):
    frame, rng = noise(600), np.random.default_rng(1)
    frame.insert(0, "recovery", np.where((frame["y"] == "yes") & (rng.random(600) < 0.75), rng.gamma(2, 50, 600), 0))
    assert codes(study(frame)) == ["leak"]


def test_a_test_files_rows_of_known_customers_are_counted(study):
    frame = customers()
    (finding,) = findings_of(study(frame[:603], test=frame[603:]).prepared)
    assert finding.brief.startswith("3 of the 297 scored rows share their 'customer_id'") and not finding.heeded


@pytest.mark.parametrize("spread", [3, 11])  # at 11, a cut halfway is right in 98.8% of the rows
def test_related_columns_that_each_decide_the_class_are_asked_about_until_they_are_left_out(study, spread):
    frame, jitter = noise(2000), np.random.default_rng(1).normal(size=(2, 2000))
    left = frame.pop("y") == "yes"
    refund = 50 * left + spread * jitter[0]
    frame = frame.assign(refund=refund, fee=50 * left + spread * (0.6 * jitter[0] + 0.8 * jitter[1]), y=left)
    board = study(frame, "logistic")
    (finding,) = findings_of(board.prepared)
    assert (finding.code, set(finding.columns), finding.heeded) == ("dominant", {"refund", "fee"}, False)
    mended = study(frame, "logistic", task=finding.fix(board.experiment).task)
    assert codes(mended) == [] and auc(mended) < 0.7 < auc(board)
    assert codes(study(frame, "logistic", task=TargetSpec(keep=("refund", "fee")))) == []
