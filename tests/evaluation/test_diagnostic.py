"""Specificity, the negative predictive value and the calibration equal published and hand-counted values."""

import numpy as np
import pytest
from scipy.special import logit
from scipy.stats import binomtest

from boundarylab.core.evaluation.diagnostic import diagnostics
from boundarylab.core.evaluation.reliability import calibration_intercept, calibration_slope

TRUTH = np.repeat([True, False, True, False], [30, 10, 20, 40])
SCORE = np.repeat([0.9, 0.1], [40, 60])
CONFUSION = np.array([[40, 10], [20, 30]])


def test_the_published_values_for_a_column_of_scores(command, corpus):
    options = ("--scores", "Class1", "--target", "truth", "--positive", "Class1", "--threshold", 0.5, "--json")
    (model,) = command("compare", corpus / "published" / "two_class_example.csv", *options).json["models"]
    names = ("specificity", "npv", "calibration_slope")
    assert [model["metrics"][name] for name in names] == pytest.approx([0.7934, 0.8610, 0.7624], abs=5e-5)
    assert {*names, "calibration_intercept"} <= set(model["intervals"])


def test_the_shares_have_wilsons_intervals():
    found = diagnostics(CONFUSION, TRUTH, SCORE, design_effect=1)
    for name, rows in (("specificity", 50), ("npv", 60)):
        assert found[name].value == 40 / rows
        assert found[name].interval == pytest.approx(tuple(binomtest(40, rows).proportion_ci(method="wilson")))


def test_the_intercept_of_one_score_for_all_is_the_gap_in_log_odds():
    found = calibration_intercept(TRUTH, np.full(100, 0.2))
    assert [found.value, *found.interval] == pytest.approx(-logit(0.2) + np.array([0, -1, 1]) * 1.959964 / 5)


def test_rows_in_groups_widen_every_interval():
    alone, grouped = (diagnostics(CONFUSION, TRUTH, SCORE, design_effect=effect) for effect in (1, 4))
    assert all(np.ptp(grouped[name].interval) == pytest.approx(2 * np.ptp(alone[name].interval)) for name in alone)


def test_scores_that_part_the_classes_backwards_or_are_no_probabilities_have_no_slope():
    assert calibration_slope(TRUTH, np.where(TRUTH, 0.2, 0.7)).value is None
    assert "not probabilities" in diagnostics(CONFUSION, TRUTH, 9 * SCORE, design_effect=1)["calibration_slope"].reason
