"""One server and one Chromium for the whole run. A module may override `app` to share a session."""

import os
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks import harness
from benchmarks.driver import Driver
from tests.browser.screen import Board


@pytest.fixture(scope="session")
def server():
    if harness.chromium_path() is None:
        reason = "No Chromium is on PATH, so the browser tests cannot run."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with harness.serving([*harness.PRODUCT, "--no-projects"]) as running:  # or tests would meet each other's work
        yield running


@pytest.fixture(scope="package")
def context(server):
    """Closed after these tests, since Playwright's event loop would be in the way of any other."""
    with harness.profile() as running:
        yield running


@pytest.fixture(scope="package")
def browser(context):
    return context.browser


@pytest.fixture(scope="package")
def tab(context, server):
    """`with tab("/data") as app`. Leaving fails on a script error, a traceback, or a request to another host."""

    @contextmanager
    def opened(path="/"):
        logged = server.log.stat().st_size
        with context.new_page() as page:
            app = Driver(page, server.url)
            app.open(path)
            yield app
        hosts = {urlsplit(url).netloc for url in app.requests if not url.startswith(("data:", "blob:"))}
        assert hosts == {urlsplit(server.url).netloc}
        assert app.errors == []
        log = server.log.read_bytes()[logged:].decode(errors="replace")
        assert "Traceback" not in log, log

    return opened


@pytest.fixture
def app(tab):
    """A new session on the Compare page."""
    with tab() as opened:
        yield opened


@pytest.fixture
def board(app):
    return Board(app.page)


@pytest.fixture(scope="package")
def corpus():
    if not (folder := os.environ.get("BOUNDARYLAB_CORPUS")):
        pytest.skip("BOUNDARYLAB_CORPUS is not set")
    return Path(folder) / "files"
