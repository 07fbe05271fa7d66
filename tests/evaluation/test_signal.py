import numpy as np
import pytest
from scipy.stats import mannwhitneyu, norm

from boundarylab.core.evaluation.signal import WIDENING, shuffled_label_p

Y, FOLDS = np.arange(200) % 2, np.arange(200) // 40


def model(score):
    return np.column_stack([-score, score])


def noisy(skill, seed):
    return model(skill * Y + np.random.default_rng(seed).normal(size=200))


def test_one_model_in_one_fold_gives_the_widened_mann_whitney_test():
    scores = noisy(0.3, 0)
    plain = mannwhitneyu(scores[Y == 1, 1], scores[Y == 0, 1], alternative="greater").pvalue
    assert shuffled_label_p(Y, FOLDS * 0, [scores]) == pytest.approx(norm.sf(norm.isf(plain) / WIDENING), abs=0.02)


def test_trying_more_models_makes_the_same_skill_less_convincing():
    good, others = noisy(0.4, 0), [noisy(0, seed) for seed in range(1, 6)]
    assert shuffled_label_p(Y, FOLDS, [good, *others]) > 2 * shuffled_label_p(Y, FOLDS, [good])


def test_a_copy_of_a_model_is_no_further_try():
    assert shuffled_label_p(Y, FOLDS, [noisy(0.4, 0)] * 3) == shuffled_label_p(Y, FOLDS, [noisy(0.4, 0)])


def test_knowing_only_each_folds_class_share_is_no_skill():
    y = (np.arange(200) % 40 < 4 + 8 * FOLDS) * 1
    assert shuffled_label_p(y, FOLDS, [model(FOLDS * 1.0)]) == 1


def test_the_luck_of_a_tiny_class_does_not_drown_the_others():
    y = np.where(np.arange(200) == 0, 2, Y)
    scores = np.column_stack([noisy(1, 0), np.arange(200.0)])
    assert shuffled_label_p(y, FOLDS, [scores]) < 0.01
