"""The real server, while its users and its workers go wrong."""

import base64
import json
import resource
import sys
import time
import zlib
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

from benchmarks import harness
from tests.browser.screen import Board
from tests.hosting.watched import MARK
from tests.hosting.watching import alive, busy, endless_link, link, until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("watched")


@pytest.fixture(scope="module")
def server(folder):
    command = [sys.executable, str(Path(__file__).with_name("watched.py")), str(folder), "run", "app.py"]
    options = ["--server.address={host}", "--server.port={port}", "--server.disconnectedSessionTTL=1"]
    # With so long a limit, only what a test does can stop a fit.
    settings = {"seconds": 3600, "hold": 0, "no_projects": True}  # as on a shared server
    variables = {"PYTHONPATH": str(harness.ROOT), "BOUNDARYLAB_SERVE": json.dumps(settings)}
    with harness.serving(command + options, environment=variables) as running:
        yield running
        assert "Traceback" not in running.log.read_text()


def holdings(folder):
    time.sleep(0.5)  # each answer holds the server up
    (folder / "ask").touch()
    until(lambda: not (folder / "ask").exists())
    return json.loads((folder / "answer").read_text())


def fitting(server, background=False):
    own = psutil.Process(server.pid).nice()
    return [process for process in busy(server.pid) if (process.nice() > own) == background]


def test_a_killed_worker_costs_one_card_which_can_be_tried_again_and_removing_it_frees_the_core(server, visit):
    app = visit(server.url, "/" + endless_link("lda"), settle=False)
    board = Board(app.page)
    until(lambda: len(board.cards) == 2 and any(board.cards[0].element.locator("td").all_text_contents()))
    accuracy = board.cards[0].headline("Accuracy")
    until(lambda: len(fitting(server)) == 1 and fitting(server))[0].kill()
    app.settle()
    (message,) = board.failures
    assert "worker process ended" in message
    assert board.cards[0].headline("Accuracy") == accuracy

    with app.rerun(settle=False):
        app.page.get_by_role("button", name="Try again").click()
    (again,) = until(lambda: fitting(server))

    app.press("Remove", app.expand(board.titles[1], settle=False))
    until(lambda: not alive(again))
    assert board.titles == ["LDA"]


def test_a_worker_out_of_memory_costs_one_card_and_trying_again_mends_it(server, visit):
    app = visit(server.url, "/" + link("lda"))
    workers = [worker for child in psutil.Process(server.pid).children() for worker in child.children()]
    for worker in workers:
        worker.rlimit(resource.RLIMIT_AS, (worker.memory_info().vms + 2**20, resource.RLIM_INFINITY))
    try:
        app.open("/" + link("lda", "mlp:hidden_layer_sizes=256+256+256+256,max_iter=10"))
    finally:
        for worker in filter(alive, workers):
            worker.rlimit(resource.RLIMIT_AS, (resource.RLIM_INFINITY,) * 2)
    board = Board(app.page)
    (message,) = board.failures
    assert "memory" in message
    assert sum(map(sum, board.cards[0].matrix)) == 100
    app.press("Try again")
    assert board.failures == []
    assert sum(map(sum, board.cards[1].matrix)) == 100


@pytest.mark.exhaustive
def test_one_users_search_does_not_hold_up_anothers_board_and_cancel_frees_its_cores(server, visit):
    searcher = visit(server.url, "/tune" + endless_link("lda"), settle=False)
    searcher.page.get_by_role("radio", name="More rows").click()
    searcher.page.get_by_role("button", name="Find out").click()
    searcher.page.get_by_text("Scores are means").first.wait_for()
    searcher.page.get_by_role("combobox", name="Model to look at", exact=True).click()
    searcher.page.get_by_role("option", name="SVM").click()
    searcher.page.locator(".st-key-lead-page").get_by_text("SVM").wait_for()
    searcher.page.get_by_role("button", name="Find out").click()
    searcher.page.get_by_text("Tried 0 of 6").wait_for()
    until(lambda: fitting(server, background=True))

    other = visit(server.url, "/" + link("knn:n_neighbors=7", "tree:max_depth=2", seed=5))
    assert [sum(map(sum, card.matrix)) for card in Board(other.page).cards] == [100, 100]
    stuck = until(lambda: fitting(server, background=True))

    searcher.page.get_by_role("button", name="Cancel").click()
    searcher.page.get_by_text("Cancelled after").wait_for()
    until(lambda: not any(map(alive, stuck)))


def test_an_upload_is_its_users_alone_and_all_that_derives_from_it_goes_when_they_leave(server, visit, folder, clouds):
    owner = visit(server.url, "/data")
    table = clouds({"kestrel": 40, "osprey": 30}).rename(columns={"y": f"{MARK} class"})
    owner.upload((f"{MARK}.csv", table.to_csv(index=False)))
    owner.visit("Compare")
    assert Board(owner.page).classes == ["kestrel", "osprey"]
    parts = [urlsplit(url) for url in owner.requests if "/_board/parts/" in url][-1]

    elsewhere = server.url.replace("127.0.0.1", "localhost")  # another origin has other storage, as another browser has
    other = visit(elsewhere, f"/?{urlsplit(owner.page.evaluate('location.href')).query}")
    expect(other.page.get_by_text("Links carry no data")).to_be_visible()
    assert "kestrel" not in other.page.content()
    other.press("Go on without it")
    theirs = next(urlsplit(url) for url in other.requests if "/_board/parts/" in url)
    assert status(server, f"{parts.path}?{parts.query}") == 200
    assert status(server, f"{theirs.path}?{parts.query}") == 409

    owner.press("Save and share")  # its downloads hold the data, to make them from
    owner.page.keyboard.press("Escape")
    for page in ("Tune", "Inspect", "Learn", "Triage"):
        owner.visit(page)
    assert holdings(folder) == ["Dataset", "File", "JobCache", "Table", "UploadedFileRec"]
    owner.page.close()
    until(lambda: holdings(folder) == [])
    assert status(server, f"{parts.path}?{parts.query}") == 404


def status(server, path):
    connection = HTTPConnection(urlsplit(server.url).netloc, timeout=60)
    try:
        connection.request("GET", path)
        return connection.getresponse().status
    finally:
        connection.close()


@pytest.mark.parametrize(
    ("packed", "reason"),
    [(bytes(25_000), "longer than the limit"), (zlib.compress(bytes(20_000_000)), "unpacks to more than the limit")],
    ids=["long", "unpacks too far"],
)
def test_an_oversized_link_is_refused_and_the_board_still_shows(server, visit, packed, reason):
    app = visit(server.url, f"/?e=1.{base64.urlsafe_b64encode(packed).decode()}")
    assert reason in app.page.get_by_test_id("stAlert").inner_text()
    assert len(Board(app.page).cards) == 4
