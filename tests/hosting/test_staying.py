"""Work outlasts a lost connection and a restart, and goes when its user asks."""

import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver
from tests.browser.screen import Board
from tests.browser.test_lost_work import held, link
from tests.hosting.test_server import holdings
from tests.hosting.watched import MARK
from tests.hosting.watching import until
from tests.workspace.conftest import customers

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="watches processes as Linux shows them")

TABLE = (f"{MARK}.csv", customers().rename(columns={"churn": f"{MARK} class"}).to_csv(index=False))


def watched(folder, port):
    """Streamlit gives a lost session up after a second, in place of two minutes."""
    command = [sys.executable, str(Path(__file__).with_name("watched.py")), str(folder), "run", "app.py"]
    options = ["--server.address={host}", "--server.port={port}", "--server.disconnectedSessionTTL=1"]
    return harness.serving(command + options, port=port)


def set_miss(app, cost):
    Board(app.page).field("Miss").fill(str(cost))
    app.page.keyboard.press("Enter")


class Line:
    """The page's connection. Once mended, it holds back the server's answers until the page has sent an edit again."""

    def __init__(self):
        self.ends, self.online, self.withheld = (), True, None

    def route(self, socket):
        if not self.online:
            socket.close()
            return
        self.ends = (socket, server := socket.connect_to_server())

        def sent(frame):
            server.send(frame)
            if self.withheld is not None and b"edits" in frame:
                frames, self.withheld = self.withheld, None
                for each in frames:
                    socket.send(each)

        socket.on_message(sent)
        server.on_message(lambda frame: socket.send(frame) if self.withheld is None else self.withheld.append(frame))

    def cut(self):
        self.online = False
        for end in self.ends:
            end.close()

    def mend(self):
        self.online, self.withheld = True, []


def test_an_edit_made_offline_holds_then_forgetting_frees_all_then_a_restart_is_survived(browser, tmp_path):
    line = Line()
    with browser.new_page() as page:
        page.route_web_socket("**/_stcore/stream", line.route)
        with watched(tmp_path, 0) as server:
            app = Driver(page, server.url)
            page.goto(server.url + link(page="data"))
            page.get_by_role("region", name="Your own table").locator("input").set_input_files(
                {"name": TABLE[0], "mimeType": "", "buffer": TABLE[1].encode()}
            )
            app.await_choice("Dataset", TABLE[0])
            page.get_by_role("link", name="Compare", exact=True).click()
            page.locator(".bl-card").first.wait_for()
            app.settle()

            line.cut()
            until(lambda: page.wait_for_timeout(50) or "UploadedFileRec" not in holdings(tmp_path))
            page.wait_for_timeout(3000)
            page.keyboard.press("Escape")
            set_miss(app, 7)
            expect(page.get_by_text("Waiting for the server")).to_be_visible()
            line.mend()
            expect(page.get_by_text("Last: miss 1 → 7")).to_be_attached(timeout=LONGEST_WAIT)
            app.settle()
            assert Board(page).classes == ["no", "yes"] and held(app).decision.miss == 7

            page.get_by_role("navigation").get_by_role("link", name="Data", exact=True).click()
            app.expand("Your data")
            page.get_by_role("button", name="Forget my data").click()
            assert "File" in holdings(tmp_path)
            with page.expect_navigation(url=lambda url: not urlsplit(url).query):
                page.get_by_role("button", name="Forget it all").click()
            app.await_choice("Dataset", "Moons")
            until(lambda: page.wait_for_timeout(50) or holdings(tmp_path) == [])
            expect(page.get_by_role("button", name="Undo")).to_be_disabled()

            page.get_by_role("link", name="Compare", exact=True).click()
            page.locator(".bl-card").first.wait_for()
            set_miss(app, 3)
            expect(page.get_by_text("Last: miss 1 → 3")).to_be_attached()
            assert "Traceback" not in server.log.read_text()

        with watched(tmp_path, urlsplit(server.url).port) as server:
            old = page.evaluate("sessionStorage['boundarylab-secret']")
            page.wait_for_function("old => sessionStorage['boundarylab-secret'] !== old", arg=old)
            app.settle()
            Board(page).button("Use the cheapest").click()
            expect(page.get_by_text("Last: threshold 0.5 → cheapest")).to_be_attached(timeout=LONGEST_WAIT)
            assert (held(app).decision.miss, Board(page).threshold) == (3, 0.25)
            assert "Traceback" not in server.log.read_text()
