"""A budget in rows and a total such as profit mean the same on a sample of a large table as on all of it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.analyses.deciding import reach, sealed_report
from boundarylab.core.analyses.deciding.threshold import account
from boundarylab.core.board.payload import board
from boundarylab.core.comparison.caveats import caveats
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.export import report_sections
from boundarylab.core.problems import sizing


@pytest.fixture(scope="module")
def sampled(study):
    """30,000 rows, of whose 6,000 validation rows the board scores 2,000; and all 6,000, from the top score down."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=30_000)
    frame = pd.DataFrame({"x": x, "risk": expit(2 * x - 2), "y": (rng.random(30_000) < expit(2 * x - 2)).astype(int)})
    task, decision = TargetSpec(scores=("risk",), challengers=True), Decision(rule="budget", top=600, gain=10, miss=0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sizing, "MOST_SCORED", 2000)
        comparison = study(frame, task=task, decision=decision)
    whole = comparison.prepared.problem
    return comparison, frame.iloc[whole.split.scored].sort_values("risk", ascending=False)["y"]


def test_the_figures_of_a_sample_estimate_those_of_every_row(sampled):
    comparison, ranked = sampled
    caught, estimates = ranked[:600].sum(), comparison.measures(comparison.models[0]).estimates
    assert (len(comparison.truth), len(ranked)) == (2000, 6000)
    assert estimates["flagged"].value == pytest.approx(600 / 6000)
    for name, right in {
        "precision": caught / 600,
        "recall": caught / ranked.sum(),
        "profit": 11 * caught - 600,
    }.items():
        assert estimates[name].value == pytest.approx(right, rel=0.1)
        assert estimates[name].interval[0] < right < estimates[name].interval[1]


def test_the_words_and_the_slider_count_every_row(sampled):
    comparison, _ = sampled
    counts, earnings = account(comparison, comparison.models[0])
    assert counts.startswith("Of 6,000 rows it flags 600,")
    assert earnings.startswith("On all 6,000 validation rows, as estimated from 2,000 of them, it earns")
    assert any("the top 600 rows of the whole are the top 200 there" in text for text in caveats(comparison))
    assert max(board(comparison).manifest["stops"]) == 6000


def test_every_column_of_the_table_by_tenths_is_of_all_the_rows(sampled):
    comparison, ranked = sampled
    table = reach.tenths_table(comparison, comparison.models[0])
    rows, positives, profit = (
        table[name].str.replace(",", "").astype(float).to_numpy() for name in ("Rows", "Positives", "Profit, so far")
    )
    assert list(rows) == [600] * 10
    assert positives[0] == pytest.approx(ranked[:600].sum(), rel=0.1)
    assert profit == pytest.approx((11 * positives - rows).cumsum(), abs=11)


def test_each_table_that_holds_a_profit_says_whose_it_is(sampled):
    comparison, whole = sampled[0], "all 6,000 validation rows, as estimated from 2,000 of them"
    side_by_side, tenths = report_sections.totals(comparison).split("by tenths")
    assert f"Profit is that of {whole}." in side_by_side
    assert f"On {whole}, with the likeliest positives first." in tenths
    assert sealed_report.profit_rows(comparison).endswith(f"{whole}. The others are of the 6,000 test rows.")
