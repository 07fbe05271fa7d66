"""Every view works on every kind of table, and agrees with the model that it opens up."""

import re
from collections import deque

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier

from boundarylab.core.analyses.inspection import inspected, margins
from boundarylab.core.analyses.inspection.linear import replay
from boundarylab.core.analyses.inspection.probes import row_options
from boundarylab.core.analyses.inspection.views import VIEWS, views_of
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.simulated import Simulated
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.models.registry import CLASSIFIERS

PLANE = FeatureView("all", ("x1", "x2"))


@pytest.fixture(autouse=True)
def coarse_grids(monkeypatch):
    monkeypatch.setattr(inspected, "SIZE", 51)
    monkeypatch.setattr(inspected, "LINE_SIZE", 21)


@pytest.fixture(scope="module")
def tables(clouds):
    mixed = clouds({"a": 35, "b": 25}, columns=3)
    mixed.insert(0, "colour", np.random.default_rng(0).choice(["red", "green", "<b>", None], 60))
    mixed.loc[::7, "x1"] = np.nan
    three = clouds({"a": 25, "b": 15, "c": 20})
    return {"two": clouds({"a": 25, "b": 35}), "three": three, "mixed": mixed, "text": Simulated("spam", rows=60)}


@pytest.fixture(scope="module")
def stretched(clouds):
    """Columns in units far from those that scaling gives them."""
    frame = clouds({"a": 60, "b": 40})
    return frame.assign(x1=5000 + 300 * frame["x1"], x2=frame["x2"] / 50 - 1)


def number(cell):
    return float(cell.replace("−", "-").replace(",", ""))


def small(entry):
    return entry.name + ":n_estimators=4" * any(parameter.name == "n_estimators" for parameter in entry.parameters)


def assert_answers_as_the_board(comparison, look, view):
    """At a scored row, a view gives the board's probabilities, and its words and its path name the likeliest class."""
    scores, classes = comparison.chosen.fit.result().scores[2], comparison.problem.dataset.shown_classes
    exhibit = look(comparison, view, probe=int(comparison.problem.split.scored[2]))
    assert exhibit.probe_scores == pytest.approx(scores, abs=1e-6), view
    name, chance = re.search(r"answer here: '?(.+?)'? (\d\.\d+)", exhibit.text[-1]).groups()
    assert [float(chance), scores[classes.index(name)]] == pytest.approx([scores.max()] * 2, abs=6e-4), view
    if view == "diagram":
        last = [box for box in exhibit.chart.boxes if box.on_path][-1]
        assert scores[last.owner] == pytest.approx(scores.max())


def assert_ends_at_the_boards_error(comparison, curve):
    scores, y = comparison.chosen.fit.result().scores, comparison.problem.dataset.y[comparison.problem.split.scored]
    assert curve.series["validation"][-1] == pytest.approx(np.mean(scores.argmax(axis=1) != y))


def look_at_everything(comparison, look):
    views, model = views_of(comparison, comparison.chosen.spec), comparison.chosen.fit.result().trained.model
    assert views
    for view in [view for view in views if VIEWS[view].probed] or ["answer"]:
        assert_answers_as_the_board(comparison, look, view)
    for view in views:
        exhibit = look(comparison, view, probe=(0.3, 0.2) if comparison.pictures.plot_data.plane else 3, step=2)
        cells = [] if exhibit.table is None else exhibit.table.to_numpy().ravel().tolist()
        words = " ".join([*exhibit.text, exhibit.listing, *cells]).replace(".", " ").split()
        assert exhibit.text, view
        assert not {"nan", "undefined", "inf"} & set(words), view
        if view in ("elbow", "rounds") and not isinstance(model, CalibratedClassifierCV):
            assert_ends_at_the_boards_error(comparison, exhibit.chart)


@pytest.mark.slow
@pytest.mark.parametrize("table", ["two", "three", "mixed", "text"])
@pytest.mark.parametrize("entry", CLASSIFIERS.values(), ids=CLASSIFIERS)
def test_every_declared_view_has_something_to_say_and_agrees_with_the_board(study, look, tables, entry, table):
    look_at_everything(study(tables[table], small(entry)), look)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("table", "spec", "view"),
    [
        ("two", "logistic:polynomial=2,calibration=isotonic", "all"),
        ("two", "knn:rebalance=smote", "all"),
        ("two", "gaussian_nb:rebalance=weights", "all"),
        ("two", "multinomial_nb:polynomial=2", "all"),
        ("two", "bagging:estimator=perceptron,n_estimators=3,max_features=0.5", "all"),
        ("two", "random_forest:bootstrap=false,n_estimators=3", "all"),
        ("two", "voting:calibration=sigmoid", "all"),
        ("three", "svm:multiclass=ovo", "all"),
        ("three", "id3:multiclass=ovr,rebalance=weights", "all"),
        ("three", "lda:shrinkage=0.5", "all"),
        ("mixed", "c45:rebalance=smote", "all"),
        ("mixed", "adaboost:rebalance=weights,n_estimators=3", "pca"),
        ("mixed", "id3", "lda"),
        ("mixed", "qda", "pair"),
    ],
)
def test_views_see_through_the_steps_around_a_model(study, look, tables, table, spec, view):
    look_at_everything(study(tables[table], spec, view=FeatureView(view)), look)


@pytest.mark.slow
@pytest.mark.parametrize("entry", CLASSIFIERS.values(), ids=CLASSIFIERS)
def test_every_view_works_with_a_category_as_an_axis(study, look, tables, entry):
    columns = study(tables["mixed"]).problem.dataset.columns
    view = FeatureView("all", (columns.categories[0], columns.numbers[0]))
    look_at_everything(study(tables["mixed"], small(entry), view=view), look)


@pytest.mark.parametrize("settings", ["shuffle=true", "shuffle=false,eta0=0.1", "rebalance=weights", "rebalance=smote"])
@pytest.mark.parametrize("table", ["two", "three", "text"])
def test_the_perceptrons_replay_ends_at_scikit_learns_weights(study, tables, table, settings):
    comparison = study(tables[table], f"perceptron:max_iter=6,{settings}", seed=3)
    trained = comparison.chosen.fit.result().trained
    opened = inspected.InspectedModel(comparison.problem, None, comparison.scorer, trained, probe=0, step=0)
    (last,), model, positive_index = deque(replay(opened), 1), opened.model, comparison.positive_index
    own = np.column_stack([model.coef_, model.intercept_])
    expected = own[positive_index] if table == "three" else own[0] * (1 if positive_index else -1)
    assert [*last.weights, last.intercept] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("scale", ["standard", "minmax"])
@pytest.mark.parametrize(("positive", "sign"), [("b", 1), ("a", -1)])
def test_weights_are_per_unit_of_the_users_columns(textbook, look, stretched, scale, positive, sign):
    plain = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-10)
    plain.fit(stretched[["x1", "x2"]], stretched["y"])
    table = look(textbook(stretched, f"logistic:C=inf,scale={scale}", decision=Decision(positive)), "weights").table
    expected = sign * np.append(plain.intercept_, plain.coef_)
    assert table["Weight per unit"].map(number).tolist() == pytest.approx(expected, rel=1e-3)


def test_a_small_spread_around_a_huge_mean_keeps_its_units(textbook, look, clouds):
    frame = clouds({"a": 60, "b": 40})
    near, far = (look(textbook(frame.assign(x1=frame["x1"] + s), "logistic"), "weights").table for s in (0, 1e9))
    assert near["Weight per unit"][1:].tolist() == far["Weight per unit"][1:].tolist()


@pytest.mark.parametrize("name", ["tree", "id3", "c45"])
def test_rules_read_the_same_with_scaling_on(textbook, look, stretched, name):
    raw, scaled = (look(textbook(stretched, f"{name}:max_depth=2,scale={s}"), "rules") for s in ("none", "standard"))
    assert scaled.listing == raw.listing
    assert "x1 ≤ 4," in raw.listing or "x1 ≤ 5," in raw.listing


@pytest.mark.parametrize("name", ["gaussian_nb", "lda", "qda"])
def test_means_and_ellipses_are_in_the_users_units(textbook, look, stretched, name):
    exhibit, groups = look(textbook(stretched, name, view=PLANE), "ellipses"), stretched.groupby("y")
    assert exhibit.table[["Mean x1", "Mean x2"]].map(number).to_numpy() == pytest.approx(groups.mean(), rel=1e-3)
    pooled = (stretched[["x1", "x2"]] - groups.transform("mean")).std(ddof=0)
    spread = pooled if name == "lda" else groups.std(ddof=0).loc["a"]
    assert np.ptp(exhibit.overlays[0].paths[0], axis=0) == pytest.approx(4 * spread.to_numpy(), rel=0.02)


@pytest.mark.parametrize("name", ["gaussian_nb", "multinomial_nb", "bernoulli_nb"])
@pytest.mark.parametrize("table", ["three", "mixed", "text"])
def test_the_factors_multiply_to_the_boards_probabilities(textbook, look, tables, name, table):
    comparison = textbook(tables[table], name)
    shown = look(comparison, "factors", 5).table.iloc[-1, 1:].map(number).tolist()
    assert shown == pytest.approx(comparison.chosen.fit.result().scores[5], abs=6e-4)


def test_the_most_telling_words_are_those_that_spam_uses(textbook, look):
    bars = look(textbook(Simulated("spam", rows=300), "multinomial_nb"), "telling").chart
    spam = {"free", "money", "prize", "winner", "claim", "cash", "offer", "urgent", "bonus", "click", "cheap"}
    assert [name.strip("“”") in {*spam, "guaranteed"} for name in bars.names] == [False] * 8 + [True] * 8
    assert (bars.values > 0).tolist() == [False] * 8 + [True] * 8


def test_the_out_of_bag_error_ends_at_scikit_learns(textbook, look, stretched):
    plain = RandomForestClassifier(30, oob_score=True, random_state=0).fit(stretched[["x1", "x2"]], stretched["y"])
    curve = look(textbook(stretched, "random_forest:n_estimators=30"), "elbow").chart
    assert list(curve.series) == ["out of bag"]
    assert curve.series["out of bag"][-1] == pytest.approx(1 - plain.oob_score_)


def test_boostings_rounds_follow_scikit_learns_stages(study, look, stretched):
    comparison = study(stretched, "gradient_boosting:n_estimators=8")
    split, X, y = comparison.problem.split, stretched[["x1", "x2"]].to_numpy(), stretched["y"].to_numpy()
    plain = GradientBoostingClassifier(n_estimators=8, random_state=0).fit(X[split.train], y[split.train])
    series = look(comparison, "rounds").chart.series
    for name, rows in (("training", split.train), ("validation", split.scored)):
        assert series[name] == pytest.approx([(said != y[rows]).mean() for said in plain.staged_predict(X[rows])])


def test_pruning_runs_from_the_whole_tree_to_its_root(textbook, look, stretched):
    plain = DecisionTreeClassifier(max_depth=5, random_state=0).fit(stretched[["x1", "x2"]], stretched["y"])
    curve = look(textbook(stretched, "tree"), "pruning").chart
    assert (curve.x[0], curve.x[-1], curve.series["training"][-1]) == (plain.get_n_leaves(), 1, pytest.approx(0.4))


@pytest.mark.parametrize("scheme", ["ovr", "ovo"])
def test_each_sub_model_picks_the_class_whose_cloud_the_point_is_in(textbook, look, clouds, scheme):
    frame = clouds(dict.fromkeys("abc", 10), spread=0.1)
    table = look(textbook(frame, f"logistic:multiclass={scheme}"), "parts", int((frame["y"] == "b").argmax())).table
    picks = {
        name: pick for name, pick in zip(table["Sub-model"], table["Picks"], strict=True) if name != "y: c vs y: a"
    }
    by_pairs = {"y: b vs y: a": "y: b", "y: c vs y: b": "y: b"}
    by_rest = {"y: a vs the rest": "the rest", "y: b vs the rest": "y: b", "y: c vs the rest": "the rest"}
    assert picks == (by_pairs if scheme == "ovo" else by_rest)


def test_rules_name_the_levels_that_rare_ones_are_pooled_with(textbook, look):
    levels = [f"shop {n:02}" for n in range(29) for _ in range(6)] + [f"stall {n}" for n in range(8)]
    frame = pd.DataFrame({"where": levels, "y": ["yes" if "stall" in s or s == "shop 07" else "no" for s in levels]})
    lines = look(textbook(frame, "id3"), "rules").listing.splitlines()
    assert [line for line in lines if "→ y: yes" in line] == [
        "where: (rare) → y: yes  (8 'y: yes')",
        "where: shop 07 → y: yes  (6 'y: yes')",
    ]


def test_rules_name_the_levels_that_are_too_many_to_tell_apart(textbook, look):
    levels = [f"shop {n:02}" for n in range(29) for _ in range(6)] + [f"stall {n}" for n in range(2) for _ in range(5)]
    frame = pd.DataFrame({"where": levels, "y": ["yes" if "stall" in s or s == "shop 07" else "no" for s in levels]})
    lines = look(textbook(frame, "id3", task=TargetSpec(keep=("where",))), "rules").listing.splitlines()
    assert [line for line in lines if "→ y: yes" in line] == [
        "where: shop 07 → y: yes  (6 'y: yes')",
        "where: (other) → y: yes  (10 'y: yes')",
    ]


@pytest.fixture(scope="module")
def shops():
    """Coin tosses, beside a category of so many levels that it is target-encoded."""
    rng = np.random.default_rng(0)
    names = [f"shop {n}" for n in rng.integers(0, 150, 600)]
    return pd.DataFrame({"shop": names, "x1": rng.normal(size=600), "y": rng.choice(["a", "b"], 600)})


def test_the_out_of_bag_error_of_target_encoded_rows_is_scikit_learns(textbook, look, shops):
    comparison = textbook(shops, "random_forest:n_estimators=40")
    assert comparison.problem.dataset.columns.many_levels == ("shop",)
    plain = clone(comparison.chosen.fit.result().trained.model).set_params(classify__oob_score=True)
    plain.fit(shops[["x1", "shop"]], shops["y"])
    assert look(comparison, "elbow").chart.series["out of bag"][-1] == pytest.approx(1 - plain[-1].oob_score_)


def test_target_encoded_neighbours_have_places_on_the_map(textbook, look, shops):
    rings = look(textbook(shops, "knn:n_neighbors=5"), "neighbours").overlays[1]
    assert rings.points.shape == (5, 2) and np.isfinite(rings.points).all()


def test_errors_from_a_sample_say_so_and_cover_every_class(textbook, look):
    frame = pd.DataFrame({"x1": [0.5, 0.5, 0.5, 1.5] * 1000, "y": ["a", "b"] * 2000})
    exhibit = look(textbook(frame, "adaboost:n_estimators=1"), "rounds")
    assert exhibit.chart.series["training"] == pytest.approx([0.25], abs=0.02)  # half of the 'b' rows look like 'a'
    assert "estimated from a sample" in " ".join(exhibit.text)


def test_the_elbow_of_a_validation_curve_allows_for_the_validation_rows(study, look, clouds):
    comparison = study(
        clouds({"a": 300, "b": 300}, 6, spread=1.5, seed=3), "random_forest:n_estimators=40,bootstrap=false"
    )
    curve = look(comparison, "elbow").chart
    errors, rows = curve.series["validation"], len(comparison.problem.split.scored)
    standard_error = binom(rows, errors[-1]).std() / rows
    assert curve.marked[0] == 1 + np.argmax(errors <= errors[-1] + standard_error)


def test_a_long_table_of_weights_still_adds_up_to_the_score(textbook, look, clouds):
    comparison = textbook(clouds({"a": 30, "b": 20}, columns=400), "logistic")
    p = comparison.chosen.fit.result().scores[0, comparison.positive_index]
    assert look(comparison, "weights").table["Adds"].map(number).sum() == pytest.approx(np.log(p / (1 - p)), abs=2e-3)


def test_too_many_support_vectors_are_thinned_in_both_classes(textbook, look, clouds, monkeypatch):
    monkeypatch.setattr(margins, "MOST_DRAWN", 10)
    comparison = textbook(clouds({"a": 30, "b": 30}, spread=0.1), "svm:C=0.01", view=PLANE)
    assert set(np.sign(look(comparison, "margins").overlays[-1].points[:, 0])) == {-1, 1}


def test_a_row_to_choose_from_calls_its_gap_missing(textbook, tables):
    assert "x1 missing" in row_options(textbook(tables["mixed"], "logistic"), 7)[7]


def test_a_resampled_tree_keeps_its_class_weights(textbook, look):
    frame = pd.DataFrame({"shop": ["north"] * 200 + ["south"] * 200, "y": ["a"] * 340 + ["b"] * 60})
    # Only by weight is 'b' the larger class in the south.
    assert (
        "answers 0.0% of the scored rows differently"
        in look(textbook(frame, "id3:rebalance=weights"), "resamples").text[0]
    )


def test_the_diagram_follows_a_point_all_the_way_to_its_leaf(textbook, look, clouds):
    frame = clouds({"a": 200, "b": 200}, spread=1.5)
    plain = DecisionTreeClassifier(max_depth=5, random_state=0).fit(frame[["x1", "x2"]], frame["y"])
    comparison = textbook(frame, "tree")
    for row in range(5):
        way = [box for box in look(comparison, "diagram", row).chart.boxes if box.on_path]
        point = frame.loc[[row], ["x1", "x2"]]
        assert (len(way), way[-1].question) == (plain.decision_path(point).sum(), f"y: {plain.predict(point)[0]}")
