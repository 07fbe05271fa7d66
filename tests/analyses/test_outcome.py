"""The sentence that the Decide page opens with, and the way that it says the threshold is set."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.deciding import outcome, sealed_report, ways
from boundarylab.core.analyses.deciding.departure import departure_of
from boundarylab.core.analyses.deciding.tally import rounded_by_class
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.export.report import to_report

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


# At a miss of 4, following the costs raises 3 false alarms and misses none. Flagging everyone raises 6.
@pytest.mark.parametrize(
    ("limit", "said"),
    [
        (
            {"rule": "budget", "level": 0.1},  # it misses 3
            "Keeping to this budget costs about 900 more on 1,000 cases than following the costs, which would flag "
            "70%. That is 1.200 each, against 0.300. Even flagging them all does better, at 0.600.",
        ),
        ({"rule": "budget", "top": 1}, "costs about 9 more on 10 cases"),
        ({"threshold": 0.12}, "this cut-off costs about 100 more on 1,000 cases"),  # one more false alarm
        ({"threshold": 0.25}, "Keeping to this cut-off comes to the same as following the costs."),
        ({"threshold": 0.85, "gain": 1}, "earns about 700 less on 1,000 cases"),  # 2 − 8, against 4 − 3
    ],
)
def test_a_limit_is_priced_against_following_the_costs(decided, limit, said):
    comparison = decided(miss=4, **limit)
    assert said in departure_of(comparison, comparison.chosen).text()


@pytest.mark.parametrize("decision", [{"miss": 4}, {"rule": "budget"}, {"threshold": 0.7}])
def test_nothing_departs_from_costs_that_are_followed_or_were_not_given(decided, decision):
    comparison = decided(**decision)
    assert departure_of(comparison, comparison.chosen) is None


def test_a_minimum_is_set_beside_what_the_costs_really_give(study, clouds):
    frame = clouds({"no": 220, "yes": 80})
    limited, free = (study(frame, "lda", decision=Decision(miss=9, rule=rule)) for rule in ("precision", None))
    own, other = (each.measures(each.chosen).estimates["cost"].value for each in (limited, free))
    assert own != other and departure_of(limited, limited.chosen).extra_cost == pytest.approx(1000 * (own - other))


@pytest.mark.slow
def test_the_report_prices_a_budget_on_its_first_page_and_names_the_rows_of_its_measures(study, clouds):
    comparison = study(clouds({"no": 220, "yes": 80}), "lda", decision=Decision(miss=9, rule="budget"))
    first, rest = to_report(comparison, {}, comparison.job_cache).decode().split("How the models were judged")
    assert "<strong>Keeping to this budget costs about" in first
    assert "LDA on the validation rows, measure by measure" in rest and "and not on the rows that were sealed" in rest


def test_counts_out_of_a_thousand_add_up_to_the_nearest_totals():
    caught, alarms, missed, passed = rounded_by_class(1000 * np.array([223, 309, 27, 328]) / 887, 1000)
    assert (caught + alarms, caught + missed, caught + alarms + missed + passed) == (600, 282, 1000)
