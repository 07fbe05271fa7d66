import numpy as np
import pytest
from sklearn.metrics import f1_score, precision_score, recall_score

from boundarylab.core.errors import FitError
from boundarylab.core.evaluation.sweep import RowCosts
from boundarylab.core.evaluation.thresholds import choose

TRUTH, SCORE = np.array([0, 0, 1, 0, 1, 1], bool), np.array([0.1, 0.2, 0.3, 0.6, 0.7, 0.9])


def picked(rule, level=0, truth=TRUTH, score=SCORE, false_alarm=1, miss=1, prevalence=None):
    return choose(rule, level, truth, score, RowCosts.of(truth, false_alarm, miss, prevalence))


@pytest.mark.parametrize(
    ("rule", "settings", "threshold"),
    [
        ("cost", {"miss": 5}, 0.25),
        ("cost", {"false_alarm": 5}, 0.65),
        ("cost", {"miss": 5, "prevalence": 0.01}, 0.65),
        ("cost", {"miss": np.array([0, 0, 0.5, 0, 90, 90])}, 0.65),
        ("f1", {}, 0.25),
        ("youden", {}, 0.65),  # as good as 0.25, and flags fewer
        ("precision", {"level": 0.75}, 0.25),
        ("precision", {"level": 0.76}, 0.65),
        ("recall", {"level": 0.6}, 0.65),
        ("recall", {"level": 1}, 0.25),
    ],
)
def test_each_rule_follows_the_hand_calculation(rule, settings, threshold):
    assert picked(rule, **settings).threshold == threshold


BRUTE = {
    "cost": (0, lambda y, said: -(said & ~y).sum() - 4 * (~said & y).sum()),
    "f1": (0, f1_score),
    "youden": (0, lambda y, said: said[y].mean() - said[~y].mean()),
    "precision": (0.6, lambda y, said: said[y].mean() * (precision_score(y, said, zero_division=0) >= 0.6)),
    "recall": (0.8, lambda y, said: precision_score(y, said, zero_division=0) * (recall_score(y, said) >= 0.8)),
}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("rule", BRUTE)
def test_no_threshold_beats_the_one_picked_among_tied_scores(rule, seed):
    rng, (level, merit) = np.random.default_rng(seed), BRUTE[rule]
    score = rng.integers(0, 11, 120) / 10
    truth = rng.random(120) < score**2
    choice = picked(rule, level, truth, score, miss=4)
    assert merit(truth, score > choice.threshold) == pytest.approx(max(merit(truth, score > t) for t in set(score)))
    assert choice.band[0] <= choice.threshold <= choice.band[1]


def test_more_rows_narrow_the_band_and_the_spread_around_the_true_best():
    def choice(rows):
        score, luck = np.random.default_rng(0).random((2, rows))
        return picked("cost", 0, luck < score, score, miss=4)

    few, many = choice(200), choice(20_000)
    for name in ("band", "spread"):
        low, high = getattr(many, name)
        assert low < 0.2 < high
        assert high - low < np.ptp(getattr(few, name))


def test_a_threshold_fits_between_neighbouring_floats():
    score = np.repeat([0.3, np.nextafter(0.3, 1)], 3)
    assert (score > picked("f1", 0, score > 0.3, score).threshold).tolist() == [False] * 3 + [True] * 3


@pytest.mark.parametrize(
    ("rule", "truth", "score", "message"),
    [
        ("precision", ~TRUTH, SCORE, "reaches a precision of 0.9 on the training rows; the highest is 0.500"),
        ("recall", TRUTH, SCORE * (SCORE > 0.3), "reaches a recall of 0.9 on the training rows; the highest is 0.667"),
        ("cost", TRUTH & False, SCORE, "lack positives or negatives"),
    ],
)
def test_a_rule_that_cannot_be_met_says_how_near_it_comes(rule, truth, score, message):
    with pytest.raises(FitError, match=message):
        picked(rule, 0.9, truth, score)
