import numpy as np
import pandas as pd
import pytest

from boundarylab.core import InputError
from boundarylab.core.data.sampling import stratified_sample
from boundarylab.core.data.splits import Splitting


def parts(split):
    return split.train, split.scored, split.test


def test_the_default_split_is_60_20_20_in_every_class(study, clouds):
    problem = study(clouds({"a": 150, "b": 40, "c": 10})).problem
    counts = [np.bincount(problem.dataset.y[rows]).tolist() for rows in parts(problem.split)]
    assert counts == [[90, 24, 6], [30, 8, 2], [30, 8, 2]]
    assert sorted(np.concatenate(parts(problem.split))) == list(range(200))


def test_the_shares_can_be_changed_and_the_test_rows_given_up(study, clouds):
    split = study(clouds({"a": 60, "b": 40}), split=Splitting("holdout", validation=0.3, test=0)).problem.split
    assert [len(rows) for rows in parts(split)] == [70, 30, 0]


def test_a_class_of_three_rows_reaches_every_part(study, clouds):
    problem = study(clouds({"a": 100, "b": 3})).problem
    assert [problem.dataset.y[rows].sum() for rows in parts(problem.split)] == [1, 1, 1]


def test_the_seed_decides_the_split(study, clouds):
    frame = clouds({"a": 50, "b": 50})
    first, again, other = (study(frame, seed=seed).problem.split.scored.tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_the_same_rows_stay_sealed_however_the_others_are_used(study, clouds):
    frame = clouds({"a": 70, "b": 30})
    ways = (Splitting(), Splitting("cv"), Splitting(validation=0.4))
    assert len({tuple(study(frame, split=how).problem.split.test) for how in ways}) == 1


def test_cross_validation_scores_each_unsealed_row_once(study, clouds):
    problem = study(clouds({"a": 75, "b": 25}), split=Splitting("cv", folds=4)).problem
    split, unsealed = problem.split, sorted(set(range(100)) - set(problem.split.test))
    assert sorted(np.concatenate([held for _, held in split.folds])) == split.scored.tolist() == unsealed
    for fit, held in split.folds:
        assert sorted([*fit, *held]) == unsealed
        assert np.bincount(problem.dataset.y[held]).tolist() == [15, 5]


def test_scoring_on_training_rows_uses_all_and_is_called_optimistic(study, clouds):
    split = study(clouds({"a": 10, "b": 10}), split=Splitting("train")).problem.split
    assert split.train.tolist() == split.scored.tolist() == list(range(20))
    assert "optimistic" in split.description


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_a_group_stays_on_one_side_and_is_no_feature(study, clouds, mode):
    frame = clouds({"a": 120, "b": 60})
    frame.insert(0, "patient", [f"p{row % 30}" for row in range(180)])
    problem = study(frame, split=Splitting(mode, group="Patient")).problem
    split = problem.split
    for one, other in [(split.train, split.test), *split.folds, *[(split.train, split.scored)] * (mode == "holdout")]:
        assert len(one) and len(other)
        assert not set(frame["patient"][one]) & set(frame["patient"][other])
    assert list(problem.dataset.features) == ["x1", "x2"]


@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_with_a_date_only_earlier_rows_fit(study, clouds, mode):
    frame = clouds({"a": 60, "b": 60})
    days = np.random.default_rng(0).integers(0, 40, 120)
    frame.insert(0, "day", pd.Timestamp("2024-01-01") + pd.to_timedelta(days, unit="D"))
    split = study(frame, split=Splitting(mode, date="day")).problem.split
    pairs = [(split.scored, split.test), *split.folds, *[(split.train, split.scored)] * (mode == "holdout")]
    assert len(split.folds) == 5
    for earlier, later in pairs:
        assert days[earlier].max() < days[later].min()


def test_folds_in_date_order_begin_once_two_classes_have_appeared(study, clouds):
    frame = clouds({"a": 30, "b": 30}).assign(day=pd.date_range("2024", periods=60))
    frame["late"] = ["a"] * 25 + [*"ab"] * 17 + ["a"]
    comparison = study(frame.drop(columns="y"), "logistic", split=Splitting("cv", test=0, date="day"))
    assert comparison.problem.split.scored.tolist() == list(range(30, 60))
    assert comparison.runs[0].error is None


def test_duplicate_rows_can_be_kept_on_one_side(study, clouds):
    frame = pd.concat([clouds({"a": 25, "b": 25})] * 3, ignore_index=True)

    def duplicates(how):
        split = study(frame, split=how.changed(mode="holdout")).problem.split
        return frame["x1"][split.scored].isin(frame["x1"][split.train]).sum()

    assert duplicates(Splitting(duplicates_together=False)) > 0 == duplicates(Splitting(duplicates_together=True))


@pytest.mark.parametrize(
    ("column", "how", "message"),
    [
        (["u", "v"] * 10, {"group": "by"}, "'by' has only 2 different values"),
        ([*"uvwx" * 4, None, *"uvw"], {"group": "by"}, "'by' is missing in 1 row"),
        ([*"uvwx" * 5], {"date": "by"}, "neither dates nor numbers"),
        ([*"uvwx" * 5], {"group": "bye"}, "Did you mean 'by'"),
        ([*"uvwx" * 5], {"group": "by", "date": "by"}, "both the group and the date"),
        ([*"uvwx" * 5], {"folds": 1}, "from 2 to 20"),
        ([*"uvwx" * 5], {"mode": "crossval"}, "crossval.*holdout, cv, train"),
    ],
)
def test_a_split_that_cannot_be_made_is_refused(study, clouds, column, how, message):
    frame = clouds({"a": 10, "b": 10})
    frame.insert(0, "by", column)
    with pytest.raises(InputError, match=message):
        study(frame, split=Splitting(**how))


def test_too_few_rows_to_split_are_named(study, clouds):
    with pytest.raises(InputError, match="'a' has 9 rows, 'b' has 2 rows"):
        study(clouds({"a": 9, "b": 2}))


def test_a_sample_keeps_the_shares_and_the_rare_class():
    y = np.repeat([0, 1, 2], [7_990, 2_000, 10])
    sample = stratified_sample(np.arange(10_000), y, 100, seed=0, floor=8)
    assert np.bincount(y[sample]).tolist() == [80, 20, 8]
    assert (np.diff(sample) > 0).all()


def test_a_sample_draws_only_from_the_given_rows():
    y, rows = np.arange(1000) % 2, np.arange(500, 1000)
    assert set(stratified_sample(rows, y, 50, seed=0)) < set(rows)
    assert stratified_sample(rows, y, 500, seed=0).tolist() == rows.tolist()
