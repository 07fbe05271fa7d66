"""An upload whose validation rows would be too few is cross-validated, unless a way of scoring was chosen."""

import json

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.deciding import over_time
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.painting import Painting
from boundarylab.core.data.sources import Builtin, File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import with_split
from boundarylab.core.experiment.options import Options, with_options
from boundarylab.core.experiment.settings import Experiment


@pytest.mark.parametrize(
    ("counts", "mode"),
    [
        ({"no": 130, "yes": 59}, "cv"),
        ({"no": 900, "yes": 240}, "cv"),  # 48 among the validation rows
        ({"no": 900, "yes": 260}, "holdout"),  # and 52
        ({"no": 6000, "yes": 40}, "cv"),  # a rare class is the point of its table
        ({"a": 400, "b": 400, "c": 60}, "cv"),
        ({"a": 1500, "b": 1500, "stray": 4}, "holdout"),
        ({"no": 3000, "stray": 4}, "holdout"),
        ({"no": 20, "yes": 4}, "cv"),
    ],
)
def test_the_default_follows_the_validation_rows_of_the_classes_that_matter(study, clouds, counts, mode):
    assert study(clouds(counts), split=Splitting()).problem.split.mode == mode


@pytest.mark.parametrize("how", [{}, {"group": "ward"}, {"test": 0.35}, {"folds": 3}], ids=str)
def test_every_unsealed_row_is_scored_and_the_seal_is_that_of_validation_rows(study, clouds, how):
    frame = clouds({"no": 130, "yes": 59})
    frame.insert(0, "ward", np.arange(189) % 23)
    default, chosen = (study(frame, split=Splitting(mode, **how)).problem.split for mode in (None, "holdout"))
    assert (default.mode, chosen.mode) == ("cv", "holdout")
    assert default.test.tolist() == chosen.test.tolist() != []
    assert sorted([*default.scored, *default.test]) == list(range(189))


@pytest.mark.parametrize("source", [Generated(rows=100), Builtin("iris")], ids=["generated", "bundled"])
def test_data_that_lessons_use_keeps_its_validation_rows(study, source):
    assert study(source, split=Splitting()).problem.split.mode == "holdout"


def test_a_table_that_folds_would_fail_on_keeps_its_validation_rows(study, clouds):
    frame = clouds({"no": 40, "yes": 6}).sort_values("y", ignore_index=True)
    frame.insert(0, "ward", [*np.arange(40) % 8, *[8] * 6])  # the fold that holds out ward 8 has one class to fit
    comparison = study(frame, "logistic", split=Splitting(group="ward"))
    assert (comparison.problem.split.mode, comparison.chosen.error) == ("holdout", None)


def test_a_share_of_validation_rows_asks_for_them():
    assert with_options(Experiment(), Options(validation_share=0.3), str).split.mode == "holdout"
    assert with_split(Experiment(), validation=0.3).split.mode == "holdout"
    assert with_options(Experiment(), Options(validation_share=0.3, evaluate="cv"), str).split.mode == "cv"
    assert with_options(Experiment(), Options(test_share=0.3, folds=4), str).split.mode is None


def test_a_stored_experiment_that_named_no_way_meant_validation_rows(clouds):
    file = File("few.csv", clouds({"no": 30, "yes": 20}).to_csv(index=False).encode())
    written = stored.to_file(Experiment(Upload(file.name, file.digest)), {file.digest: file})
    assert stored.from_file(written)[0].split.mode is None
    old = json.loads(written) | {"version": 2}
    del old["experiment"]["split"]["mode"]
    assert stored.from_file(json.dumps(old).encode())[0].split.mode == "holdout"


def test_points_painted_on_a_small_upload_are_scored_out_of_fold(study, clouds):
    frame = clouds({"no": 30, "yes": 20})
    painting = Painting(tuple((0.1 * turn, 1.0, "yes", turn) for turn in range(7)))
    comparison = study(frame, "logistic", split=Splitting(), painting=painting)
    split = comparison.problem.split
    assert (split.mode, len(split.scored), comparison.measures(comparison.chosen).confusion.sum()) == ("cv", 47, 47)
    assert not any(np.intersect1d(fit, held).size for fit, held in split.folds)


def test_folds_in_time_order_still_say_how_the_latest_rows_differ(study, clouds):
    frame = clouds({"no": 250, "yes": 150}, columns=3)
    frame.insert(0, "day", pd.date_range("2020-01-01", periods=400))
    comparison = study(frame.assign(x3=frame["x3"] + np.arange(400) / 40), "logistic", split=Splitting(date="day"))
    assert comparison.problem.split.mode == "cv"
    assert [shift.column for shift in comparison.prepared.shifts.found] == ["x3"]
    scored = over_time.Scored.of(comparison, comparison.chosen, None)
    assert scored.rows[scored.later].min() > scored.rows[~scored.later].max()
    assert "on the latest rows" in over_time.share_sentences(comparison, scored)[0]


def test_a_picture_that_is_the_model_itself_is_not_blamed_for_the_folds_differences(study, clouds):
    comparison = study(clouds({"no": 60, "yes": 60}, spread=2), "knn:n_neighbors=1", split=Splitting())
    assert comparison.agreement(comparison.chosen) > 0.95
