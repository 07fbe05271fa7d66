import json
import os
import subprocess
import sys
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from boundarylab.core.cli import main
from boundarylab.core.comparison.running import run
from boundarylab.core.data.sources import Upload
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """As in the workers: on data this small, more threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def this_checkout(pytestconfig):
    """Workers and other processes import the code under test, whatever is installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(str(pytestconfig.rootpath / name) for name in (".clone", ".")))
        yield


SLOW_FOLDERS = ("browser", "cli", "hosting", "lessons", "pages", "triage")
SLOW_FILES = (
    "docs",
    "intervals",
    "leakage",
    "packaging",
    "registry",
    "results",
    "script",
    "sizing",
    "stored",
    "workers",
)


def pytest_collection_modifyitems(items):
    for item in items:
        folder, file = item.path.parent.name, item.path.stem.removeprefix("test_")
        if folder in SLOW_FOLDERS or file in SLOW_FILES or "corpus" in item.fixturenames:
            item.add_marker("slow")


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files and published results."""
    if not (folder := os.environ.get("BOUNDARYLAB_CORPUS")):
        pytest.skip("BOUNDARYLAB_CORPUS is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def study():
    """Runs an experiment in this process, on a source or a DataFrame. A DataFrame's target is its last column."""

    def start(data, *models, test=None, **parts):
        files = {}

        def upload(frame):
            digest = f"frame-{len(files)}"
            files[digest] = frame
            return Upload("frame", digest)

        source = upload(data) if isinstance(data, pd.DataFrame) else data
        experiment = Experiment(source, models=lineup([ModelSpec.parse(model) for model in models]), **parts)
        if isinstance(data, pd.DataFrame) and experiment.task.target is None:
            experiment = replace(experiment, task=replace(experiment.task, target=data.columns[-1]))
        return run(experiment if test is None else experiment.tested_on(upload(test)), files, JobCache())

    return start


@pytest.fixture(scope="session")
def clouds():
    """Makes a table with a round cloud for each label, as in `clouds({"a": 30, "b": 10})`."""

    def make(counts, columns=2, spread=1.0, seed=0):
        rng = np.random.default_rng(seed)
        codes = rng.permutation(np.repeat(np.arange(len(counts)), list(counts.values())))
        points = rng.normal(0, spread, (len(codes), columns))
        angles = 0.5 + 2 * np.pi * codes / len(counts)
        points[:, :2] += np.column_stack([np.cos(angles), np.sin(angles)])
        frame = pd.DataFrame(points, columns=[f"x{k + 1}" for k in range(columns)])
        return frame.assign(y=np.array(list(counts))[codes])

    return make


@dataclass(frozen=True)
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.status, self.err) == (0, "")
        return json.loads(self.out, parse_constant=lambda word: pytest.fail(f"{word} is not strict JSON"))


@pytest.fixture
def command(capsys):
    """Runs `boundarylab` with these words."""

    def call(*words):
        status = main([str(word) for word in words])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def fresh_python(pytestconfig):
    """Runs a file in a process of its own, and gives what it prints."""

    def output(path):
        site = str(pytestconfig.rootpath / ".clone")
        variables = os.environ | {"PYTHONPATH": site, "PYTHONUTF8": "1", "OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [sys.executable, path], cwd=path.parent, env=variables, capture_output=True, encoding="utf-8"
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    return output
