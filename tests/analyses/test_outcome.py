"""The sentence that the Decide page opens with, and the way that it says the threshold is set."""

import pandas as pd
import pytest

from boundarylab.core.analyses.deciding import outcome, sealed_report, ways
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.evaluation.decision import Decision

# Four of the ten rows are positive. Above 0.5 lie three of them, and two others.
TEN = pd.DataFrame(
    {
        "p": [0.05, 0.1, 0.15, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95],
        "y": ["stay"] * 3 + ["gone", "stay"] * 2 + ["stay", "gone", "gone"],
    }
)


@pytest.fixture
def decided(study):
    return lambda **decision: study(TEN, task=TargetSpec("y", scores=("p",)), decision=Decision("gone", **decision))


@pytest.mark.parametrize(
    ("decision", "said"),
    [
        (
            {},
            "flags the 50% of rows that score above 0.5, and catches 75% of 'gone': it makes about 100 fewer mistakes",
        ),
        (
            {"miss": 4},
            "70% of rows that score above 0.2, and catches 100% of 'gone': it saves about 300 on 1,000 cases",
        ),
        ({"threshold": 0.85}, "above 0.85 (set by hand), and catches 50% of 'gone': 100% of its flags are right."),
        ({"rule": "budget", "level": 0.3}, "flags the top 30%, and catches 50% of 'gone': it catches about 80 more"),
        (
            {"review_cost": 0.25},
            "above 0.75, sends 40% (from 0.25 to 0.75) to review, and with that help catches 100%",
        ),
        (
            {"prevalence": 0.1, "threshold": 0.5},
            "38% of rows that score above 0.5 (set by hand), and catches 75% of 'gone' if they are 10% of all rows",
        ),
    ],
)
def test_the_answer_counts_what_the_decision_does(decided, decision, said):
    comparison = decided(**decision)
    assert said in outcome.on_board(comparison, comparison.chosen)


def test_the_answer_for_three_classes_names_no_threshold(study, clouds):
    comparison = study(clouds({"a": 40, "b": 40, "c": 40}), "lda")
    said = outcome.on_board(comparison, comparison.chosen)
    assert said.startswith("LDA gives each row its likeliest class, and is right on") and "flag" not in said


@pytest.mark.parametrize("start", [{}, {"threshold": 0.7}, {"rule": "budget", "top": 3}, {"contact": True, "gain": 9}])
@pytest.mark.parametrize("way", ways.WAYS)
def test_the_way_that_is_taken_is_the_way_that_is_shown(decided, start, way):
    comparison = decided(**start)
    assert ways.way_of(ways.taking(comparison.experiment, way, comparison, comparison.chosen).decision) == way


def test_costs_that_a_threshold_set_by_hand_ignores_are_pointed_out(decided):
    assert ways.costs_overruled(decided(miss=3, threshold=0.5)).endswith("They call for 0.25.")
    for quiet in ({"miss": 3}, {"miss": 3, "threshold": 0.25}, {"threshold": 0.7}):
        assert ways.costs_overruled(decided(**quiet)) == ""


def test_the_reason_for_an_undefined_metric_stands_outside_the_table(study, clouds):
    comparison = study(clouds({"no": 80, "yes": 40}), "lda", decision=Decision(threshold=1.0))
    measures = comparison.measures(comparison.chosen)
    table = sealed_report.result_table(comparison, measures).set_index("Metric")
    assert table.loc["Precision"].iloc[0] == "undefined"
    assert sealed_report.why_undefined(comparison, measures)[0].startswith("Precision is undefined. ")
