import re

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from core import InputError
from core.data.generators import Generated
from core.data.sources import Builtin
from core.study.experiment import View
from core.study.shortfall import shortfall
from core.study.summary import dataset_facts


@pytest.fixture
def third_decides():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
    return frame.assign(y=np.where(frame["c"] > 0, "up", "down"))


@pytest.mark.parametrize(
    ("kind", "words", "fitted_on"), [("all", "A slice", "abc"), ("pair", "Two columns of 3", "ab")]
)
def test_a_picture_of_two_useless_columns_says_what_it_is_and_what_it_loses(
    study, third_decides, kind, words, fitted_on
):
    comparison = study(third_decides, view=View(kind, ("a", "b")))
    assert comparison.scene.caption.startswith(words)
    assert list(comparison.problem.dataset.features) == list(fitted_on)
    two, every = map(float, re.findall(r"\d\.\d+", shortfall(comparison.scene, comparison.lab).result()))
    assert two < 0.65 and every > 0.98


def test_two_columns_of_two_need_no_caveat(study):
    comparison = study(Generated(rows=50))
    assert (comparison.scene.caption, shortfall(comparison.scene, comparison.lab)) == ("", None)


def test_what_a_picture_loses_is_not_estimated_from_one_row_of_a_class(study, clouds):
    comparison = study(clouds({"a": 57, "b": 3}, columns=3))
    assert shortfall(comparison.scene, comparison.lab) is None


def test_the_best_pair_is_found_even_when_neither_column_helps_alone(study):
    frame = Generated("xor", rows=300, noise_columns=6).frame(0)
    assert study(frame[[*frame.columns[2:-1], "x1", "x2", "class"]]).scene.plane.titles == ("x1", "x2")


def test_a_slice_holds_the_other_columns_at_their_typical_training_values(study, third_decides):
    third_decides.insert(0, "colour", ["red", "blue", "blue"] * 100)
    comparison = study(third_decides, view=View(axes=("b", "a")))
    median = third_decides["c"][comparison.problem.split.train].median()
    row = comparison.scene.plane.rows(np.array([[1.0, 2.0]])).iloc[0]
    assert row.to_dict() == {"colour": "blue", "a": 2, "b": 1, "c": median}


def test_the_pca_view_is_plain_pca_of_the_scaled_training_rows(study):
    comparison = study(Builtin("wine"), view=View("pca"))
    rows = comparison.problem.split.train
    by_hand = PCA(2).fit_transform(StandardScaler().fit_transform(comparison.problem.rows(rows)))
    assert comparison.scene.points[rows] == pytest.approx(by_hand)
    assert "PCA projection of 13 columns" in comparison.scene.caption


def test_categories_alone_have_no_plane_and_say_what_is_shown(study):
    scene = study(pd.DataFrame({"u": [*"pq"] * 12, "v": [*"rst"] * 8, "y": [*"aabb"] * 6})).scene
    assert scene.plane is None
    assert "how the scores are distributed" in scene.caption


def test_a_large_table_is_drawn_as_a_labelled_sample_with_all_of_the_rare_class(study):
    comparison = study(Generated("blobs", rows=20_000, balance=0.005))
    scene, y = comparison.scene, comparison.problem.dataset.y
    assert (y[scene.drawn_train].sum(), y[scene.drawn_scored].sum()) == (60, 20)
    assert f"a sample of {len(scene.drawn_train) + len(scene.drawn_scored):,} of 16,000 rows" in scene.caption


def test_a_wild_value_and_gaps_are_counted_and_do_not_squeeze_the_picture(study, clouds):
    frame = clouds({"a": 150, "b": 150})
    rows = study(frame).problem.split.train
    frame.loc[rows[0], "x1"], frame.loc[rows[1:3], "x2"] = 1e9, np.nan
    scene = study(frame).scene
    assert scene.plane.bounds[0][1] < 20
    assert "lack of a value: 2 rows" in scene.caption
    assert "Too far out to draw: 1 row" in scene.caption


@pytest.mark.parametrize(
    ("columns", "view", "message"),
    [
        (["a", "b", "colour"], View(axes=("a", "colour")), "'colour' is not a numeric feature"),
        (["a", "b"], View(axes=("a", "A")), "Both axes are 'a'"),
        (["a", "colour"], View("pair"), "not two numeric columns"),
        (["a"], View("pca"), "PCA finds fewer than two directions"),
    ],
)
def test_a_view_that_cannot_be_drawn_is_refused(study, third_decides, columns, view, message):
    with pytest.raises(InputError, match=message):
        study(third_decides.assign(colour=["red", "blue"] * 150)[[*columns, "y"]], view=view)


def test_duplicates_are_counted_with_those_that_cross_the_split(study, clouds):
    frame = pd.concat([clouds({"a": 25, "b": 25})] * 2, ignore_index=True)
    comparison = study(frame)
    split, facts = comparison.problem.split, " ".join(dataset_facts(comparison))
    assert "Exact duplicates: 50 rows" in facts
    assert f"twin in training: {frame['x1'][split.scored].isin(frame['x1'][split.train]).sum()};" in facts
