"""Ways to watch real processes. The waits here only keep a broken test from hanging."""

import contextlib
import time

import psutil

from boundarylab.core.data.sources import named_source
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.experiment.stored import to_link
from boundarylab.core.models.spec import ModelSpec

PATIENCE = 90
# The solver's steps are capped, so it takes many pairs of classes, none of which converges, to keep it going.
HOURS = "svm:kernel=poly,degree=10,C=10000,gamma=10,scale=none"
TANGLE = "moons:rows=5000,classes=12,label_noise=0.5"


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def link(*models, **parts):
    return "?e=" + to_link(Experiment(models=lineup([ModelSpec.parse(model) for model in models]), **parts))


def endless_link(*beside):
    return link(*beside, HOURS, source=named_source(TANGLE))


def alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


def busy(pid, generation=2):
    """The workers under a process that keep running for half a second. They are the children of its fork server."""
    found = [psutil.Process(pid)]
    for _ in range(generation):
        found = [child for process in found for child in process.children()]
    for _ in range(10):
        found = [process for process in found if _running(process)]
        time.sleep(0.05)
    return found


def _running(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_RUNNING
    return False
