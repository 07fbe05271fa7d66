"""A spec gives the probabilities of the pipeline that one would build by hand."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, Perceptron
from sklearn.model_selection import StratifiedKFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from boundarylab.core import compare
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.splits import Splitting

SEED = 4


def scaled(*steps):
    return make_pipeline(StandardScaler(), *steps)


def calibrated(model, method="sigmoid"):
    folds = StratifiedKFold(5, shuffle=True, random_state=SEED)
    return CalibratedClassifierCV(model, method=method, cv=folds, ensemble=False)


BY_HAND = {
    "baseline": DummyClassifier(),
    "logistic:C=0.1": scaled(LogisticRegression(C=0.1)),
    "logistic:polynomial=3": scaled(PolynomialFeatures(3, include_bias=False), LogisticRegression()),
    "logistic:rebalance=weights": calibrated(scaled(LogisticRegression(class_weight="balanced"))),
    "logistic:rebalance=weights,calibration=none": scaled(LogisticRegression(class_weight="balanced")),
    "logistic:multiclass=ovr": scaled(OneVsRestClassifier(LogisticRegression())),
    "knn": scaled(KNeighborsClassifier(15)),
    "knn:n_neighbors=3,scale=none,metric=manhattan": KNeighborsClassifier(3, metric="manhattan"),
    "knn:scale=minmax,weights=distance": make_pipeline(MinMaxScaler(), KNeighborsClassifier(15, weights="distance")),
    "gaussian_nb": scaled(GaussianNB()),
    "gaussian_nb:calibration=isotonic": calibrated(scaled(GaussianNB()), "isotonic"),
    "lda": LinearDiscriminantAnalysis(),
    "qda": QuadraticDiscriminantAnalysis(),
    "tree:max_depth=3,criterion=entropy": DecisionTreeClassifier(max_depth=3, criterion="entropy", random_state=SEED),
    "random_forest:n_estimators=7": RandomForestClassifier(7, random_state=SEED),
    "linear_svm": calibrated(scaled(LinearSVC(random_state=SEED))),
    "svm:C=10,gamma=2": calibrated(scaled(SVC(C=10, gamma=2))),
    "svm:kernel=poly,degree=2,coef0=1": calibrated(scaled(SVC(kernel="poly", degree=2, coef0=1))),
}


def fitted_by_hand(model, comparison):
    """The fitted model, and the rows that it is to score."""
    problem = comparison.problem
    model.fit(problem.rows(problem.split.train), problem.dataset.y[problem.split.train])
    return model, problem.rows(problem.split.scored)


def scores(comparison):
    return comparison.runs[0].fit.result().scores


def first(result):
    return result.to_dict()["models"][0]


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("spec", BY_HAND)
def test_probabilities_equal_plain_scikit_learns(study, spec, classes):
    comparison = study(Generated(rows=150, noise=0.4, classes=classes, balance=0.25, stretch=5), spec, seed=SEED)
    model, rows = fitted_by_hand(BY_HAND[spec], comparison)
    assert scores(comparison) == pytest.approx(model.predict_proba(rows), abs=1e-6)


def test_gaps_categories_and_text_are_encoded_as_by_hand(study, clouds):
    rng, frame = np.random.default_rng(0), clouds({"a": 50, "b": 50})
    frame.loc[::7, "x1"] = np.nan
    frame.insert(0, "colour", rng.choice(["red", "green", "blue"], 100))
    frame.insert(0, "words", [" ".join(rng.choice(["good", "bad", "late", "cheap", "very"], 9)) for _ in range(100)])
    encode = make_column_transformer(
        (make_pipeline(SimpleImputer(strategy="median"), StandardScaler()), ["x1", "x2"]),
        (OneHotEncoder(), ["colour"]),
        (CountVectorizer(), "words"),
    )
    comparison = study(frame, "logistic:text=counts")
    model, rows = fitted_by_hand(make_pipeline(encode, LogisticRegression(max_iter=1000)), comparison)
    assert scores(comparison) == pytest.approx(model.predict_proba(rows), abs=1e-4)


@pytest.mark.parametrize(
    ("spec", "by_hand"),
    [("svm:calibration=none", SVC()), ("perceptron", Perceptron(max_iter=50, tol=None, random_state=0))],
)
def test_an_uncalibrated_margin_is_squashed_around_the_models_own_boundary(study, spec, by_hand):
    comparison = study(Generated(rows=200, noise=0.4), spec)
    model, rows = fitted_by_hand(scaled(by_hand), comparison)
    assert scores(comparison)[:, 1] == pytest.approx(expit(model.decision_function(rows)))
    assert np.array_equal(scores(comparison)[:, 1] > 0.5, model.predict(rows) == 1)
    assert comparison.runs[0].fit.result().squashed


def test_huge_margins_keep_their_order(study):
    comparison = study(Generated(rows=200, noise=0.4, stretch=1000), "perceptron:scale=none")
    model, rows = fitted_by_hand(Perceptron(max_iter=50, tol=None, random_state=0), comparison)
    margins = model.decision_function(rows)
    assert np.abs(margins).max() > 1000
    assert (np.diff(scores(comparison)[np.argsort(margins), 1]) > 0).all()


def test_priors_move_the_odds_by_bayes_rule(study, clouds):
    frame = clouds({"a": 50, "b": 50})
    even, tilted = (scores(study(frame, spec)) for spec in ("gaussian_nb", "gaussian_nb:priors=0.8+0.2"))
    assert tilted[:, 0] / tilted[:, 1] == pytest.approx(4 * even[:, 0] / even[:, 1])


def test_a_category_that_occurs_once_leaves_every_fold_scored(study, clouds):
    frame = clouds({"a": 30, "b": 30})
    frame.insert(0, "colour", ["mauve"] + ["red", "blue"] * 29 + ["red"])
    assert scores(study(frame, "logistic", split=Splitting("cv", test=0))).sum(axis=1) == pytest.approx(np.ones(60))


def test_very_many_levels_share_a_column_and_the_common_ones_still_count(study):
    town = [f"t{k}" for k in range(40)] * 10 + ["Leeds"] * 100
    frame = pd.DataFrame({"town": town, "y": ["no"] * 400 + ["yes"] * 100})
    comparison = study(frame, "tree")
    assert comparison.runs[0].fit.result().trained.estimator[-1].n_features_in_ == 30 + 1  # its class share
    assert comparison.measures(comparison.runs[0]).confusion.tolist() == [[80, 0], [0, 20]]


def test_smote_on_six_rows_in_three_folds_uses_fewer_neighbours_and_says_so(study, clouds):
    comparison = study(clouds({"a": 40, "b": 6}), "logistic:rebalance=smote", split=Splitting("cv", test=0, folds=3))
    assert "fewer neighbours" in comparison.runs[0].fit.result().notes[0]


def test_collinear_columns_regularise_qda_with_a_note(clouds):
    frame = clouds({"a": 50, "b": 50}, spread=0.3)
    model = first(compare(frame.assign(x2=2 * frame["x1"]), "y", ["qda"]))
    assert model["metrics"]["accuracy"] > 0.9
    assert "collinear" in model["notes"][0]


def test_an_unscaled_linear_kernel_stops_and_points_to_scaling():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"income": rng.uniform(20e3, 200e3, 60), "age": rng.uniform(18, 70, 60), "y": [*"ab"] * 30})
    model = first(compare(frame, "y", ["svm:kernel=linear,scale=none,calibration=none"]))
    assert any("Scaling is off" in note for note in model["notes"])


def test_more_neighbours_than_rows_become_all_the_rows_with_a_note(clouds):
    model = first(compare(clouds({"a": 10, "b": 10}), "y", ["knn:n_neighbors=500"], evaluate="holdout"))
    assert "k = 12" in model["notes"][0]
    assert model["metrics"]["roc_auc"] == 0.5


@pytest.mark.parametrize(("spread", "settled"), [(0.1, True), (2, False)])
def test_the_perceptron_says_when_no_line_parts_the_classes(clouds, spread, settled):
    notes = first(compare(clouds({"a": 30, "b": 30}, spread=spread), "y", ["perceptron"]))["notes"]
    assert any("not converged" in note for note in notes) != settled


def test_a_model_that_scales_badly_trains_on_a_sample_and_says_so(study):
    comparison = study(Generated("blobs", rows=10_000, noise=0.05, balance=0.1), "svm:calibration=none", sizing="quick")
    fit = comparison.runs[0].fit.result()
    assert "stratified sample of 3,600 of the 6,000 rows" in fit.notes[0]
    assert np.bincount(comparison.problem.dataset.y[fit.trained.rows]).tolist() == [3240, 360]
    assert len(fit.scores) == 2000


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("lda:priors=0.5+0.5", "2 priors were given for 3 classes"),
        ("svm:calibration=isotonic", "class 'c' has 1 training row"),
        ("logistic:polynomial=10", "184,755 columns"),
    ],
)
def test_settings_that_do_not_suit_the_data_are_explained_in_that_card_alone(clouds, spec, message):
    frame = clouds({"a": 20, "b": 20, "c": 3}, columns=10)
    failed, other = compare(frame, "y", [spec, "tree"]).to_dict()["models"]
    assert message in failed["error"]
    assert other["error"] is None


def test_a_calibrated_svm_knows_its_columns_by_name(study, clouds):
    frame = clouds({"a": 30, "b": 30})
    model = study(frame, "svm").runs[0].fit.result().trained.estimator
    assert list(model.feature_names_in_) == ["x1", "x2"]
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[["x2", "x1"]])


@pytest.mark.parametrize("gaps", [0, 5])
def test_a_calibrated_svm_fills_a_new_rows_gap_whether_or_not_it_trained_on_any(study, clouds, gaps):
    frame = clouds({"a": 30, "b": 30})
    frame.loc[frame.index[:gaps], "x1"] = np.nan
    comparison = study(frame, "svm")
    problem, new = comparison.problem, pd.DataFrame({"x1": [np.nan, 0.5], "x2": [0.0, np.nan]})
    steps = make_pipeline(SimpleImputer(strategy="median"), StandardScaler(), SVC())
    by_hand = CalibratedClassifierCV(steps, cv=StratifiedKFold(5, shuffle=True, random_state=0), ensemble=False)
    by_hand.fit(problem.rows(problem.split.train), problem.dataset.y[problem.split.train])
    model = comparison.runs[0].fit.result().trained.estimator
    assert model.predict_proba(new) == pytest.approx(by_hand.predict_proba(new))
