"""`triage` takes what its command takes, and `evaluate` takes the options that apply where nothing is fitted."""

import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from boundarylab.core import InputError, compare, evaluate, triage


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(2, 120))
    stars = np.digitize(a + rng.normal(0, 0.7, 120), [-0.5, 0.5]) + 1
    return pd.DataFrame({"a": a, "b": b, "p": 1 / (1 + np.exp(-a)), "stars": stars})


@pytest.fixture(scope="module")
def fitted(frame):
    return LogisticRegression().fit(frame[["a", "b"]], frame["stars"])


def test_evaluate_lacks_only_the_keywords_about_fitting_and_splitting():
    lacking = set(inspect.signature(compare).parameters) - set(inspect.signature(evaluate).parameters)
    splitting = {"evaluate", "test", "validation_share", "test_share", "folds", "group", "date", "duplicates_together"}
    assert lacking == splitting | {"repeats", "keep", "checks", "all_rows", "let_cross", "at_random"}


@pytest.mark.parametrize("classes", [{"cut": 2}, {"merge": [1, 2]}])
def test_evaluate_makes_two_classes_for_a_fitted_model_and_a_column_of_scores(frame, fitted, classes):
    positive = "over 2" if "cut" in classes else 3
    board = evaluate(frame, "stars", fitted, scores=["p"], positive=positive, **classes).leaderboard()
    scores = (fitted.predict_proba(frame[["a", "b"]])[:, 2], frame["p"])
    assert board["roc_auc"].tolist() == pytest.approx([roc_auc_score(frame["stars"] == 3, each) for each in scores])


def test_evaluate_leaves_out_a_dropped_class_which_a_fitted_model_may_still_predict(frame, fitted):
    kept = frame[frame["stars"] != 2]
    (accuracy,) = evaluate(frame, "stars", fitted, drop=[2]).leaderboard()["accuracy"]
    assert accuracy == pytest.approx(fitted.score(kept[["a", "b"]], kept["stars"]))
    (auc,) = evaluate(frame, "stars", scores="p", drop=[2], positive=3).leaderboard()["roc_auc"]
    assert auc == pytest.approx(roc_auc_score(kept["stars"] == 3, kept["p"]))


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"scores": ["p"]}, "cannot judge columns of scores"),
        ({"turn": ["p"]}, "`turn` has no effect"),
        ({"axes": ["a"]}, "`axes` takes two columns"),
        ({"axes": ["a", "b"], "view": "pca"}, "`axes` has no effect"),
    ],
)
def test_triage_refuses_in_words_what_its_command_refuses(frame, keywords, message):
    with pytest.raises(InputError, match=message):
        triage(frame, "stars", cut=2, **keywords)


def test_triage_takes_a_view(frame):
    assert "signal" in triage(frame, "stars", view="pair", axes=["a", "b"], budget=0.01).to_dict()
