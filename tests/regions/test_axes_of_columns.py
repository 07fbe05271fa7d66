"""Categories and long-tailed numbers as axes, and rows that tie."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.board.brush import brush_for
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.figures.colouring import colouring
from boundarylab.core.regions.scales import level_scale, number_scale

PLANS = ["basic", "plus", "pro"]


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "plan": rng.choice(PLANS, 600, p=[0.7, 0.2, 0.1]),
            "income": rng.lognormal(8, 1.5, 600).round(),
            "senior": rng.integers(0, 2, 600),
            "stars": rng.integers(1, 6, 600),
            "visits": rng.integers(1, 5, 600),
        }
    )
    risk = (frame["plan"] == "basic") + frame["senior"] - np.log10(frame["income"]) + rng.normal(0, 0.3, 600)
    return frame.assign(y=np.where(risk > -2.2, "leaves", "stays"))


@pytest.mark.parametrize("spec", ["logistic", "tree", "knn", "svm", "c45"])
@pytest.mark.parametrize("axes", [("plan", "income"), ("senior", "plan"), ("income", "stars")])
def test_each_pixel_holds_the_models_answer_for_the_row_that_its_axes_name(study, customers, spec, axes):
    comparison = study(customers, spec, view=FeatureView("all", axes))
    plane, surface = comparison.pictures.plot_data.plane, comparison.pictures.surface(comparison.chosen).result()
    pixels = np.random.default_rng(0).integers(0, 401, (2, 300))
    rows = plane.held.iloc[[0] * 300].reset_index(drop=True)
    for name, (low, high), along in zip(axes, plane.bounds, pixels, strict=True):
        places = low + (high - low) * along / 400
        by_hand = {
            "plan": np.array(PLANS)[along.clip(0, 399) * 3 // 400],
            "senior": (along > 200) * 1.0,
            "income": 10 ** places.clip(max=30),
        }
        rows[name] = by_hand.get(name, places)
    exact = comparison.chosen.fit.result().trained.estimator.predict_proba(rows)[:, comparison.positive_index]
    assert np.mean(np.abs(surface.levels[surface.codes[pixels[1], pixels[0]]] - exact) < 0.02) > 0.99


def test_rows_stay_in_their_band_and_a_fuller_band_is_wider(study, customers):
    plane = study(customers, view=FeatureView("all", ("plan", "income"))).pictures.plot_data.plane
    bands = customers["plan"][plane.placed].map(PLANS.index).to_numpy()
    offsets = np.abs(plane.points[:, 0] - bands)
    assert offsets.max() < 0.5
    assert offsets[bands == 0].mean() > 1.5 * offsets[bands == 2].mean()


@pytest.mark.parametrize("axes", [("stars", "visits"), ("plan", "senior"), ("plan", "stars")])
def test_tied_rows_get_places_of_their_own_nearer_to_their_value_than_to_any_other(study, customers, axes):
    plane = study(customers, view=FeatureView("all", axes)).pictures.plot_data.plane
    values = customers.assign(plan=customers["plan"].map(PLANS.index)).loc[plane.placed, list(axes)].to_numpy()
    assert len(np.unique(plane.points, axis=0)) == len(values)
    assert (np.rint(plane.points) == values).all()


@pytest.mark.parametrize(
    ("values", "shift"),
    [
        (np.geomspace(1, 1e6, 100), 0),
        (np.append(np.zeros(80), np.geomspace(20, 1e5, 20)), 10),
        (np.linspace(0, 72, 100), None),
        (np.geomspace(1, 1e6, 100) - 5, None),
        (1990 + np.geomspace(1, 30, 100) ** 2 / 30, None),
    ],
)
def test_only_a_long_tail_of_amounts_gets_a_log_axis(values, shift):
    assert number_scale(pd.Series(values, name="x")).shift == shift


def test_gaps_and_rare_levels_have_bands_of_their_own():
    column = pd.Series([*[f"common {i:02}" for i in range(10)] * 5, *[None] * 4, "rare", "rare", "rarer"], dtype="str")
    scale = level_scale(column)
    assert [level.label for level in scale.levels[-3:]] == ["common 09", "(missing)", "(other)"]
    assert scale.places(column.iloc[-5:]).tolist() == [10, 10, 11, 11, 11]


def test_a_point_painted_on_a_log_axis_lands_under_the_brush(study, customers):
    comparison = study(customers[["income", "stars", "y"]])
    brush = brush_for(comparison.experiment, comparison)
    ((income, *_),) = brush.stroke(comparison.experiment, 0, [(0.1, 0.5)]).painting.points
    low, high = comparison.pictures.plot_data.plane.bounds[0]
    assert (np.log10(income) - low) / (high - low) == pytest.approx(0.1, abs=0.002)


@pytest.mark.parametrize(
    ("column", "labels"),
    [
        (
            pd.Series([*range(1, 11), None], dtype=float),
            [*(f"{i} to {i + 1}" for i in (1, 3, 5, 7, 9) for _ in "ab"), "(missing)"],
        ),
        (pd.Series([1.0, 0, 1]), ["1", "0", "1"]),
        (pd.Series(["b", "a", None], dtype="str"), ["b", "a", "(missing)"]),
        (pd.Series(pd.to_datetime(["2024-03-01", "2023-01-31"])), ["2024-03-01", "2023-01-31"]),
        (pd.Series([None, None], dtype=float), ["(missing)"] * 2),
    ],
)
def test_any_column_can_colour_the_points(column, labels):
    found = colouring(column.rename("x"), is_text=False)
    assert [found.keys[code][0] for code in found.codes] == labels
    assert len({colour for _, colour in found.keys}) == len(set(labels))
