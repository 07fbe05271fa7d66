"""A class of 30 that grows to 100. The teacher and three students have real browsers, and the others are simulated.

At each size the teacher asks a question, sends a lesson and sends a board. A page has followed when it shows the
question, or has every picture and number of the lesson or the board; a real one must have drawn them too. The hundred
are then left idle. Last, each simulated student guesses and hands in, at moments spread over 50 s.
Simulated students do not download Streamlit's own scripts. All the browsers share the machine with the server.
"""

import random
import tempfile
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from playwright.sync_api import Browser
from websockets.exceptions import WebSocketException

from boundarylab.core.classroom import members, polls, standings
from boundarylab.core.classroom.store import Store
from boundarylab.pages.ui.shared.records import COOKIE

from .class_visitor import ClassVisitor
from .driver import IDLE, Driver
from .harness import PRODUCT, Server, chromium, serving
from .visitor import PageError, visiting

TEACHER = "teacher"
PATIENCE = 120  # seconds
LAPTOP: dict[str, Any] = {"viewport": {"width": 1280, "height": 720}}
PHONE: dict[str, Any] = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
# For each size of the class: a lesson's name and words from its question, and the noise of a board.
ROUNDS = (("gamma", "With a huge", 0.4), ("accuracy", "stops flagging fraud", 0.5))
KNOBS = ((1, "Neighbours k", range(1, 31)), (3, "Depth", range(1, 21)))  # each with its model's place
BOARD = "Next: tune one"  # words that only the Compare page has
_NOTE_CLICK = "() => addEventListener('click', () => (window.clicked = Date.now() / 1000), {capture: true, once: true})"
_NOTE_FOLLOWING = f"""words => {{
    window.followed = undefined;
    const timer = setInterval(() => {{
        if (!document.querySelector('[data-testid="stMain"]').textContent.includes(words) || !({IDLE})()) return;
        window.followed = Date.now() / 1000;
        clearInterval(timer);
    }}, 50);
}}"""


@dataclass
class Room:
    """One class, and what its simulated students have seen."""

    server: Server
    code: str
    spread: float  # the seconds over which they guess and hand in
    joined: list[int] = field(default_factory=list)
    awaited: Callable[[ClassVisitor], bool] = lambda _: False  # holds for a page that has followed the teacher
    followed: dict[int, float] = field(default_factory=dict)  # when each did
    working: threading.Event = field(default_factory=threading.Event)  # set once they are to guess and hand in
    over: threading.Event = field(default_factory=threading.Event)
    guesses: list[float] = field(default_factory=list)  # how long each took to be answered
    submissions: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)

    def wait_for(self, reached: Callable[[], int], count: int) -> None:
        """Waits until so many students have reached a point, or have failed."""
        deadline = time.monotonic() + PATIENCE
        while reached() + len(self.errors) < count:
            if time.monotonic() > deadline:
                raise TimeoutError(f"Only {reached()} of {count} students got there. {self.errors[:1]}")
            time.sleep(0.05)


def measure(quick: bool) -> dict[str, Any]:
    sizes, screens = ((3, 5), [PHONE]) if quick else ((30, 100), [PHONE, LAPTOP, LAPTOP])
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        store = Store(Path(folder))
        code = members.start(store, TEACHER)
        server = stack.enter_context(serving([*PRODUCT, "--no-projects", f"--classes={folder}"]))  # a shared server's
        browser, room = stack.enter_context(chromium()), Room(server, code, 3.0 if quick else 50.0)
        teacher, real = _page(browser, server, LAPTOP), [_page(browser, server, screen) for screen in screens]
        teacher.page.context.add_cookies([{"name": COOKIE, "value": TEACHER, "url": server.url}])
        teacher.open("/class")
        for number, student in enumerate(real):
            student.open(f"/class?code={code}")
            student.page.get_by_label("Nickname").fill(f"Real {number}")
            student.press("Join")
        pool = stack.enter_context(ThreadPoolExecutor(sizes[-1]))
        people: list[Future[None]] = []
        stack.callback(room.over.set)
        figures: dict[str, Any] = {"real_browsers": 1 + len(real)}
        for size, plan in zip(sizes, ROUNDS, strict=True):
            for number in range(len(people), size - len(real)):
                people.append(pool.submit(_student, room, number))
                time.sleep(0.15)
            room.wait_for(lambda: len(room.joined), len(people))
            figures[f"following_with_{size}"] = _round(room, teacher, real, *plan)
        figures["idle"] = _idle(server, teacher, 3.0 if quick else 30.0) | {"students": sizes[-1]}
        figures["challenge"] = _challenge(room, teacher, store)
        figures["memory_mb"] = server.megabytes()
        room.over.set()
        for person in people:
            person.result()
        return figures | {"errors": [*room.errors, *(error for app in (teacher, *real) for error in app.errors)]}


def _page(browser: Browser, server: Server, screen: dict[str, Any]) -> Driver:
    return Driver(browser.new_context(**screen).new_page(), server.url)


def _to_class_page(teacher: Driver, part: str) -> None:
    teacher.open("/class")
    if not teacher.page.get_by_role("radio", name=part, exact=True).is_checked():
        teacher.select(part)


def _write_question(teacher: Driver, text: str) -> None:
    _to_class_page(teacher, "Ask")
    teacher.page.get_by_label("Question", exact=True).fill(text)


def _round(room: Room, teacher: Driver, real: list[Driver], lesson: str, words: str, noise: float) -> dict[str, Any]:
    """Asks a question, sends a lesson and sends a board."""

    def timed(button: str, shown: str, awaited: Callable[[ClassVisitor], bool]) -> dict[str, float]:
        room.followed, room.awaited = {}, awaited
        for student in real:
            student.page.evaluate(_NOTE_FOLLOWING, shown)
        teacher.page.evaluate(_NOTE_CLICK)
        before = room.server.processor_seconds()
        teacher.page.get_by_role("button", name=button).click()
        moments = [app.page.wait_for_function("window.followed", polling=200).json_value() for app in real]
        room.wait_for(lambda: len(room.followed), len(room.joined))
        spent, clicked = room.server.processor_seconds() - before, teacher.page.evaluate("window.clicked")
        teacher.settle()
        waits = {"real": moments, "simulated": [*room.followed.values()]}
        return {
            f"{kind}_{name}_s": summary(times) - clicked
            for kind, times in waits.items()
            for name, summary in (("median", median), ("worst", max))
        } | {"server_ms_for_each_page": 1000 * spent / (1 + len(real) + len(room.joined))}

    question = f"Will noise of {noise} matter"
    _write_question(teacher, question)
    figures = {"question": timed("Ask everyone", question, lambda page: page.visitor.shows(question))}
    teacher.open(f"/learn?lesson={lesson}")
    figures["lesson"] = timed("Send everyone to this lesson", words, lambda page: page.visitor.shows(words))
    teacher.visit("Compare")
    teacher.slide("Noise", noise)
    figures["board"] = timed("Send everyone to this board", BOARD, _is_at_the_board)
    return figures


def _is_at_the_board(page: ClassVisitor) -> bool:
    return (page.visitor.component("board") or {}).get("page") == "compare"


def _idle(server: Server, teacher: Driver, seconds: float) -> dict[str, float]:
    """What the server and its workers spend while nobody does anything."""
    _to_class_page(teacher, "Roster")
    teacher.page.wait_for_timeout(2000)
    started, before = time.monotonic(), server.processor_seconds()
    teacher.page.wait_for_timeout(1000 * seconds)
    return {"share_of_one_core": (server.processor_seconds() - before) / (time.monotonic() - started)}


def _challenge(room: Room, teacher: Driver, store: Store) -> dict[str, Any]:
    """Starts a challenge and asks a question, and the teacher then watches the leaderboard."""
    students, question = len(room.joined), "Which will win"
    room.followed, room.awaited = {}, lambda page: page.visitor.shows(question)
    _to_class_page(teacher, "Challenge")
    teacher.press("Start the challenge")
    _write_question(teacher, question)
    teacher.press("Ask everyone")
    teacher.select("Challenge")
    room.wait_for(lambda: len(room.followed), students)
    started = time.monotonic()
    room.working.set()
    while len(room.submissions) + len(room.errors) < students and time.monotonic() - started < PATIENCE:
        teacher.page.wait_for_timeout(200)
    handed_in = time.monotonic() - started
    while len(standings.leaderboard(store, TEACHER)) < len(room.submissions) and time.monotonic() - started < PATIENCE:
        teacher.page.wait_for_timeout(200)
    return {
        "students": students,
        "guesses_lost": students - len(polls.every_guess(store, TEACHER)),
        "submissions_lost": students - len(standings.leaderboard(store, TEACHER)),
        "all_handed_in_s": handed_in,
        "all_scored_s": time.monotonic() - started,
        "guess_p95_ms": 1000 * float(np.percentile(room.guesses or [np.nan], 95)),
        "hand_in_p95_ms": 1000 * float(np.percentile(room.submissions or [np.nan], 95)),
    }


def _student(room: Room, number: int) -> None:
    cookie = f"{COOKIE}=student{number}"
    try:
        with visiting(room.server.url, f"code={room.code}", cookie, "class") as visitor:
            page = ClassVisitor(visitor, room.server.url, cookie)
            try:
                page.join(f"Student {number}")
                room.joined.append(number)
                while not (room.working.is_set() or room.over.is_set()):
                    if page.follow(1.0) and room.awaited(page):
                        room.followed.setdefault(number, time.time())
                _take_part(room, page, random.Random(number))
            finally:
                page.leave()
    except (PageError, OSError, WebSocketException) as error:
        room.errors.append(f"{type(error).__name__}: {error}")


def _take_part(room: Room, page: ClassVisitor, rng: random.Random) -> None:
    """Tunes a model of the student's own, guesses, and hands the model in."""
    visitor, start, (place, knob, values) = page.visitor, time.monotonic(), rng.choice(KNOBS)
    tuning, guessing, handing_in = sorted(start + rng.uniform(0, room.spread) for _ in range(3))

    def wait_until(moment: float) -> bool:
        while not room.over.is_set() and (left := moment - time.monotonic()) > 0:
            page.follow(min(left, 1.0))
        return not room.over.is_set()

    if wait_until(tuning):
        visitor.open_panel(f"model-{place}")
        visitor.slide(knob, rng.choice(values))
        visitor.load_board()
        visitor.finish()
        visitor.choose("selectbox", "Model to hand in", place)
    for moment, waits, act in (
        (guessing, room.guesses, lambda: visitor.choose("radio", "Your guess", rng.randrange(2))),
        (handing_in, room.submissions, lambda: visitor.press("Hand in")),
    ):
        if wait_until(moment):
            began = time.monotonic()
            act()
            waits.append(time.monotonic() - began)
    wait_until(float("inf"))
