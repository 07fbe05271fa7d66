"""Marks and titles on the charts."""

import numpy as np
import pytest

from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.figures.decisions import threshold_figure
from boundarylab.core.figures.style import wrapped


def test_the_gains_chart_marks_the_budget(study, clouds):
    comparison = study(
        clouds({"no": 300, "yes": 200}, spread=1.5), "logistic", decision=Decision(rule="budget", level=0.2)
    )
    scores = comparison.chosen.fit.result().scores[:, comparison.positive_index]
    top = np.argsort(-scores)[: len(scores) // 5]
    (mark,) = (
        trace for trace in threshold_figure(comparison, comparison.chosen, None).data if trace.name == "Your decision"
    )
    assert (mark.x[0], mark.y[0]) == pytest.approx((0.2, comparison.truth[top].sum() / comparison.truth.sum()))


def test_the_profit_chart_says_how_many_rows_earn_the_profit(study, clouds):
    comparison = study(clouds({"no": 300, "yes": 200}, spread=1.5), "logistic", decision=Decision(gain=60))
    title = threshold_figure(comparison, comparison.chosen, None).layout.yaxis.title.text
    assert title == f"Profit on {len(comparison.truth)} rows"


def test_a_long_title_is_broken_between_words_and_keeps_its_own_breaks():
    assert wrapped("one two three<br>four&amp;five", 8) == "one two<br>three<br>four&amp;five"
