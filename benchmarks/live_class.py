"""A hundred students who each guess and hand in, at moments spread over a minute, through the pages themselves.

All of them poll as a browser does. The teacher's side is called directly, on the server's own file.
"""

import random
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from websockets.exceptions import WebSocketException

from boundarylab.core.classroom import challenges, members, polls, standings
from boundarylab.core.classroom.store import Store
from boundarylab.core.comparison.running import prepared
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.pages.ui.shared.assets import CLASS_ROUTE
from boundarylab.pages.ui.shared.records import COOKIE

from .harness import PRODUCT, Server, serving
from .visitor import PageError, Visitor, visiting

TEACHER = "teacher"
POLL, PATIENCE = 1.5, 120  # seconds
KNOBS = ((1, "Neighbours k", range(1, 31)), (3, "Depth", range(1, 21)))  # each with its model's place


@dataclass
class Lesson:
    server: Server
    code: str
    seconds: float
    ready: threading.Barrier
    guesses: list[float] = field(default_factory=list)  # how long each took to be answered
    submissions: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)


def measure(quick: bool) -> dict[str, Any]:
    students, seconds = (3, 3.0) if quick else (100, 50.0)
    command = [*PRODUCT, "--no-projects"]  # a shared server keeps none
    with tempfile.TemporaryDirectory() as folder, serving([*command, f"--classes={folder}"]) as server:
        store = Store(Path(folder))
        lesson = Lesson(server, members.start(store, TEACHER), seconds, threading.Barrier(students + 1))
        challenges.begin(store, TEACHER, prepared(Experiment(), {}, JobCache()), {}, "accuracy", 5)
        polls.ask(store, TEACHER, "Which will win?", ["k-NN", "The forest"])
        with ThreadPoolExecutor(students) as pool:
            people = [pool.submit(_student, lesson, number) for number in range(students)]
            lesson.ready.wait()
            started = time.monotonic()
        for person in people:
            person.result()
        handed_in = time.monotonic() - started
        while len(standings.leaderboard(store, TEACHER)) < students and time.monotonic() - started < PATIENCE:
            time.sleep(0.2)
        return {
            "students": students,
            "guesses_lost": students - len(polls.every_guess(store, TEACHER)),
            "submissions_lost": students - len(standings.leaderboard(store, TEACHER)),
            "all_handed_in_s": handed_in,
            "all_scored_s": time.monotonic() - started,
            "guess_p95_ms": 1000 * float(np.percentile(lesson.guesses or [np.nan], 95)),
            "hand_in_p95_ms": 1000 * float(np.percentile(lesson.submissions or [np.nan], 95)),
            "memory_mb": server.megabytes(),
            "errors": lesson.errors,
        }


def _student(lesson: Lesson, number: int) -> None:
    rng, waiting = random.Random(number), True
    time.sleep(number * 0.15)
    try:
        with visiting(lesson.server.url, f"code={lesson.code}", f"{COOKIE}=student{number}", "class") as visitor:
            visitor.rerun()
            visitor.finish()
            visitor.type("Nickname", f"Student {number}")
            visitor.press("Join")
            place, knob, values = rng.choice(KNOBS)
            visitor.open_panel(f"model-{place}")
            visitor.slide(knob, rng.choice(values))
            visitor.finish()
            visitor.choose("selectbox", "Model to hand in", place)
            waiting = False
            lesson.ready.wait()
            _take_part(lesson, visitor, rng)
    except (PageError, OSError, WebSocketException) as error:
        lesson.errors.append(f"{type(error).__name__}: {error}")
    finally:
        if waiting:
            lesson.ready.wait()


def _take_part(lesson: Lesson, visitor: Visitor, rng: random.Random) -> None:
    start = time.monotonic()
    guessing, handing_in = sorted(start + rng.uniform(0, lesson.seconds) for _ in range(2))

    def poll_until(moment: float) -> None:
        while (left := moment - time.monotonic()) > 0:
            visitor.get(CLASS_ROUTE)
            time.sleep(min(POLL, left))

    poll_until(guessing)
    visitor.choose("radio", "Your guess", rng.randrange(2))
    lesson.guesses.append(time.monotonic() - guessing)
    poll_until(handing_in)
    visitor.press("Hand in")
    lesson.submissions.append(time.monotonic() - handing_in)
    poll_until(time.monotonic() + POLL)
    visitor.send({"follow": True})  # as a browser does once its score is in
    visitor.finish()
    poll_until(start + lesson.seconds)
