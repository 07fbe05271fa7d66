"""`serve`, its server and the Python that opened the app each notice when another of them ends."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
import pytest

from benchmarks import harness
from tests.hosting.watching import PATIENCE, alive, until

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them"),
]

# Like a notebook's kernel, it leads a process group and outlives an interrupt.
KERNEL = """
import signal, time
from boundarylab.core import compare
from sklearn.datasets import make_moons

signal.signal(signal.SIGINT, lambda *_: print("interrupted", flush=True))
print(compare(*make_moons(100, random_state=0), models=["lda"]).open_app(browser=False).url, flush=True)
while True:
    time.sleep(1)
"""


@contextmanager
def ending_whole(pid):
    """By the end of the block, a process and all its descendants must be on their way out."""
    family = [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    try:
        yield
        until(lambda: not any(map(alive, family)))
    finally:
        for process in filter(alive, family):
            process.kill()


@pytest.mark.parametrize(("number", "status"), [(signal.SIGKILL, 137), (signal.SIGTERM, 1)])
def test_serve_fails_when_its_server_is_killed(number, status):
    with harness.serving() as server, ending_whole(server.pid):
        serve = psutil.Process(server.pid)
        serve.children()[0].send_signal(number)
        assert serve.wait(PATIENCE) == status
        assert "boundarylab: The server" in server.log.read_text()


def test_the_server_and_its_workers_end_when_serve_is_killed_outright():
    with harness.serving() as server, ending_whole(server.pid):
        os.kill(server.pid, signal.SIGKILL)


def test_the_app_outlasts_an_interrupt_of_its_notebook_and_ends_with_it():
    command = [sys.executable, "-c", KERNEL]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, start_new_session=True) as kernel:
        address = urlsplit(kernel.stdout.readline())
        with ending_whole(kernel.pid):
            (serve,) = (child for child in psutil.Process(kernel.pid).children() if "serve" in child.cmdline())
            os.killpg(kernel.pid, signal.SIGINT)
            assert kernel.stdout.readline() == "interrupted\n"
            assert os.getpgid(serve.pid) != kernel.pid
            with urlopen(f"http://{address.netloc}/_stcore/health", timeout=PATIENCE) as answer:
                assert answer.status == 200
            os.killpg(kernel.pid, signal.SIGKILL)
