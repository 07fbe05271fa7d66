import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.calibration import calibration_curve

from boundarylab.core.evaluation.metrics import decide, many_class, two_class
from boundarylab.core.evaluation.ranking import curves, roc_auc
from boundarylab.core.evaluation.reliability import calibration_error, reliability_bins
from boundarylab.core.evaluation.sweep import STOPS, RowCosts, sweep


def measured(y, p, threshold=0.5, false_alarm=1, miss=1):
    truth = np.array(y, dtype=bool)
    return two_class(truth, np.array(p, dtype=float), threshold, RowCosts.of(truth, false_alarm, miss))


def assert_values(measures, **expected):
    assert {name: measures.estimates[name].value for name in expected} == pytest.approx(expected)


@pytest.fixture(params=["smooth", "tied"])
def scored(request):
    rng = np.random.default_rng(0)
    p = rng.beta(1, 2, 300)
    return rng.random(300) < p, p if request.param == "smooth" else p.round(1)


@pytest.mark.parametrize("threshold", [0.1, 0.5])
def test_two_class_metrics_equal_scikit_learns(scored, threshold):
    y, p = scored
    measures, flagged = measured(y, p, threshold, false_alarm=2, miss=7), p > threshold
    assert measures.confusion.tolist() == metrics.confusion_matrix(y, flagged).tolist()
    assert_values(
        measures,
        accuracy=metrics.accuracy_score(y, flagged),
        precision=metrics.precision_score(y, flagged),
        recall=metrics.recall_score(y, flagged),
        f1=metrics.f1_score(y, flagged),
        roc_auc=metrics.roc_auc_score(y, p),
        average_precision=metrics.average_precision_score(y, p),
        brier=metrics.brier_score_loss(y, p),
        log_loss=metrics.log_loss(y, p),
        cost=np.mean(2 * (flagged & ~y) + 7 * (~flagged & y)),
    )


def test_many_class_metrics_are_scikit_learns_macro_averages():
    rng = np.random.default_rng(0)
    p = rng.dirichlet([3, 2, 1, 1], 300)
    y = np.array([rng.choice(4, p=row) for row in p])
    measures, said = many_class(y, p), p.argmax(axis=1)
    assert measures.confusion.tolist() == metrics.confusion_matrix(y, said).tolist()
    assert_values(
        measures,
        accuracy=metrics.accuracy_score(y, said),
        precision=metrics.precision_score(y, said, average="macro"),
        recall=metrics.recall_score(y, said, average="macro"),
        f1=metrics.f1_score(y, said, average="macro"),
        roc_auc=metrics.roc_auc_score(y, p, multi_class="ovr"),
        average_precision=metrics.average_precision_score(np.eye(4)[y], p),
        brier=metrics.brier_score_loss(y, p),
        log_loss=metrics.log_loss(y, p),
        cost=np.mean(y != said),
    )


def test_curves_equal_scikit_learns(scored):
    ours = curves(*scored)
    false_alarms, recall, _ = metrics.roc_curve(*scored, drop_intermediate=False)
    assert ours.false_alarm_rate == pytest.approx(false_alarms[1:])
    assert ours.recall == pytest.approx(recall[1:])
    assert ours.precision == pytest.approx(metrics.precision_recall_curve(*scored)[0][-2::-1])


@pytest.mark.parametrize(("binning", "strategy"), [("width", "uniform"), ("count", "quantile")])
def test_reliability_equals_scikit_learns(binning, strategy):
    rng = np.random.default_rng(0)
    p = rng.beta(1, 3, 300)
    y = rng.random(300) < p
    observed, predicted = calibration_curve(y, p, n_bins=10, strategy=strategy)
    ours = reliability_bins(y, p, binning)
    assert (ours.observed, ours.predicted) == (pytest.approx(observed), pytest.approx(predicted))


def test_empty_reliability_bins_are_left_out_and_the_others_counted():
    truth, score = np.array([0, 0, 1, 1]), np.array([0.02, 0.04, 0.96, 1])
    bins = reliability_bins(truth, score)
    assert (bins.rows.tolist(), bins.observed.tolist()) == ([2, 2], [0, 1])
    assert bins.predicted == pytest.approx([0.03, 0.98])
    assert calibration_error(truth, score) == pytest.approx(0.025)


def test_a_score_equal_to_the_threshold_is_not_flagged():
    assert measured([0, 1, 0, 1], [0.5, 0.5, 0.2, np.nextafter(0.5, 1)]).confusion.tolist() == [[2, 0], [1, 1]]


def test_the_sweep_counts_as_a_plain_comparison_does_at_every_stop(scored):
    y, p = scored
    flagged = p > STOPS[:, None]
    confusion = sweep(y, p, STOPS, RowCosts.of(y, 1, 1)).confusion
    assert np.array_equal(confusion[:, 1, 1], (flagged & y).sum(axis=1))
    assert np.array_equal(confusion[:, 0, 0], (~flagged & ~y).sum(axis=1))


@pytest.mark.parametrize(("threshold", "total"), [(0.5, 6), (1 / 6, 2), (0.2, 1), (0.2999, 1), (0.3, 6)])
def test_cost_follows_the_hand_calculation(threshold, total):
    assert_values(measured([0, 0, 1, 0, 1, 1], [0.1, 0.2, 0.3, 0.6, 0.7, 0.9], threshold, miss=5), cost=total / 6)


def test_auc_comes_from_scores_and_not_from_hard_labels():
    assert_values(measured([0, 0, 0, 1, 1, 1], [0.1, 0.2, 0.3, 0.35, 0.4, 0.9]), roc_auc=1, recall=1 / 3)


def test_equal_scores_have_the_prevalence_as_average_precision():
    assert_values(measured([1, 1] + [0] * 18, [0.3] * 20), average_precision=0.1, roc_auc=0.5)


@pytest.mark.parametrize(
    ("y", "name", "reason"),
    [
        ([0, 1, 1], "precision", "No row is flagged"),
        ([0, 0, 0], "recall", "no positives"),
        ([0, 0, 0], "average_precision", "no positives"),
        ([1, 1, 1], "roc_auc", "no negatives"),
    ],
)
def test_an_undefined_metric_has_a_reason_and_no_value(y, name, reason):
    estimate = measured(y, [0.1, 0.2, 0.3]).estimates[name]
    assert (estimate.value, estimate.interval) == (None, None)
    assert reason in estimate.reason


def test_a_class_without_scored_rows_keeps_an_empty_row():
    measures = many_class(np.array([0, 0, 2, 2]), np.eye(3)[[0, 1, 2, 2]])
    assert measures.confusion.tolist() == [[1, 1, 0], [0, 0, 0], [0, 0, 2]]
    assert_values(measures, recall=0.75)


def test_a_cost_matrix_picks_the_cheapest_class_in_place_of_the_likeliest():
    p, costs = np.array([[0.6, 0.3, 0.1]]), np.array([[0, 1, 1], [1, 0, 1], [20, 20, 0]])
    assert (decide(p)[0], decide(p, costs)[0]) == (0, 2)


def test_a_proportion_has_wilsons_interval():
    estimate = measured([1] * 20 + [0], [0.9] * 17 + [0.1] * 4).estimates["recall"]
    assert estimate.interval == pytest.approx(tuple(binomtest(17, 20).proportion_ci(method="wilson")))


def test_every_interval_holds_its_value_and_has_width_even_for_a_faultless_model():
    for name, estimate in measured([0] * 5 + [1] * 5, [0.1] * 5 + [0.9] * 5).estimates.items():
        if name not in ("ece", "miscalibration", "discrimination", "uncertainty"):  # these have none
            low, high = estimate.interval
            assert low - 1e-12 <= estimate.value <= high + 1e-12 and high - low > 0.05, name


def test_auc_and_its_interval_equal_those_published_for_asah(corpus):
    frame = pd.read_csv(corpus / "published" / "aSAH.csv")
    poor = (frame[["outcome"]] == "Poor").to_numpy()
    wfns, s100b, ndka = (roc_auc(poor, frame[[name]].to_numpy(float)) for name in ("wfns", "s100b", "ndka"))
    assert [wfns.value, s100b.value, ndka.value] == pytest.approx([0.823679, 0.731369, 0.611958], abs=1e-6)
    assert ndka.interval == pytest.approx((0.501245, 0.722671), abs=1e-6)
