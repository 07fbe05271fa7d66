"""Probabilities are called right only where the rows show it."""

import numpy as np
import pytest
from scipy.special import expit, logit
from sklearn.linear_model import LogisticRegression

from boundarylab.core.evaluation.reliability import calibration_slope, trust_in


def drawn(rows, slope, seed=0, centre=-0.8, spread=1.2):
    """Outcomes, and probabilities of them whose true calibration slope is known."""
    rng = np.random.default_rng(seed)
    odds = rng.normal(0, spread, rows)
    return rng.random(rows) < expit(centre + slope * odds), expit(centre + odds)


def test_the_slope_is_that_of_a_logistic_regression_on_the_log_odds():
    truth, score = drawn(400, 0.6)
    expected = LogisticRegression(C=1e9, tol=1e-8).fit(logit(score)[:, None], truth).coef_[0, 0]
    assert calibration_slope(truth, score).value == pytest.approx(expected, abs=1e-3)


def test_its_interval_holds_the_true_slope_nineteen_times_in_twenty():
    intervals = [calibration_slope(*drawn(300, 0.6, seed)).interval for seed in range(200)]
    assert 0.91 <= np.mean([low <= 0.6 <= high for low, high in intervals]) <= 0.99


@pytest.mark.parametrize("rows", [30, 150, 600, 5000])
@pytest.mark.parametrize("how", [{}, {"centre": -4.5}, {"spread": 0.25}])
def test_probabilities_that_are_far_too_sure_are_never_trusted(rows, how):
    assert not any(trust_in(*drawn(rows, 0.45, seed, **how)).shown for seed in range(15))


@pytest.mark.parametrize(
    ("rows", "slope", "status"), [(100, 1, "too_few_rows"), (5000, 1, "right"), (5000, 0.6, "off"), (5000, 1.7, "off")]
)
def test_enough_rows_settle_it_either_way(rows, slope, status):
    assert trust_in(*drawn(rows, slope)).status == status


@pytest.mark.parametrize(("rows", "status"), [(40, "too_few_rows"), (2000, "right")])
def test_a_model_that_is_sure_and_never_wrong_needs_rows_too(rows, status):
    truth = np.arange(rows) % 2 == 0
    assert trust_in(truth, truth * 1.0).status == status
