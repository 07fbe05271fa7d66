import gc
from dataclasses import replace

import numpy as np
import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import FitError
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.problems.loading import MissingFile
from boundarylab.core.runtime.jobs import JobCache, Key
from boundarylab.core.runtime.tasks import Priority

KEY = Key("", "")


class ByHand:
    """Workers that run nothing until they are told to."""

    width = 1

    def __init__(self):
        self.tasks = []

    def submit(self, task):
        self.tasks.append(task)

    def finish(self):
        while self.tasks:
            task = self.tasks.pop(0)
            task.settle(lambda task=task: task.function(*task.arguments))


@pytest.fixture
def job_cache():
    return JobCache(ByHand(), cache_bytes=100_000)


def test_all_who_ask_share_one_job_and_it_lasts_while_any_of_them_waits(job_cache):
    first, second = job_cache.job(KEY, abs, -1), job_cache.job(KEY, abs, -1)
    assert len(job_cache.workers.tasks) == 1
    future = first.future
    del first
    assert not future.cancelled()
    del second
    assert future.cancelled()


def test_the_lab_is_idle_unless_a_board_waits_for_a_fit(job_cache):
    search = job_cache.job(Key("", "search"), abs, -2, priority=Priority.BACKGROUND)
    assert job_cache.idle and not search.future.done()
    fit = job_cache.job(KEY, abs, -1)
    assert not job_cache.idle
    job_cache.workers.finish()
    assert job_cache.idle and fit.result(timeout=0) == 1


def test_a_result_outlives_its_job_in_the_cache(job_cache):
    job = job_cache.job(KEY, abs, -1)
    job_cache.workers.finish()
    del job
    assert job_cache.job(KEY, abs, -1).result(timeout=0) == 1


def test_the_cache_is_bounded_in_bytes_and_drops_the_least_recently_used(job_cache):
    made = []

    def ask(name):
        job_cache.value(KEY.then(name), lambda: made.append(name) or np.zeros(30_000, dtype=np.uint8))
        assert job_cache._cache.currsize <= 100_000

    for name in "abcadab":
        ask(name)
    assert "".join(made) == "abcdb"


def test_a_value_too_large_to_cache_is_shared_while_it_is_held(job_cache):
    held = job_cache.value(KEY, lambda: np.zeros(100_000))
    assert job_cache.value(KEY, lambda: np.ones(1)) is held
    assert job_cache._cache.currsize == 0


def test_a_job_gets_the_results_of_those_that_it_needs_and_keeps_them_alive(job_cache):
    total = job_cache.job(KEY, pow, job_cache.job(KEY.then(1), abs, -2), job_cache.job(KEY.then(2), abs, -5))
    job_cache.workers.finish()
    assert total.result(timeout=0) == 32


def test_dropping_a_job_cancels_what_only_it_needed(job_cache):
    job = job_cache.job(KEY, abs, job_cache.job(KEY.then(1), abs, -2))
    del job
    assert [task.future.cancelled() for task in job_cache.workers.tasks] == [True]


def test_a_failure_reaches_the_jobs_that_need_it_in_plain_words(job_cache):
    job = job_cache.job(KEY, abs, job_cache.job(KEY.then(1), int, "many"))
    job_cache.workers.finish()
    with pytest.raises(FitError, match=r"^It failed: invalid literal"):
        job.result(timeout=0)


def test_a_failure_is_tried_again_only_on_request(job_cache):
    failed, fine = job_cache.job(KEY, int, "many"), job_cache.job(KEY.then(1), int, "1")
    job_cache.workers.finish()
    assert job_cache.job(KEY, int, "2") is failed
    job_cache.retry()
    again = job_cache.job(KEY, int, "2")
    job_cache.workers.finish()
    assert again.result(timeout=0) == 2
    assert job_cache.job(KEY.then(1), int, "1") is fine


def test_costs_refit_nothing_and_a_knob_refits_only_its_model():
    job_cache = JobCache(ByHand())
    experiment = Experiment(Generated(rows=50), models=lineup([ModelSpec("lda"), ModelSpec("knn")]))
    held = [run(experiment, {}, job_cache)]
    for edited, fits in [
        (experiment.deciding(threshold=0.1, miss=5, positive="A"), 0),
        (experiment.renaming(0, "Mine").adding(ModelSpec("knn")), 0),
        (experiment.tuning(1, ModelSpec.parse("knn:n_neighbors=3")), 1),
        (replace(experiment, seed=1), 2),
    ]:
        job_cache.workers.finish()
        held.append(run(edited, {}, job_cache))
        assert len(job_cache.workers.tasks) == fits


def test_a_file_is_its_holders_alone_and_can_be_forgotten(clouds):
    job_cache, file = JobCache(), File("mine.csv", clouds({"a": 10, "b": 10}).to_csv(index=False).encode())
    experiment = Experiment(Upload(file.name, file.digest), models=lineup([ModelSpec("lda")]))
    run(experiment, {file.digest: file}, job_cache)
    gc.collect()
    assert job_cache._cache.currsize > 0
    with pytest.raises(MissingFile, match=r"mine\.csv"):
        run(experiment, {}, job_cache)
    job_cache.forget(file.digest)
    assert job_cache._cache.currsize == 0
