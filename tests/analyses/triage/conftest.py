import math
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from boundarylab.core.analyses.triage.case import open_case
from boundarylab.core.analyses.triage.procedure import triage
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(scope="session")
def stages():
    """Every verdict on the way, for a DataFrame whose target is `y`."""

    def start(frame, keep=(), budget=None, **parts):
        experiment, job_cache = Experiment(Upload("frame", "frame"), **parts), JobCache()
        experiment = replace(
            experiment, task=replace(parts.get("task", TargetSpec()), target="y", keep=(*experiment.task.keep, *keep))
        )
        return triage(open_case(experiment, {"frame": frame}, job_cache), job_cache, budget or Deadline(math.inf))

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
