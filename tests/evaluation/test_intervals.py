"""Intervals against simulations whose true values follow from the normal distribution."""

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import binomtest, norm, pearson3

from benchmarks import honesty
from boundarylab.core.evaluation.gains import Payoffs, gains
from boundarylab.core.evaluation.intervals import skewed_quantile
from boundarylab.core.evaluation.ranking import roc_auc
from boundarylab.core.evaluation.sweep import RowCosts, sweep

pytestmark = pytest.mark.slow


def test_the_auc_interval_covers_a_nearly_perfect_ranking_of_few_positives():
    rng, truth, gap = np.random.default_rng(0), np.arange(300)[:, None] < 30, 3.2
    spans = np.array([roc_auc(truth, rng.normal(size=(300, 1)) + gap * truth).interval for _ in range(400)])
    real = norm.cdf(gap / 2**0.5)
    assert ((spans[:, 0] <= real) & (real <= spans[:, 1])).mean() >= 0.93


def test_one_misranked_pair_does_not_make_the_auc_surer_than_none():
    truth, score = np.arange(60)[:, None] >= 30, np.arange(60.0)[:, None]
    slipped = roc_auc(truth, np.where(score == 29, 30.5, score))
    assert slipped.value < 1
    assert slipped.interval[0] <= roc_auc(truth, score).interval[0]
    assert roc_auc(~truth, np.where(score == 29, 30.5, score)).interval == pytest.approx(1 - np.flip(slipped.interval))


@pytest.mark.parametrize(("stratified", "prevalence"), [(0, None), (0.8, None), (0.8, 0.05), (0, 0.05)])
def test_cost_and_accuracy_intervals_allow_for_how_the_class_mix_came_about(stratified, prevalence):
    """Most positives are missed, so most of a row's variance comes from which class it is in."""
    rng, covered, share = np.random.default_rng(0), [], prevalence or 0.2
    missed, alarmed = norm.cdf(1.8 - 1), norm.sf(1.8)
    real = np.array([share * missed * 5 + (1 - share) * alarmed, 1 - 0.2 * missed - 0.8 * alarmed])
    for _ in range(1000):
        truth = np.arange(400) < rng.binomial(round(400 / (1 - stratified)), 0.2) * (1 - stratified) - 0.5
        at = sweep(
            truth, rng.normal(size=400) + truth, np.array([1.8]), RowCosts.of(truth, 1, 5, prevalence, stratified)
        )
        _, low, high = np.hstack([at.cost, at.accuracy])
        covered.append((low <= real) & (real <= high))
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)


@pytest.mark.parametrize("miss", [1, 100, 1000])
def test_a_costly_miss_that_was_not_seen_leaves_the_cost_its_lower_end(miss):
    """The 300 false alarms cost what they cost, so the lower end is that of a share of 300 in 1,400."""
    truth, flagged = np.arange(1400) < 100, np.arange(1400) < 400
    _, low, high = sweep(truth, flagged.astype(float), np.array([0.5]), RowCosts.of(truth, 1, miss)).cost[:, 0]
    assert low == pytest.approx(binomtest(300, 1400).proportion_ci().low, abs=0.002)
    assert high > miss / 1400


@pytest.mark.parametrize(
    ("false_alarm", "miss", "gain", "cut"),
    [(1, 1000, 10, -1), (1, 1000, 10, -0.6), (1, 0, 5, 1), (200, 0, 5, 2.8), (1, 0, 500, 3.8)],
)
def test_the_intervals_of_profit_and_net_benefit_allow_for_rare_large_amounts(false_alarm, miss, gain, cut):
    rng, covered, share = np.random.default_rng(0), [], 0.25
    caught, alarmed, threshold = norm.sf(cut - 1.5), norm.sf(cut), expit(cut)
    profit = 600 * (share * (caught * gain - (1 - caught) * miss) - (1 - share) * alarmed * false_alarm)
    real = np.array([profit, share * caught - (1 - share) * alarmed * threshold / (1 - threshold)])
    for _ in range(600):
        truth = rng.random(600) < share
        payoffs = Payoffs(np.where(truth, gain, -false_alarm), np.where(truth, -miss, 0))
        found = gains(truth, expit(rng.normal(size=600) + 1.5 * truth), np.array([threshold]), payoffs)
        _, low, high = np.hstack([found["profit"], found["net_benefit"]])
        covered.append((low <= real) & (real <= high))
    assert np.mean(covered, axis=0) == pytest.approx([0.965, 0.965], abs=0.035)


@pytest.mark.exhaustive
def test_the_honesty_benchmark_reports_on_as_many_datasets_as_it_promises():
    figures = honesty.measure(quick=True)
    assert {way: own["coverage"]["datasets"] for way, own in figures["intervals"].items()} == dict.fromkeys(
        ("cost_formula", "observed_cost"), honesty.QUICK
    )
    assert figures["false_winners"]["of_4_models"].keys() >= set(honesty.COVERED)


@pytest.mark.parametrize("tail", [0.025, 0.975])
def test_the_quantiles_of_a_skewed_total_are_those_of_scipys_pearson_distribution(tail):
    skews = np.array([0, 1e-9, -1e-5, 2e-5, -2e-5, *np.linspace(-2, 2, 40)])
    np.testing.assert_allclose(skewed_quantile(tail, skews), pearson3.ppf(tail, skews), rtol=1e-9)
    assert skewed_quantile(tail, 0.5) == pytest.approx(pearson3.ppf(tail, 0.5))
