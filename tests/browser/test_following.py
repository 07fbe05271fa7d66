"""A student who is sent somewhere arrives there once, whatever the phone and the network do meanwhile."""

from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from boundarylab.core.classroom import members, sending
from boundarylab.core.classroom.store import Store
from boundarylab.core.lessons.lesson import BUILT_IN, read_lesson
from boundarylab.pages.ui.shared.records import COOKIE
from tests.browser.test_class import PHONE, join, sees
from tests.browser.test_lost_work import SMALL, held

LESSON = read_lesson(BUILT_IN / "10-gamma.md")
SLOW = {"offline": False, "latency": 400, "downloadThroughput": 400_000, "uploadThroughput": 100_000}


@pytest.fixture(scope="module")
def school(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("classes")
    with harness.serving([*harness.PRODUCT, "--no-projects", f"--classes={folder}"]) as running:
        yield running, Store(folder)
        assert "Traceback" not in running.log.read_text()


class Phone:
    """A student's phone, whose socket's messages can be held back in either direction, and a class for it to join."""

    def __init__(self, page, server, store):
        self.page, self.store, self.app = page, store, Driver(page, server.url)
        self.code = members.start(store, "teacher")
        self.kept = {"up": None, "down": None}

    def tap_socket(self):
        def route(socket):
            self.ends = {"up": socket.connect_to_server(), "down": socket}
            socket.on_message(lambda frame: self._pass("up", frame))
            self.ends["up"].on_message(lambda frame: self._pass("down", frame))

        self.page.route_web_socket("**/_stcore/stream", route)

    def _pass(self, way, frame):
        self.ends[way].send(frame) if self.kept[way] is None else self.kept[way].append(frame)

    @contextmanager
    def holding(self, way):
        self.kept[way] = frames = []
        yield frames
        self.kept[way] = None
        for frame in frames:
            self.ends[way].send(frame)

    def join(self):
        join(self.app, f"/class?code={self.code}", "Ana")

    def send_board(self, seed):
        sending.to_board(self.store, "teacher", replace(SMALL, seed=seed), {})

    def until(self, holds):
        self.app._wait_until(holds, "It never came to that.")

    @property
    def due(self):
        secret = next(cookie["value"] for cookie in self.page.context.cookies() if cookie["name"] == COOKIE)
        return members.seat(self.store, secret).due

    def place(self):
        """The page's path once it has confirmed its arrival, and has had the time to jump again."""
        self.until(lambda: not self.due)
        self.page.wait_for_timeout(1000)
        self.app.settle()
        return urlsplit(self.page.url).path


@pytest.fixture
def phone(browser, school):
    with browser.new_context(**PHONE) as context:
        yield (made := Phone(context.new_page(), *school))
        members.end(made.store, "teacher")
        assert made.app.errors == []


def test_a_slow_phone_arrives_while_its_student_keeps_tapping(phone):
    page, app = phone.page, phone.app
    phone.send_board(seed=1)
    phone.join()  # late
    assert (phone.place(), held(app).seed) == ("/", 1)
    tools = page.context.new_cdp_session(page)
    tools.send("Network.enable")
    tools.send("Network.emulateNetworkConditions", SLOW)
    tools.send("Emulation.setCPUThrottlingRate", {"rate": 4})
    # Each tap changes the threshold, and so asks for the Compare page again.
    slider = page.get_by_role("slider", name="Threshold", exact=True)
    slider.scroll_into_view_if_needed()
    box, taps = slider.bounding_box(), 0
    sending.to_lesson(phone.store, "teacher", LESSON)
    while taps < 100 and not page.get_by_role("heading", name=LESSON.head.title).count():
        page.touchscreen.tap(box["x"] + box["width"] * (0.3 + 0.4 * (taps % 2)), box["y"] + box["height"] / 2)
        taps += 1
    assert 1 < taps < 100 and phone.place() == "/learn"
    sees(app, LESSON.head.question)


def test_a_tap_that_reaches_the_server_after_the_move_does_not_undo_it(phone):
    page, app = phone.page, phone.app
    phone.tap_socket()
    phone.join()
    link = page.get_by_role("link", name="Go to your board")
    with phone.holding("up") as requests:
        sending.to_lesson(phone.store, "teacher", LESSON)
        phone.until(lambda: requests)
        link.tap()
        phone.until(lambda: len(requests) > 1)
        runs = app.runs
        phone.ends["up"].send(requests.pop(0))
        phone.until(lambda: app.runs > runs)  # the lesson has been drawn, and the tap is still on its way
        page.wait_for_timeout(1000)
        assert phone.due
    assert phone.place() == "/learn"
    expect(page.get_by_role("heading", name=LESSON.head.title)).to_be_visible()
    with app.rerun():  # and now the student is free to go
        page.get_by_role("link", name="Ana").tap()
    assert phone.place() == "/class"


def test_a_reload_or_a_lost_network_on_the_way_strands_nobody(phone):
    page, app = phone.page, phone.app
    phone.tap_socket()
    phone.join()
    with phone.holding("down") as answers:
        phone.send_board(seed=2)
        phone.until(lambda: len(answers) > 20)
        page.goto("about:blank")
        answers.clear()
    assert phone.due
    app.open("/class")
    assert (phone.place(), held(app).seed) == ("/", 2)

    page.context.set_offline(True)
    phone.ends["up"].close()
    phone.ends["down"].close()
    sending.to_lesson(phone.store, "teacher", LESSON)
    page.wait_for_timeout(500)
    page.context.set_offline(False)
    assert phone.place() == "/learn"


def test_a_lost_confirmation_costs_no_edit_and_causes_no_second_jump(phone):
    page, app = phone.page, phone.app
    page.route("**/_board/class?arrived=*", lambda request: request.abort())
    phone.join()
    phone.send_board(seed=3)
    expect(page.get_by_test_id("model-card")).to_have_count(2)
    app.settle()
    page.get_by_role("button", name="Costs:").dispatch_event("click")  # which is no touch
    page.get_by_label("Miss", exact=True).fill("7")  # and nor is this
    with app.rerun():
        page.get_by_label("Miss", exact=True).blur()
    with app.rerun():
        page.reload()
    page.wait_for_event("requestfailed", lambda request: "arrived" in request.url)
    assert phone.due and (held(app).seed, held(app).decision.miss) == (3, 7)
    with app.rerun():
        page.get_by_role("link", name="Ana").tap()
    sees(app, "You are in.")
    assert phone.place() == "/class" and held(app).decision.miss == 7
