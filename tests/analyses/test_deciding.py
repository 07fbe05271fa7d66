"""Costs, thresholds and the sealed test, from an experiment to its figures."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import confusion_matrix, roc_auc_score
from sklearn.neighbors import NearestCentroid
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boundarylab.core import compare
from boundarylab.core.analyses.deciding import sealed, threshold
from boundarylab.core.analyses.explaining.listing import predicted
from boundarylab.core.analyses.tuning import variants
from boundarylab.core.comparison import results
from boundarylab.core.comparison.model_run import DISTORTED
from boundarylab.core.comparison.paired_tests import answers_of, paired_tests, verdict
from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runtime.jobs import JobCache

COLUMNS = ["x1", "x2"]
SIX = pd.DataFrame({"p": [0.1, 0.2, 0.3, 0.6, 0.7, 0.9], "amount": [9, 9, 40, 9, 7, 100], "y": [0, 0, 1, 0, 1, 1]})
GIVEN = TargetSpec("y", scores=("p",))


@pytest.fixture(scope="module")
def frame(clouds):
    return clouds({"no": 220, "yes": 80})


def plain_scores(frame, fit, held):
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(frame.loc[fit, COLUMNS], frame["y"][fit])
    return model.predict_proba(frame.loc[held, COLUMNS])


def figure(comparison, name):
    return comparison.measures(comparison.chosen).estimates[name].value


def test_always_answering_no_is_99_percent_accurate_and_catches_nothing(clouds):
    (model,) = compare(clouds({"no": 495, "yes": 5}), "y", ["baseline"]).to_dict()["models"]
    assert (model["metrics"]["accuracy"], model["metrics"]["recall"]) == (0.99, 0)


def test_the_cost_formula_gives_the_threshold(frame):
    assert compare(frame, "y", ["lda"], cost_fp=5, cost_fn=500).to_dict()["threshold"] == pytest.approx(5 / 505)


@pytest.mark.parametrize(
    ("decision", "total"),
    [
        ({"miss": 5, "threshold": 0.5}, 6),
        ({"miss": 5}, 2),
        ({"miss": 5, "threshold": 0.2}, 1),
        ({"miss": 5, "threshold": 0.3}, 6),
        ({"miss_column": "amount", "threshold": 0.5}, 41),
        ({"miss_column": "amount", "threshold": 0.8}, 47),
        ({"miss": 5, "threshold": 0.5, "prevalence": 0.1}, 6 * (0.1 * 5 / 3 + 0.9 / 3)),
    ],
)
def test_cost_follows_the_hand_calculation(study, decision, total):
    assert 6 * figure(study(SIX, task=GIVEN, decision=Decision("1", **decision)), "cost") == pytest.approx(total)


def test_a_column_of_miss_costs_sets_the_threshold_by_its_mean_over_positives(study):
    assert study(SIX, task=GIVEN, decision=Decision("1", miss_column="amount")).threshold == pytest.approx(1 / (1 + 49))


def test_miss_costs_stay_with_their_rows_when_others_are_dropped(study):
    gapped = pd.concat([pd.DataFrame({"p": [0.5], "amount": [1000], "y": [None]}), SIX], ignore_index=True)
    decision = Decision("1", miss_column="amount", threshold=0.5)
    assert figure(study(gapped, task=GIVEN, decision=decision), "cost") == pytest.approx(41 / 6)


def test_an_expected_share_of_positives_moves_the_threshold_by_bayes_rule(study):
    """Odds of 9 to 1, learnt on even classes, are even odds where one row in ten is positive."""
    comparison = study(SIX, task=GIVEN, decision=Decision("1", prevalence=0.1))
    assert comparison.threshold == pytest.approx(0.9)
    at_a_half = study(SIX, task=GIVEN, decision=Decision("1", prevalence=0.1, threshold=0.5))
    said = threshold.in_counts(answers_of(at_a_half, at_a_half.chosen), comparison.row_costs, "1")
    assert said == "Of 1,000 rows it flags 367, catches 67 of 100 '1', and raises 300 false alarms."
    assert threshold.trivial_costs(comparison.truth, comparison.row_costs) == pytest.approx((0.9, 0.1))


def test_the_counts_in_words_add_up_as_those_in_the_reports_picture_do(study):
    """Of six rows, two are caught, one is missed, one is a false alarm and two are passed."""
    comparison = study(SIX, task=GIVEN, decision=Decision("1", threshold=0.5))
    said = threshold.in_counts(answers_of(comparison, comparison.chosen), comparison.row_costs, "1", rows=10)
    assert said == "Of 10 rows it flags 5, catches 3 of 5 '1', and raises 2 false alarms."
    said = threshold.in_counts(answers_of(comparison, comparison.chosen), comparison.row_costs, "1", rows=3)
    assert said == "Of 3 rows it flags 2, catches 1 of 1 '1', and raises 1 false alarm."


def test_a_cost_matrix_predicts_the_cheapest_class(study, clouds):
    frame, matrix = clouds(dict.fromkeys("abc", 60)), ((0, 1, 1), (9, 0, 4), (1, 2, 0))
    comparison = study(frame, "logistic", decision=Decision(matrix=matrix))
    split = comparison.problem.split
    scores, y = plain_scores(frame, split.train, split.scored), frame["y"][split.scored].map("abc".index)
    said = [min(range(3), key=lambda k: sum(p[j] * matrix[j][k] for j in range(3))) for p in scores]
    assert said != scores.argmax(axis=1).tolist()
    assert comparison.measures(comparison.chosen).confusion.tolist() == confusion_matrix(y, said).tolist()
    assert figure(comparison, "cost") == pytest.approx(np.array(matrix)[y, said].mean())


@pytest.mark.parametrize(("positive", "column"), [("yes", 1), ("no", 0)])
def test_a_rule_picks_from_out_of_fold_training_scores(study, frame, positive, column):
    comparison = study(frame, "logistic", decision=Decision(positive, miss=3, rule="cost"))
    folds = comparison.problem.split.folds
    score = np.concatenate([plain_scores(frame, fit, held)[:, column] for fit, held in folds])
    truth = np.concatenate([frame["y"][held] == positive for _, held in folds])

    def cost(at):
        return (((score > at) != truth) * (1 + 2 * truth)).sum()

    assert cost(comparison.threshold_of(comparison.chosen)) == min(map(cost, [0, *score]))


@pytest.mark.parametrize("rule", ["cost", "f1", "youden", "precision", "recall"])
def test_the_rows_that_judge_a_threshold_have_no_say_in_it(study, frame, rule):
    before = study(frame, "lda", decision=Decision(rule=rule))
    split, spoilt = before.problem.split, frame.copy()
    spoilt.loc[[*split.scored, *split.test], COLUMNS] *= -1
    after = study(spoilt, "lda", decision=Decision(rule=rule))
    assert after.chosen.choice.result() == before.chosen.choice.result()
    assert figure(after, "roc_auc") < 0.5 < figure(before, "roc_auc")


def test_a_shared_threshold_is_the_chosen_models_own(study, frame):
    own, shared = (
        [model["threshold"] for model in results.document(comparison)["models"]]
        for comparison in (
            study(frame, "lda", "knn", decision=Decision(rule="f1", shared=s), chosen=1) for s in (False, True)
        )
    )
    assert own[0] != own[1]
    assert shared == [own[1]] * 2


@pytest.mark.parametrize("rule", [None, "cost"])
def test_the_test_rows_change_nothing_until_they_are_opened(study, frame, rule):
    frame = frame.assign(amount=np.arange(300.0) % 9 + 1)[[*COLUMNS, "amount", "y"]]
    specs, decision = ("svm", "logistic:rebalance=smote"), Decision(rule=rule, miss_column="amount")
    parts = {"decision": decision, "task": TargetSpec("y", tuple(COLUMNS))}
    before, spoilt = study(frame, *specs, **parts), frame.copy()
    spoilt.loc[before.problem.split.test, [*COLUMNS, "amount"]] *= [-1, -1, 50]
    after = study(spoilt, *specs, **parts)
    assert results.document(after) == results.document(before)
    one, other = (
        sealed.sealed_measures(c, c.chosen, JobCache()).result().estimates["roc_auc"].value for c in (before, after)
    )
    assert other < 0.5 < one


def test_the_opened_test_scores_the_model_and_threshold_that_the_board_shows(study, frame, command, tmp_path):
    frame.to_csv(tmp_path / "rows.csv", index=False)
    document = command("compare", tmp_path / "rows.csv", "--model=logistic", "--rule=f1", "--open-test", "--json").json
    split = study(frame, split=Splitting()).problem.split
    score, truth = plain_scores(frame, split.train, split.test)[:, 1], frame["y"][split.test] == "yes"
    assert document["test"]["confusion"] == confusion_matrix(truth, score > document["threshold"]).tolist()
    assert document["test"]["metrics"]["roc_auc"] == pytest.approx(roc_auc_score(truth, score))


@pytest.mark.parametrize("decision", [Decision(), Decision(rule="f1")], ids=["formula", "rule"])
def test_openings_are_counted_and_tuning_afterwards_is_called_out(study, decision):
    first = study(Generated(rows=100), "lda", decision=decision)

    def seal(experiment):
        return sealed.seal_of(run(experiment, {}, JobCache()), {}, JobCache())

    once = sealed.opened(first)
    assert [(own.openings, own.clean) for own in (seal(first.experiment), seal(once))] == [(0, True), (1, True)]
    tuned = once.tuning(0, first.chosen.spec.changed({"shrinkage": 0.5}))
    for changed in (tuned, once.deciding(rule=None, threshold=0.123)):
        assert "no longer clean" in seal(changed).account
    assert "opened 2 times" in seal(sealed.opened(run(tuned, {}, JobCache()))).account
    assert seal(replace(once, seed=1)).openings == 0


def test_rows_that_tie_with_the_threshold_are_passed_in_the_matrix_and_its_lists(study, frame):
    comparison = study(frame, "knn:n_neighbors=2")
    score = comparison.chosen.fit.result().scores[:, 1]
    assert (score == 0.5).sum() > 5
    assert comparison.measures(comparison.chosen).confusion[:, 1].sum() == (score == 1).sum()
    assert predicted(comparison, comparison.chosen).tolist() == (score == 1).tolist()


@pytest.mark.parametrize("method", ["weights", "oversample", "undersample", "smote"])
def test_rebalancing_inflates_scores_with_a_warning_and_calibration_mends_it(study, clouds, method):
    specs = (f"logistic:rebalance={method},calibration={calibration}" for calibration in ("none", "sigmoid"))
    inflated, mended = study(clouds({"no": 950, "yes": 50}, spread=1.5), *specs).runs
    assert (DISTORTED in inflated.notes, DISTORTED in mended.notes) == (True, False)
    assert inflated.fit.result().scores[:, 1].mean() > 0.2
    assert mended.fit.result().scores[:, 1].mean() == pytest.approx(0.05, abs=0.02)


def test_every_kind_of_rebalancing_is_set_side_by_side_with_the_rows_it_moved(study, frame):
    comparison = study(frame, "knn")
    board = variants.variants(comparison, comparison.chosen, "rebalance")
    assert variants.variant_table(board, ["recall"])[" "].tolist() == ["None", "Oversampling", "Undersampling", "SMOTE"]
    assert variants.why_unscored(board.runs[1]).startswith("This model takes no class weights")
    moved = [variants.resampling(board, variant, JobCache()).result() for variant in board.runs[2:]]
    assert [each.text.split()[1:3] for each in moved] == [["added", "84"], ["removed", "84"], ["invented", "84"]]
    assert [len(each.marks[0].points) for each in moved[1:]] == [84, 84]


def test_the_verdict_names_a_winner_only_where_the_rows_show_one(study, frame):
    comparison = study(frame, "baseline", "lda:priors=0.2+0.3+0.5", "logistic", "lda")
    found = paired_tests(comparison)
    for metric in ("roc_auc", "brier"):
        close, clear = verdict(comparison, found, metric).text.split(". ")
        assert close.endswith("are too close to call on 60 rows")
        assert ("Logistic" in close, "LDA 2" in close, "Baseline" in close) == (True, True, False)
        assert clear.endswith("is clearly ahead of Baseline.")


@pytest.mark.parametrize(
    "estimator",
    [
        ExtraTreesClassifier(5, random_state=0),
        HistGradientBoostingClassifier(max_iter=5),
        RidgeClassifier(),
        NearestCentroid(),
    ],
    ids=lambda estimator: type(estimator).__name__,
)
def test_any_estimator_answers_as_it_would_alone(frame, estimator):
    training, test = frame[:200], frame[200:]
    (model,) = compare(training, "y", [estimator], test=test).to_dict()["models"]
    said = estimator.fit(training[COLUMNS], training["y"]).predict(test[COLUMNS])
    assert model["confusion"] == confusion_matrix(test["y"], said).tolist()


def test_scores_outside_0_to_1_are_ranked_but_not_taken_for_probabilities():
    (model,) = compare(SIX.assign(p=100 * SIX["p"]), "y", scores=["p"], positive=1, threshold=50).to_dict()["models"]
    assert (model["metrics"]["roc_auc"], model["confusion"]) == (pytest.approx(8 / 9), [[2, 1], [1, 2]])
    parts = {"miscalibration", "discrimination", "uncertainty", "calibration_slope", "calibration_intercept"}
    assert set(model["undefined"]) == {"brier", "log_loss", "ece", "net_benefit", *parts}


@pytest.mark.parametrize(
    ("decision", "message"),
    [
        ({"miss": 0}, "cost of a miss is 0"),
        ({"false_alarm": -1}, "cost of a false alarm is -1"),
        ({"miss": None}, "cost of a miss is missing"),
        ({"miss": float("nan")}, "cost of a miss is nan"),
        ({"prevalence": 1}, "share of positives cannot be 1"),
        ({"rule": "recall", "level": 90}, "level cannot be 90"),
        ({"rule": "f1", "threshold": 0.3}, "one or the other"),
        ({"rule": "luck"}, "youden"),
        ({"matrix": ((0, 1), (1, 0))}, "has 2 rows, and there are 3 classes"),
        ({"matrix": ((0, 1, 1), (1, 0), (1, 1, 0))}, "must be square"),
        ({"matrix": ((0, 1, 1), (1, 0, -2), (1, 1, 0))}, "Row 2 of the cost matrix"),
        ({"matrix": ((0, 1, 1), (1, 0, 1), (None, 1, 0))}, "Row 3 of the cost matrix"),
        ({"against_rest": True, "miss_column": "x1"}, "'x1' is negative or missing in"),
        ({"against_rest": True, "miss_column": "y"}, "'y' does not hold numbers"),
        ({"against_rest": True, "miss_column": "price"}, "price"),
    ],
)
def test_a_bad_decision_is_refused_in_plain_words(study, clouds, decision, message):
    with pytest.raises(InputError, match=message):
        study(clouds(dict.fromkeys("abc", 20)), decision=Decision(**decision))


def test_a_rule_is_refused_where_it_would_be_picked_on_the_rows_that_judge_it(study, frame):
    with pytest.raises(InputError, match="would flatter"):
        study(frame, decision=Decision(rule="f1"), task=TargetSpec("y", scores=("x1",)))


def test_an_unreachable_precision_fails_only_the_model_that_cannot_reach_it(study, frame):
    weak, strong = results.document(study(frame, "baseline", "lda", decision=Decision(rule="precision")))["models"]
    assert weak["error"].startswith("No threshold reaches a precision of 0.8 on the training rows; the highest is 0.2")
    assert strong["error"] is None


def test_too_few_rows_to_calibrate_are_named(study, clouds):
    error = study(clouds({"no": 40, "yes": 3}), "logistic:calibration=isotonic").chosen.error
    assert error.startswith("Too few rows to calibrate: class 'yes' has 1 training row")


def test_scored_rows_without_positives_are_said_to_show_nothing(study, frame):
    comparison = study(frame[:200], "lda", "knn", test=frame[200:].query("y == 'no'"), decision=Decision(rule="f1"))
    (said,) = threshold.account(comparison, comparison.chosen)
    assert said.startswith("There are no positives among the scored rows.")
    assert {pair["metric"] for pair in results.document(comparison)["pairs"]}.isdisjoint({"roc_auc", "recall"})


def test_scores_on_scales_of_their_own_are_compared_by_ranking_alone(study, clouds):
    board = study(clouds({"a": 60, "b": 40}), task=TargetSpec(scores=("x1", "x2")))
    assert {test.metric for test in paired_tests(board)} == {"roc_auc", "average_precision"}
