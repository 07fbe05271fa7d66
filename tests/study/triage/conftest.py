import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from core.data.dataset import Task
from core.data.sources import Upload
from core.study.background import Budget
from core.study.experiment import Experiment
from core.study.lab import Lab
from core.study.triage.case import open_case
from core.study.triage.procedure import triage


@pytest.fixture(scope="session")
def stages():
    """Every verdict on the way, for a DataFrame whose target is `y`."""

    def start(frame, keep=(), budget=None, **parts):
        experiment, lab = Experiment(Upload("frame", "frame"), **parts), Lab()
        experiment = replace(
            experiment, task=replace(parts.get("task", Task()), target="y", keep=(*experiment.task.keep, *keep))
        )
        return triage(open_case(experiment, {"frame": frame}, lab), lab, budget or Budget(math.inf))

    return start


@pytest.fixture(scope="session")
def finished(stages):
    return lambda frame, **options: list(stages(frame, **options))[-1]


@pytest.fixture(scope="session")
def checked(stages):
    """The verdict once the checks and the search for leaks are done, before the short list is tried."""
    return lambda frame, **options: next(v for v in stages(frame, **options) if v.shortlist or not v.doing)


@pytest.fixture(scope="session")
def signal(stages):
    return lambda frame, **options: next(v.signal for v in stages(frame, **options) if v.signal)


@pytest.fixture(scope="session")
def customers():
    """Makes a table in which `a` and `b` say something about the class, and `c` and `plan` nothing."""

    def make(rows=300, strength=1.0, shift=0.0, seed=0):
        rng = np.random.default_rng(seed)
        frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=[*"abc"])
        yes = rng.random(rows) < expit(strength * (frame["a"] + 0.7 * frame["b"]) + shift)
        return frame.assign(plan=rng.choice(["basic", "plus", "gold"], rows), y=np.where(yes, "yes", "no"))

    return make
