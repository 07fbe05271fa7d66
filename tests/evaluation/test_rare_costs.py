"""The paired test of costs where a mistake is rare and dear, and the sentence that reports it."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from boundarylab.core.comparison.paired_tests import paired_test_table, paired_tests, verdict_on
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.formulas import Answers
from boundarylab.core.evaluation.mean_difference import MeanDifference
from boundarylab.core.evaluation.paired import bootstrap


@pytest.mark.parametrize(("wins", "losses"), [(6, 0), (9, 1), (14, 5), (30, 12), (60, 50), (3, 20)])
def test_on_losses_of_0_and_1_it_lies_midway_between_two_exact_sign_tests(wins, losses):
    differ, fewer = wins + losses, min(wins, losses)
    found = MeanDifference.of(np.repeat([1.0, -1, 0], [wins, losses, 300]), worst=1)
    expected = stats.binom.cdf(fewer, differ, 0.5) + stats.binom.cdf(fewer - 1, differ - 1, 0.5)
    assert found.p_value == pytest.approx(expected, rel=0.03)
    assert (found.interval[0] * found.interval[1] > 0) == (expected < 0.05)


def test_copies_of_a_row_are_no_further_evidence():
    once = np.repeat([1.0, -1, 0], [9, 4, 50])
    copied = MeanDifference.of(np.tile(once, 5), worst=1, groups=np.tile(np.arange(len(once)), 5))
    assert copied.p_value == pytest.approx(MeanDifference.of(once, worst=1).p_value)


@pytest.mark.parametrize("expected_misses", [0.5, 1, 2, 3.1, 6])
def test_of_two_models_of_equal_cost_neither_wins_more_than_one_time_in_twenty(expected_misses):
    """One misses a case now and then, at 100 each, and the other raises 100 false alarms for each such miss."""
    alarms, chance = round(100 * expected_misses), 0.0
    for misses in range(20):
        kind = np.repeat([0, 1, 2], [misses, alarms, 2000])
        y, models = (kind == 0).astype(int), []
        for wrong in (kind == 0, kind == 1):
            said = np.where(wrong, 1 - y, y)
            models.append(Answers(y, said, said[:, None] * 1.0, wrong * np.where(y, 100.0, 1)))
        (found,) = bootstrap(models, metrics=["cost"], worst_cost=100)
        chance += stats.poisson.pmf(misses, expected_misses) * (found.p_value < 0.05)
    assert chance <= 0.055


def fraud_board(study, **models):
    """Each model is given as its misses of the 16 frauds, and its false alarms among the 984 other rows."""
    place, fraud = np.arange(1000), np.arange(1000) < 16
    scores = {
        name: np.where(np.where(fraud, place >= misses, place < 16 + alarms), 0.6, 0.001) + place * 1e-6
        for name, (misses, alarms) in models.items()
    }
    frame = pd.DataFrame(scores).assign(y=np.where(fraud, "fraud", "ok"))
    return study(frame, task=TargetSpec("y", scores=tuple(models)), decision=Decision("fraud", miss=100))


def test_six_dear_misses_against_none_settle_it_between_two_models(study):
    assert verdict_on(fraud_board(study, a=(0, 53), b=(6, 18)), "cost").text.startswith("Cost: a is clearly ahead of b")


def test_a_metric_without_a_paired_test_says_why_it_has_no_verdict(study):
    said = verdict_on(fraud_board(study, a=(0, 53), b=(6, 18)), "ece").text
    assert said == "ECE: There is no verdict, since it has no paired test. Sort by AUC for one."


def test_a_wide_lead_that_is_not_proven_is_never_called_close(study):
    comparison = fraud_board(study, a=(0, 53), b=(6, 18), c=(0, 60), d=(1, 20))
    assert verdict_on(comparison, "cost").text == (
        "Cost: There is no clear winner among a, b, c and d on 1,000 rows. "
        "a's lead over b looks wide, but 6 more costly mistakes would undo it."
    )
    table = paired_test_table(comparison, paired_tests(comparison), "cost")
    assert table["Verdict"][0] == "a leads, but among 6 pairs that could be luck"


def test_a_win_between_overlapping_intervals_says_why_it_is_one(study):
    said = verdict_on(fraud_board(study, a=(3, 200), b=(3, 215)), "accuracy").text
    assert said == "Accuracy: a is clearly ahead of b, row for row, even where their intervals overlap."
