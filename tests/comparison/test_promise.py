"""What is said of a minimum precision or recall follows from what the rows have shown."""

import numpy as np
import pytest

import boundarylab.core as bl
from boundarylab.core import wording
from boundarylab.core.board.threshold_table import threshold_table
from boundarylab.core.comparison import results
from boundarylab.core.comparison.promise import promise_of
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.export.saved_model import saved_model

RECALL = Decision(rule="recall", level=0.9)


@pytest.fixture(scope="module")
def table(clouds):
    return clouds({"no": 400, "yes": 200}, spread=1.3)


def test_a_promise_is_stated_with_its_price_and_the_saved_model_keeps_its_threshold(study, table):
    board = study(table, "logistic", decision=RECALL)
    plain = study(table, "logistic", decision=Decision(rule="recall", level=0.9, confidence=0))
    (promised,), (unsure,) = (results.document(each)["models"] for each in (board, plain))
    promise = promised["promise"]
    assert promise["holds"] and not unsure["promise"]["holds"]
    assert promise["without_margin"]["threshold"] == unsure["threshold"] > promised["threshold"]
    assert saved_model(board, board.chosen).threshold == promised["threshold"]
    text = results.text(board)
    assert "a recall of at least 0.9, with 90% confidence" in text
    before, after = (wording.number(promise[way]["precision"]) for way in ("without_margin", "with_margin"))
    assert f"precision from {before} to {after}" in text


def test_too_few_rows_leave_a_working_board_that_says_how_many_would_do(study, clouds):
    board = study(clouds({"no": 89, "yes": 11}), "logistic", decision=RECALL, split=Splitting("cv", test=0))
    promise = promise_of(board, board.chosen)
    assert not promise.holds and promise.rows_needed == 200  # for 22 positives
    assert "About 200 rows with 22 positives would do" in threshold_table(board, board.chosen)["notes"][0]


def test_a_shared_threshold_is_promised_only_for_the_chosen_model(study, table):
    board = study(table, "logistic", "knn", decision=Decision(rule="recall", shared=True), chosen=1)
    assert [promise_of(board, model).standing for model in board.models] == ["borrowed", "promised"]


def test_nothing_is_promised_about_later_rows(study, table):
    dated, task = table.assign(day=np.arange(len(table))), TargetSpec("y", ("x1", "x2"))
    board = study(dated, "logistic", task=task, decision=RECALL, split=Splitting("holdout", date="day"))
    promise = promise_of(board, board.chosen)
    assert not promise.holds and "Nothing can be promised about later rows" in promise.claim


def test_a_promise_is_withdrawn_where_the_scored_rows_clearly_deny_it(study, table):
    board = study(table, "logistic", test=table.assign(x1=table["x1"] + 3), decision=RECALL)
    promise = promise_of(board, board.chosen)
    assert promise.margin.shown and promise.standing == "refuted" and "the test-file rows give" in promise.claim


def test_the_visits_of_a_few_patients_are_too_few(study, clouds):
    patients = clouds({"no": 40, "yes": 15}).assign(patient=np.arange(55))
    visits = patients.loc[patients.index.repeat(10)].reset_index(drop=True)
    visits["x1"] += np.random.default_rng(0).normal(0, 0.3, len(visits))
    task, split = TargetSpec("y", ("x1", "x2")), Splitting("holdout", group="patient")
    board = study(visits, "logistic", task=task, decision=RECALL, split=split)
    promise = promise_of(board, board.chosen)
    assert promise.standing == "too_few_rows" and promise.margin.positives > 22


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"confidence": 0.9}, "`confidence` has no effect unless `rule` is precision or recall"),
        ({"rule": "f1", "confidence": 0.9}, "`confidence` has no effect"),
        ({"rule": "recall", "confidence": 90}, "confidence cannot be 90"),
        ({"rule": "recall", "confidence": 1}, "confidence cannot be 1"),
    ],
)
def test_a_confidence_that_cannot_be_used_is_refused(table, options, message):
    with pytest.raises(bl.InputError, match=message):
        bl.compare(table, "y", ["logistic"], **options)
