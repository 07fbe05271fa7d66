"""Rows that a model could recognise stay on one side of the split, whatever their headings, and other rows are free."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from boundarylab.core import InputError, compare
from boundarylab.core.classroom import hidden
from boundarylab.core.data.checks.groups import near_copies, recognition
from boundarylab.core.data.crossing import separate_cases
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.preparation import check_and_split
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.experiment.stored import from_link, to_link
from boundarylab.core.problems.findings import findings_of
from boundarylab.core.problems.preparation import prepare
from boundarylab.core.runtime.jobs import JobCache

SOURCE = Upload("rows", "rows")


def prepared(frame, experiment=None, **parts):
    experiment = experiment or Experiment(SOURCE, **{"task": TargetSpec("y")} | parts)
    return prepare(experiment, {"rows": frame}, JobCache())


def found(data):
    return [(check.grouping.kind, *check.columns) for check in data.checks if check.grouping]


def exposed(data, case):
    """The share of the scored and the sealed rows whose case also has a row that their model was fitted on."""
    split, case = data.problem.split, np.asarray(case)
    pairs = [*(split.folds if split.mode == "cv" else [(split.train, split.scored)]), (split.unsealed, split.test)]
    return np.concatenate([np.isin(case[held], case[fit]) for fit, held in pairs]).mean()


def cases(count=120, each=5, noise=0.15, width=5, shuffled=True):
    """Noisy rows of cases whose class is a coin flip. The index holds each row's case."""
    rng = np.random.default_rng(0)
    case = np.repeat(np.arange(count), each)
    values = rng.normal(size=(count, width))[case] + rng.normal(0, noise, (len(case), width))
    frame = pd.DataFrame(values.round(3), index=case).add_prefix("m").assign(y=rng.choice(["no", "yes"], count)[case])
    return frame.sample(frac=1, random_state=0) if shuffled else frame


def independent(rows=800, width=4):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, width)).round(3)).add_prefix("m")
    return frame.assign(y=np.where(rng.random(rows) < expit(2 * frame["m0"] - frame["m1"]), "yes", "no"))


def with_subject_in_id(spelling="S{case:02d}_{visit}"):
    frame = cases(40, 8, noise=0.4)
    visits = frame.groupby(level=0).cumcount()
    return frame.assign(name=[spelling.format(case=case, visit=visit) for case, visit in visits.items()])


def with_site_and_seat():
    frame = cases()
    return frame.assign(site=[f"S{case // 8}" for case in frame.index], seat=frame.index % 8)


def rounded_copies():
    frame = cases(200, 3, noise=0)
    for copy, digits in enumerate([3, 2, 1]):
        frame.iloc[copy::3, :-1] = frame.iloc[copy::3, :-1].round(digits)
    return frame


TIES = {
    "id-parts": with_subject_in_id,
    "column-pairs": with_site_and_seat,
    "runs": lambda: cases(60, 10, shuffled=False),
    "near-copies": rounded_copies,
}


@pytest.mark.parametrize("tie", TIES)
def test_groups_that_no_one_column_names_stay_whole_and_are_measured(tie):
    data = prepared(frame := TIES[tie]())
    (check,) = (check for check in data.checks if check.grouping)
    assert check.grouping.kind == tie and check.heeded and exposed(data, frame.index) < 0.03
    assert check.each_way.ignored > 0.8 and check.each_way.heeded < 0.65  # the classes are coin flips
    assert data.problem.split.by == ("order" if tie == "runs" else "groups")


@pytest.mark.parametrize("tie", TIES)
def test_a_stored_click_lets_them_cross_and_another_goes_back_under_one_seal(tie):
    frame, experiment = TIES[tie](), Experiment(SOURCE, TargetSpec("y"), split=Splitting(duplicates_together=False))
    seen = []
    for _ in range(3):
        data = prepared(frame, experiment)
        (finding,) = (finding for finding in findings_of(data) if finding.code == "groups")
        seen.append((finding.heeded, exposed(data, frame.index) > 0.3, data.problem.split.test.tolist()))
        experiment = from_link(to_link(finding.fix(experiment)))
    sealed = seen[0][2]
    assert seen == [(True, False, sealed), (False, True, sealed), (True, False, sealed)]


def test_the_commands_and_python_can_let_runs_cross(command, tmp_path):
    (frame := TIES["runs"]()).to_csv(file := tmp_path / "runs.csv", index=False)
    ways = [command("compare", file, "--model", "knn", "--json", *more).json for more in ([], ["--let-cross", "runs"])]
    ways.append(compare(frame, "y", ["knn"], let_cross="runs").to_dict())
    assert [way["models"][0]["metrics"]["roc_auc"] > 0.9 for way in ways] == [False, True, True]
    with pytest.raises(InputError, match="near-copies"):
        compare(frame, "y", ["knn"], let_cross=["rows"])


@pytest.mark.parametrize("spelling", ["phon_R01_S{case:02d}_{visit}", "{visit}-P{case}", "A{case:03d}v{visit}"])
def test_the_subject_is_found_wherever_it_stands_in_an_id(spelling):
    data = prepared(frame := with_subject_in_id(spelling))
    assert found(data) == [("id-parts", "name")] and exposed(data, frame.index) == 0


def test_an_id_that_matters_to_no_score_neither_alarms_nor_hides_one_that_does():
    frame = cases()
    frame = frame.assign(pid="P" + frame.index.astype(str), device_id=np.random.default_rng(1).integers(90, size=600))
    data = prepared(frame)
    assert found(data) == [("column", "pid")] and exposed(data, frame.index) == 0


def test_two_ids_that_both_matter_are_both_followed():
    frame = cases(noise=0.3)
    first = frame.index < 60
    ids = {"patient_id": np.where(first, frame.index, np.nan), "member_id": np.where(first, np.nan, frame.index)}
    data = prepared(frame.assign(**ids))
    assert sorted(found(data)) == [("column", "member_id"), ("column", "patient_id")]
    assert exposed(data, frame.index) == 0


@pytest.mark.parametrize("heading", ["email", "city", "dose"])
def test_a_case_is_found_under_any_heading(heading):
    frame = cases()
    data = prepared(frame.assign(**{heading: [f"p{case}@example.org" for case in frame.index]}))
    assert found(data) == [("column", heading)] and heading not in data.problem.dataset.features


def test_customers_with_a_few_fixed_traits_and_a_loose_class_are_found():
    rng, traits = np.random.default_rng(1), cases(300, noise=0, width=2)
    late = rng.random(1500) < expit(rng.normal(0, 2, 300))[traits.index]
    frame = traits.assign(
        **{name: rng.normal(size=1500) for name in "abc"}, y=late, email="p" + traits.index.astype(str)
    )
    assert found(prepared(frame)) == [("column", "email")]


def test_measurements_and_kinds_are_not_dropped_for_their_headings():
    frame, rng = (
        independent().round(2).rename(columns=lambda name: name.replace("m", "sensor_")),
        np.random.default_rng(1),
    )
    frame["session_number"] = (frame["sensor_0"] * 4 + rng.normal(size=800)).round() + 20
    frame["device_name"] = "Phone " + pd.qcut(frame["sensor_1"], 10, labels=False).astype(str)
    frame["customer_id"] = rng.integers(200, size=800)
    data = prepared(frame)
    assert found(data) == [] and data.problem.split.by == "rows"
    assert set(data.problem.dataset.features) == set(frame) - {"y"}


def test_a_column_that_is_filled_in_for_one_class_guides_no_split():
    frame = independent()
    reasons = pd.Series(np.random.default_rng(1).integers(25, size=800)).map("reason {}".format)
    assert prepared(frame.assign(reason=reasons.where(frame["y"] == "yes"))).problem.split.by == "rows"


def test_a_leak_does_not_hide_the_groups():
    frame = cases()
    data = prepared(frame.assign(refund=np.where(frame["y"] == "yes", "issued", "none")))
    assert exposed(data, frame.index) < 0.1


@pytest.mark.parametrize(("count", "each", "noise"), [(200, 5, 0.1), (30, 60, 0.2)])
def test_shuffled_cases_with_no_id_are_found(count, each, noise):
    data = prepared(frame := cases(count, each, noise=noise, width=6))
    assert found(data) == [("near-copies",)] and exposed(data, frame.index) < 0.15


def test_cases_that_overlap_lose_most_of_what_recognising_them_earned():
    (check,) = prepared(cases(200, noise=0.25, width=6)).checks
    assert check.heeded and check.each_way.heeded - 0.5 < (check.each_way.ignored - 0.5) / 4  # coin flips score 0.5


def test_near_copies_are_found_by_approximate_neighbours_too(monkeypatch):
    monkeypatch.setattr(near_copies, "MOST_COMPARISONS", 0)
    data = prepared(frame := cases(700, 3, noise=0.02, width=12))
    assert found(data) == [("near-copies",)] and exposed(data, frame.index) < 0.03


def test_runs_in_a_file_sorted_by_class_leave_each_class_in_every_part():
    frame = cases(100, 8, shuffled=False)
    frame["y"] = np.where(frame.index < 8, "yes", "no")
    data = prepared(frame, split=Splitting("holdout"))
    split, y = data.problem.split, data.problem.dataset.y
    assert found(data) == [("runs",)] and exposed(data, frame.index) == 0
    assert [len(set(y[rows])) for rows in (split.train, split.scored, split.test)] == [2, 2, 2]


@pytest.mark.parametrize("by", [["y"], ["m0"], ["y", "m0"]])
def test_independent_rows_are_no_runs_however_they_are_sorted(by):
    frame = independent()
    frame = frame.assign(m2=frame["m0"] + frame["m2"] / 5, m3=frame["m0"] - frame["m3"] / 5)
    assert prepared(frame.sort_values(by)).problem.split.by == "rows"


def test_a_fine_pattern_is_no_clump():
    frame = independent(1500, 2)
    assert prepared(frame.assign(y=(frame["m0"] // 0.7 + frame["m1"] // 0.7) % 2)).problem.split.by == "rows"


@pytest.mark.parametrize("tie", TIES)
def test_a_group_counts_once_among_separate_cases(tie):
    data = prepared(frame := TIES[tie]())
    kept = frame.index[separate_cases(data.table.frame, data.checks, None).index]
    assert 12 <= len(kept) <= 1.03 * kept.nunique()


@pytest.mark.parametrize("tie", ["id-parts", "column-pairs", "near-copies"])
def test_a_test_files_rows_of_known_cases_are_counted(tie):
    frame = TIES[tie]()
    files, known = {"rows": frame[:-50], "test": frame[-50:]}, frame.index[-50:].isin(frame.index[:-50]).sum()
    data = prepare(Experiment(SOURCE, TargetSpec("y")).tested_on(Upload("test", "test")), files, JobCache())
    (check,) = (check for check in data.checks if check.grouping)
    assert check.crossing and int(check.brief.split()[0]) == pytest.approx(known, abs=2)


@pytest.mark.parametrize("tie", TIES)
def test_a_challenge_hides_whole_groups_and_its_students_keep_theirs_whole(tie, monkeypatch):
    monkeypatch.setattr(hidden.secrets, "randbelow", lambda _: 1)
    frame, start = TIES[tie](), Experiment(SOURCE, TargetSpec("y"))
    features = tuple(prepared(frame).problem.dataset.features)
    handout, _ = hidden._held_out(start, features, {"rows": frame}, JobCache())
    theirs = prepare(handout.experiment, handout.files, JobCache())
    key = ["m0", "m1", "m2"]
    case = theirs.table.frame[key].merge(frame.reset_index().drop_duplicates(key), on=key)["index"]
    assert len(case) > 0.97 * frame.index.isin(case).sum() and exposed(theirs, case) < 0.05


def test_an_experiment_of_a_release_goes_by_the_headings_as_it_did():
    frame = TIES["runs"]().assign(device_id=np.random.default_rng(1).integers(90, size=600))
    assert found(prepared(frame, task=TargetSpec("y", rules=2))) == [("column", "device_id")]


def test_the_mean_of_the_rows_placements_is_the_auc(monkeypatch):
    rng = np.random.default_rng(0)
    y, folds, scores = rng.integers(2, size=90), np.arange(90) % 3, rng.integers(5, size=(90, 2))
    monkeypatch.setattr(recognition, "held_out_scores", lambda matrix, y, fit, held: scores[held])
    placements, first = recognition._placements(scores, y, folds, None)[:, 1], folds == 0
    expected = roc_auc_score(y[first], scores[first, 1])
    assert [placements[first & (y == side)].mean() for side in (0, 1)] == pytest.approx([expected] * 2)


def test_rows_that_resemble_earlier_ones_are_not_left_out_of_a_split_by_date():
    steps = np.arange(200)  # every 44th row is all but the same
    frame = pd.DataFrame({"x": np.sin(steps), "z": np.cos(3 * steps), "day": pd.date_range("2023-01-01", periods=200)})
    frame["y"] = np.where(np.sin(steps) + np.sin(7 * steps) > 0.6, "yes", "no")
    split = check_and_split(from_frame(frame), TargetSpec("y"), Splitting("holdout", date="day"), seed=0).split
    assert (len(split.train), len(split.scored), len(split.test)) == (120, 40, 40)
