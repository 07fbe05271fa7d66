from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

from boundarylab.core import InputError
from boundarylab.core.board.view_menu import choices, viewing
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment, FeatureView


@pytest.fixture
def study(study):
    """A column that decides the class would be left out as a leak."""
    return lambda *given, split=None, **parts: study(
        *given, split=replace(split or Splitting(), checked=False), **parts
    )


@pytest.fixture
def third_decides():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 3)), columns=["a", "b", "c"])
    return frame.assign(y=np.where(frame["c"] > 0, "up", "down"))


@pytest.fixture
def mixed(third_decides):
    notes = [f"a note about the row that has the number {i}" for i in range(300)]
    return third_decides.assign(colour=["red", "blue", "blue"] * 100, note=notes)[[*"abc", "colour", "note", "y"]]


@pytest.mark.parametrize(
    ("columns", "view", "kind"),
    [
        (["a", "b", "c"], FeatureView(), "map"),
        (["a", "b"], FeatureView(), "whole"),
        (["a", "colour"], FeatureView(), "whole"),
        (["note"], FeatureView(), "map"),
        (["a"], FeatureView(), "scores"),
        (["a", "b"], FeatureView("scores"), "scores"),
        (["a", "b", "c"], FeatureView("all"), "slice"),
        (["a", "colour", "note"], FeatureView("all"), "scores"),
        (["a", "colour", "note"], FeatureView("all", ("a", "colour")), "slice"),
    ],
)
def test_the_kind_of_picture_follows_from_the_columns_and_the_view(study, mixed, columns, view, kind):
    assert study(mixed[[*columns, "y"]], view=view).pictures.plot_data.kind == kind


@pytest.mark.parametrize(
    ("kind", "words", "fitted_on"), [("all", "A slice", "abc"), ("pair", "Two columns of 3", "ab")]
)
def test_a_picture_of_two_columns_says_what_it_is(study, third_decides, kind, words, fitted_on):
    comparison = study(third_decides, view=FeatureView(kind, ("a", "b")))
    assert comparison.caption().startswith(words)
    assert list(comparison.problem.dataset.features) == list(fitted_on)


def test_a_slice_of_two_idle_columns_agrees_no_better_than_a_flat_colour(study, third_decides):
    comparison = study(third_decides, "tree:max_depth=1", view=FeatureView("all", ("a", "b")))
    assert comparison.agreement(comparison.chosen) == 0.5
    assert comparison.caption(comparison.chosen).endswith("Picture only 50% faithful.")


def test_a_picture_of_all_the_columns_is_not_rated(study):
    comparison = study(Generated(rows=50), "knn")
    assert comparison.caption(comparison.chosen) == ""


def test_two_columns_of_two_need_no_caveat(study):
    assert study(Generated(rows=50)).caption() == ""


def test_the_best_pair_is_found_even_when_neither_column_helps_alone(study):
    frame = Generated("xor", rows=300, noise_columns=6).frame(0)
    frame = frame[[*frame.columns[2:-1], "x1", "x2", "class"]]
    assert study(frame, view=FeatureView("all")).pictures.plot_data.plane.titles == ("x1", "x2")


def asked_at(comparison, x, y):
    return comparison.pictures.plot_data.plane.rows(np.array([[x, y]], dtype=float)).iloc[0].to_dict()


def test_a_slice_holds_the_other_columns_at_their_typical_training_values(study, mixed):
    comparison = study(mixed, view=FeatureView("all", ("b", "a")))
    median = mixed["c"][comparison.problem.split.train].median()
    assert asked_at(comparison, 1, 2) == {"colour": "blue", "note": "", "a": 2, "b": 1, "c": median}


def test_a_slice_passes_through_a_row_and_holds_what_the_user_typed(study, mixed):
    row = int(study(mixed).problem.split.scored[0])
    comparison = study(mixed, view=FeatureView("all", ("b", "a"), row=row, held=(("c", 7.0), ("gone", 1.0))))
    assert asked_at(comparison, 1, 2) == mixed.drop(columns="y").loc[row].to_dict() | {"a": 2, "b": 1, "c": 7}
    assert f"through row {row + 1}." in comparison.caption()
    assert [(held.name, held.value) for held in choices(comparison).held] == [
        ("c", 7),
        ("colour", mixed["colour"][row]),
        ("note", mixed["note"][row]),
    ]


def test_a_slice_does_not_pass_through_a_sealed_row(study, mixed):
    typical = study(mixed, view=FeatureView("all", ("b", "a")))
    sealed = study(mixed, view=FeatureView("all", ("b", "a"), row=int(typical.problem.split.test[0])))
    assert asked_at(sealed, 1, 2) == asked_at(typical, 1, 2)
    assert choices(sealed).row is None


@pytest.mark.parametrize("changes", [{"kind": "globe"}, {"axes": ["a"]}, {"row": "first"}, {"held": [["a", None]]}])
def test_a_malformed_change_of_view_is_refused(changes):
    with pytest.raises(InputError, match="does not fit"):
        viewing(Experiment(), changes)


def test_the_pca_view_is_plain_pca_of_the_scaled_training_rows(study):
    comparison = study(Builtin("wine"), view=FeatureView("pca"))
    rows = comparison.problem.split.train
    by_hand = PCA(2).fit_transform(StandardScaler().fit_transform(comparison.problem.rows(rows)))
    assert comparison.pictures.plot_data.plane.at(rows) == pytest.approx(by_hand)
    assert "PCA projection of 13 columns" in comparison.caption()


def test_a_large_table_is_drawn_as_a_labelled_sample_with_all_of_the_rare_class(study):
    comparison = study(Generated("blobs", rows=20_000, balance=0.005))
    plot_data, y = comparison.pictures.plot_data, comparison.problem.dataset.y
    assert (y[plot_data.drawn_train].sum(), y[plot_data.drawn_scored].sum()) == (60, 20)
    assert f"a sample of {len(plot_data.drawn_scored):,} of 4,000 rows" in comparison.caption()


def test_a_wild_value_and_gaps_are_counted_and_do_not_squeeze_the_picture(study, clouds):
    frame = clouds({"a": 150, "b": 150})
    rows = study(frame).problem.split.train
    frame.loc[rows[0], "x1"], frame.loc[rows[1:3], "x2"] = 1e9, np.nan
    plot_data = study(frame).pictures.plot_data
    assert plot_data.plane.bounds[0][1] < 20
    assert "lack of a value: 2 rows" in plot_data.plane.caption
    assert "Too far out to draw: 1 row" in plot_data.plane.caption


@pytest.mark.parametrize(
    ("columns", "view", "message"),
    [
        (["a", "b", "note"], FeatureView("all", ("a", "note")), "'note' is not a numeric or category feature"),
        (["a", "b", "c"], FeatureView("all", ("a", "b"), held=(("c", "high"),)), "cannot hold 'c' at 'high'"),
        (["a", "b"], FeatureView(axes=("a", "A")), "Both axes are 'a'"),
        (["a", "note"], FeatureView("pair"), "not two columns"),
        (["a"], FeatureView("pca"), "PCA finds fewer than two directions"),
    ],
)
def test_a_view_that_cannot_be_drawn_is_refused(study, mixed, columns, view, message):
    with pytest.raises(InputError, match=message):
        study(mixed[[*columns, "y"]], view=view)
