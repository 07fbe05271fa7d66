"""However a command ends, it leaves nothing behind, and a server that comes back picks up from the link."""

import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest

from benchmarks import harness
from tests.browser.screen import Board
from tests.hosting.watching import HOURS, PATIENCE, TANGLE, alive, busy, endless_link, link, until
from tests.sweeps import sweep

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them"),
]

# A terminal sends Ctrl-C to every process of the command; a service manager may signal only the first.
ENDINGS = {"Ctrl-C": lambda pid: os.killpg(pid, signal.SIGINT), "SIGTERM": lambda pid: os.kill(pid, signal.SIGTERM)}
# In a group of its own, and heeding Ctrl-C even where the tests run in the background and so ignore it.
_AS_IN_A_TERMINAL = (
    "import os, signal, sys; os.setsid(); signal.signal(signal.SIGINT, signal.default_int_handler);"
    "from {} import main; sys.exit(main())"
)
COMMAND = (sys.executable, "-c", _AS_IN_A_TERMINAL.format("boundarylab.core.cli"))
STREAMLIT = (sys.executable, "-c", _AS_IN_A_TERMINAL.format("streamlit.web.cli"))
LONG_LIMIT = "--time-limit=3600"  # so that only the ending can stop a fit


@pytest.fixture
def scratch():
    """A folder for a command's temporary files. pytest's own are too long a path for the fork server's socket."""
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


@contextmanager
def leaving_nothing(pid, folder):
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    try:
        yield
        until(lambda: not any(map(alive, family)))
        assert list(folder.iterdir()) == []
    finally:
        for process in filter(alive, family):
            process.kill()


@contextmanager
def tuning(folder):
    words = [*COMMAND, "tune", f"--dataset={TANGLE}", f"--model={HOURS}", "--learning-curve", "--budget=3600"]
    words.append(LONG_LIMIT)
    variables = os.environ | {"TMPDIR": str(folder)}
    with subprocess.Popen(words, cwd=harness.ROOT, env=variables, stderr=subprocess.PIPE, text=True) as process:
        try:
            until(lambda: busy(process.pid))
            yield process
        finally:
            process.kill()


@pytest.mark.parametrize(("ending", "status"), [("Ctrl-C", 130), ("SIGTERM", 143)])
def test_tune_ends_quietly_in_mid_search_and_leaves_nothing(ending, status, scratch):
    with tuning(scratch) as process, leaving_nothing(process.pid, scratch):
        ENDINGS[ending](process.pid)
        assert process.communicate(timeout=PATIENCE)[1] == ""
        assert process.returncode == status


def test_the_workers_of_a_command_that_is_killed_outright_end_too(scratch):
    with tuning(scratch) as process:
        family = psutil.Process(process.pid).children(recursive=True)
    until(lambda: not any(map(alive, family)))


def test_an_endless_fit_stops_at_its_limit_and_the_other_model_is_scored(command):
    models = ("--model", "lda", "--model", HOURS)
    quick, endless = command("compare", f"--dataset={TANGLE}", *models, "--time-limit=3", "--json").json["models"]
    assert quick["error"] is None and "limit of 3 s" in endless["error"]
    assert busy(os.getpid()) == []


@pytest.mark.exhaustive
def test_serve_leaves_nothing_after_either_signal_and_a_reload_after_a_restart_restores_the_work(visit, scratch):
    serve, variables = [*COMMAND, "serve", "--host={host}", "--port={port}", LONG_LIMIT], {"TMPDIR": str(scratch)}

    def end(server, ending):
        until(lambda: busy(server.pid, generation=3))
        with leaving_nothing(server.pid, scratch):
            ENDINGS[ending](server.pid)
        assert "Traceback" not in server.log.read_text()

    with harness.serving(serve, environment=variables) as server:
        app = visit(server.url, "/" + link("knn", "lda", seed=3))
        board = Board(app.page)
        app.slide("Threshold", 0.3)
        matrices = [card.matrix for card in board.cards]
        visit(server.url, "/" + endless_link(), settle=False)
        end(server, "SIGTERM")

    with harness.serving(serve, environment=variables) as server:
        with app.rerun():  # a reload, but for the port
            app.page.goto(f"{server.url}/?{urlsplit(app.page.evaluate('location.href')).query}")
        assert (board.threshold, [card.matrix for card in board.cards]) == (0.3, matrices)
        visit(server.url, "/" + endless_link(), settle=False)
        end(server, "Ctrl-C")


@pytest.mark.parametrize("ending", sweep(["SIGTERM", "Ctrl-C"], 1))
def test_the_app_leaves_nothing_when_streamlit_runs_it_directly(ending, visit, scratch):
    run = [*STREAMLIT, "run", "app.py", "--server.address={host}", "--server.port={port}"]
    with harness.serving(run, environment={"TMPDIR": str(scratch)}) as server:
        visit(server.url, "/" + endless_link(), settle=False)
        until(lambda: busy(server.pid))
        with leaving_nothing(server.pid, scratch):
            ENDINGS[ending](server.pid)
        assert "Traceback" not in server.log.read_text()
