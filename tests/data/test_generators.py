import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal

from boundarylab.core import InputError, generate
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.shapes import SHAPES, Patch, log_density

VARIANTS = {
    "plain": {"noise": 0.4},
    "awkward": {"noise": 0.3, "balance": 0.1, "label_noise": 0.2, "stretch": 1000, "classes": 3},
}


def worst_gap(truth, p):
    """The largest gap between observed and promised positives in any tenth of the scale, in standard errors."""
    bins = (p * 10).astype(int).clip(max=9)
    return np.max(np.abs(np.bincount(bins, truth - p)) / np.sqrt(np.bincount(bins, p * (1 - p)) + 1))


def sample(shape, **settings):
    source = Generated.of(shape, rows=20_000, **settings)
    frame = source.frame(seed=1)
    truth = frame["class"].to_numpy()[:, None] == np.array(source.labels)
    return source, frame[["x1", "x2"]].to_numpy(), truth


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("shape", SHAPES)
def test_true_probabilities_are_calibrated(shape, variant):
    settings = VARIANTS[variant] | ({"classes": 2} if len(SHAPES[shape].labels) == 2 else {})
    source, points, truth = sample(shape, **settings)
    probabilities = source.probabilities(points)
    assert probabilities.sum(axis=1) == pytest.approx(1)
    for own, p in zip(truth.T, probabilities.T, strict=True):
        assert worst_gap(own, p) < 4
        assert p[own].mean() > p[~own].mean() + 0.05  # the class shares alone would be calibrated too


def test_the_calibration_check_notices_probabilities_for_another_noise():
    _, points, truth = sample("moons", noise=0.4)
    assert worst_gap(truth[:, 1], Generated(noise=0.33).probabilities(points)[:, 1]) > 4


def test_a_patch_of_no_size_is_a_gaussian():
    points = np.random.default_rng(0).normal(size=(20, 2))
    patch = Patch((1, -1), (2, 0.5), angle=np.pi / 2)
    assert log_density([patch], points) == pytest.approx(multivariate_normal([1, -1], [0.25, 4]).logpdf(points))


@pytest.mark.parametrize("shape", SHAPES)
def test_probabilities_stay_finite_without_noise_and_far_from_the_points(shape):
    points = np.random.default_rng(0).normal(0, 20, (200, 2))
    assert Generated.of(shape, noise=0).probabilities(points).sum(axis=1) == pytest.approx(1)


@pytest.mark.parametrize("shape", SHAPES)
def test_the_seed_decides_the_points(shape):
    first, again, other = (generate(shape, rows=50, seed=seed) for seed in (3, 3, 4))
    pd.testing.assert_frame_equal(first, again)
    assert not first["x1"].isin(other["x1"]).any()


@pytest.mark.parametrize(
    ("settings", "counts"),
    [
        ({"rows": 100}, [50, 50]),
        ({"rows": 100, "classes": 3}, [34, 33, 33]),
        ({"rows": 2000, "balance": 0.005}, [1990, 10]),
        ({"rows": 100, "balance": 0.005}, [97, 3]),
        ({"rows": 100, "balance": 0.2, "classes": 3, "label_noise": 0.5}, [40, 40, 20]),
    ],
)
def test_class_counts_follow_the_settings(settings, counts):
    assert generate("blobs", **settings)["class"].value_counts().sort_index().tolist() == counts


@pytest.mark.parametrize(("rows", "classes"), [(71, 12), (500, 12), (103, 8)])
def test_classes_without_a_balance_differ_by_one_row_at_most(rows, classes):
    counts = generate("blobs", rows=rows, classes=classes)["class"].value_counts()
    assert (counts.sum(), counts.max() - counts.min()) == (rows, 1)


def test_stretch_changes_only_the_units_of_the_first_column():
    plain = generate("moons", rows=40)
    pd.testing.assert_frame_equal(generate("moons", rows=40, stretch=100), plain.assign(x1=plain["x1"] * 100))


def test_noise_columns_leave_the_others_alone():
    wide = generate("xor", rows=40, noise_columns=2)
    pd.testing.assert_frame_equal(wide.drop(columns=["noise1", "noise2"]), generate("xor", rows=40))


@pytest.mark.parametrize(
    ("name", "rows", "features", "classes"),
    [("iris", 150, 4, 3), ("wine", 178, 13, 3), ("breast_cancer", 569, 30, 2), ("digits", 1797, 64, 10)],
)
def test_bundled_sets_have_their_published_sizes(name, rows, features, classes):
    frame = generate(name)
    assert (frame.shape, frame.iloc[:, -1].nunique()) == ((rows, features + 1), classes)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("mons", {}, "Did you mean 'moons'"),
        ("moons", {"noise": 2}, "from 0 to 1"),
        ("moons", {"rows": 30.5}, "whole number"),
        ("moons", {"size": 100}, "no moons setting 'size'"),
        ("fraud", {"classes": 3}, "fraud has 2 classes"),
        ("blobs", {"classes": 12, "rows": 20}, "at least 60 rows"),
        ("iris", {"rows": 100}, "takes no settings"),
        ("moons", {"seed": -1}, "seed cannot be -1"),
    ],
)
def test_impossible_settings_are_refused(name, settings, message):
    with pytest.raises(InputError, match=message):
        generate(name, **settings)
