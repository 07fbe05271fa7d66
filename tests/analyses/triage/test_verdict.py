import math

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from boundarylab.core import generate
from boundarylab.core.analyses.triage import words
from boundarylab.core.analyses.triage.shortlist import shortlist
from boundarylab.core.comparison.running import run
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache
from tests.sweeps import sweep

pytestmark = pytest.mark.slow


def test_shuffled_labels_show_no_signal_and_name_no_winner(finished, customers):
    frame = customers(2000)
    verdict = finished(frame.assign(y=np.random.default_rng(0).permutation(frame["y"])))
    assert words.signal(verdict).headline.startswith("No signal found")
    assert words.model(verdict).headline == "None can be recommended."
    assert words.document(verdict)["recommended"] is None
    assert "--model" not in words.text(verdict)


def test_a_few_rows_of_noise_are_too_few_to_tell(signal, customers):
    assert signal(customers(40, strength=0)).status == "too_few_rows"


@pytest.mark.parametrize(("positives", "times"), [(40, 8), (10, 30)])
@pytest.mark.parametrize("seed", sweep(range(3), 1))
def test_noise_that_was_oversampled_shows_no_signal(signal, customers, positives, times, seed):
    frame = customers(300, seed=seed).assign(y=np.where(np.arange(300) < positives, "yes", "no"))
    assert signal(pd.concat([frame, *[frame[:positives]] * times])).status != "found"


def test_noise_that_was_pasted_ten_times_shows_no_signal(signal, customers):
    assert signal(pd.concat([customers(60, strength=0)] * 10)).status == "too_few_rows"


def test_patients_count_once_however_often_they_are_measured(signal, customers):
    def visits(seed):
        frame = pd.concat([customers(30, strength=0, seed=seed).assign(patient=np.arange(30))] * 12)
        return frame.assign(c=np.random.default_rng(seed).normal(size=360))

    assert {signal(visits(seed), split=Splitting(group="patient")).status for seed in range(3)} == {"too_few_rows"}


@pytest.mark.parametrize("levels", [(4, 3), (12, 12), (90, 1)])
def test_repeats_in_a_table_of_categories_do_not_hide_its_signal(finished, levels):
    rng = np.random.default_rng(0)
    first, second = (rng.integers(0, count, 500) for count in levels)
    first = np.where(rng.random(500) < 0.6, first % 12, first)
    chance = np.where(first % 2, 0.85, 0.15)
    yes = rng.random(500) < chance
    frame = pd.DataFrame({"shop": [f"s{n}" for n in first], "item": [f"i{n}" for n in second], "y": yes})
    assert finished(frame).best.auc > roc_auc_score(yes, chance) - 0.08


def names(stages, frame):
    return [suggestion.spec.name for suggestion in shortlist(next(stages(frame)).case)]


def test_the_short_list_is_the_baseline_and_the_models_that_an_upload_starts_with(stages, customers):
    rng = np.random.default_rng(0)
    reviews = [" ".join(f"word{n}" for n in rng.integers(0, 300, 12)) for _ in range(200)]
    text = names(stages, pd.DataFrame({"review": reviews, "y": ["good", "bad"] * 100}))
    assert text == ["baseline", "logistic", "multinomial_nb", "linear_svm"]
    assert names(stages, customers(300)) == ["baseline", "logistic", "booster", "svm", "random_forest"]


def test_logistic_regression_is_recommended_when_it_ties_with_the_best(finished, clouds):
    tables = [clouds({"p": 60, "q": 60}, seed=seed) for seed in range(3)]
    verdicts = [finished(rows.assign(x1=rows["x1"] ** 3, x2=np.exp(rows["x2"]))) for rows in tables]  # a little bent
    assert {verdict.recommended.suggestion.spec.name for verdict in verdicts} == {"logistic"}
    assert any(verdict.best.auc > verdict.recommended.auc for verdict in verdicts)


def test_a_curved_boundary_gets_a_curved_model(finished):
    frame = generate("circles", rows=300)
    verdict = finished(frame.rename(columns={frame.columns[-1]: "y"}))
    assert verdict.recommended.suggestion.spec.name in ("tree", "svm")
    assert verdict.recommended.auc > 0.8


def test_a_class_of_two_rows_is_left_out_of_the_auc(finished, clouds):
    verdict = finished(clouds({"p": 100, "q": 100, "r": 100, "s": 2}, spread=0.5))
    y, scores = verdict.case.y, verdict.best.scores
    assert verdict.best.auc == pytest.approx(np.mean([roc_auc_score(y == k, scores[:, k]) for k in range(3)]))
    assert verdict.best.estimates["roc_auc"].interval[0] > 0.85
    assert "without 'y: s'" in words.signal(verdict).details[1]
    assert verdict.tried[0].auc == 0.5


def test_the_counts_are_those_of_a_hand_calculation(finished):
    # The chances are 0.8, 0.3 and 0.02. A miss costs 4, so the threshold is 0.2 and the first two kinds are flagged.
    cells = {("hot", "yes"): 40, ("hot", "no"): 10, ("warm", "yes"): 30, ("warm", "no"): 70, ("cold", "yes"): 7}
    rows = [cell for cell, count in (cells | {("cold", "no"): 343}).items() for _ in range(count)]
    verdict = finished(pd.DataFrame(rows, columns=["lead", "y"]), split=Splitting(test=0), decision=Decision(miss=4))
    answer = words.threshold(verdict)
    assert answer.headline == "Flag 'y: yes' above 0.2."
    assert answer.details[0] == "Of 1,000 rows it flags 300, catches 140 of 154 'y: yes', and raises 160 false alarms."
    assert "0.216 per row, against 0.616 with no model" in answer.details[1]  # (80 + 4 * 7) / 500 and 4 * 77 / 500


def test_the_columns_that_made_the_class_matter_most(finished, customers):
    verdict = finished(customers(400, strength=2))
    assert words.columns(verdict).headline == "'a', 'b'."
    assert set(verdict.importances) == {"a", "b", "c", "plan"}
    assert set(verdict.pair) == {"a", "b"}


def test_the_sealed_rows_change_nothing(finished, customers):
    frame = customers()
    before = finished(frame)
    sealed = before.case.problem.split.test
    frame.loc[sealed, ["a", "b"]] = 100.5
    frame.loc[sealed, "c"] = np.nan
    frame.loc[sealed, "plan"] = frame.loc[sealed, "y"]
    assert len(sealed) == 60
    assert words.document(finished(frame)) == words.document(before)


def test_the_board_opens_on_the_recommended_model_with_the_same_sealed_rows_and_no_leak(finished, customers):
    frame = customers(200).assign(left=lambda rows: rows["y"].str.upper())
    verdict = finished(frame)
    board = run(verdict.on_board(verdict.case.experiment), {"frame": frame}, JobCache())
    assert board.chosen.spec == verdict.recommended.suggestion.spec
    assert list(board.problem.dataset.features) == ["a", "b", "c", "plan"]
    assert list(board.problem.split.test) == list(verdict.case.problem.split.test)


def test_a_spent_budget_says_what_it_cut(finished, customers):
    verdict = finished(customers().assign(left=lambda rows: rows["y"].str.upper()), budget=Deadline(1e-9))
    assert verdict.cuts == (
        "The 1e-09 s allowed ran out before Baseline, Logistic, Booster, SVM, Forest could be tried.",
        "The 1e-09 s allowed ran out before the suspected leaks could be scored both ways.",
    )
    assert words.document(verdict)["signal"]["status"] == "unknown"
    assert words.signal(verdict).headline == "No model finished, so it is not known."


def test_cancelling_keeps_what_is_known_and_says_what_is_not(stages, customers):
    budget = Deadline(math.inf)
    for verdict in stages(customers(), budget=budget):
        if len(verdict.tried) == 2:
            budget.cancelled.set()
    assert verdict.recommended.suggestion.spec.name == "logistic"
    assert verdict.cuts == (
        "Cancelled before Booster, SVM, Forest could be tried.",
        "Cancelled before the columns could be weighed.",
    )
    assert all(cut in words.text(verdict) for cut in verdict.cuts)


def test_probabilities_that_are_too_sure_are_calibrated(finished):
    # Every word comes three times, and naive Bayes counts it as three pieces of evidence.
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 500)
    words_of = [[f"word{n}" for n in rng.integers(40 * code, 260 + 40 * code, 6)] * 3 for code in y]
    y = np.where(rng.random(500) < 0.1, 1 - y, y)
    verdict = finished(pd.DataFrame({"review": [" ".join(own) for own in words_of], "y": y}))
    raw = next(t for t in verdict.tried if t.suggestion.title == verdict.recommended.suggestion.title)
    assert raw.trust.status == "off" != verdict.recommended.trust.status
    assert verdict.recommended.suggestion.spec["calibration"] == "sigmoid"
    assert words.model(verdict).details[1].startswith("After calibration")


def test_what_a_budget_cut_short_comes_first_and_nothing_reassures(stages, customers):
    budget = Deadline(600)
    for verdict in stages(customers(strength=2), budget=budget):
        if len(verdict.tried) == 2:
            budget.cancelled.set()
    text = words.text(verdict)
    question, verdict_text = text.split("\n\n", 1)
    assert question.startswith("Predicting") and "\n" not in question
    assert verdict_text.startswith("Cancelled before") and "Not everything was checked" in text
    assert "Nothing was found" not in text and "No other model" not in text and "not compared with" in text


def test_under_a_rule_it_names_the_threshold_that_the_board_opens_with(finished, customers):
    verdict = finished(frame := customers(), decision=Decision(miss=5, rule="precision", level=0.7))
    board = run(verdict.on_board(verdict.case.experiment), {"frame": frame}, JobCache())
    assert words.document(verdict)["recommended"]["threshold"] == board.threshold_of(board.chosen) != board.threshold


def test_the_threshold_is_explained_in_the_terms_that_it_was_given_in(finished, customers):
    answer = words.threshold(finished(customers(), decision=Decision(false_alarm=40, miss=0, gain=320, contact=True)))
    assert "above 0.125" in answer.headline
    assert "a contact costs 40 and a success is worth 320" in " ".join(answer.details)
