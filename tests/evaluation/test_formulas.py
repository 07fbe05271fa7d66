import numpy as np
import pytest
from scipy.special import softmax
from sklearn import metrics

from boundarylab.core.evaluation.formulas import FORMULAS, Answers, weighted
from boundarylab.core.evaluation.metrics import METRICS, Metric, many_class, two_class
from boundarylab.core.evaluation.selection import expected_score
from boundarylab.core.evaluation.sweep import RowCosts

ORACLES = {
    "roc_auc": metrics.roc_auc_score,
    "average_precision": metrics.average_precision_score,
    "brier": metrics.brier_score_loss,
    "f1": lambda y, score, sample_weight: metrics.f1_score(y, score > 0.5, sample_weight=sample_weight),
}


def answers(y, score):
    return Answers(y, (score > 0.5) * 1, score[:, None], ((score > 0.5) != y) * 1.0)


@pytest.mark.parametrize("metric", ORACLES)
def test_weighted_metrics_are_scikit_learns(metric):
    rng = np.random.default_rng(0)
    y, score, weights = rng.integers(2, size=80), rng.random(80).round(1), rng.integers(3, size=(4, 80)) * 1.0
    expected = [ORACLES[metric](y, score, sample_weight=own) for own in weights]
    assert weighted(answers(y, score), weights, metric) == pytest.approx(expected)


@pytest.mark.parametrize(("gap", "true"), [(0, 0.5), (1, 0.76)])  # an AUC of Φ(gap / √2)
def test_the_best_of_equal_settings_is_expected_to_score_what_they_all_do(gap, true):
    rng, y, best, expected = np.random.default_rng(0), np.arange(100) % 2, [], []
    for seed in range(20):
        scores = 1 / (1 + np.exp(-rng.normal(gap * y, 1, (20, 100))))
        best.append(max(metrics.roc_auc_score(y, own) for own in scores))
        expected.append(expected_score([[answers(y, own)] for own in scores], [np.arange(100)], "roc_auc", seed))
    assert np.mean(expected) == pytest.approx(true, abs=0.03) and np.mean(best) > true + 0.07


def scored(each, classes, gap, rng):
    y = np.repeat(np.arange(classes), each)
    return y, softmax(rng.normal(size=(len(y), classes)) + gap * np.eye(classes)[y], axis=1)


def test_intervals_for_thirty_small_classes_hold_the_true_precision():
    rng = np.random.default_rng(0)
    y, scores = scored(1000, 30, 2.5, rng)
    true = metrics.precision_score(y, scores.argmax(axis=1), average="macro")
    spans = filter(None, (many_class(*scored(4, 30, 2.5, rng)).estimates["precision"].interval for _ in range(80)))
    assert np.mean([low <= true <= high for low, high in spans]) >= 0.92


def test_a_nearly_perfect_ranking_of_ten_classes_has_a_narrow_interval():
    auc = many_class(*scored(36, 10, 4.5, np.random.default_rng(0))).estimates["roc_auc"]
    assert 0.996 < auc.interval[0] < 0.9993 < auc.interval[1]  # the truth is Φ(4.5 / √2) or a little more


def test_a_metric_that_has_a_title_and_a_formula_is_measured_with_no_more_code(monkeypatch):
    monkeypatch.setitem(METRICS, "flags", Metric("Flags", "How many rows are flagged."))
    monkeypatch.setitem(FORMULAS, "flags", lambda model, weights: weights @ model.predicted)
    truth, score = np.array([True, False, True]), np.array([0.9, 0.6, 0.2])
    assert two_class(truth, score, 0.5, RowCosts.of(truth, 1, 1)).estimates["flags"].value == 2
