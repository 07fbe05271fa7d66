import contextlib
import io
import re
import warnings

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.cli import _Parser
from boundarylab.core.cli.experiment import experiment_of
from boundarylab.core.cli.options import add_experiment
from boundarylab.core.comparison.running import run
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(scope="session")
def awkward():
    return ["<=50K", ">50K", "*a*", "<b>x</b>", "=1+1", '"; import os']


@pytest.fixture(scope="session")
def shop():
    """A table with every kind of column, and gaps."""
    rng, rows = np.random.default_rng(0), 150
    age, spend = rng.integers(18, 80, rows), rng.gamma(3, 20, rows).round(2)
    plan = rng.choice(["basic", "plus", "pro"], rows)
    risk = (50 - age) / 15 + (plan == "basic") + rng.normal(size=rows)
    words = np.array(["late", "parcel", "thanks", "refund", "great", "slow", "again", "never", "price", "help"])
    return pd.DataFrame(
        {
            "age": age,
            "spend": np.where(rng.random(rows) < 0.05, np.nan, spend),
            "plan": np.where(rng.random(rows) < 0.05, None, plan),
            "store": rng.choice([f"s{i}" for i in range(12)], rows),
            "joined": (pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(0, 900, rows), "D")).astype(str),
            "note": [None if i % 20 == 0 else " ".join(rng.choice(words, 8)) for i in range(rows)],
            "stars": (3 - risk).round().clip(1, 5).astype(int),
            "tier": pd.cut(risk, [-9, -0.4, 1, 9], labels=["low", "mid", "high"]).astype(str),
            "churn": np.where(risk > 1, "gone", "stay"),
        }
    )


@pytest.fixture
def compared(tmp_path, monkeypatch):
    """The comparison and files of these `boundarylab compare` options, made in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def start(*words):
        add_experiment(parser := _Parser())
        experiment, files = experiment_of(parser.parse_args([str(word) for word in words]))
        return run(experiment, files, JobCache()), files

    return start


@pytest.fixture(scope="session")
def matrices():
    """The matrices in a script's output."""

    def parse(output):
        found = re.findall(r"^\[\[[\d\s\[\]]+?\]\]$", output, re.MULTILINE)
        return [[[int(n) for n in row.split()] for row in re.findall(r"\[([\d\s]+)\]", text)] for text in found]

    return parse


@pytest.fixture(scope="session")
def execute():
    """What some source prints. A warning is an error."""

    def output(*sources):
        scope = {}
        with contextlib.redirect_stdout(io.StringIO()) as printed, warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            for source in sources:
                exec(source, scope)
        assert [str(warning.message) for warning in caught] == []
        return printed.getvalue()

    return output
