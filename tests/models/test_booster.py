import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from boundarylab.core.data.splits import Splitting
from boundarylab.core.models.booster import Booster
from boundarylab.core.models.folds import IndexFolds
from boundarylab.core.models.pipeline import uncalibrated


def test_it_stops_sooner_on_noise_than_on_a_pattern():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(900, 4))
    noise, pattern = Booster().fit(X, rng.integers(0, 2, 900)), Booster().fit(X, X[:, 0] * X[:, 1] > 0)
    assert noise.n_iter_ <= 15 and pattern.n_iter_ > 60
    fresh = rng.normal(size=(2000, 4))
    assert log_loss(rng.integers(0, 2, 2000), noise.predict_proba(fresh)) < np.log(2) + 0.03
    assert (pattern.predict(fresh) == (fresh[:, 0] * fresh[:, 1] > 0)).mean() > 0.93


def test_one_split_parts_any_set_of_levels_and_a_gap_is_a_sign_of_its_own():
    rng = np.random.default_rng(0)
    codes = rng.integers(0, 20, 800).astype(float)
    stump = Booster(max_leaf_nodes=2, max_iter=1, categorical=(0,))
    assert roc_auc_score(codes % 2, stump.fit(codes[:, None], codes % 2).predict_proba(codes[:, None])[:, 1]) == 1
    gaps = rng.random(800) < 0.3
    X = np.where(gaps, np.nan, rng.normal(size=800))[:, None]
    assert (Booster().fit(X, gaps).predict(X) == gaps).all()


def test_a_column_of_gaps_and_a_class_of_one_row_do_not_stop_it():
    X = np.column_stack([np.arange(41.0), np.full(41, np.nan)])
    model = Booster().fit(X, [0] * 20 + [1] * 20 + [2])
    assert model.predict(X[[3, 30]]).tolist() == [0, 1] and model.predict_proba(X).shape == (41, 3)


def patients():
    """Each has ten visits that are nearly alike, and a class that is the toss of a coin."""
    rng = np.random.default_rng(0)
    who = np.repeat(np.arange(80), 10)
    return rng.normal(size=(80, 4))[who] + rng.normal(0, 0.01, (800, 4)), rng.integers(0, 2, 80)[who], who


def test_held_back_rows_keep_their_groups_so_that_recognising_one_earns_no_round():
    X, y, who = patients()
    assert Booster(cv=IndexFolds()).fit(X, y, groups=who).n_iter_ <= 15 < 100 < Booster().fit(X, y).n_iter_


@pytest.mark.parametrize("spec", ["booster", "booster:rebalance=weights"])
def test_the_board_tells_it_the_groups_of_the_split(study, spec):
    X, y, who = patients()
    frame = pd.DataFrame(X, columns=list("abcd")).assign(who=[f"p{n}" for n in who], y=y)
    board = study(frame, spec, split=Splitting("holdout", group="who"))
    booster = uncalibrated(board.models[0].fit.result().trained.model)[-1]
    assert getattr(booster, "estimator_", booster).n_iter_ <= 20


def test_weights_move_its_probabilities_as_more_rows_of_that_class_would():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(1500, 2)), rng.random(1500) < 0.2
    X[:, 0] += y
    model = Booster().fit(X, y, sample_weight=np.where(y, 4, 1))
    fresh = np.column_stack([np.full(200, 0.5), rng.normal(size=200)])  # both classes are equally dense here
    assert model.predict_proba(fresh)[:, 1].mean() == pytest.approx(0.5, abs=0.1)
