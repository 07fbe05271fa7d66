"""Nothing learns from the rows that score it: spoiling the other rows of its part leaves a row's score alone."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core import compare
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import FeatureView

pytestmark = pytest.mark.slow


@pytest.fixture
def frame(clouds):
    rng, frame = np.random.default_rng(0), clouds({"a": 50, "b": 40, "c": 30}, columns=3)
    frame.loc[::3, "x1"] = np.nan
    frame.insert(0, "colour", rng.choice(["red", "green", "blue"], 120))
    frame.insert(0, "words", [" ".join(rng.choice(["good", "bad", "late", "cheap", "very"], 9)) for _ in range(120)])
    return frame


def spoilt(frame, rows):
    frame = frame.copy()
    frame.loc[rows, ["x1", "x2", "x3"]] = 50 + 10 * frame.loc[rows, ["x1", "x2", "x3"]]
    frame.loc[rows, "colour"] = "mauve"
    frame.loc[rows, "words"] += " unheard of"
    return frame


def scores(comparison, rows):
    return comparison.runs[0].fit.result().scores[np.searchsorted(comparison.problem.split.scored, rows)]


@pytest.mark.parametrize("mode", ["holdout", "cv"])
@pytest.mark.parametrize(
    ("spec", "view"),
    [
        ("logistic", "all"),
        ("knn:scale=minmax,weights=distance", "all"),
        ("lda:calibration=sigmoid", "all"),
        ("logistic:rebalance=smote", "all"),
        ("logistic", "pca"),
        ("logistic", "lda"),
    ],
)
def test_a_rows_score_depends_on_no_other_held_out_row(study, frame, spec, view, mode):
    parts = {"view": FeatureView(view), "split": Splitting(mode, folds=2)}
    before = study(frame, spec, **parts)
    split = before.problem.split
    fitting, held = split.folds[0] if mode == "cv" else (split.train, split.scored)
    watched = held[::2]
    after = study(spoilt(frame, [*held[1::2], *split.test]), spec, **parts)
    assert scores(after, watched) == pytest.approx(scores(before, watched), abs=1e-9)
    # The same damage to rows that do fit it is noticed.
    after = study(spoilt(frame, fitting[::2]), spec, **parts)
    assert scores(after, watched) != pytest.approx(scores(before, watched), abs=1e-3)


@pytest.mark.parametrize("view", ["map", "all", "pair", "pca", "lda"])
def test_sealed_rows_leave_no_trace_on_the_picture(study, frame, view):
    before = study(frame, view=FeatureView(view))
    sealed = before.problem.split.test
    one, other = (
        before.pictures.layout.result(),
        study(spoilt(frame, sealed), view=FeatureView(view)).pictures.layout.result(),
    )
    assert (one.scales, one.caption) == (other.scales, other.caption)
    assert np.array_equal(one.points, other.points)
    assert not set(sealed) & set(one.placed)


@pytest.mark.parametrize("view", ["all", "lda"])
def test_wide_noise_scores_near_chance_out_of_fold(study, view):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 100))).add_prefix("x").assign(y=[*"ab"] * 100)
    comparison = study(frame, "knn:n_neighbors=1", view=FeatureView(view), split=Splitting("cv", test=0))
    assert comparison.measures(comparison.runs[0]).estimates["roc_auc"].value == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("method", ["oversample", "smote"])
def test_rebalanced_noise_scores_near_chance_out_of_fold(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(400, 5))).assign(y=[*"aaaaaaaaab"] * 40)
    board = compare(frame, "y", [f"knn:n_neighbors=1,rebalance={method}"], evaluate="cv").leaderboard()
    assert board["roc_auc"][0] == pytest.approx(0.5, abs=0.12)


def test_the_labels_of_a_test_file_teach_neither_model_nor_calibration(clouds):
    training, test = clouds({"a": 40, "b": 40}), clouds({"a": 20, "b": 20}, seed=1)
    swapped = test.assign(y=test["y"].map({"a": "b", "b": "a"}))
    one, other = (
        compare(training, "y", ["svm:calibration=isotonic"], test=rows).to_dict()["models"][0]["confusion"]
        for rows in (test, swapped)
    )
    assert one == other[::-1]
