"""The split goes by a date when later rows score clearly worse, and only by a date that says when a row happened."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare
from boundarylab.core.analyses.deciding.over_time import date_columns
from boundarylab.core.classroom.hidden import hide
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.preparation import check_and_split
from boundarylab.core.data.reading import from_frame
from boundarylab.core.data.splits import Splitting
from boundarylab.core.runtime.jobs import JobCache

ROWS = 1200


def drifting(start="2022-01-01", days=300, fades=True):
    """The class follows `a` for the first two thirds of the time, and then, if that `fades`, nothing."""
    rng = np.random.default_rng(0)
    day, a = rng.integers(0, days, ROWS), rng.normal(size=ROWS)
    signal = np.where((day < 0.6 * days) | (not fades), 4 * a, 0)
    dates = pd.Timestamp(start) + pd.to_timedelta(day, "D")
    y = np.where(signal + rng.logistic(size=ROWS) > 0, "yes", "no")
    return pd.DataFrame({"day": dates, "a": a, "b": rng.normal(size=ROWS), "c": rng.normal(size=ROWS), "y": y})


def checked(frame, seed=0, task=None, **how):
    return check_and_split(from_frame(frame), task or TargetSpec("y"), Splitting(**how), seed)


def found(result):
    return [(check.code, check.heeded) for check in result.checks if check.code.startswith("time")]


def uses_every_row(split):
    return len(split.train) + len(split.scored) + len(split.test) == ROWS


def auc(comparison):
    return comparison.measures(comparison.chosen).estimates["roc_auc"].value


@pytest.mark.parametrize("spelling", ["%Y-%m-%d", "%Y%m%d", "%Y%m", "%b %Y"])
def test_earlier_rows_fit_and_later_rows_score_when_the_signal_fades(spelling):
    frame = drifting()
    result = checked(frame.assign(day=frame["day"].dt.strftime(spelling)).rename(columns={"day": "v7"}))
    split, days = result.split, frame["day"].to_numpy()
    assert split.date == "v7" and "v7" not in result.dataset.features and uses_every_row(split)
    assert days[split.train].max() < days[split.scored].min() and days[split.scored].max() < days[split.test].min()
    (each_way,) = [check.each_way for check in result.checks if check.code == "time"]
    assert each_way.ignored > 0.68 and abs(each_way.heeded - 0.5) < 0.1


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_copies_within_a_day_cost_no_row_and_split_no_day_whether_the_date_is_found_or_named(mode):
    frame = drifting(days=40).iloc[np.arange(ROWS) % 900].reset_index(drop=True)
    chosen, named = checked(frame, mode=mode), checked(frame, mode=mode, date="day")
    days = frame["day"].to_numpy()
    for result in (chosen, named):
        split = result.split
        assert split.date == "day" and any(check.code == "duplicates" for check in result.checks)
        assert len(split.unsealed) + len(split.test) == ROWS
        pairs = (*split.folds, split.earlier_and_later, (split.unsealed, split.test))
        assert all(days[earlier].max() < days[later].min() for earlier, later in pairs)
    assert chosen.split.test.tolist() == named.split.test.tolist()
    assert mode == "cv" or chosen.split.scored.tolist() == named.split.scored.tolist()


def test_a_column_of_years_counts_and_is_then_no_feature():
    frame = drifting("2010-01-01", days=3650)
    result = checked(frame.assign(day=frame["day"].dt.year))
    assert result.split.date == "day" and list(result.dataset.features) == ["a", "b", "c"]


def test_a_date_that_changes_nothing_leaves_the_split_at_random():
    result = checked(drifting(fades=False))
    assert (found(result), result.split.date, result.split.stratified) == ([], None, True)


def test_a_leak_does_not_hide_the_fall():
    frame = drifting()
    assert checked(frame.assign(outcome=frame["y"].map({"yes": "lost", "no": "kept"}))).split.date == "day"


def test_one_click_splits_at_random_and_another_goes_back_with_the_same_seal(study):
    frame = drifting()
    by_date = study(frame, "logistic")

    def clicked(comparison):
        (finding,) = [each for each in comparison.findings if each.code == "time"]
        return run(finding.fix(comparison.experiment), {"frame-0": frame}, JobCache())

    at_random = clicked(by_date)
    assert auc(by_date) < 0.62 < 0.75 < auc(at_random)
    assert at_random.experiment.split.at_random and not at_random.problem.split.in_time
    assert at_random.problem.split.test.tolist() == by_date.problem.split.test.tolist()
    assert clicked(at_random).experiment == by_date.experiment
    assert date_columns(by_date) == ["day"] and by_date.prepared.shifts is not None


def test_the_commands_and_python_can_split_at_random(command, tmp_path):
    drifting().to_csv(path := tmp_path / "rows.csv", index=False)
    words = ("compare", path, "--target", "y", "--model", "logistic")
    assert "Split by 'day'" in command(*words).out
    assert "Split by 'day'" not in command(*words, "--at-random").out
    assert "Give only one" in command(*words, "--at-random", "--date", "day").err
    assert "Split by 'day'" in str(compare(drifting(), "y", models=["logistic"]))
    assert "Split by 'day'" not in str(compare(drifting(), "y", models=["logistic"], at_random=True))


def test_the_finding_and_the_seal_do_not_move_with_the_seed_the_columns_or_the_way_of_scoring():
    frame = drifting()
    others = [checked(frame, seed=3), checked(frame, mode="cv"), checked(frame, task=TargetSpec("y", left_out=("a",)))]
    assert all(each.split.date == "day" for each in others)
    assert {tuple(each.split.test) for each in others} == {tuple(checked(frame).split.test)}


def test_unchecked_it_is_reported_and_under_the_earlier_rules_it_is_not_sought():
    assert found(checked(drifting(), checked=False)) == [("time", False)]
    stored = checked(drifting(), task=TargetSpec("y", rules=2))
    assert (found(stored), list(stored.dataset.features)) == ([], ["a", "b", "c"])


def test_rows_with_no_date_train_and_are_counted():
    frame = drifting()
    result = checked(frame.assign(day=frame["day"].mask(frame.index < 50)))
    assert result.split.date == "day" and uses_every_row(result.split) and set(range(50)) <= set(result.split.train)
    assert any("no date (50)" in check.why for check in result.checks)


@pytest.mark.parametrize("fault", ["sorts the classes", "two dates", "mostly gaps"])
def test_a_date_that_cannot_be_followed_is_no_refusal(fault):
    frame = drifting()
    frame["day"] = {
        "sorts the classes": frame["day"] + pd.to_timedelta((frame["y"] == "yes") * 400, "D"),
        "two dates": frame["day"].dt.to_period("Y").dt.start_time.mask(frame["day"] > "2022-07", "2023-01-01"),
        "mostly gaps": frame["day"].mask(frame.index % 3 > 0),
    }[fault]
    split = checked(frame).split
    assert split.date is None and uses_every_row(split)


def test_groups_stay_whole_and_no_row_is_lost():
    frame = drifting().sort_values("day", ignore_index=True)
    frame["case"] = (frame.index + np.random.default_rng(0).integers(0, 60, ROWS)) // 4
    split = checked(frame, group="case").split
    sides = [set(frame["case"][rows]) for rows in (split.train, split.scored, split.test)]
    assert split.date == "day" and uses_every_row(split) and sum(map(len, sides)) == frame["case"].nunique()


def test_where_groups_run_through_all_periods_the_date_is_offered_with_its_price():
    result = checked(drifting().assign(case=np.arange(ROWS) % 40), group="case")
    assert found(result) == [("time-and-groups", False)] and uses_every_row(result.split)


@pytest.mark.parametrize("sign", ["its heading", "its span", "an age"])
def test_a_date_of_birth_is_not_when_a_row_happened(sign):
    frame = drifting("1940-01-01", days=20_000) if sign == "its span" else drifting("2012-01-01", days=3000)
    if sign == "an age":
        frame["v2"] = (pd.Timestamp("2024-06-01") - frame["day"]).dt.days // 365
    assert found(checked(frame.rename(columns={"day": "date_of_birth" if sign == "its heading" else "v1"}))) == []


def bookings():
    """The last change to a booking is the check-out, or else the cancellation, some time before the arrival."""
    rng = np.random.default_rng(0)
    arrival = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, ROWS), "D"))
    nights, cancelled = rng.integers(1, 9, ROWS), rng.random(ROWS) < 0.35
    changed = arrival + pd.to_timedelta(np.where(cancelled, -rng.integers(5, 200, ROWS), nights), "D")
    return pd.DataFrame({"v1": arrival, "nights": nights, "rate": rng.random(ROWS), "v2": changed, "y": cancelled})


def test_a_date_that_follows_the_outcome_gives_no_feature_and_no_split_until_the_user_says(study):
    comparison = study(frame := bookings(), "logistic")
    assert list(comparison.problem.dataset.features) == ["nights", "rate", "weekday of v1", "month of v1"]
    assert comparison.problem.split.date is None
    (finding,) = [each for each in comparison.findings if "after the outcome" in each.brief]
    assert (
        "month of v2"
        in run(finding.fix(comparison.experiment), {"frame-0": frame}, JobCache()).problem.dataset.features
    )


def test_a_challenge_hides_the_later_rows_and_hands_out_the_date(study):
    comparison = study(frame := drifting(), "logistic")
    handout, _ = hide(comparison, {"frame-0": frame}, known=(), job_cache=JobCache())
    given = run(handout.experiment, handout.files, JobCache())
    assert given.problem.split.date == "day" and "weekday of day" in given.problem.dataset.features
    assert given.prepared.table.frame["day"].max() < frame["day"].quantile(0.85)


def test_folds_score_only_the_latest_rows_where_the_signal_fades():
    frame = drifting()
    split, days = checked(frame, mode="cv").split, frame["day"].to_numpy()
    assert len(split.folds) == 5
    assert len(split.scored) == pytest.approx(len(split.train) / 4, rel=0.1)
    assert all(days[fit].max() < days[held].min() for fit, held in split.folds)
    assert days[split.scored].min() > days[np.setdiff1d(split.train, split.scored)].max()
