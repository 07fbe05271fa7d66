"""Triage says no more than the rows show, and agrees with the board."""

import numpy as np
import pytest

from boundarylab.core.analyses.triage import words
from boundarylab.core.comparison.running import run
from boundarylab.core.data.splits import Splitting
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow


def test_on_a_small_table_it_cannot_tell_whether_the_probabilities_are_right(finished, customers):
    verdict = finished(customers(rows=190, strength=0.9))
    assert words.model(verdict).details[1].startswith("There are too few rows to tell whether")
    assert words.document(verdict)["recommended"]["probabilities_trusted"] is False


@pytest.mark.parametrize(
    ("budget", "mode"), [({"level": 0.1}, "holdout"), ({"top": 7}, "holdout"), ({"level": 0.1}, "cv")]
)
def test_under_a_budget_its_threshold_and_counts_are_the_boards(finished, customers, budget, mode):
    frame = customers(strength=2)
    verdict = finished(frame, decision=Decision("yes", rule="budget", **budget), split=Splitting(mode))
    board = run(verdict.on_board(verdict.case.experiment), {"frame": frame}, JobCache())
    scores = board.chosen.fit.result().scores[:, board.positive_index]
    allowed = budget.get("top", len(scores) // 10)
    assert verdict.threshold == board.threshold_of(board.chosen)
    assert np.count_nonzero(scores > verdict.threshold) == allowed
    assert f"Of {len(scores)} rows it flags {allowed}," in words.threshold(verdict).details[0]
