"""Openings that were stored in format 2. The last release of that format wrote the links; never rewrite them."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.comparison.running import run
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache, Key
from boundarylab.core.workspace import datasets
from boundarylab.core.workspace.workspace import Workspace

LINKS = dict(line.split() for line in Path(__file__).with_name("opened_in_format_2.txt").read_text().splitlines())
N = np.arange(200)
COLUMNS = {"x": np.sin(N), "z": np.cos(3 * N), "guess": (np.sin(N) + 1) / 2, "amount": 1.0 + N % 7}
FILES = {"frame": pd.DataFrame(COLUMNS | {"y": np.where(np.sin(N) + np.sin(7 * N) > 0.6, "yes", "no")})}


def state(work):
    seal = sealed.seal_of(work.comparison, work.files, work.job_cache)
    return seal.openings, seal.current


@pytest.fixture
def work(shared_cache):
    work = Workspace(Experiment(models=()), FILES, shared_cache)
    datasets.open_link(work, LINKS["budget"])
    return work


@pytest.mark.parametrize("name", LINKS)
def test_it_is_still_the_one_opening_under_any_cache_keys_and_after_saving_again(name, monkeypatch):
    then, job_cache = Key.then, JobCache()
    monkeypatch.setattr(Key, "then", lambda key, *parts: then(key, "other keys", *parts))
    comparison = run(stored.from_link(stored.to_link(stored.from_link(LINKS[name]))), FILES, job_cache)
    seal = sealed.seal_of(comparison, FILES, job_cache)
    assert (seal.openings, seal.current, seal.clean) == (1, True, True)
    assert sealed.sealed_measures(comparison, comparison.chosen, job_cache).result().confusion.sum() == seal.rows


def test_it_can_be_repriced_and_its_link_does_not_add_it_again(work):
    work.apply(lambda e: e.deciding(gain=70.0))
    assert state(work) == (1, True)
    datasets.open_link(work, LINKS["budget"])
    assert state(work) == (1, True)


def test_one_that_cannot_be_matched_still_counts(shared_cache):
    changed = stored.from_link(LINKS["budget"]).setting(0, {"shrinkage": 0.5})
    work = Workspace(changed, FILES, shared_cache)
    assert state(work) == (1, False)
    work.apply(lambda _: sealed.opened(work.comparison))
    assert state(work) == (2, True)


def test_it_stays_with_its_table_in_an_experiment_that_lacks_it(work):
    bare = replace(work.experiment, openings=())
    work.open(Experiment(models=()))
    work.open(bare)
    assert state(work) == (1, True)
