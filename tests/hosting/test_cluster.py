"""A real Dask scheduler and two workers on loopback. The workers can import `boundarylab`, but not `core`."""

import os
import socket
import subprocess
import sys
from contextlib import closing, suppress

import distributed
import psutil
import pytest

from benchmarks import harness
from boundarylab.core.analyses.best.finding import find_best
from boundarylab.core.analyses.tuning import search
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import named_source
from boundarylab.core.errors import FitError
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.fitting.fit import fit_model
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime import cluster
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache, Key
from boundarylab.core.runtime.tasks import Priority
from boundarylab.core.runtime.workers import InProcess
from tests.hosting.watching import HOURS, PATIENCE, TANGLE, alive, busy, link, until

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them"),
]

LOOPBACK = ("--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0")
KNN = Experiment(Generated(rows=120), models=lineup([ModelSpec("knn")]))


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A client, for looking on."""
    site, folder = tmp_path_factory.mktemp("site"), tmp_path_factory.mktemp("dask")
    (site / "boundarylab").symlink_to(harness.ROOT)
    variables = os.environ | {"PYTHONPATH": str(site), "TMPDIR": str(folder)}
    variables["DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT"] = "5s"  # for so long, Dask calls on a worker that is lost

    def start(*words):
        command = [sys.executable, "-m", "dask", *words, *LOOPBACK, "--scheduler-file=scheduler.json"]
        return psutil.Popen(command, cwd=folder, env=variables)

    started = [start("scheduler", "--port=0"), start("worker", "--nthreads=1"), start("worker", "--nthreads=1")]
    try:
        until((folder / "scheduler.json").exists)
        with distributed.Client(scheduler_file=folder / "scheduler.json", set_as_default=False) as client:
            client.wait_for_workers(2, PATIENCE)
            yield client
    finally:
        for root in started:
            with suppress(psutil.NoSuchProcess):
                family = [root, *root.children(recursive=True)]
                for process in family:
                    with suppress(psutil.NoSuchProcess):
                        process.kill()
        psutil.wait_procs(started, PATIENCE)


@pytest.fixture
def job_cache(dask):
    with closing(cluster.Cluster(dask.scheduler.address, InProcess())) as workers:
        yield JobCache(workers, seconds=10 * PATIENCE)


def fitting(dask):
    return [process for pid in dask.run(os.getpid).values() for process in busy(pid)]


def tasks_run(dask):
    return sum(dask.run(lambda dask_worker: dask_worker.state.executed_count).values())


def held(dask):
    return [key for keys in dask.has_what().values() for key in keys]


def searching(job_cache, values=range(1, 13)):
    comparison = prepared(KNN, {}, job_cache)
    candidates = search.grid(KNN.models[0], {"n_neighbors": list(values)})
    return search.search(comparison, candidates, "roc_auc", job_cache, Deadline(PATIENCE))


def scores(steps):
    return [trial.score.mean for trial in list(steps)[-1].results]


def endless(job_cache):
    problem = prepared(Experiment(named_source(TANGLE)), {}, job_cache).problem
    return job_cache.job(Key("", "endless"), fit_model, problem, ModelSpec.parse(HOURS), priority=Priority.BACKGROUND)


def test_tune_gives_the_same_document_on_the_cluster_as_here(dask, command):
    words = ("tune", "--dataset", "moons:rows=120", "--model", "svm", "--trials", 4, "--json")
    before = tasks_run(dask)
    assert command(*words, "--scheduler", dask.scheduler.address).json == command(*words).json
    assert tasks_run(dask) - before == 3 + 5 + 1  # three trials, each fold of the board's own, and the data once


def test_triage_gives_the_same_verdict_on_the_cluster_as_here(dask, command, clouds, tmp_path):
    clouds({"a": 50, "b": 40}).to_csv(tmp_path / "clouds.csv", index=False)
    words, before = ("triage", tmp_path / "clouds.csv", "--budget", 600, "--json"), tasks_run(dask)
    there = command(*words, "--scheduler", dask.scheduler.address).json
    assert there["signal"]["found"] and there == command(*words).json
    assert tasks_run(dask) - before > 10


def test_the_search_for_the_best_runs_there_and_scores_as_it_does_here(dask, job_cache):
    before = tasks_run(dask)
    there, here = (
        list(find_best(prepared(KNN, {}, cache), Deadline(100 * PATIENCE), most_trials=1))[-1]
        for cache in (job_cache, JobCache())
    )
    assert there.pick == here.pick is not None
    assert tasks_run(dask) - before >= 5


def test_data_is_shipped_once_and_dropped_when_it_is_no_longer_used(dask, job_cache):
    until(lambda: not held(dask))
    before = tasks_run(dask)
    assert scores(searching(job_cache)) == scores(searching(JobCache()))
    assert tasks_run(dask) - before == 12 + 1
    assert any(key.startswith("problem-") for key in held(dask))
    job_cache.workers._shipped.expire(job_cache.workers._shipped.timer() + cluster.KEPT_SECONDS)
    until(lambda: not held(dask))


def test_the_boards_own_fits_stay_here(job_cache):
    assert job_cache.job(Key("", "now"), os.getpid).result(PATIENCE) == os.getpid()
    assert job_cache.job(Key("", "later"), os.getpid, priority=Priority.BACKGROUND).result(PATIENCE) != os.getpid()


def test_an_endless_fit_stops_at_its_limit(dask, job_cache):
    job_cache.seconds = 0.5
    with pytest.raises(FitError, match=r"limit of 0\.5 s"):
        endless(job_cache).result(PATIENCE)
    until(lambda: not fitting(dask))


def test_an_endless_fit_stops_on_cancel(dask, job_cache):
    job = endless(job_cache)
    (process,) = until(lambda: fitting(dask))
    del job
    until(lambda: not alive(process))


def test_the_running_app_tunes_on_workers_that_know_only_the_installed_name(dask, visit):
    before = tasks_run(dask)
    with harness.serving([*harness.PRODUCT, f"--scheduler={dask.scheduler.address}"]) as server:
        app = visit(server.url, "/tune" + link("knn"))
        app.tune()
        app.page.get_by_role("button", name="Use the best").wait_for()
        app.page.get_by_role("button", name="Cancel").wait_for(state="detached")
        assert app.page.get_by_text("Failed at").count() == 0
        assert "Traceback" not in server.log.read_text()
    assert tasks_run(dask) - before > 10


def test_a_search_survives_losing_the_worker_that_holds_its_data(dask, job_cache):
    until(lambda: not held(dask))
    steps = searching(job_cache)
    next(steps), next(steps)
    holder = next(worker for worker, keys in dask.has_what().items() if any("problem-" in key for key in keys))
    lost = psutil.Process(dask.run(os.getpid)[holder])
    family = lost.children(recursive=True)
    lost.kill()
    assert scores(steps) == scores(searching(JobCache()))
    until(lambda: not any(map(alive, family)))


def test_losing_the_scheduler_fails_a_fit_with_the_reason(dask, job_cache):
    """It leaves no cluster, so no test after it may need one."""
    job = endless(job_cache)
    (process,) = until(lambda: fitting(dask))
    scheduler = psutil.Process(dask.run_on_scheduler(os.getpid))
    dask.close()
    scheduler.kill()
    with pytest.raises(FitError, match="connection to the Dask scheduler was lost"):
        job.result(PATIENCE)
    until(lambda: not alive(process))


@pytest.mark.parametrize("words", [("tune", "--dataset=moons"), ("triage", "--dataset=moons"), ("serve", "--port=0")])
def test_an_unreachable_scheduler_gets_one_clear_error(words, command, monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.3)
    with socket.socket() as closed:  # bound, so that nobody else has the port, but not listening
        closed.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{closed.getsockname()[1]}"
        outcome = command(*words, "--scheduler", address)
    assert (outcome.status, outcome.out, outcome.err.count("\n")) == (2, "", 1)
    assert f"No Dask scheduler answers at '{address}'" in outcome.err


def test_without_the_extra_the_error_says_what_to_install():
    program = "import sys; sys.modules['dask'] = None; from core.cli import main; sys.exit(main())"
    words = ["serve", "--port=0", "--scheduler=tcp://127.0.0.1:0"]
    done = subprocess.run([sys.executable, "-c", program, *words], cwd=harness.ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "'cluster' extra" in done.stderr
