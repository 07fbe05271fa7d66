"""A search that stops early has covered its grid coarsely, and does not pass for a whole one."""

import numpy as np
import pytest

from boundarylab.core.analyses.tuning import outcome, space
from boundarylab.core.analyses.tuning.search import grid, search
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache


@pytest.mark.parametrize("shape", [(1,), (13,), (7, 7), (2, 9), (3, 1, 4)])
def test_every_cell_has_one_turn(shape):
    assert sorted(space.coarse_to_fine(shape)) == list(range(np.prod(shape)))


def test_after_14_of_49_cells_none_is_more_than_two_steps_from_a_tried_one():
    tried = np.argwhere(np.reshape(space.coarse_to_fine((7, 7)), (7, 7)) < 14)
    assert max(np.abs(tried - cell).sum(axis=1).min() for cell in np.ndindex(7, 7)) <= 2


def test_a_grid_that_is_cut_short_has_reached_the_deep_trees_and_says_that_some_were_not_tried(study, clouds):
    frame = clouds({"a": 150, "b": 150})
    frame["y"] = np.where(np.sin(3 * frame["x1"]) > 0, "a", "b")
    comparison, budget = study(frame, "tree"), Deadline(600)
    entries = comparison.experiment.models
    candidates = grid(entries[0], {"max_depth": [1, 2, 3, 4, 6, 9, 14], "min_samples_leaf": [1, 2, 3, 5, 8, 13, 21]})
    for found in search(comparison, candidates, "roc_auc", JobCache(), budget):
        if found.tried == 14:
            assert found.stopped or found.so_far == " so far"
            budget.cancelled.set()
    assert found.best().parameters["max_depth"] >= 4
    assert all(trial.candidate is candidates[at] for at, trial in enumerate(found.results) if trial)
    assert outcome.table(found, entries)["Note"][0].endswith(" of those tried")
    assert outcome.document(found, entries)["complete"] is False
