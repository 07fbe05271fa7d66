import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import datasets
from boundarylab.core.workspace.workspace import Workspace


def customers(rows=240):
    """`refund` gives the answer away, and `calls` says much about it."""
    rng = np.random.default_rng(0)
    left = rng.random(rows) < 0.35
    return pd.DataFrame(
        {
            "age": rng.normal(40 + 6 * left, 9).round(1),
            "calls": rng.normal(3 + 2.5 * left, 1.5).round(2),
            "spend": rng.gamma(3, 20, rows).round(2),
            "plan": rng.choice(["basic", "plus", "gold"], rows),
            "refund": np.where(left, rng.uniform(5, 50, rows), 0).round(2),
            "churn": np.where(left, "yes", "no"),
        }
    )


@pytest.fixture(scope="session")
def shared_cache():
    return JobCache()


@pytest.fixture
def table():
    return File("customers.csv", customers().to_csv(index=False).encode())


@pytest.fixture
def moons(shared_cache):
    models = lineup([ModelSpec("lda"), ModelSpec("knn")])
    return Workspace(Experiment(Generated(rows=200, noise=0.35), models=models), {}, shared_cache)


@pytest.fixture
def uploaded(moons, table):
    datasets.choose(moons, moons.keep_file(table))
    return moons
