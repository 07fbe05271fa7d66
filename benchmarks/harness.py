"""Starts servers on free loopback ports and drives Chromium. The benchmarks and the browser tests share it."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from pathlib import Path

import psutil
from playwright.sync_api import Browser, BrowserContext, sync_playwright

ROOT = Path(__file__).parents[1]
HOST = "127.0.0.1"
PRODUCT = (sys.executable, "-m", "boundarylab.core.cli", "serve", "--host={host}", "--port={port}")
_BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
_LONGEST_START = 120


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    log: Path

    def megabytes(self) -> float:
        """The server and its workers together. Pages that they share count once, where the system reports PSS."""
        server, total = psutil.Process(self.pid), 0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                memory = process.memory_full_info()
                total += getattr(memory, "pss", memory.rss)
        return total / 1e6

    def processor_seconds(self) -> float:
        """The time that the server and its workers have spent on a processor."""
        server, total = psutil.Process(self.pid), 0.0
        for process in (server, *server.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                total += sum(process.cpu_times()[:4])  # with any children that have ended
        return total


@contextmanager
def serving(
    command: Sequence[str] = PRODUCT,
    folder: Path = ROOT,
    environment: Mapping[str, str] | None = None,
    path: str = "",
    port: int = 0,
    health: str = "/_stcore/health",
) -> Iterator[Server]:
    """A server that answers at `health`. `command` names its address as {host} and {port}.

    Unless it is given other folders, it keeps its classes and projects in one that goes when the server does.
    """
    with socket.create_server((HOST, port)) as probe:
        port = probe.getsockname()[1]
    words = [word.replace("{host}", HOST).replace("{port}", str(port)) for word in command]
    settings = {"STREAMLIT_SERVER_HEADLESS": "true", "STREAMLIT_SERVER_BASE_URL_PATH": path}
    settings["PYTHONPATH"] = str(ROOT / ".clone")
    with tempfile.TemporaryDirectory() as scratch, (log := Path(scratch, "server.log")).open("wb") as output:
        variables = {**os.environ, **settings, "BOUNDARYLAB_HOME": str(Path(scratch, "home")), **(environment or {})}
        process = psutil.Popen(words, cwd=folder, env=variables, stdout=output, stderr=subprocess.STDOUT)
        try:
            deadline = time.monotonic() + _LONGEST_START
            while not _healthy(port, path + health):
                if process.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"The server did not start:\n{log.read_text(encoding='utf-8')}")
                time.sleep(0.1)
            yield Server(f"http://{HOST}:{port}{path}", process.pid, log)
        finally:
            _stop(process)


def serving_baseline(script: str = "baseline.py") -> AbstractContextManager[Server]:
    """The plain script, away from the product's Streamlit settings."""
    options = ["--server.address={host}", "--server.port={port}", "--browser.gatherUsageStats=false"]
    command = [sys.executable, "-m", "streamlit", "run", script, *options, "--server.fileWatcherType=none"]
    return serving(command, Path(__file__).parent)


def _healthy(port: int, path: str) -> bool:
    connection = HTTPConnection(HOST, port, timeout=5)
    try:
        connection.request("GET", path)
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def _stop(process: psutil.Popen) -> None:
    if process.poll() is not None:
        return
    family = [process, *process.children(recursive=True)]
    process.terminate()
    psutil.wait_procs([process], timeout=10)
    for straggler in psutil.wait_procs(family, timeout=1)[1]:
        straggler.kill()


def chromium_path() -> str | None:
    return next(filter(None, map(shutil.which, _BROWSERS)), None)


@contextmanager
def chromium() -> Iterator[Browser]:
    """The Chromium on PATH, headless."""
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=_needed_path()) as browser:
        yield browser


@contextmanager
def profile() -> Iterator[BrowserContext]:
    """The same, spared the work of compiling the page's scripts anew for each visit.

    It keeps compiled scripts only in a profile on disk, and optimised ones only while their process lives. So all tabs
    share one process, which the first tab holds open.
    """
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        sync_playwright() as playwright,
        playwright.chromium.launch_persistent_context(
            folder, executable_path=_needed_path(), args=["--process-per-site"], viewport={"width": 1440, "height": 900}
        ) as context,
    ):
        context.pages[0].route("**", lambda request: request.fulfill(content_type="text/html", body=""))
        context.pages[0].goto(f"http://{HOST}/")
        yield context


def _needed_path() -> str:
    if (path := chromium_path()) is None:
        raise RuntimeError(f"No Chromium is on PATH. Install one of {', '.join(_BROWSERS)}.")
    return path
