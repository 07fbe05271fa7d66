"""Under cross-validation, the views that chart errors on unseen rows take them from the folds' models."""

import numpy as np
import pytest

from boundarylab.core.analyses.inspection.views import inspect
from boundarylab.core.data.splits import Splitting
from boundarylab.core.wording import number


@pytest.fixture(scope="module")
def view(study, clouds):
    """Gives a view of a model, and the share of rows that the board's out-of-fold scores get wrong."""

    def seen(model, name):
        board = study(clouds({"a": 45, "b": 35}, spread=1.5), model, split=Splitting("cv"))
        wrong = board.chosen.fit.result().scores.argmax(axis=1) != board.problem.dataset.y[board.problem.split.scored]
        return inspect(board, board.chosen, name, probe=0, step=0, job_cache=board.job_cache).result(), wrong.mean()

    return seen


@pytest.mark.parametrize(
    ("model", "name", "whole"),
    [
        ("tree:calibration=none", "pruning", 0),
        ("random_forest:n_estimators=9,calibration=none", "elbow", -1),
        ("adaboost:n_estimators=8,calibration=none", "rounds", -1),
    ],
)
def test_the_curve_meets_the_boards_error_at_the_whole_model(view, model, name, whole):
    exhibit, error = view(model, name)
    curve = exhibit.chart.series["out-of-fold"]
    assert curve[whole] == pytest.approx(error) and np.ptp(curve) > 0


def test_a_member_is_set_against_the_whole(view):
    exhibit, error = view("random_forest:n_estimators=9,calibration=none", "members")
    assert any("On out-of-fold rows" in line and f"whole is {number(error)}." in line for line in exhibit.text)
