"""A repeated cross-validation gives the means of its repeats, and never counts a row twice."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.metrics import accuracy_score, brier_score_loss, confusion_matrix, recall_score, roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold, cross_val_predict

import boundarylab.core as bl
from boundarylab.core.board.repeats import card_numbers
from boundarylab.core.comparison.caveats import caveats
from boundarylab.core.comparison.paired_tests import paired_tests
from boundarylab.core.comparison.preface import preface_of
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runs.log import RunLog
from boundarylab.core.runs.table import RunTable

REPEATS = 4
ONCE = Splitting("cv", test=0)
OFTEN = replace(ONCE, repeats=REPEATS)


@pytest.fixture(scope="module")
def table(clouds):
    return clouds({"no": 100, "yes": 50}, spread=1.6)


@pytest.fixture(scope="module")
def repeated(study, table):
    return study(table, "tree", "knn", split=OFTEN, seed=3)


@pytest.fixture(scope="module")
def by_scikit_learn(repeated, table):
    """The tree's probabilities of 'yes' in each repeat."""
    features, y = table[["x1", "x2"]], table["y"] == "yes"
    folds = list(RepeatedStratifiedKFold(n_splits=5, n_repeats=REPEATS, random_state=3).split(features, y))
    tree = clone(repeated.models[0].fit.result().trained.estimator)
    return [
        cross_val_predict(tree, features, y, cv=folds[at : at + 5], method="predict_proba")[:, 1]
        for at in range(0, len(folds), 5)
    ]


def test_the_metrics_are_the_means_of_scikit_learns_and_not_those_of_a_blend(repeated, by_scikit_learn):
    truth, measures = repeated.truth, repeated.measures(repeated.models[0])
    expected = {
        "roc_auc": [roc_auc_score(truth, score) for score in by_scikit_learn],
        "brier": [brier_score_loss(truth, score) for score in by_scikit_learn],
        "accuracy": [accuracy_score(truth, score > 0.5) for score in by_scikit_learn],
    }
    for name, values in expected.items():
        assert np.ptp(values) > 0 and measures.estimates[name].value == pytest.approx(np.mean(values))
    assert roc_auc_score(truth, np.mean(by_scikit_learn, axis=0)) > measures.estimates["roc_auc"].value + 0.01
    assert measures.confusion.tolist() == confusion_matrix(truth, by_scikit_learn[0] > 0.5).tolist()
    assert "5-fold cross-validation, repeated 4 times, on 150 rows" in str(preface_of(repeated).question)


def test_the_card_and_the_runs_hold_the_same_means(repeated, by_scikit_learn):
    tree = repeated.models[0]
    card = card_numbers(repeated, tree)
    for at, recall in list(zip(card["stops"], card["metrics"]["recall"]["value"], strict=True))[::20]:
        assert recall == pytest.approx(np.mean([recall_score(repeated.truth, s > at) for s in by_scikit_learn]))
    estimates = repeated.measures(tree).estimates
    assert card["metrics"]["roc_auc"]["value"] == [pytest.approx(estimates["roc_auc"].value)]
    (row,) = (row for row in RunTable(RunLog(), repeated, "", ()).rows() if row.run.slot == tree.slot)
    assert row.figures == pytest.approx({name: estimates[name].value for name in row.figures})


def test_no_interval_shrinks_as_if_the_repeats_were_new_rows(study, table, repeated):
    def widths(board):
        estimates = board.measures(board.models[1]).estimates
        alone = [estimates[name].interval for name in ("roc_auc", "accuracy", "recall", "cost", "brier")]
        paired = [test.interval for test in paired_tests(board) if test.metric in ("roc_auc", "accuracy", "brier")]
        return np.ptp([*alone, *paired], axis=1)

    assert widths(repeated) == pytest.approx(widths(study(table, "tree", "knn", split=ONCE, seed=3)), rel=0.2)


def test_a_paired_test_is_of_the_difference_in_the_leaderboard(repeated):
    tree, knn = (repeated.measures(model).estimates for model in repeated.models)
    for test in paired_tests(repeated):
        assert test.difference == pytest.approx(tree[test.metric].value - knn[test.metric].value)


@pytest.mark.parametrize("decision", [Decision(rule="recall"), Decision(rule="budget"), Decision(review_cost=0.3)])
def test_each_repeat_is_judged_at_its_own_cut_offs(study, table, decision):
    board = study(table, "logistic", split=replace(ONCE, repeats=2), decision=decision)
    model, score = board.chosen, board.chosen.fit.result().repeats[0].scores[:, 1]
    card, measures = card_numbers(board, model), board.measures(model)
    at = -1 if decision.review_cost else np.searchsorted(card["stops"], card["threshold"])
    assert card["metrics"]["cost"]["value"][at] == pytest.approx(measures.estimates["cost"].value)
    assert measures.counts.sum() == len(table)
    _, (second, run) = board.each_repeat(model)
    if decision.rule == "budget":
        assert second.measures(run).confusion[:, 1].sum() == 15
    elif decision.rule:
        by_fold, folds = run.choice.result().by_fold, board.problem.split.further_folds[0]
        assert by_fold != model.choice.result().by_fold
        flagged = sum((score[held] > cut).sum() for (_, held), cut in zip(folds, by_fold, strict=True))
        assert second.measures(run).confusion[:, 1].sum() == flagged


def test_every_repeat_keeps_groups_together_and_the_test_sealed(study, table):
    beds, task = table.assign(bed=np.arange(len(table)) % 30), TargetSpec("y", ("x1", "x2"))
    split = study(beds, task=task, split=Splitting("cv", group="bed", repeats=3)).problem.split
    assert len({folds[0][1].tobytes() for folds in (split.folds, *split.further_folds)}) == 3
    for folds in split.further_folds:
        assert sorted(np.concatenate([held for _, held in folds])) == split.scored.tolist()
        assert not any(np.intersect1d(fit % 30, [*held % 30, *split.test % 30]).size for fit, held in folds)


def test_folds_in_the_order_of_a_date_say_that_they_are_not_repeated(study, table):
    dated, task = table.assign(day=np.arange(len(table))), TargetSpec("y", ("x1", "x2"))
    board = study(dated, task=task, split=Splitting("cv", date="day", repeats=3))
    assert board.problem.split.repeats == 1 and "not repeated" in " ".join(caveats(board))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"evaluate": "holdout"}, "Set `evaluate` to cv"),
        ({"validation_share": 0.3}, "Set `evaluate` to cv"),
        ({"date": "x1"}, "only one order"),
        ({"scores": ["x1"], "models": None}, "no model is fitted here"),
        ({"repeats": 21}, "from 1 to 20"),
        ({"repeats": 0}, "from 1 to 20"),
    ],
)
def test_repeats_that_cannot_be_made_are_refused(table, options, message):
    with pytest.raises(bl.InputError, match=message):
        bl.compare(table, "y", **{"models": ["logistic"], "repeats": 3} | options)
