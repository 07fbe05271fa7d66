"""Tune's answers, on tables where the right one is known."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.analyses.tuning import outcome, picking, space
from boundarylab.core.analyses.tuning.gain import is_clear
from boundarylab.core.analyses.tuning.search import grid, search, with_present
from boundarylab.core.analyses.tuning.variants import variant_table, variants
from boundarylab.core.analyses.tuning.verdict import verdict
from boundarylab.core.comparison.paired_tests import start_paired_tests
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.core.evaluation.paired import PairedTest
from boundarylab.core.figures.tuning import curve_figure, heat_map
from boundarylab.core.runtime.background import Deadline

THREE_FOLDS = Splitting("holdout", folds=3)
MOONS = Generated(rows=400, noise=0.3)


def logistic_table(seed=0, copies=1, shift=0.0, rows=3000):
    """Classes that follow a logistic law of one column, which the table holds so many times, each nearly the same."""
    rng = np.random.default_rng(seed)
    x = rng.normal(size=rows)
    columns = {f"x{copy}": x + 0.05 * rng.normal(size=rows) for copy in range(copies)}
    return pd.DataFrame(columns | {"other": rng.normal(size=rows), "y": rng.random(rows) < expit(1.5 * x + shift)})


def picked(comparison, setting):
    board = variants(comparison, comparison.models[0], setting)
    tests = start_paired_tests(board, picking.JUDGED_BY[setting], board.job_cache).result()
    return picking.pick(board, setting, tests, title=comparison.models[0].title)


@pytest.mark.parametrize("seed", range(3))
def test_a_logistic_model_of_a_logistic_law_needs_no_calibration(study, seed):
    pick = picked(study(logistic_table(seed), "logistic"), "calibration")
    assert pick.value == "none" and pick.text.startswith("For Logistic, use no calibration:")


def test_naive_bayes_that_counts_one_column_eight_times_needs_calibration(study):
    pick = picked(study(logistic_table(copies=8), "gaussian_nb"), "calibration")
    assert pick.value in ("sigmoid", "isotonic") and "clearly truer" in pick.text


@pytest.mark.parametrize("model", ["linear_svm", "logistic:rebalance=weights"])
def test_scores_that_are_no_probabilities_are_never_left_uncalibrated(study, model):
    pick = picked(study(logistic_table(rows=300), model), "calibration")
    assert pick.value == "sigmoid" and "not probabilities" in pick.text


def test_rebalancing_gets_no_credit_for_moving_the_threshold(study):
    pick = picked(study(logistic_table(shift=-3), "logistic"), "rebalance")
    assert pick.value == "none" and "moving the threshold" in pick.text


def test_rebalancing_is_picked_where_a_tree_would_otherwise_ignore_the_rare_class(study, clouds):
    pick = picked(study(clouds({"no": 2850, "yes": 150}), "tree:ccp_alpha=0.1"), "rebalance")
    assert pick.value == "weights"


def test_nothing_is_picked_on_the_rows_that_fitted_the_model(study):
    assert picked(study(logistic_table(rows=300), "gaussian_nb", split=Splitting("train")), "calibration").value is None


@pytest.mark.parametrize(("p_value", "value"), [(0.02, "sigmoid"), (0.03, "none")])
def test_the_pick_allows_for_the_number_of_kinds(study, p_value, value):
    comparison = study(logistic_table(copies=8, rows=1000), "gaussian_nb")
    tests = [PairedTest(0, 1, "brier", 0.02, (0, 0.04), p_value), PairedTest(0, 2, "brier", 0.02, (0, 0.04), 0.5)]
    board = variants(comparison, comparison.models[0], "calibration")
    assert picking.pick(board, "calibration", tests, title="Bayes").value == value


def test_the_table_of_kinds_gives_the_ece_by_luck_and_the_mean_score_as_numbers(study):
    comparison = study(logistic_table(shift=-2), "logistic")
    board = variants(comparison, comparison.models[0], "calibration")
    shown = variant_table(board, ["chance_ece", "mean_score"]).set_index(" ").loc["None"].astype(float)
    score = board.runs[0].fit.result().scores[:, board.positive_index]
    bins = pd.Series(score * (1 - score)).groupby((score * 10).astype(int)).sum()
    # A normal deviation's mean size is its standard deviation times the root of 2 / pi.
    assert shown["ECE by luck"] == pytest.approx(np.sqrt(2 / np.pi * bins).sum() / len(score), rel=0.1)
    assert shown["Mean score"] == pytest.approx(score.mean(), abs=0.0005)


def test_a_steady_trifle_is_no_clear_gain():
    assert not is_clear("roc_auc", 0.85, 0.8505, adjusted_p=1e-9)
    assert is_clear("roc_auc", 0.85, 0.86, adjusted_p=0.04) and not is_clear("brier", 0.1, 0.2, adjusted_p=1e-9)


def searched(comparison, values, metric="roc_auc"):
    entry = comparison.experiment.models[0]
    candidates = with_present(entry, grid(entry, values))
    return list(search(comparison, candidates, metric, comparison.job_cache, Deadline(600)))[-1], entry


@pytest.mark.parametrize("metric", METRICS)
def test_a_search_replaces_a_hopeless_setting_and_then_keeps_the_new_one(study, metric):
    comparison = study(Generated(rows=400, noise=0.1), "svm:gamma=0.001", split=THREE_FOLDS)
    found, entry = searched(comparison, {"gamma": [0.002, 2]}, metric)
    said = verdict(found, entry)
    if metric == "ece":
        assert said.use is None and "Use" not in said.text
        return
    assert said.text.startswith("Use γ (gamma) = 2: it is clearly better")
    after = verdict(found, replace(entry, spec=said.use.candidate.spec))
    assert after.use is None and after.text.startswith("Keep the present settings")


@pytest.mark.parametrize("seed", range(3))
def test_a_search_keeps_a_setting_that_is_as_good_as_any(study, seed):
    comparison = study(logistic_table(seed, rows=500), "logistic", split=THREE_FOLDS)
    said = verdict(*searched(comparison, {"C": [0.01, 0.1, 10, 100]}))
    assert said.use is None and said.text.startswith("Keep the present settings")


def test_no_curve_passes_through_a_failed_trial(study):
    found, entry = searched(study(MOONS, "knn", split=THREE_FOLDS), {"n_neighbors": (values := [30, 20, 10, 5, 3])})
    found = replace(found, outcomes=(*found.outcomes[:2], "Out of time.", *found.outcomes[3:]), _known={})
    figure = curve_figure(found, space.parameter_of(entry.spec, "n_neighbors"), values, entry)
    assert [list(line.x) for line in figure.data if line.name == "Cross-validated"] == [[0, 1], [3, 4]]
    assert [(note.x, note.text) for note in figure.layout.annotations] == [(2, "failed")]
    assert outcome.troubles(found) == ["Failed at Neighbours k = 10: Out of time."]


def test_trials_that_did_not_converge_are_marked(study, clouds):
    comparison = study(clouds({"a": 40, "b": 40}, spread=0.1), "mlp:alpha=1", split=THREE_FOLDS)
    values = {"max_iter": [space.parameter_of(comparison.models[0].spec, "max_iter").low, 500], "alpha": [1]}
    found, entry = searched(comparison, values)
    assert [trial.unconverged for trial in found.trials()] == [True, False]
    axes = [space.parameter_of(entry.spec, name) for name in values]
    for figure in (heat_map(found, axes, [*values.values()]), curve_figure(found, axes[0], values["max_iter"], entry)):
        assert [len(marks.x) for marks in figure.data if marks.name == "Did not converge"] == [1]
