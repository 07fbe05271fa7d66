"""Work goes on after the server has been held still, and whatever was cut short can be tried again."""

import sys
import time
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import harness
from boundarylab.core.data.sources import named_source
from tests.browser.screen import Board
from tests.hosting import fragile_map
from tests.hosting.watching import busy, endless_link, link, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them")

LIMIT = 10
SECONDS_OF_WORK = "random_forest:n_estimators=1000"


def test_a_fit_ends_well_after_the_server_was_stopped_for_longer_than_its_limit(visit):
    with harness.serving([*harness.PRODUCT, f"--time-limit={LIMIT}"]) as server:
        visit(server.url, "/" + link("lda"))  # until the fits that the server starts with have ended
        app = visit(server.url, "/" + link("lda", SECONDS_OF_WORK), settle=False)
        until(lambda: busy(server.pid, generation=3))
        family = [psutil.Process(server.pid), *psutil.Process(server.pid).children(recursive=True)]
        try:
            for process in family:
                process.suspend()
            time.sleep(LIMIT + 2)
        finally:
            for process in family:
                with suppress(psutil.NoSuchProcess):
                    process.resume()
        board = Board(app.page)
        until(lambda: len(board.cards) == 2)
        app.settle()
        assert board.failures == []
        assert sum(map(sum, board.cards[1].matrix)) == 100


def test_a_map_whose_worker_died_can_be_tried_again(visit, tmp_path):
    (mark := tmp_path / "mark").touch()
    command = [sys.executable, fragile_map.__file__, "run", "app.py", "--server.address={host}", "--server.port={port}"]
    with harness.serving(command, environment={fragile_map.MARK: str(mark)}) as server:
        app = visit(server.url, "/" + link("lda", source=named_source("breast_cancer")))
        expect(app.page.get_by_text("The map could not be laid out")).to_be_visible()
        app.press("Try the map again")
        expect(app.page.get_by_text("The map could not be laid out")).to_have_count(0)
        assert Board(app.page).failures == []
        expect(app.page.get_by_text("% faithful").first).to_be_visible()


def test_a_page_that_waits_for_a_fit_offers_to_try_it_again(browser):
    with harness.serving([*harness.PRODUCT, "--time-limit=3600"]) as server, browser.new_page() as page:
        page.goto(f"{server.url}/inspect{endless_link()}")
        page.get_by_text("Its settings").wait_for()

        def stopped():
            """The first worker that is found busy may be fitting the board that the server opens with."""
            for worker in busy(server.pid, generation=3):
                worker.kill()
            return page.get_by_text("worker process ended").count()

        until(stopped)
        page.get_by_role("button", name="Try again").click()
        until(lambda: busy(server.pid, generation=3))
        expect(page.get_by_text("worker process ended")).to_have_count(0)
