"""What is explained about a table of many columns, where columns are screened and folds are merged."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.inspection import permutation_importance

from boundarylab.core.analyses.explaining import report, words
from boundarylab.core.analyses.explaining.doubts import doubted_rows
from boundarylab.core.analyses.explaining.importance import importances, start_importances
from boundarylab.core.analyses.explaining.out_of_fold import in_two_folds, start_out_of_fold, start_scores_to_search
from boundarylab.core.analyses.explaining.screening import movements
from boundarylab.core.data.splits import Splitting
from boundarylab.core.fitting.training import Trained
from boundarylab.core.runtime.jobs import JobCache


def noise(rows, columns):
    rng = np.random.default_rng(0)
    return pd.DataFrame(rng.normal(size=(rows, columns)).round(2)).add_prefix("x"), rng


def weighed(comparison):
    return importances(start_importances(comparison, comparison.chosen, JobCache()))


class Rule:
    """Stands for a fitted model whose log-odds are known."""

    def __init__(self, odds):
        self.odds = odds

    def probabilities(self, rows):
        chance = expit(np.asarray(self.odds(rows), float))
        return np.column_stack([1 - chance, chance])


def test_screening_sees_a_weak_column_a_pair_a_rare_flag_a_tail_and_gaps_and_nothing_else():
    frame, rng = noise(1000, 150)
    frame = frame.assign(flag=np.where(np.arange(1000) % 250 == 7, "on", "off"), same=1.0)
    frame["gappy"] = np.where(rng.random(1000) < 0.01, np.nan, rng.normal(size=1000))
    top = frame["x9"].nlargest(3).min()
    model = Rule(lambda r: 0.02 * r.x3 + r.x70 * r.x149 + 3 * (r.flag == "on") + (r.x9 >= top) + r.gappy.isna())
    moved = movements(model, frame, list(frame), seed=0)
    assert set(moved.index[moved > 0]) == {"x3", "x70", "x149", "flag", "x9", "gappy"}
    assert moved["flag"] < moved["x70"] / 10  # it moves few rows, however far


def test_columns_that_say_nothing_alone_are_found_among_many(study):
    frame, rng = noise(2000, 250)
    odds = np.sign(frame["x5"]) * (2 + 2 * frame["x120"] + 2 * frame["x249"])  # the two act one way, or the other
    frame = frame.copy().assign(y=(rng.random(2000) < expit(odds)).astype(int))
    found = weighed(study(frame, "tree:max_depth=4"))
    assert set(found.index[:3]) == {"x5", "x120", "x249"} and (found["low"][:3] > 0.02).all()
    assert found["importance"][3:].abs().max() < 0.02


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["holdout", "cv"])
def test_a_weak_column_is_found_and_noise_is_not(study, mode):
    frame, rng = noise(3000, 120)
    y = rng.random(3000) < expit(1.5 * frame["x100"] + 0.4 * frame["x7"])
    comparison = study(frame.copy().assign(y=y.astype(int)), "logistic", split=Splitting(mode))
    found = weighed(comparison)
    assert list(found.index[:2]) == ["x100", "x7"] and found["importance"][2:].max() < 0.01
    if mode == "holdout":
        problem, model = comparison.problem, comparison.chosen.fit.result().trained.estimator
        rows = problem.rows(problem.split.scored)
        theirs = permutation_importance(model, rows, comparison.truth, scoring="roc_auc", n_repeats=2, random_state=0)
        expected = pd.Series(theirs.importances_mean, rows.columns)[found.index]
        assert ((found["low"] <= expected) & (expected <= found["high"])).mean() >= 0.9


def test_a_further_column_costs_a_hundred_predictions(study, monkeypatch):
    asked, probabilities = Counter(), Trained.probabilities

    def counted(self, features):
        asked[features.shape[1]] += len(features)
        return probabilities(self, features)

    frame, rng = noise(600, 160)
    y = rng.integers(0, 2, 600)
    boards = [study(frame.iloc[:, :width].copy().assign(y=y), "logistic") for width in (110, 160)]
    monkeypatch.setattr(Trained, "probabilities", counted)
    assert [len(weighed(board)) for board in boards] == [30, 30]
    assert 0 < asked[160] - asked[110] <= 50 * 100


@pytest.mark.slow
def test_a_segment_and_a_wrong_label_are_found_from_two_folds_and_the_text_says_what_was_weighed(study):
    frame, rng = noise(4000, 110)
    flipped = rng.random(4000) < np.where(frame["x50"] > 1, 0.45, 0.01)
    y = (frame["x0"] > 0) != flipped
    comparison = study(frame.copy().assign(y=y.astype(int)), "logistic", "tree:max_depth=1")
    jobs = start_scores_to_search(comparison, comparison.models, comparison.job_cache)
    assert [len(job.result().held_out) for job in jobs] == [5, 2]
    found = report.explain(comparison, [], None)
    assert {each.model for each in found.segments.worst if each.rule.startswith("x50 above")} == {0, 1}
    assert len(found.doubted) > 20 and flipped[found.doubted.index].all()
    assert len(np.intersect1d(found.doubted.index, comparison.problem.split.train))
    text = words.text(found)
    assert "Of 110 columns, each model has figures for the 30" in text and "undefined" not in text.split("Odds")[0]


def test_merging_folds_adds_no_doubted_label_where_every_model_is_slow(study):
    frame, rng = noise(3600, 110)
    y = (frame["x0"] + frame["x1"] + frame["x2"] > 0) != (rng.random(3600) < 0.03)
    comparison = study(frame.copy().assign(y=y.astype(int)), "tree:max_depth=6")
    doubted, in_every_fold = (
        doubted_rows(comparison, comparison.models, start(comparison, comparison.models, comparison.job_cache)).index
        for start in (start_scores_to_search, start_out_of_fold)
    )
    assert doubted.isin(comparison.problem.split.train).any() and doubted.equals(in_every_fold)


@pytest.mark.parametrize("by", ["group", "date"])
def test_merged_folds_score_the_same_rows_with_groups_apart_and_time_in_order(study, by):
    frame, rng = noise(600, 2)
    frame = frame.assign(when=np.arange(600) // 4, y=rng.integers(0, 2, 600))
    problem = study(frame, "logistic", split=Splitting("holdout", **{by: "when"})).problem
    split, when = in_two_folds(problem).split, frame["when"].to_numpy()
    assert len(split.folds) == 2 and np.array_equal(split.held_out, problem.split.held_out)
    for fitted, held in split.folds:
        assert len(fitted) and not set(when[fitted]) & set(when[held])
        assert by == "group" or when[fitted].max() < when[held].min()
