"""Pipelines keep what the columns know, and their scores are probabilities."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB

from boundarylab.core.data.splits import Splitting
from boundarylab.core.estimators import IndexFolds
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.models.spec import ModelSpec

rng = np.random.default_rng


def metric(board, name):
    return board.measures(board.chosen).estimates[name].value


@pytest.mark.parametrize("model", ["bernoulli_nb", "gaussian_nb"])
def test_naive_bayes_counts_a_category_once(study, model):
    y = rng(0).integers(2, size=600)
    codes = np.column_stack([(rng(k).random((k, 600)) < 0.3 + 0.4 * y).sum(axis=0) for k in (1, 2, 3)])
    board = study(pd.DataFrame(codes).astype(str).radd("l").assign(y=y), model, split=Splitting("train"))
    assert board.chosen.fit.result().scores == pytest.approx(CategoricalNB().fit(codes, y).predict_proba(codes))


def test_gaussian_naive_bayes_keeps_its_smoothing_beside_a_category(study):
    y, sex = rng(0).integers(2, size=(2, 500))
    numbers = rng(1).normal([0, 50_000], [1, 10_000], (500, 2)) + np.outer(y, [2, 0])
    frame = pd.DataFrame(numbers, columns=["x", "income"]).assign(sex=np.array([*"fm"])[sex], y=y)
    board = study(frame, "gaussian_nb:scale=none", split=Splitting("train"))
    joint = GaussianNB().fit(numbers, y).predict_joint_log_proba(numbers)
    joint += CategoricalNB(fit_prior=False).fit(sex[:, None], y).predict_joint_log_proba(sex[:, None])
    assert board.chosen.fit.result().scores == pytest.approx(softmax(joint, axis=1))


@pytest.mark.parametrize(
    "words", [["今天", "外卖", "朋友", "价格", "好吃", "变质"], ["วันนี้", "อาหาร", "เพื่อน", "ราคา", "อร่อย", "เสีย"]]
)
def test_text_without_spaces_has_words(study, words):
    draw, y = rng(0), np.arange(300) % 2
    texts = ["".join(draw.permutation([*draw.choice(words[:4], 7), words[4 + code]])) for code in y]
    assert metric(study(pd.DataFrame({"review": texts, "y": y}), "logistic"), "roc_auc") > 0.98


@pytest.mark.parametrize("model", ["adaboost", "logistic:rebalance=weights", "lda:rebalance=smote"])
def test_the_cost_threshold_meets_probabilities(study, model):
    frame = pd.DataFrame(rng(0).normal(size=(5000, 2)))
    true = expit(1.5 * frame[0] - 3.7)
    board = study(frame.assign(y=rng(1).random(5000) < true), model, decision=Decision(miss=5))
    best = np.minimum(5 * true, 1 - true).mean()
    assert metric(board, "cost") < 1.25 * best
    assert board.chosen.fit.result().scores[:, 1].mean() == pytest.approx(true.mean(), abs=0.01)


def test_calibration_follows_rebalancing_unless_it_was_chosen():
    weighted = ModelSpec("logistic").changed({"rebalance": "weights"})
    assert (weighted["calibration"], str(weighted)) == ("sigmoid", "logistic:rebalance=weights")
    assert weighted.changed({"rebalance": "none"}) == ModelSpec("logistic")
    raw = ModelSpec.parse("logistic:rebalance=weights,calibration=none").changed({"rebalance": "smote", "C": 2})
    assert raw["calibration"] == ModelSpec.parse(str(raw))["calibration"] == "none"


@pytest.mark.parametrize("model", ["adaboost", "svm", "linear_svm"])
def test_a_class_of_one_row_stops_no_model_that_was_not_asked_to_calibrate(study, clouds, model):
    board = study(clouds({"a": 30, "b": 30, "c": 1}), model)
    assert board.chosen.error is None and "too few to calibrate" in board.chosen.notes[0]


def test_calibration_folds_follow_the_groups(study, clouds):
    ids = np.repeat(np.arange(150), 6)
    frame = clouds({"a": 75, "b": 75}, spread=100).iloc[ids].reset_index(drop=True)
    frame[["x1", "x2"]] += rng(0).normal(size=(900, 2))
    frame.insert(0, "visit", ids)
    board = study(frame, "knn:n_neighbors=1,calibration=sigmoid", split=Splitting(group="visit"))
    assert np.abs(board.chosen.fit.result().scores - 0.5).max() < 0.2


def test_inner_folds_in_time_are_fitted_on_earlier_rows():
    days, y = rng(0).permutation(200) // 2, np.arange(200) % 2
    first, *others = IndexFolds(in_time=True).split(pd.DataFrame(index=days), y)
    assert all(days[fit].max() < days[held].min() for fit, held in others)
    assert sorted(np.concatenate([held for _, held in (first, *others)])) == list(range(200))


@pytest.mark.parametrize("model", ["linear_svm", "voting:members=svm+linear_svm"])
def test_calibration_folds_hold_the_projection(study, model):
    frame = pd.DataFrame(rng(0).normal(size=(300, 100))).assign(y=np.arange(300) % 2)
    assert metric(study(frame, model, view=FeatureView("lda")), "log_loss") < 0.75  # guessing scores 0.69
