"""Under cross-validation, a threshold rule is judged by nested folds, and every part of the product counts alike."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score

import boundarylab.core as bl
from boundarylab.core.analyses.deciding.threshold import advice_for, advice_sentence
from boundarylab.core.analyses.explaining import report, words
from boundarylab.core.analyses.explaining.groups import grouping
from boundarylab.core.analyses.tuning.variants import variants
from boundarylab.core.board.threshold_table import drawn_answers, slider_stops, threshold_table
from boundarylab.core.comparison.caveats import caveats
from boundarylab.core.comparison.paired_tests import answers_of
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.evaluation.sweep import RowCosts
from boundarylab.core.evaluation.thresholds import nearest_threshold
from boundarylab.core.experiment.settings import FeatureView
from boundarylab.core.export.saved_model import saved_model
from boundarylab.core.fitting.nesting import inner_folds, inner_scores

UNDRAWN = FeatureView("scores")


@pytest.fixture(scope="module")
def table(clouds):
    frame = clouds({"no": 90, "yes": 45}, spread=1.8)
    return frame.assign(ward=np.random.default_rng(1).choice(["a", "b"], len(frame)))[["x1", "x2", "ward", "y"]]


@pytest.fixture(scope="module")
def ruled(study, table):
    return study(table, "logistic", split=Splitting(), decision=Decision(rule="f1"))


def counted_by_hand(comparison):
    """The matrix of each fold's rows at that fold's threshold."""
    split, model = comparison.problem.split, comparison.chosen
    score, flagged = pd.Series(model.fit.result().scores[:, 1], split.scored), []
    for (_, held), threshold in zip(split.folds, model.choice.result().by_fold, strict=True):
        flagged.append(score[held] > threshold)
    return confusion_matrix(comparison.truth, pd.concat(flagged).sort_index())


@pytest.mark.slow
def test_the_nested_figure_does_not_flatter_where_the_plain_one_does(study):
    """A weak score is judged by Youden's J on 64 rows, and then on the endless rows that its normal curves give."""
    rng, gaps = np.random.default_rng(0), []
    for _ in range(60):
        y = np.arange(80) % 2
        frame = pd.DataFrame({"risk": norm.cdf(rng.normal(0.5 * y)), "x1": rng.normal(size=80), "y": y})
        task = TargetSpec("y", scores=("risk",), challengers=True)
        board = study(frame, task=task, view=UNDRAWN, split=Splitting(checked=False), decision=Decision(rule="youden"))
        column, truth = board.chosen, board.truth
        at, score = board.threshold_of(column), column.fit.result().scores[:, 1]
        fresh = norm.cdf(norm.ppf(at)) - norm.cdf(norm.ppf(at) - 0.5)
        shown = (answers_of(board, column).predicted == 1, score > at)
        gaps.append([flagged[truth].mean() - flagged[~truth].mean() - fresh for flagged in shown])
    nested, plain = np.mean(gaps, axis=0)
    assert abs(nested) < 0.04 and plain > 0.1


@pytest.mark.slow
def test_nor_does_it_flatter_a_fitted_model(study):
    """No column says anything, so on fresh rows any threshold has a Youden's J of 0."""
    rng, found = np.random.default_rng(0), []
    for _ in range(25):
        frame = pd.DataFrame(rng.normal(size=(80, 2)), columns=["x1", "x2"]).assign(y=np.arange(80) % 2)
        board = study(frame, "logistic", view=UNDRAWN, split=Splitting(), decision=Decision(rule="youden"))
        model, truth = board.chosen, board.truth
        shown = (answers_of(board, model).predicted == 1, model.fit.result().scores[:, 1] > board.threshold_of(model))
        found.append([flagged[truth].mean() - flagged[~truth].mean() for flagged in shown])
    nested, plain = np.mean(found, axis=0)
    assert abs(nested) < 0.05 < plain


@pytest.mark.parametrize("how", [{}, {"folds": 2}, {"folds": 8}, {"group": "bed"}, {"date": "day"}], ids=str)
def test_no_row_of_a_fold_has_a_part_in_its_threshold(study, table, how):
    frame = table.assign(bed=np.arange(len(table)) % 30, day=np.arange(len(table)))
    board = study(
        frame, "logistic", task=TargetSpec("y", ("x1", "x2")), split=Splitting(**how), decision=Decision(rule="f1")
    )
    problem = board.problem
    assert len(board.chosen.choice.result().by_fold) == len(problem.split.folds) > 1
    for (_, held), folds in zip(problem.split.folds, inner_folds(problem), strict=True):
        assert folds
        for fit, scored in folds:
            assert not np.intersect1d(held, [*fit, *scored]).size and not np.intersect1d(fit, scored).size
            assert "group" not in how or not np.intersect1d(fit % 30, scored % 30).size
            assert "date" not in how or (fit.max() < scored.min() and scored.max() < held.min())


def test_each_threshold_is_the_best_on_the_scores_that_it_may_see(ruled):
    problem, model = ruled.problem, ruled.chosen
    choice, y = model.choice.result(), problem.dataset.y
    seen = [(y[each.rows], each.scores[:, 1]) for each in inner_scores(problem, model.spec)]
    seen.append((ruled.truth, model.fit.result().scores[:, 1]))
    for (truth, score), threshold in zip(seen, [*choice.by_fold, choice.threshold], strict=True):
        assert f1_score(truth, score > threshold) == pytest.approx(max(f1_score(truth, score >= at) for at in score))
    assert saved_model(ruled, model).threshold == choice.threshold


def test_the_card_has_the_nested_counts_at_the_rule_and_plain_ones_at_every_stop_of_the_slider(ruled):
    model, expected = ruled.chosen, counted_by_hand(ruled)
    card, score = threshold_table(ruled, model), model.fit.result().scores[:, 1]
    matrices = dict(zip(card["stops"], card["confusion"].reshape(-1, 2, 2).tolist(), strict=True))
    assert matrices[card["threshold"]] == expected.tolist() == ruled.measures(model).confusion.tolist()
    assert confusion_matrix(ruled.truth, score > ruled.threshold_of(model)).tolist() != expected.tolist()
    assert 0 < card["threshold"] - ruled.threshold_of(model) < 1e-12  # so that no stop of the slider can be the rule's
    for at in slider_stops(ruled)[::9]:
        assert matrices[at] == confusion_matrix(ruled.truth, score > at).tolist()
    marked = drawn_answers(ruled, model, None)["ownAnswers"] == 1
    assert marked.sum() == expected[:, 1].sum()
    assert any("picked without its rows" in warning for warning in caveats(ruled))
    assert "picked without its rows" in advice_sentence(ruled, advice_for(ruled, model, ruled.job_cache).result())


def test_the_groups_of_a_breakdown_add_up_to_the_nested_matrix(ruled):
    explained, expected = report.explain(ruled, [grouping(ruled, ("ward",))], position=None), counted_by_hand(ruled)
    table = report.group_table(explained.breakdowns[0])
    assert (table["flagged"] * table["rows"]).sum() == pytest.approx(expected[:, 1].sum())
    (model,) = words.document(explained)["models"]
    assert np.sum([group["confusion"] for group in model["groups"]], axis=0).tolist() == expected.tolist()


def test_each_variant_is_judged_by_nested_folds_of_its_own(ruled):
    board = variants(ruled, ruled.chosen, "rebalance")
    plain, weighted = (run.choice.result().by_fold for run in board.runs[:2])
    assert plain == ruled.chosen.choice.result().by_fold and np.mean(weighted) > np.mean(plain)


def test_a_fold_that_cannot_reach_the_level_takes_the_threshold_that_comes_nearest():
    truth, score = np.array([0, 0, 0, 1, 1, 0]) == 1, np.array([0.1, 0.2, 0.3, 0.5, 0.6, 0.7])
    assert nearest_threshold("precision", 0.9, truth, score, row_costs=RowCosts.of(truth, 1, 1)) == 0.4  # 2 of 3


def test_a_callers_own_models_take_a_rule_too(table):
    frame = table.drop(columns="ward")
    fitted = FrozenEstimator(LogisticRegression().fit(frame[["x1", "x2"]], frame["y"]))
    found = bl.compare(
        frame, "y", {"fresh": LogisticRegression(), "fitted": fitted}, rule="recall", level=0.8
    ).to_dict()
    assert "108 out-of-fold rows" in found["scored_on"]
    for model in found["models"]:
        assert model["error"] is None and 0.65 < model["metrics"]["recall"] < 0.95
