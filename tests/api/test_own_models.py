"""A caller's own estimators, fitted or not, against scikit-learn's figures for them."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn import metrics
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_iris
from sklearn.ensemble import VotingClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier, GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler
from sklearn.svm import SVC, LinearSVC
from xgboost import XGBClassifier

from boundarylab.core import InputError, compare, evaluate
from boundarylab.core.api.handover import as_stored
from boundarylab.core.comparison import results
from boundarylab.core.comparison.running import run
from boundarylab.core.experiment import stored
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow


def years(frame):
    return frame["joined"].dt.year.to_frame() - 2022


def by_name(spend="spend"):
    """It refuses any level that it has not seen, so a row that was tidied would fail."""
    columns = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), [spend]),
        (OneHotEncoder(), ["plan", "size", "member", "visits"]),
        (FunctionTransformer(years), ["joined"]),
    )
    return make_pipeline(columns, LogisticRegression())


def searched(pipeline):
    return GridSearchCV(pipeline, {"logisticregression__C": [0.1, 1]}, cv=3)


@pytest.fixture(scope="module")
def cases(shop, reviews):
    """Each has a fitted model, a frame that it has not seen, its target, and what the model takes of that frame."""
    X, y, iris = shop.drop(columns="churn"), shop["churn"], load_iris(as_frame=True)
    flowers = iris.data.assign(species=np.array(["z low", "a mid", "None"])[iris.target]).sample(frac=1, random_state=0)
    trees, coded = X[["spend", "size", "member"]], shop.assign(churn=(y == "yes").astype(int))
    text = make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(reviews["review"][:150], reviews["liked"][:150])
    boosted = XGBClassifier(n_estimators=10, enable_categorical=True, n_jobs=1).fit(trees[:300], coded["churn"][:300])
    three = LogisticRegression(max_iter=500).fit(flowers.iloc[:60, :2], flowers["species"][:60])
    return {
        "text": (text, reviews[150:], "liked", reviews["review"][150:]),
        "columns": (by_name().fit(X[:300], y[:300]), shop[300:], "churn", X[300:]),
        "xgboost": (boosted, coded[300:], "churn", trees[300:]),
        "search": (searched(by_name()).fit(X[:300], y[:300]), shop[300:], "churn", X[300:]),
        "three classes": (three, flowers[60:], "species", flowers.iloc[60:, :2]),
    }


@pytest.mark.parametrize("name", ["text", "columns", "xgboost", "search", "three classes"])
def test_evaluate_gives_scikit_learns_figures_explains_them_and_changes_nothing(cases, name):
    model, frame, target, X = cases[name]
    y, scores, before = frame[target], model.predict_proba(X), (pickle.dumps(model), frame.copy())
    result = evaluate(frame, target, {"live": model})
    document = result.to_dict()
    (own,), labels = document["models"], sorted(model.classes_, key=lambda label: document["classes"].index(str(label)))
    assert own["confusion"] == metrics.confusion_matrix(y, model.predict(X), labels=labels).tolist()
    auc = metrics.roc_auc_score(y, scores[:, 1] if len(labels) == 2 else scores, multi_class="ovr")
    assert (own["metrics"]["roc_auc"], own["metrics"]["log_loss"]) == pytest.approx((auc, metrics.log_loss(y, scores)))
    assert own["title"] == "live" and own["agreement"] > 0.75 and len(result.regions().layout.images) == 1

    explained = result.explain(row=4).to_dict()
    row = explained["models"][0]["row"]
    assert row["probability"] == pytest.approx(scores[3, list(map(str, model.classes_)).index(row["class"])])
    assert row["base"] + sum(row["contributions"].values()) == pytest.approx(row["probability"])
    assert row["flip"] or name == "text"
    assert explained["models"][0]["importances"][0]["column"] in ("review", "spend", "sepal length (cm)")
    assert pickle.dumps(model) == before[0] and frame.equals(before[1])


def test_a_slice_asks_a_model_only_about_codes_that_it_knows(cases):
    model, frame, target, _ = cases["columns"]
    assert evaluate(frame, target, [model], axes=["spend", "visits"]).to_dict()["models"][0]["agreement"] > 0.5


def test_a_class_that_the_rows_lack_still_counts_as_a_wrong_answer(cases):
    model, frame, target, X = cases["three classes"]
    two = (frame[target] != "None").to_numpy()
    board = evaluate(frame[two], target, [model]).leaderboard()
    assert board["accuracy"][0] == pytest.approx(model.score(X[two], frame[target][two]))
    assert board["model"][0] == "LogisticRegression"


def test_arrays_polars_frames_margins_and_columns_of_scores_share_a_board(shop):
    X, y = shop[["spend", "visits"]].fillna(50), shop["churn"]
    margin, named = LinearSVC().fit(X.to_numpy(), y), LogisticRegression().fit(X, y)
    expected = [
        metrics.roc_auc_score(y, model.decision_function(rows)) for model, rows in ((margin, X.to_numpy()), (named, X))
    ]
    assert evaluate(X.to_numpy(), y.to_numpy(), margin).leaderboard()["roc_auc"][0] == pytest.approx(expected[0])
    frame = pl.from_pandas(X.assign(churn=y, vendor=X["spend"] / 200))
    board = evaluate(frame, "churn", {"b": named, "Vendor": "vendor"}, rule="budget", level=0.1).to_dict()["models"]
    assert [model["title"] for model in board] == ["b", "Vendor"]
    assert board[0]["metrics"]["roc_auc"] == pytest.approx(expected[1])
    assert [np.sum(model["confusion"], axis=0)[1] for model in board] == [60, 60]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda model, frame: (by_name(), frame), "not a fitted classifier"),
        (lambda model, frame: (model, frame.assign(churn=frame["churn"] == "yes")), "labels that it was fitted on"),
        (lambda model, frame: ("vendor", frame), "no column 'vendor'"),
        (lambda model, frame: ([], frame), "nothing to evaluate"),
    ],
)
def test_what_cannot_be_evaluated_is_refused(cases, change, message):
    model, frame = change(*cases["columns"][:2])
    with pytest.raises(InputError, match=message):
        evaluate(frame, "churn", model)


def test_a_frozen_model_is_used_as_it_is_and_any_other_says_that_it_was_refitted(cases, shop):
    model, test, _, X = cases["columns"]
    models = {"frozen": FrozenEstimator(model), "plain": "logistic", "again": model}
    board = compare(shop[:100], "churn", models, test=test).leaderboard().set_index("model")
    assert list(board.index) == list(models)
    assert board["brier"]["frozen"] == pytest.approx(
        metrics.brier_score_loss(test["churn"] == "yes", model.predict_proba(X)[:, 1])
    )
    refitted = by_name().fit(shop[:100].drop(columns="churn"), shop["churn"][:100]).predict_proba(X)[:, 1]
    assert board["roc_auc"]["again"] == pytest.approx(metrics.roc_auc_score(test["churn"], refitted))
    assert (
        "cannot know which rows" in board["notes"]["frozen"] and "fitted here, on 100 rows" in board["notes"]["again"]
    )


@pytest.mark.parametrize("labels", [(1, 2), ("stay", "leave"), (True, False)])
def test_an_estimator_sees_the_users_own_labels(clouds, labels):
    frame, test = (clouds({labels[0]: 40, labels[1]: 160}, spread=3, seed=seed) for seed in (0, 1))
    X, y, model = frame[["x1", "x2"]], frame["y"].tolist(), LogisticRegression(class_weight={labels[0]: 10})
    document = compare(X, y, [model, XGBClassifier(n_estimators=3)], test=(test[["x1", "x2"]], test["y"])).to_dict()
    said = np.sum(document["models"][0]["confusion"], axis=0)[document["classes"].index(str(labels[0]))]
    assert said == (model.fit(X, y).predict(test[["x1", "x2"]]) == labels[0]).sum() > 100
    assert document["models"][1]["metrics"]["roc_auc"] > 0.5


@pytest.mark.parametrize(
    "wrap",
    [
        searched,
        CalibratedClassifierCV,
        lambda pipeline: VotingClassifier([("a", pipeline), ("b", pipeline)], voting="soft"),
        lambda _: make_pipeline(FunctionTransformer(lambda rows: rows[["spend"]].fillna(50)), LogisticRegression()),
    ],
)
def test_a_pipeline_that_picks_columns_gets_the_raw_frame_inside_any_wrapper(shop, wrap):
    train, test = shop[:300], shop[300:]
    scores = wrap(by_name()).fit(train.drop(columns="churn"), train["churn"]).predict_proba(test.drop(columns="churn"))
    row = compare(train, "churn", [wrap(by_name())], test=test).leaderboard().iloc[0]
    assert row["log_loss"] == pytest.approx(metrics.log_loss(test["churn"], scores))


def test_a_text_pipeline_is_refitted_on_its_text_and_a_failure_shows_its_cause(reviews, shop):
    text = make_pipeline(TfidfVectorizer(), LogisticRegression())
    assert compare(reviews, "liked", [text]).leaderboard()["roc_auc"][0] > 0.7
    error = compare(shop, "churn", [searched(by_name("spent"))]).leaderboard()["error"][0]
    assert "column" in error and "fits failed" not in error


def test_rules_views_and_groups_reach_an_estimator_as_they_do_a_spec(clouds):
    frame = clouds({"a": 200, "b": 100}, columns=4).assign(shop=np.arange(300) // 3)
    own = make_pipeline(StandardScaler(), LogisticRegression())
    for options in (
        {"rule": "recall", "level": 0.9, "group": "shop"},
        {"view": "pair", "axes": ["x1", "x3"]},
        {"view": "pca"},
    ):
        mine, spec = compare(frame, "y", [own, "logistic"], **options).to_dict()["models"]
        assert mine["confusion"] == spec["confusion"] and mine["agreement"] > 0.8


def test_the_report_holds_a_model_of_ones_own(cases, tmp_path):
    model, frame, target, _ = cases["columns"]
    evaluate(frame, target, {"<live>": model}).report(path := tmp_path / "out.html")
    assert "&lt;live&gt;: a Pipeline. Used as it is." in path.read_text(encoding="utf-8")


@pytest.mark.parametrize("way", ["holdout", "cv", "file", "evaluate"])
def test_the_experiment_that_goes_to_the_app_gives_the_same_matrices(cases, shop, way):
    model = cases["columns"][0]
    options = {"test": shop[:200]} if way == "file" else {"evaluate": way}
    models = {"spend": by_name(), "plain": "lda", "frozen": FrozenEstimator(model)}
    result = (
        evaluate(shop, "churn", {"spend": model})
        if way == "evaluate"
        else compare(shop[200:], "churn", models, **options)
    )
    experiment, files = as_stored(result._comparison)
    again = run(stored.from_link(stored.to_link(experiment)), {file.digest: file for file in files}, JobCache())
    matrices = [
        {model["title"].removesuffix(" score"): model["confusion"] for model in document["models"]}
        for document in (result.to_dict(), results.document(again))
    ]
    assert matrices[0] == matrices[1]


def test_labels_must_match_the_rows(shop):
    with pytest.raises(InputError, match="600 rows and 599 labels"):
        compare(shop[["spend", "visits"]], pd.Series(shop["churn"][1:]))


def lowered(texts):
    return [text.lower() for text in texts]


def test_a_model_that_names_no_columns_gets_them_in_the_order_of_features(shop):
    frame = shop.fillna({"spend": 50})
    model = LogisticRegression().fit(X := frame[["visits", "spend"]].to_numpy(), frame["churn"])
    row = evaluate(frame, "churn", model, features=pd.Index(["visits", "spend"])).leaderboard().iloc[0]
    assert row["log_loss"] == pytest.approx(metrics.log_loss(frame["churn"], model.predict_proba(X)))


def test_own_code_before_a_vectoriser_gets_the_texts(reviews):
    train, test = reviews[:150], reviews[150:]
    model = make_pipeline(FunctionTransformer(lowered), TfidfVectorizer(), LogisticRegression())
    scores = model.fit(train["review"], train["liked"]).predict_proba(test["review"])
    for result in (evaluate(test, "liked", model), compare(train, "liked", [model], test=test, checks=False)):
        assert result.leaderboard()["log_loss"][0] == pytest.approx(metrics.log_loss(test["liked"], scores))


def test_a_threshold_of_the_models_own_is_pointed_out(shop):
    X, y = shop[["spend"]].fillna(50), shop["churn"]
    models = [FixedThresholdClassifier(LogisticRegression(), threshold=0.2).fit(X, y), LogisticRegression().fit(X, y)]
    notes = evaluate(X, y, models).leaderboard()["notes"]
    assert "Its own threshold is 0.2." in notes[0] and "predict" not in notes[1]


def test_margins_between_pairs_of_classes_are_not_taken_for_the_classes_own():
    X, y = load_iris(return_X_y=True)
    model = SVC(decision_function_shape="ovo").fit(X, y)
    assert evaluate(X, y, model).leaderboard()["accuracy"][0] == pytest.approx(model.score(X, y))


def test_a_sparse_matrix_stays_sparse_for_a_model_that_takes_zeros_for_gaps(shop):
    X, y = sparse.csr_matrix(shop[["spend", "member"]].fillna(0).to_numpy(float)), (shop["churn"] == "yes").astype(int)
    model = XGBClassifier(n_estimators=10, n_jobs=1).fit(X, y)
    assert evaluate(X, y, model).leaderboard()["log_loss"][0] == pytest.approx(
        metrics.log_loss(y, model.predict_proba(X))
    )


def test_a_clone_gets_the_frame_if_it_can_take_it_and_says_so_if_not(shop):
    frame = shop[["spend", "size", "member"]].assign(churn=(shop["churn"] == "yes").astype(int))
    train, test = frame[:300], frame[300:]
    boosted = XGBClassifier(n_estimators=10, enable_categorical=True, n_jobs=1)
    board = compare(train, "churn", [boosted, LogisticRegression()], test=test).leaderboard()
    scores = boosted.fit(train.iloc[:, :3], train["churn"]).predict_proba(test.iloc[:, :3])
    assert board["log_loss"][0] == pytest.approx(metrics.log_loss(test["churn"], scores))
    assert ["imputed and encoded" in note for note in board["notes"]] == [False, True]


def test_a_column_is_passed_to_a_model_that_drops_it_or_that_shares_the_board_with_it(shop):
    frame = shop[["customer id", "spend", "visits", "churn"]].fillna({"spend": 50})
    dropping = make_column_transformer(("drop", ["customer id"]), remainder="passthrough")
    assert compare(frame, "churn", [make_pipeline(dropping, LogisticRegression())]).leaderboard()["roc_auc"][0] > 0.7
    model = LogisticRegression().fit(X := frame[["spend", "visits"]], y := frame["churn"])
    expected = [metrics.roc_auc_score(y, scores) for scores in (model.decision_function(X), X["spend"])]
    assert evaluate(frame, "churn", [model, "spend"]).leaderboard()["roc_auc"].tolist() == pytest.approx(expected)
    assert "visits" in evaluate(frame.drop(columns="visits"), "churn", model).leaderboard()["error"][0]


def test_rows_without_a_score_are_warned_of(shop):
    assert f"Left out {shop['spend'].isna().sum()} rows with no score" in evaluate(shop, "churn", "spend")._repr_html_()
