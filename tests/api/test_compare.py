import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boundarylab.core import InputError, compare, generate, triage

AWKWARD_LABELS = ["<=50K", ">50K", "*a*", "<b>x</b>", "=1+1", '"; import os']


@pytest.fixture(scope="module")
def moons():
    return generate("moons", rows=100, noise=0.4)


def test_with_only_a_table_it_guesses_the_target_and_fits_four_models(moons):
    before = moons.copy()
    board = compare(moons).leaderboard()
    assert board["spec"].tolist() == ["logistic", "booster", "svm", "random_forest"]
    assert (board["roc_auc"] > 0.7).all()
    pd.testing.assert_frame_equal(moons, before)


def test_an_estimator_of_ones_own_is_cloned_and_scores_like_its_spec(moons):
    own = KNeighborsClassifier(5)
    board = compare(moons, "class", [own, "knn:n_neighbors=5,scale=none", own]).leaderboard()
    assert board["model"].tolist() == ["KNeighborsClassifier", "k-NN", "KNeighborsClassifier 2"]
    assert board["brier"].nunique() == 1
    assert not hasattr(own, "classes_")


def test_a_pipeline_of_ones_own_sees_the_columns_by_name(moons):
    own = make_pipeline(make_column_transformer((StandardScaler(), ["x2"])), LogisticRegression())
    expected = compare(moons, "class", ["logistic"], features=["x2"]).leaderboard()["brier"][0]
    assert compare(moons, "class", [own]).leaderboard()["brier"][0] == pytest.approx(expected)


def test_an_estimator_without_probabilities_is_called_uncalibrated_and_a_broken_one_fails_alone(moons):
    ridge, broken = compare(moons, "class", [RidgeClassifier(), KNeighborsClassifier(-1)]).to_dict()["models"]
    assert "uncalibrated" in ridge["notes"][0]
    assert "n_neighbors" in broken["error"]


def test_two_models_with_equal_matrices_both_show(moons):
    result = compare(moons, "class", ["lda", "lda"])
    assert [trace.name for trace in result.roc().data][-2:] == ["LDA", "LDA 2"]


def test_an_undefined_metric_is_nan_in_the_leaderboard(moons):
    row = compare(moons, "class", ["baseline"], threshold=0.9).leaderboard().iloc[0]
    assert np.isnan(row["precision"]) and row["recall"] == 0


@pytest.mark.parametrize(("positive", "confusion"), [("churn", [[0, 2], [0, 2]]), ("stay", [[2, 0], [2, 0]])])
def test_either_class_can_be_positive_and_the_matrix_keeps_its_order(positive, confusion):
    frame = pd.DataFrame({"p": [0.9, 0.7, 0.4, 0.2], "y": ["churn", "churn", "stay", "stay"]})
    result = compare(frame, "y", ["logistic"], positive=positive, evaluate="train", threshold=0.99).to_dict()
    assert (result["classes"], result["positive"]) == (["churn", "stay"], positive)
    assert (result["models"][0]["confusion"], result["models"][0]["metrics"]["roc_auc"]) == (confusion, 1)


def test_a_class_that_no_scored_row_has_keeps_an_empty_row(clouds):
    frame = clouds({"low": 10, "mid": 10, "high": 10}, spread=0.1)
    result = compare(frame, "y", ["lda"], test=frame[frame["y"] != "mid"]).to_dict()
    assert result["classes"] == ["low", "mid", "high"]
    assert result["models"][0]["confusion"] == [[10, 0, 0], [0, 0, 0], [0, 0, 10]]


@pytest.mark.parametrize("labels", [[3, 5, 8], [1, 2, 50], [False, True], sorted(AWKWARD_LABELS)])
def test_labels_come_back_as_they_were_given(clouds, labels):
    result = compare(clouds(dict.fromkeys(labels, 10), spread=0.05), "y", ["lda"]).to_dict()
    assert result["classes"] == [str(label) for label in labels]
    assert result["models"][0]["confusion"] == (8 * np.eye(len(labels))).tolist()


def test_xgboost_fits_classes_that_do_not_count_from_zero(clouds):
    result = compare(clouds({3: 30, 5: 30, 8: 30}, spread=0.05), "y", ["xgboost:n_estimators=5"]).to_dict()
    assert result["classes"] == ["3", "5", "8"]
    assert np.argmax(result["models"][0]["confusion"], axis=1).tolist() == [0, 1, 2]


def test_labels_stay_text_in_figures_and_notebooks(clouds):
    result = compare(clouds({"<b>x</b>": 10, ">50K": 20}), "y", ["lda"])
    for markup in (result.roc().layout.title.text, result._repr_html_()):
        assert "&lt;b&gt;x&lt;/b&gt;" in markup and "<b>" not in markup
    assert "'y: <b>x</b>' is flagged" in repr(result)


def test_classes_on_a_chart_are_evenly_spaced_whatever_their_values(clouds):
    axis = compare(clouds({1: 10, 2: 10, 50: 10}), "y", ["lda"]).cost().layout.xaxis
    assert (axis.tickvals, axis.ticktext) == ((0, 1, 2), ("1", "2", "50"))


def test_a_class_of_one_row_is_named_and_the_others_are_still_scored(clouds):
    result = compare(clouds({"a": 10, "b": 10, "c": 1}, spread=0.1), "y", ["tree"], evaluate="holdout").to_dict()
    assert any("'c' has 1 row" in note for note in result["notes"])
    assert result["models"][0]["confusion"] == [[2, 0, 0], [0, 2, 0], [0, 0, 0]]


def test_the_drawn_curves_enclose_the_reported_areas(moons):
    result = compare(moons, "class", ["knn:n_neighbors=4"], evaluate="cv")
    roc, steps, row = result.roc().data[-1], result.precision_recall().data[-1], result.leaderboard().iloc[0]
    assert np.trapezoid(roc.y, roc.x) == pytest.approx(row["roc_auc"])
    assert steps.line.shape == "vh"
    assert np.diff(steps.x) @ np.array(steps.y)[1:] == pytest.approx(row["average_precision"])
    assert sum(result.reliability(bins=True).data[-1].customdata) == 80
    cost = result.cost().data[-1]
    assert cost.y[list(cost.customdata).index(0.5)] == pytest.approx(row["cost"])


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"frame": "data.csv"}, "must be a pandas DataFrame"),
        ({"frame": pd.DataFrame()}, "empty|no rows|no columns"),
        ({"target": "klass"}, "Did you mean 'class'"),
        ({"target": "x1"}, "continuous"),
        ({"models": [LogisticRegression]}, "is not a model"),
        ({"threshold": -0.1}, "0 to 1"),
        ({"cost_fp": 0}, "above 0"),
        ({"evaluate": "loo"}, "holdout, cv, train"),
    ],
)
def test_bad_arguments_raise_input_error(moons, arguments, message):
    with pytest.raises(InputError, match=message):
        compare(**{"frame": moons} | arguments)


@pytest.mark.parametrize("other", [{"rule": "f1"}, {"rule": "budget", "level": 0.5}])
def test_a_budget_in_rows_is_refused_beside_what_it_would_override(moons, other):
    with pytest.raises(InputError, match="`top` is a budget of its own"):
        compare(moons, models=["logistic"], top=5, **other)


@pytest.mark.parametrize("idle", [{"threshold": 0.2}, {"cost_fn": 5}, {"gain": 3}])
def test_with_three_classes_what_needs_two_is_refused_until_one_is_named(idle):
    blobs = generate("blobs", rows=90, classes=3)
    with pytest.raises(InputError, match="no effect with three or more classes"):
        compare(blobs, "class", ["logistic"], **idle)
    assert len(compare(blobs, "class", ["logistic"], positive="A", **idle).to_dict()["classes"]) == 2


def test_triage_refuses_the_costs_of_two_classes_for_three():
    with pytest.raises(InputError, match="no effect with three or more classes"):
        triage(generate("blobs", rows=90, classes=3), cost_fn=5)
