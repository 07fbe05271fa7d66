"""Every card waits for the map, so a workspace starts it before the fits. A comparison alone starts no map."""

from types import SimpleNamespace

import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.edits import with_task
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace.workspace import Workspace


@pytest.mark.parametrize(("start", "first"), [(Workspace, ["lay_out"]), (run, [])])
def test_a_map_is_started_before_the_fits_and_only_for_a_board(clouds, start, first):
    tasks = []
    experiment = with_task(Experiment(Upload("frame", "digest"), split=Splitting("holdout")), target="y")
    files = {"digest": clouds({"a": 60, "b": 60}, columns=6)}
    held = start(experiment, files, JobCache(SimpleNamespace(width=2, submit=tasks.append)))
    assert held and [task.function.__name__ for task in tasks] == first + ["fit_model"] * 4
