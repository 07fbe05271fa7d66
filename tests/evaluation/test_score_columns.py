"""A column of scores has a direction and a scale of its own."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.deciding import briefing
from boundarylab.core.analyses.deciding.threshold import account
from boundarylab.core.board.payload import board
from boundarylab.core.comparison import results
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.export.predictions import scored_rows
from boundarylab.core.export.saved_model import saved_model
from boundarylab.core.runs.log import RunLog
from boundarylab.core.runs.table import RunTable


@pytest.fixture(scope="module")
def rows():
    """The true chance of an event that befalls most rows, and whether it did."""
    rng = np.random.default_rng(0)
    chance = expit(rng.normal(0.8, 1.5, 3000))
    return chance, rng.random(3000) < chance


def judged(study, frame, column, turned=(), **parts):
    return study(frame, task=TargetSpec(scores=(column,), turned=turned), **parts)


def auc(comparison):
    return comparison.measures(comparison.models[0]).estimates["roc_auc"].value


def test_scores_for_a_common_event_are_read_for_it(study, rows):
    chance, event = rows
    comparison = judged(study, pd.DataFrame({"prob": chance, "y": event.astype(int)}), "prob")
    assert (comparison.positive, comparison.findings) == ("1", [])
    assert auc(comparison) == pytest.approx(roc_auc_score(event, chance))


@pytest.mark.parametrize(
    ("column", "for_event", "labels", "chosen", "positive"),
    [
        ("p_fraud", True, ("fraud", "ok"), None, "fraud"),
        ("p_fraud", True, ("fraud", "ok"), "ok", "ok"),
        ("P(ok)", False, ("fraud", "ok"), None, "fraud"),
        ("prob_not_fraud", False, ("fraud", "ok"), None, "fraud"),
        ("proba_0", False, ("1", "0"), None, "1"),
        ("model_0", True, ("1", "0"), None, "1"),
        ("p_churn", True, ("yes", "no"), "no", "no"),
        ("pCat", True, ("cat", "dog"), None, "cat"),
    ],
)
def test_a_column_that_is_named_for_a_class_is_read_for_it(study, rows, column, for_event, labels, chosen, positive):
    chance, event = rows
    frame = pd.DataFrame({column: chance if for_event else 1 - chance, "churn": np.where(event, *labels)})
    comparison = judged(study, frame, column, decision=Decision(positive=chosen))
    estimates = comparison.measures(comparison.models[0]).estimates
    assert comparison.positive == positive
    assert estimates["roc_auc"].value == pytest.approx(roc_auc_score(event, chance))
    assert estimates["brier"].value == pytest.approx(np.mean((chance - event) ** 2))


def test_scores_that_run_backwards_come_with_the_cause_and_a_turn(study, rows):
    chance, event = rows
    frame = pd.DataFrame({"rating": (600 - 40 * logit(chance)).round(), "y": event.astype(int)})
    comparison = judged(study, frame, "rating")
    (finding,) = comparison.findings
    document = results.document(comparison)
    assert document["findings"][0]["code"] == "backwards"
    assert "runs backwards" in results.text(comparison).splitlines()[1]
    assert "runs backwards" in results.leaderboard(comparison)["notes"][0]

    turned = study(frame, task=finding.fix(comparison.experiment).task)
    model, cut = turned.models[0], turned.cut_off_of(turned.models[0])
    assert auc(turned) == pytest.approx(roc_auc_score(event, -frame["rating"]))
    assert f"the column 'rating' is below {cut:g}." in " ".join(briefing.decision(briefing.Evidence.of(turned, {})))
    assert turned.measures(model).confusion[:, 1].sum() == (frame["rating"] < cut).sum()
    assert scored_rows(turned)["rating"].tolist() == frame["rating"].tolist()
    assert turned.findings[0].fix(turned.experiment) == comparison.experiment


def test_scores_that_say_nothing_are_not_called_backwards(study, rows):
    frame = pd.DataFrame({"noise": np.random.default_rng(1).random(3000), "y": rows[1].astype(int)})
    assert judged(study, frame, "noise").findings == []


def test_only_a_column_of_scores_can_be_turned(study, rows):
    frame = pd.DataFrame({"a": rows[0], "b": rows[0], "y": rows[1].astype(int)})
    with pytest.raises(InputError, match="'b' is not judged as a column of scores"):
        judged(study, frame, "a", turned=("b",))


@pytest.mark.parametrize("miss", [0.25, 1, 4])
def test_a_score_on_its_own_scale_is_cut_on_that_scale_and_keeps_its_name(study, rows, miss):
    chance, event = rows
    frame = pd.DataFrame({"points": (600 + 40 * logit(chance)).round(), "y": np.where(event, "yes", "no")})
    comparison = judged(study, frame, "points", decision=Decision(miss=miss))
    model = comparison.models[0]
    cut = comparison.threshold_of(model)
    assert cut == pytest.approx(600 + 40 * logit(1 / (1 + miss)), abs=6)
    assert comparison.flagging(model) == f"above {cut:g}"
    assert "saves nothing" not in " ".join(account(comparison, model))
    assert list(scored_rows(comparison)) == ["row", "true class", "points", "points: predicted"]
    manifest = board(comparison).manifest
    assert manifest["threshold"] == manifest["costThreshold"] == cut
    assert cut in manifest["stops"] and min(manifest["stops"]) == frame["points"].min()


def test_beside_a_model_a_raw_score_has_its_own_cut_off_and_the_model_keeps_t_star(study, rows):
    chance, event = rows
    frame = pd.DataFrame({"x": chance, "points": 600 + 40 * logit(chance), "y": event.astype(int)})
    comparison = study(frame, "logistic", task=TargetSpec(scores=("points",), challengers=True))
    assert [comparison.threshold_of(model) for model in comparison.models] == [0.5, pytest.approx(600, abs=6)]


@pytest.mark.parametrize(("typed", "for_model", "for_points"), [(650, 0.5, 650), (0.3, 0.3, 600), (-3, 0.5, 600)])
def test_a_threshold_holds_only_for_the_scores_on_whose_scale_it_lies(study, rows, typed, for_model, for_points):
    chance, event = rows
    frame = pd.DataFrame({"x": chance, "points": 600 + 40 * logit(chance), "y": event.astype(int)})
    task = TargetSpec(scores=("points",), challengers=True)
    comparison = study(frame, "logistic", task=task, decision=Decision(threshold=typed))
    model, points = comparison.models
    assert comparison.threshold_of(points) == pytest.approx(for_points, abs=6)
    assert comparison.threshold_of(model) == saved_model(comparison, model).threshold == for_model
    assert comparison.scorer.threshold == for_model  # which searches and triage use


def test_the_table_of_runs_cuts_a_raw_score_where_the_board_does(study, rows):
    chance, event = rows
    frame = pd.DataFrame({"points": 600 + 40 * logit(chance), "y": event.astype(int)})
    comparison = judged(study, frame, "points")
    (row,) = RunTable(RunLog(), comparison, "", ()).rows()
    flagged = frame["points"] > comparison.threshold_of(comparison.models[0])
    assert row.figures["accuracy"] == pytest.approx((flagged == event).mean())
