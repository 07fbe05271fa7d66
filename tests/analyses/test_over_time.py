import numpy as np
import pandas as pd
import pytest
from sklearn.isotonic import IsotonicRegression
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.deciding import over_time, reach
from boundarylab.core.data.checks.shift import find_shifts
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.reliability import consistency_band, isotonic
from boundarylab.core.evaluation.thresholds import within_budget


def of_scores(study, frame, **decision):
    return study(frame, task=TargetSpec("y", scores=("p",)), decision=Decision("1", **decision))


def test_the_table_by_tenths_follows_the_hand_calculation(study):
    frame = pd.DataFrame({"p": np.linspace(0.99, 0, 100), "y": [1] * 8 + [0] * 2 + [1] * 4 + [0] * 78 + [1] * 8})
    comparison = of_scores(study, frame.sample(frac=1, random_state=0), gain=10, false_alarm=2, miss=0, contact=True)
    table = reach.tenths_table(comparison, comparison.chosen)
    assert table.iloc[1].tolist() == ["10–20%", "10", "4", "40%", "60%", "3.0", "80"]
    assert table.iloc[-1].tolist()[-3:] == ["100%", "1.0", "0"]
    # A contact pays above a chance of 0.2, which 79 rows have. They hold 12 of the 20 positives.
    assert (
        reach.reach(comparison, comparison.chosen)
        == "Contacting 79% of rows, as decided, reaches 60% of 'y: 1', 0.8 times as many as at random."
    )


def test_the_terms_of_a_decision_change_and_its_threshold_stays(study):
    frame = pd.DataFrame({"p": [0.1, 0.9] * 5, "y": [0, 1] * 5})
    mistakes = Decision("1", false_alarm=2, miss=6)
    ways = (mistakes, mistakes.in_terms_of(True), mistakes.in_terms_of(True).in_terms_of(False))
    assert [study(frame, task=TargetSpec("y", scores=("p",)), decision=own).threshold for own in ways] == [0.25] * 3


@pytest.mark.parametrize("top", [None, 7])
def test_every_stop_of_a_budget_flags_just_so_many(top):
    score = np.random.default_rng(0).normal(size=115)
    found = within_budget(score, 0.1, top)
    counts = np.array(found.budgets) if top else np.floor(np.array(found.budgets) * 115 + 1e-9)
    assert (score[:, None] > found.cut_offs).sum(axis=0).tolist() == counts.tolist()
    assert (counts[0], counts[-1], (score > found.threshold).sum()) == (1, 115, top or 11)


def test_the_reliability_curve_is_scikit_learns_isotonic_fit_and_its_band_narrows_with_rows():
    rng = np.random.default_rng(0)
    score = rng.integers(0, 21, 300) / 20
    truth = rng.random(300) < score**2
    curve = isotonic(truth, score)
    assert curve.observed == pytest.approx(IsotonicRegression().fit(score, truth).predict(curve.predicted))
    _, low, high = consistency_band(np.full(400, 0.5))
    assert [low[0], high[0]] == pytest.approx([0.5 - 1.645 * 0.025, 0.5 + 1.645 * 0.025], abs=0.01)


def test_periods_are_calendar_ones_and_a_thin_one_is_named(study):
    rng = np.random.default_rng(0)
    days = pd.to_datetime(np.repeat(["2024-01-15", "2024-02-15", "2024-03-15", "2024-04-15"], [200, 200, 200, 9]))
    frame = pd.DataFrame({"day": days + pd.to_timedelta(rng.integers(-12, 12, 609), "D"), "p": rng.random(609)})
    frame["y"] = (rng.random(609) < np.where(days.month == 3, 1 - frame["p"], frame["p"])).astype(int)
    comparison = of_scores(study, frame)
    found = over_time.by_period(comparison, over_time.Scored.of(comparison, comparison.chosen, None), "day")
    march = frame[days.month == 3]
    assert list(found.table.index) == ["2024-01", "2024-02", "2024-03"]
    assert found.table.loc["2024-03", ["positives", "flagged", "roc_auc"]].tolist() == pytest.approx(
        [march["y"].mean(), (march["p"] > 0.5).mean(), roc_auc_score(march["y"], march["p"])]
    )
    assert found.notes == ["Left out, with under 30 scored rows: 2024-04."]
    few = of_scores(study, frame[:50])
    assert "too few rows" in over_time.by_period(few, over_time.Scored.of(few, few.chosen, None), "day").notes[0]


def test_a_shift_in_a_level_or_in_gaps_is_worded_by_what_moved():
    amounts = np.tile(np.arange(100.0), 4)
    before = pd.DataFrame({"plan": ["a"] * 200 + ["b"] * 200, "income": amounts, "same": amounts})
    after = before.assign(plan=["a"] * 200 + ["b"] * 80 + ["new"] * 120, income=[*amounts[:300], *[np.nan] * 100])
    found = {shift.column: shift.text for shift in find_shifts(before, after, ()).found}
    assert found == {"plan": "'b' went from 50% to 20%", "income": "its gaps went from 0% to 25%"}


def test_a_customers_many_rows_are_no_evidence_of_a_shift_and_a_date_split_finds_a_real_one(study):
    def visits(seed):
        people = pd.DataFrame(np.random.default_rng(seed).normal(size=(60, 5))).add_prefix("x")
        people = people.assign(**{"customer id": [f"c{seed}-{n}" for n in range(60)], "y": [0, 1] * 30})
        return people.loc[people.index.repeat(20)].assign(x5=np.random.default_rng(seed).random(1200))

    assert study(visits(0), test=visits(1), task=TargetSpec("y")).prepared.shifts.found == ()
    rng = np.random.default_rng(0)
    drifting = pd.DataFrame(
        {"week": np.arange(900) // 9, "a": rng.normal(np.arange(900) / 300), "b": rng.normal(size=900)}
    )
    comparison = study(drifting.assign(y=rng.integers(0, 2, 900)), split=Splitting(date="week"))
    assert [shift.column for shift in comparison.prepared.shifts.found] == ["a"]


def test_a_split_by_date_says_why_the_earliest_rows_are_in_no_period(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"week": np.arange(1800) // 18, "a": rng.normal(size=1800), "y": rng.integers(0, 2, 1800)})
    comparison = study(frame, "logistic", split=Splitting(date="week"))
    found = over_time.by_period(comparison, over_time.Scored.of(comparison, comparison.chosen, None), "week")
    assert int(found.table.index[0].split()[0]) > 0 and "earliest training rows have no score" in found.notes[0]
