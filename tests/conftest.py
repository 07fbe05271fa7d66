import gc
import json
import os
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from threadpoolctl import threadpool_limits

from boundarylab.core.cli import main, options
from boundarylab.core.comparison.running import open_workers, run
from boundarylab.core.data.sources import Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """As in the workers: on data this small, more threads only wait for each other."""
    with threadpool_limits(1):
        yield


@pytest.fixture(scope="session", autouse=True)
def frozen_imports():
    """What the imports made is here for good, so the garbage collector need not look at it again and again."""
    gc.freeze()


@pytest.fixture(scope="session", autouse=True)
def this_checkout(pytestconfig):
    """Workers and other processes import the code under test, whatever is installed."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", os.pathsep.join(str(pytestconfig.rootpath / name) for name in (".clone", ".")))
        yield


@pytest.fixture(scope="session", autouse=True)
def own_home(tmp_path_factory):
    """No test reads or writes the classes and projects of whoever runs it."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("BOUNDARYLAB_HOME", str(tmp_path_factory.mktemp("home")))
        yield


SLOW_FIXTURES = {"browser", "corpus", "fresh_python", "server", "visit"}
LONGEST_FOLDERS = ("browser", "hosting")


def pytest_collection_modifyitems(items):
    """Marks as slow each test that needs the whole app, real files or a new Python, and puts the longest first.

    The short tests at the end then keep every process busy until the last, and each process starts Chromium once.
    """
    for item in items:
        if SLOW_FIXTURES & set(item.fixturenames) or item.get_closest_marker("exhaustive"):
            item.add_marker("slow")
    items.sort(key=lambda item: item.path.parent.name not in LONGEST_FOLDERS)


@pytest.fixture(scope="session")
def corpus():
    """The folder of real files and published results."""
    if not (folder := os.environ.get("BOUNDARYLAB_CORPUS")):
        pytest.skip("BOUNDARYLAB_CORPUS is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def study():
    """Runs an experiment in this process, on a source or a DataFrame. A DataFrame's target is its last column.

    It scores on validation rows, which take one fit for each model. Give `split=Splitting()` for the product's default.
    """

    def start(data, *models, test=None, **parts):
        files, parts = {}, {"split": Splitting("holdout")} | parts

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


@pytest.fixture(scope="module")
def lasting_workers():
    """Real worker processes that outlast a command, so that the next one need not start its own."""
    with closing(open_workers()) as workers:
        yield SimpleNamespace(width=workers.width, submit=workers.submit, close=lambda: None)


@pytest.fixture
def command(capsys, lasting_workers, monkeypatch):
    """Runs `boundarylab` with these words."""
    monkeypatch.setattr(
        options, "open_workers", lambda scheduler: lasting_workers if scheduler is None else open_workers(scheduler)
    )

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
