"""Real worker processes. The waits here only keep a broken test from hanging."""

import os
import signal
import sys
import threading
import time
from concurrent.futures import CancelledError, Future
from contextlib import closing
from itertools import count
from types import SimpleNamespace

import pandas as pd
import psutil
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_info

from boundarylab.core.comparison.running import run
from boundarylab.core.data.generators import Generated
from boundarylab.core.errors import FitError, Stopped
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.fitting.fit import fit_model
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache, Key
from boundarylab.core.runtime.tasks import Priority, Task
from boundarylab.core.runtime.workers import Processes

PATIENCE = 120
FOR_EVER = 10 * PATIENCE
_tickets = count()

pytestmark = [pytest.mark.slow, pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals")]


@pytest.fixture
def workers(monkeypatch):
    monkeypatch.setattr("boundarylab.core.runtime.workers.SPARE_IN_BACKGROUND", 0)
    workers = Processes(width=1, preload=("boundarylab.core.comparison.preload",))
    yield workers
    workers.close()


def send(workers, function, *arguments, seconds=FOR_EVER, priority=Priority.BACKGROUND):
    """The background queue has exactly one slot, so the next task runs only if this one lets go of it."""
    task = Task(function, arguments, seconds, priority)
    workers.submit(task)
    return task.future


def ask(job_cache, function, *arguments):
    return job_cache.job(Key("", "").then(next(_tickets)), function, *arguments, priority=Priority.BACKGROUND)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def stall(marker):
    """A call that says when it has begun, and never ends."""
    return exec, f"import time; open({str(marker)!r}, 'w').close(); time.sleep({FOR_EVER})"


def test_fits_in_workers_equal_those_made_here_and_a_failure_stays_in_its_card(workers):
    specs = [ModelSpec.parse(spec) for spec in ("svm", "lda:priors=0.2+0.3+0.5", "random_forest:n_estimators=5")]
    experiment = Experiment(Generated(rows=80), models=lineup(specs))
    there, here = run(experiment, {}, JobCache(workers)), run(experiment, {}, JobCache())
    assert "3 priors" in there.runs[1].error
    for index in (0, 2):
        theirs, ours = there.runs[index], here.runs[index]
        assert theirs.fit.result(PATIENCE).scores == pytest.approx(ours.fit.result().scores)
        assert (
            there.pictures.surface(theirs).result(PATIENCE).codes.shape
            == here.pictures.surface(ours).result().codes.shape
        )


def test_a_worker_still_tells_a_table_from_a_matrix(workers):
    table = pd.DataFrame({"kind": ["a", "b", "a"], "size": [1.0, 2.0, 6.0]})
    by_name = ColumnTransformer([("centre", StandardScaler(with_std=False), ["size"])])
    assert send(workers, by_name.fit_transform, table).result(PATIENCE).ravel().tolist() == [-2, -1, 3]
    with pytest.raises(FitError, match="only supported for dataframes"):
        send(workers, by_name.fit_transform, table.to_numpy()).result(PATIENCE)


def test_a_worker_is_another_process_with_one_thread_for_its_sums(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")  # a spawned worker sees this, but the fork server may have started
    monkeypatch.setattr("boundarylab.core.runtime.workers.SPARE_IN_BACKGROUND", 0)
    with closing(Processes(1, "spawn", preload=("boundarylab.core.comparison.preload",))) as workers:
        assert send(workers, os.getpid).result(PATIENCE) != os.getpid()
        assert {pool["num_threads"] for pool in send(workers, threadpool_info).result(PATIENCE)} == {1}


def test_the_time_limit_stops_an_task_and_frees_its_slot(workers):
    slow, following = send(workers, exec, "while True: pass", seconds=0.2), send(workers, abs, -1)
    with pytest.raises(FitError, match=r"limit of 0\.2 s"):
        slow.result(PATIENCE)
    assert following.result(PATIENCE) == 1


def test_the_time_limit_holds_in_a_worker_that_took_anothers_place(workers):
    send(workers, signal.raise_signal, signal.SIGKILL).exception(PATIENCE)
    for _ in range(2):
        with pytest.raises(Stopped, match=r"limit of 0\.2 s"):
            send(workers, exec, "while True: pass", seconds=0.2).result(PATIENCE)


def test_neither_waiting_nor_an_earlier_tasks_work_counts_against_the_limit(workers):
    work = "import time\nuntil = time.process_time() + 0.6\nwhile time.process_time() < until: pass"
    assert send(workers, exec, work).result(PATIENCE) is None
    assert send(workers, time.sleep, 1, seconds=0.3).result(PATIENCE) is None


def test_a_worker_that_hangs_is_stopped_in_the_end(workers, monkeypatch):
    monkeypatch.setattr("boundarylab.core.runtime.time_limit.LEAST_PATIENCE", 0)
    with pytest.raises(Stopped, match="may have hung"):
        send(workers, time.sleep, FOR_EVER, seconds=0.05).result(PATIENCE)
    assert send(workers, abs, -1).result(PATIENCE) == 1


def test_dropping_a_running_job_ends_its_process(workers, tmp_path):
    job_cache = JobCache(workers, seconds=FOR_EVER)
    pid = ask(job_cache, os.getpid).result(PATIENCE)
    job = ask(job_cache, *stall(tmp_path / "begun"))
    until((tmp_path / "begun").exists)
    del job
    assert ask(job_cache, os.getpid).result(PATIENCE) != pid
    until(lambda: not psutil.pid_exists(pid))


def test_a_job_that_is_dropped_in_the_queue_never_runs(workers, tmp_path):
    job_cache = JobCache(workers, seconds=FOR_EVER)
    ahead = ask(job_cache, time.sleep, FOR_EVER)
    ask(job_cache, os.mkdir, tmp_path / "ran")
    del ahead
    assert ask(job_cache, os.listdir, tmp_path).result(PATIENCE) == []


def test_slow_tasks_in_every_slot_do_not_hold_up_a_quick_one(workers):
    send(workers, time.sleep, FOR_EVER)
    send(workers, time.sleep, FOR_EVER, priority=Priority.NOW)
    assert send(workers, abs, -1, priority=Priority.NOW).result(PATIENCE) == 1


def test_a_killed_worker_costs_one_task_which_can_be_tried_again(workers):
    job_cache, key = JobCache(workers), Key("", "fit")
    doomed = job_cache.job(key, signal.raise_signal, signal.SIGKILL, priority=Priority.BACKGROUND)
    assert ask(job_cache, abs, -1).result(PATIENCE) == 1
    assert "worker process ended" in doomed.error
    job_cache.retry()
    assert job_cache.job(key, abs, -2, priority=Priority.BACKGROUND).result(PATIENCE) == 2


@pytest.mark.parametrize("error", ["MemoryError", "SystemError('error return without exception set')"])
def test_a_worker_that_ran_out_of_memory_says_so_and_gets_no_more_work(workers, error):
    pid = send(workers, os.getpid).result(PATIENCE)
    starved, following = send(workers, exec, f"raise {error}"), send(workers, os.getpid)
    with pytest.raises(FitError, match="of memory"):
        starved.result(PATIENCE)
    assert following.result(PATIENCE) != pid
    until(lambda: not psutil.pid_exists(pid))


def test_a_worker_outlives_an_ordinary_failure(workers):
    pid = send(workers, os.getpid).result(PATIENCE)
    with pytest.raises(FitError, match="invalid literal"):
        send(workers, int, "one").result(PATIENCE)
    assert send(workers, os.getpid).result(PATIENCE) == pid


@pytest.mark.parametrize("pause", [0, 0.3])
def test_a_worker_killed_while_idle_is_replaced(workers, pause):
    pid = send(workers, os.getpid).result(PATIENCE)
    os.kill(pid, signal.SIGKILL)
    time.sleep(pause)
    send(workers, abs, -1).exception(PATIENCE)  # it may reach the worker before its end is noticed
    assert send(workers, os.getpid).result(PATIENCE) != pid


def test_a_task_that_a_broken_pool_never_settles_fails_and_holds_up_nothing(workers, monkeypatch):
    class Broken:
        """As pebble's pool is, once its worker has died before a task left its queue."""

        active = False
        stop = join = __init__ = lambda *_, **__: None
        schedule = lambda *_, **__: Future()  # noqa: E731

    with monkeypatch.context() as patch:
        patch.setattr("boundarylab.core.runtime.workers.ProcessPool", Broken)
        with pytest.raises(FitError, match="could not start"):
            send(workers, abs, -1).result(PATIENCE)
    assert send(workers, abs, -2).result(PATIENCE) == 2


def test_a_worker_that_cannot_start_fails_its_task_and_the_next_one_gets_another(workers, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        # A new worker first runs its parent's main script.
        (tmp_path / "main.py").write_text("raise SystemExit(1)")
        patch.setitem(sys.modules, "__main__", SimpleNamespace(__spec__=None, __file__=str(tmp_path / "main.py")))
        with pytest.raises(FitError, match="worker process"):
            send(workers, abs, -1).result(PATIENCE)
    assert send(workers, abs, -1).result(PATIENCE) == 1


def test_an_task_that_cannot_be_sent_fails_alone(workers):
    with pytest.raises(FitError, match="pickle"):
        send(workers, id, threading.Lock()).result(PATIENCE)
    assert send(workers, abs, -1).result(PATIENCE) == 1


def test_closing_cancels_everything_and_leaves_no_worker(workers, tmp_path):
    pid = send(workers, os.getpid).result(PATIENCE)
    running, queued = send(workers, *stall(tmp_path / "begun")), send(workers, abs, -1)
    until((tmp_path / "begun").exists)
    workers.close()
    for future in (running, queued, send(workers, abs, -1)):
        with pytest.raises(CancelledError):
            future.result(0)
    until(lambda: not psutil.pid_exists(pid))


def test_workers_that_are_spawned_as_on_windows_fit_models_too():
    here = run(Experiment(Generated(rows=80), models=lineup([ModelSpec("lda")])), {}, JobCache())
    workers = Processes(width=1, start_method="spawn")
    try:
        fit = send(workers, fit_model, here.problem, ModelSpec("lda")).result(PATIENCE)
    finally:
        workers.close()
    assert fit.scores == pytest.approx(here.runs[0].fit.result().scores)
