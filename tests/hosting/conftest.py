import os
from contextlib import ExitStack

import pytest

from benchmarks import harness
from benchmarks.driver import Driver


@pytest.fixture(scope="module")
def browser():
    if harness.chromium_path() is None:
        reason = "No Chromium is on PATH, so the browser tests cannot run."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
    with harness.profile() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Opens a new session, as in `visit(server.url, "/tune")`."""
    with ExitStack() as pages:

        def opened(url, path="/", settle=True):
            app = Driver(pages.enter_context(browser.new_page()), url)
            with app.rerun(settle):
                app.page.goto(url + path)
            return app

        yield opened
