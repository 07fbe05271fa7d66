import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare, generate
from boundarylab.core.evaluation.reliability import calibration_error, chance_ece, reliability_bins


def test_ece_weighs_each_bins_gap_by_its_rows():
    frame = pd.DataFrame({"p": [0.15] * 6 + [0.85] * 4, "y": [1, 1, 1, 0, 0, 0, 1, 1, 1, 0]})
    ece = compare(frame, "y", scores=["p"], positive=1).leaderboard()["ece"][0]
    assert ece == pytest.approx(0.6 * abs(0.5 - 0.15) + 0.4 * abs(0.75 - 0.85))


def test_the_ece_of_a_perfect_model_is_that_of_outcomes_drawn_from_its_scores():
    rng = np.random.default_rng(0)
    score = rng.beta(2, 3, 200)
    drawn = [calibration_error(rng.random(200) < score, score) for _ in range(400)]
    assert chance_ece(score) == pytest.approx(np.mean(drawn), rel=0.06)


def test_log_bins_part_rare_scores_even_when_one_is_zero():
    score = np.repeat([0, 1e-4, 1e-3, 1e-2, 0.5], [1, 2, 3, 4, 5])
    assert reliability_bins(score > 0.1, score, log=True).rows.tolist()[-3:] == [3, 4, 5]


@pytest.mark.parametrize("seed", range(3))
def test_calibration_mends_an_overconfident_model_and_platt_keeps_its_auc(seed):
    frame = generate("blobs", rows=1500, noise=0.9, seed=seed)
    frame = pd.concat([frame[["x1", "x2"]].add_suffix(f"_{n}") * n for n in range(1, 7)] + [frame["class"]], axis=1)
    specs = [f"gaussian_nb:calibration={method}" for method in ("none", "sigmoid", "isotonic")]
    raw, platt, isotonic = compare(frame, "class", specs).leaderboard().itertuples()
    assert max(platt.brier, isotonic.brier) < raw.brier
    assert max(platt.ece, isotonic.ece) < raw.ece
    assert platt.roc_auc == pytest.approx(raw.roc_auc, abs=1e-4)
    assert isotonic.roc_auc != raw.roc_auc


def test_calibration_is_fitted_on_rows_that_the_model_has_not_memorised(study):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(600, 2)), columns=["a", "b"]).assign(y=[*"pq"] * 300)
    for model in study(noise, *(f"knn:n_neighbors=1,calibration={m}" for m in ("sigmoid", "isotonic"))).runs:
        assert np.abs(model.fit.result().scores - 0.5).max() < 0.1
