"""The sentence and the picture that the Triage page opens with."""

from dataclasses import replace

import pytest
from sklearn.metrics import roc_auc_score

from boundarylab.core.analyses.triage import words
from boundarylab.core.analyses.triage.summary import summary
from boundarylab.core.figures.triage import short_list_figure
from boundarylab.core.problems.findings import Finding

pytestmark = pytest.mark.slow


def test_signal_is_claimed_only_once_it_is_found_and_the_picture_shows_each_models_auc(stages, customers):
    first, *_, last = stages(customers(strength=2))
    assert summary(first).startswith("Trying a short list") and not short_list_figure(first).data
    assert summary(replace(first, doing="")).startswith("No model finished, so it is not known")
    assert summary(last) == "The columns predict 'y', and Logistic is the model to start with, but much rests on 'a'."
    problem, figure = last.case.problem, short_list_figure(last)
    drawn = {figure.layout.yaxis.ticktext[trace.y[0]]: trace.x[0] for trace in figure.data}
    y = problem.dataset.y[problem.split.held_out]
    assert drawn == pytest.approx(
        {each.suggestion.title: roc_auc_score(y, each.scores[:, 1]) for each in last.tried[1:]}
    )


def test_the_faults_are_counted_as_beside_the_question_and_the_signal_names_its_model(finished, customers):
    verdict = finished(customers(strength=2))
    assert words.faults(verdict).headline == "1 thing that triage found."
    doubt = Finding("codes", ("a",), "The numbers in 'a' may be codes.", "")
    preface = replace(verdict.case.preface, to_check=(doubt, replace(doubt, settled=True)))
    doubted = replace(verdict, case=replace(verdict.case, preface=preface))
    assert words.faults(doubted).headline == "1 thing to check, and 1 more that triage found."
    assert [each.code for each in words.every_finding(doubted)] == ["dominant", "codes"]
    highest = max(verdict.tried, key=lambda each: each.auc)
    assert words.signal(verdict).headline.endswith(f"for {highest.suggestion.title}.")


def test_noise_gets_no_model(finished, customers):
    assert summary(finished(customers(400, strength=0))) == "No model predicts 'y' better than luck would."


def test_a_leak_casts_doubt_only_while_it_is_kept(finished, customers):
    frame = customers(strength=2)
    frame.insert(0, "refund", (frame["y"] == "yes") * (5 + frame["c"].abs()))
    assert "too good" not in summary(finished(frame))
    assert summary(finished(frame, keep=("refund",))).endswith("below may make the scores too good.")
