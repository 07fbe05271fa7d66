"""A rule for a minimum precision or recall holds on new rows as often as it says."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binom, norm

from boundarylab.core.evaluation.sweep import RowCosts
from boundarylab.core.evaluation.thresholds import choose, nearest_threshold


def picked(rule, level, truth, score, confidence=0.9, prevalence=None, design_effect=1.0):
    row_costs = replace(RowCosts.of(truth, 1, 1, prevalence), design_effect=design_effect)
    return choose(rule, level, truth, score, row_costs, confidence=confidence)


def two_bells(rng, rows, gap=2.0, share=0.3):
    truth = rng.random(rows) < share
    return truth, norm.cdf(rng.normal(gap * truth) - 1)


def true_rates(threshold, gap=2.0, share=0.3):
    caught, alarms = (norm.sf(norm.ppf(threshold) + 1 - centre) for centre in (gap, 0))
    return {"recall": caught, "precision": share * caught / (share * caught + (1 - share) * alarms)}


def apart(positives, negatives=60):
    truth = np.arange(negatives + positives) >= negatives
    return truth, np.linspace(0.01, 0.99, len(truth))


@pytest.mark.parametrize(
    ("rule", "level", "prevalence"), [("recall", 0.9, None), ("precision", 0.7, None), ("precision", 0.4, 0.1)]
)
def test_the_level_holds_nine_times_in_ten_where_with_no_margin_it_holds_about_half(rule, level, prevalence):
    rng, held = np.random.default_rng(0), []
    for _ in range(200):
        truth, score = two_bells(rng, 1000)
        row_costs = RowCosts.of(truth, 1, 1, prevalence)
        cuts = (nearest_threshold(rule, level, truth, score, row_costs, confidence=sure) for sure in (0.9, 0))
        held.append([true_rates(cut, share=prevalence or 0.3)[rule] >= level for cut in cuts])
    with_margin, without = np.mean(held, axis=0)
    assert 0.9 <= with_margin < 0.995 and without < 0.65


@pytest.mark.slow
def test_a_search_over_many_cuts_seldom_promises_a_precision_that_none_has():
    rng, promised = np.random.default_rng(0), []
    for _ in range(60):
        truth, score = rng.random(600) < 0.595, rng.random(600)
        truth[score.argmax()] = True  # so that some cut meets the level as observed
        promised.append(picked("precision", 0.6, truth, score).margin.shown)
    assert np.mean(promised) <= 0.1


def test_the_misses_that_a_recall_allows_pass_the_exact_test():
    truth, score = two_bells(np.random.default_rng(1), 2000)
    margin = picked("recall", 0.9, truth, score).margin
    misses = (score[truth] <= margin.cautious.threshold).sum()
    assert binom.cdf(misses, truth.sum(), 0.1) <= 0.1
    for outcome in (margin.cautious, margin.plain):
        flagged = score > outcome.threshold
        assert (outcome.precision, outcome.recall) == pytest.approx((truth[flagged].mean(), flagged[truth].mean()))
    assert margin.plain.threshold == picked("recall", 0.9, truth, score, confidence=0).threshold
    assert margin.cautious.precision < margin.plain.precision


def test_a_recall_of_nine_in_ten_takes_22_positives():
    assert 0.9**22 < 0.1 < 0.9**21
    assert picked("recall", 0.9, *apart(22)).margin.shown
    short = picked("recall", 0.9, *apart(15)).margin
    assert not short.shown and short.growth * 15 == pytest.approx(22) and short.cautious.recall == 1


def test_the_rows_that_are_said_to_do_for_a_precision_do():
    truth, score = apart(8)
    short = picked("precision", 0.8, truth, score).margin
    times = int(np.ceil(short.growth))
    assert not short.shown and times == 2  # 0.8 ** 11 is the first power under 0.1
    assert picked("precision", 0.8, np.tile(truth, times), np.tile(score, times)).margin.shown


def test_no_number_of_rows_promises_a_level_of_1():
    margin = picked("recall", 1, *apart(500)).margin
    assert (margin.shown, margin.growth, margin.cautious.recall) == (False, None, 1)


@pytest.mark.parametrize(("rule", "level"), [("recall", 0.8), ("precision", 0.7)])
def test_neither_copies_in_a_group_nor_repeats_count_as_more_rows(rule, level):
    truth, score = two_bells(np.random.default_rng(2), 400)
    alone = picked(rule, level, truth, score).threshold
    copies = np.tile(truth, 4), np.tile(score, 4)
    assert picked(rule, level, *copies, design_effect=4).threshold == alone != picked(rule, level, *copies).threshold
    assert picked(rule, level, truth, np.tile(score, (4, 1))).threshold == alone
