"""Every shortcut to a picture, against predicting each of its pixels."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.sweep import STOPS
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.regions import refine
from boundarylab.core.regions.picture import SIZE
from boundarylab.core.regions.surface import Question, model_grid, pack

THRESHOLDS = (0.001, 0.0099, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999)
MOONS = Generated(rows=200, noise=0.3)


@pytest.fixture(autouse=True)
def unhurried(monkeypatch):
    """On a busy machine, the time budget would decide how fine a picture is."""
    monkeypatch.setattr(refine, "BUDGET_SECONDS", math.inf)


def every_pixel(comparison):
    plane, estimator = comparison.pictures.plot_data.plane, comparison.runs[0].fit.result().trained.estimator
    x, y = (values.ravel() for values in np.meshgrid(*(np.linspace(*ends, SIZE) for ends in plane.bounds)))
    if plane.held is None:
        return estimator[-1].predict_proba(pd.DataFrame({0: x, 1: y}))
    rows = plane.held.iloc[[0] * len(x)].assign(**dict(zip(plane.titles, (x, y), strict=True)))
    return estimator.predict_proba(rows)


def surface(comparison):
    return comparison.pictures.surface(comparison.runs[0]).result()


def shown(comparison):
    found = surface(comparison)
    return found.levels[found.codes].ravel()


def worst_share(drawn, exact, thresholds=THRESHOLDS):
    """The share of pixels on the wrong side, at the threshold where it is largest."""
    return max(np.mean((drawn > t) != (exact > t)) for t in thresholds)


@pytest.mark.parametrize(
    ("source", "spec", "parts"),
    [
        (MOONS, "tree", {}),
        (MOONS, "tree:max_depth=none,scale=standard", {"view": FeatureView(axes=("x2", "x1"))}),
        (MOONS, "tree:min_samples_leaf=500", {}),
        (MOONS, "random_forest:n_estimators=10", {}),
        (Generated(rows=200, stretch=10_000), "random_forest:n_estimators=5,max_depth=3,scale=minmax", {}),
        (
            Builtin("wine"),
            "random_forest:n_estimators=10",
            {"view": FeatureView("all"), "decision": Decision("class_1", against_rest=True)},
        ),
        (Builtin("breast_cancer"), "tree", {"view": FeatureView("pca")}),
    ],
)
def test_painted_trees_are_exact_at_every_stop(study, source, spec, parts):
    comparison = study(source, spec, **parts)
    exact = every_pixel(comparison)[:, comparison.positive_index]
    assert np.array_equal(np.searchsorted(STOPS, shown(comparison)), np.searchsorted(STOPS, exact))


SHORTCUTS = [
    "baseline",
    "logistic",
    "lda:calibration=sigmoid",
    "linear_svm",
    "voting",
    "tree:max_depth=none,calibration=sigmoid",
    "random_forest:n_estimators=8,calibration=isotonic",
    "bagging:n_estimators=8,max_features=0.5,max_samples=0.2",
    "adaboost:n_estimators=8,max_depth=2",
    "gradient_boosting:n_estimators=10,calibration=sigmoid",
    "xgboost:n_estimators=10",
    "id3",
    "c45:scale=minmax",
    "multinomial_nb",
    "knn:n_neighbors=4",
    "knn:n_neighbors=7,calibration=sigmoid,rebalance=oversample",
    "svm:gamma=30,C=10",
    "svm:calibration=isotonic",
]


@pytest.fixture
def unrefined(monkeypatch):
    monkeypatch.setattr(
        "boundarylab.core.regions.surface.predicted_grid", lambda *_: pytest.fail("No shortcut was taken.")
    )


def assert_exact(comparison):
    grid, _ = model_grid(
        comparison.runs[0].fit.result().trained, comparison.pictures.plot_data.plane, comparison.pictures.question
    )
    np.testing.assert_allclose(grid.ravel(), every_pixel(comparison)[:, comparison.positive_index], rtol=0, atol=1e-9)


@pytest.mark.parametrize("spec", SHORTCUTS)
def test_shortcuts_give_every_pixels_own_probability(study, unrefined, spec):
    assert_exact(study(Generated(rows=150, noise=0.3, balance=0.3), spec, decision=Decision("A")))


@pytest.mark.parametrize(
    "spec", ["bagging:n_estimators=5", "xgboost:n_estimators=5", "c45", "knn:n_neighbors=3", "svm", "lda"]
)
def test_shortcuts_hold_on_a_slice_through_categories_and_gaps(study, clouds, unrefined, spec):
    frame = clouds({"a": 50, "b": 50}, columns=3)
    frame.loc[::9, "x1"] = np.nan
    frame.insert(0, "colour", np.where(frame["x2"] + frame["x3"] > 0.5, "red", "blue"))
    assert_exact(study(frame, spec, view=FeatureView("all", ("x3", "x1"))))


@pytest.mark.parametrize(
    ("source", "settings"),
    [
        (MOONS, "n_neighbors=1"),
        (MOONS, "n_neighbors=6,metric=manhattan"),
        (MOONS, "n_neighbors=3,metric=minkowski,p=3.5"),
        (Generated(rows=30), "n_neighbors=500"),
        (Generated(rows=100, stretch=10_000), "n_neighbors=5,scale=none"),
    ],
)
def test_counted_votes_are_those_of_the_model(study, unrefined, source, settings):
    assert_exact(study(source, f"knn:{settings}"))


def test_rows_that_tie_for_the_last_vote_are_chosen_as_the_model_chooses(study, clouds, unrefined):
    frame = clouds({"a": 100, "b": 100})
    duplicates = frame[:20].assign(y=frame["y"][:20].map({"a": "b", "b": "a"}))
    assert_exact(study(pd.concat([frame, duplicates], ignore_index=True), "knn:n_neighbors=3"))


@pytest.mark.parametrize("spec", ["knn:n_neighbors=5", "xgboost:n_estimators=5", "id3"])
def test_whole_number_columns_get_the_right_picture(study, clouds, spec):
    comparison = study(clouds({"a": 60, "b": 60}).round(), spec)
    assert worst_share(shown(comparison), every_pixel(comparison)[:, 1]) < 0.001


def test_a_painted_slice_through_categories_and_gaps_is_exact(study, clouds):
    frame = clouds({"a": 80, "b": 80}, columns=3)
    frame.loc[::9, "x1"] = np.nan
    frame.insert(0, "colour", np.where(frame["x2"] + frame["x3"] > 0.5, "red", "blue"))
    comparison = study(frame, "random_forest:n_estimators=10", view=FeatureView("all", ("x3", "x1")))
    assert shown(comparison) == pytest.approx(every_pixel(comparison)[:, 1], abs=1e-12)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source", "spec"),
    [
        (MOONS, "logistic:polynomial=3"),
        (MOONS, "voting:members=qda+tree"),
        (MOONS, "voting:voting=hard"),
        (MOONS, "svm:calibration=none"),
        (MOONS, "knn:polynomial=2"),
        (MOONS, "bagging:estimator=logistic,n_estimators=3"),
        (MOONS, "svm:gamma=30,C=10"),
        (MOONS, "knn"),
        (MOONS, "knn:n_neighbors=1"),
        (MOONS, "knn:n_neighbors=5,weights=distance"),
        (MOONS, "perceptron"),
        (MOONS, "tree:polynomial=2"),
        (MOONS, "svm:calibration=isotonic"),
        (Generated(rows=400, noise=0.3), "tree:max_depth=none,calibration=sigmoid"),
        (Generated("spirals", rows=300), "knn:n_neighbors=3"),
        (Generated("fraud", rows=1000, balance=0.02), "qda"),
        (Generated("fraud", rows=1000, balance=0.02), "gaussian_nb"),
    ],
    ids=lambda value: getattr(value, "shape", value),
)
def test_refined_surfaces_miss_under_a_thousandth_of_the_pixels_at_any_threshold(study, source, spec):
    comparison = study(source, spec)
    assert worst_share(shown(comparison), every_pixel(comparison)[:, 1]) < 0.001


@pytest.mark.parametrize("steepness", [0.1, 3, 800])
def test_packing_keeps_every_pixel_on_its_side_of_every_stop(steepness):
    rng = np.random.default_rng(0)
    grid = expit(steepness * rng.normal(size=(SIZE, SIZE)))
    grid[:3, : len(STOPS)] = np.nextafter(STOPS, 0), STOPS, np.nextafter(STOPS, 1)
    packed = pack(grid, Question(1), True)
    assert np.array_equal(np.searchsorted(STOPS, packed.levels[packed.codes]), np.searchsorted(STOPS, grid))


def test_refining_asks_about_far_fewer_points_than_there_are_pixels(study):
    plane, asked = study(MOONS).pictures.plot_data.plane, []

    def field(points):
        asked.append(len(points))
        return 1 / (1 + np.exp((points**2).sum(axis=1) - 1))

    grid, complete = refine.probability_grid(field, plane)
    assert complete and sum(asked) < SIZE**2 / 10
    assert grid.ravel() == pytest.approx(field(plane.grid()), abs=0.001)


def test_a_surface_that_runs_out_of_time_is_coarse_and_says_so(study, monkeypatch):
    monkeypatch.setattr(refine, "BUDGET_SECONDS", -1)
    comparison = study(MOONS, "perceptron")
    assert not surface(comparison).complete
    assert worst_share(shown(comparison), every_pixel(comparison)[:, 1]) < 0.001


@pytest.mark.parametrize(("neighbours", "tie"), [(2, 0.5), (5, 0.2), (5, 0.6), (10, 0.3), (10, 0.7)])
def test_pixels_that_tie_with_a_stop_are_not_flagged_there(study, neighbours, tie):
    comparison = study(MOONS, f"knn:n_neighbors={neighbours}")
    tied = every_pixel(comparison)[:, 1] == tie
    assert tie in STOPS and tied.mean() > 0.01
    assert np.mean(shown(comparison)[tied] == tie) > 0.98


@pytest.mark.parametrize(
    ("spec", "allowed"),
    [("random_forest:n_estimators=8", 0), ("knn", 0), ("adaboost:n_estimators=5", 0), ("qda", 0.001)],
)
def test_with_many_classes_each_pixel_has_the_likeliest(study, spec, allowed):
    comparison = study(Generated("blobs", rows=240, classes=12), spec)
    winners = surface(comparison).codes.ravel() // 256
    assert np.mean(winners != every_pixel(comparison).argmax(axis=1)) <= allowed


@pytest.mark.parametrize("positive", ["-1", "40"])
@pytest.mark.parametrize("spec", ["tree", "logistic"])
def test_the_flagged_region_lies_under_the_positive_points(study, clouds, spec, positive):
    frame = clouds({-1: 30, 40: 30}, spread=0.1)
    comparison = study(frame, spec, decision=Decision(positive))
    low, high = np.array(comparison.pictures.plot_data.plane.bounds).T
    column, row = np.rint((frame[["x1", "x2"]].to_numpy() - low) / (high - low) * (SIZE - 1)).astype(int).T
    rows = comparison.problem.split.train
    flagged = shown(comparison).reshape(SIZE, SIZE)[row[rows], column[rows]] > 0.5
    assert flagged.tolist() == (frame["y"][rows] == int(positive)).tolist()


@pytest.mark.parametrize("spec", ["svm", "tree", "qda"])
def test_extreme_units_give_the_ordinary_picture(study, clouds, spec):
    frame = clouds({"a": 60, "b": 60})
    odd = frame.assign(x1=2.5e6 + 5e5 * frame["x1"], x2=0.0025 + 0.0003 * frame["x2"])
    assert worst_share(shown(study(odd, spec)), shown(study(frame, spec)), [0.2, 0.5]) < 0.005


@pytest.mark.parametrize("positive", ["A", "B"])
def test_an_svms_own_boundary_is_where_its_margin_is_zero(study, positive):
    comparison = study(Generated(rows=200, balance=0.25), "svm", decision=Decision(positive))
    svm = comparison.runs[0].fit.result().trained.estimator.calibrated_classifiers_[0].estimator
    points = pd.DataFrame(np.vstack(surface(comparison).own_boundary), columns=["x1", "x2"])
    assert np.abs(svm.decision_function(points)).max() < 0.01


@pytest.mark.parametrize("axes", [("x1", "x2"), ("x2", "x1")])
def test_the_best_possible_surface_follows_bayes_rule_by_hand(study, axes):
    # Two round Gaussians of spread 0.6, at -centre and +centre.
    comparison = study(Generated("blobs", balance=0.2), best_possible=True, view=FeatureView(axes=axes))
    points = pd.DataFrame(comparison.pictures.plot_data.plane.grid(), columns=axes)[["x1", "x2"]].to_numpy()
    centre = np.array([np.cos(0.15 * np.pi), np.sin(0.15 * np.pi)])
    assert worst_share(shown(comparison), 1 / (1 + 4 * np.exp(-2 * points @ centre / 0.36))) < 1e-4
