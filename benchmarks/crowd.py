"""Thirty users, each moving a knob every 2 to 6 seconds, on the product and then on the plain script.

A user who is still waiting makes no new change. After 30 changes a user leaves, and another arrives. A third of them
keep the default data; the rest have a data seed of their own. BOUNDARYLAB_CROWD_SECONDS shortens the runs.
The first and the last minute are also given apart, so that whatever grows with use shows.
The last part is a class, with real browsers beside simulated ones: see `live_class.py`, which can also run alone.
"""

import os
import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from itertools import count
from statistics import median
from typing import Any, NamedTuple

import numpy as np
from websockets.exceptions import WebSocketException

from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.experiment.stored import to_link
from boundarylab.core.models.spec import ModelSpec

from . import live_class
from .harness import PRODUCT, Server, serving, serving_baseline
from .visitor import PageError, Visitor, visiting

MODELS = ("logistic", "knn", "svm", "random_forest", "tree", "gaussian_nb")
# Each knob's label, its model, and the values that both apps offer.
KNOBS = (
    ("Neighbours k", "knn", (*range(1, 21), 30, 50)),
    ("C", "svm", (0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 100)),
    ("Depth", "random_forest", tuple(range(1, 21))),
)
DEFAULTS: dict[str, float] = {"Neighbours k": 15, "C": 1}
PAUSE = (2, 6)
CHANGES_PER_VISIT = 30
SECONDS, BASELINE_SECONDS = 600, 180
SAMPLES = 60  # of memory, in one run
MINUTE = 60  # seconds


class Reading(NamedTuple):
    """A wait in seconds or a size in megabytes, with its moment on the monotonic clock."""

    moment: float
    value: float


@dataclass
class Crowd:
    """One run against one server, and what its users saw."""

    server: Server
    product: bool
    seconds: float
    waits: list[Reading] = field(default_factory=list)  # each at the moment of its change
    fresh_waits: list[float] = field(default_factory=list)  # for fits that nobody had asked for before
    errors: list[str] = field(default_factory=list)
    megabytes: list[Reading] = field(default_factory=list)
    asked: set[str] = field(default_factory=set)
    end: float = float("inf")  # the clock starts once everyone has arrived
    arrived: set[int] = field(default_factory=set)


def measure(quick: bool) -> dict[str, Any]:
    users, seconds = (4, 8.0) if quick else (30, float(os.environ.get("BOUNDARYLAB_CROWD_SECONDS", SECONDS)))
    with serving([*PRODUCT, "--no-projects"]) as server:  # a shared server keeps none
        product = _run(Crowd(server, True, seconds), users)
    with serving_baseline() as server:
        baseline = _run(Crowd(server, False, min(seconds, BASELINE_SECONDS)), users)
    ours, theirs = _figures(product), _figures(baseline)
    # At most, since a repeat is fitted again if the cache has dropped it.
    ours["share_cached_at_most"] = 1 - len(product.fresh_waits) / len(product.waits)
    return {
        "ratios": {name: theirs[f"{name}_ms"] / ours[f"{name}_ms"] for name in ("p50", "p95")},
        "product": ours | {"never_cached": _quantiles(product.fresh_waits)},
        "baseline": theirs,
        "users": users,
        "note": f"The product ran for {product.seconds:g} s, and the plain script for {baseline.seconds:g} s.",
        "class": live_class.measure(quick),
    }


def _run(crowd: Crowd, users: int) -> Crowd:
    with ThreadPoolExecutor(users) as pool:
        people = [pool.submit(_user, crowd, number) for number in range(users)]
        try:
            while len(crowd.arrived) < users and not any(person.done() for person in people):
                time.sleep(0.1)
            crowd.end = time.monotonic() + crowd.seconds
            while time.monotonic() < crowd.end:
                crowd.megabytes.append(Reading(time.monotonic(), crowd.server.megabytes()))
                wait(people, crowd.seconds / SAMPLES)
        finally:
            crowd.end = min(crowd.end, time.monotonic())
    for person in people:
        person.result()
    if not crowd.waits:
        raise RuntimeError(f"No change was answered: {crowd.errors[:1]}\n{crowd.server.log.read_text('utf-8')}")
    return crowd


def _user(crowd: Crowd, number: int) -> None:
    for visit in count():
        rng = random.Random(f"{number} {visit}")
        seed = rng.randrange(1, 10**6) if number % 3 else 0
        link = to_link(Experiment(models=lineup([ModelSpec(name) for name in MODELS]), seed=seed))
        # First visits differ in length, so that users do not all leave together.
        changes = CHANGES_PER_VISIT + (0 if visit else rng.randrange(CHANGES_PER_VISIT))
        time.sleep(rng.uniform(0, PAUSE[0]))
        try:
            with visiting(crowd.server.url, f"e={link}" if crowd.product else f"models={','.join(MODELS)}") as visitor:
                _arrive(crowd, visitor)
                crowd.arrived.add(number)
                while crowd.end == float("inf"):
                    time.sleep(0.1)
                _turn_knobs(crowd, visitor, rng, changes)
        except (PageError, OSError, WebSocketException) as error:
            crowd.errors.append(f"{type(error).__name__}: {error}")
            crowd.arrived.add(number)
        if time.monotonic() >= crowd.end:
            return


def _arrive(crowd: Crowd, visitor: Visitor) -> None:
    visitor.rerun()
    if crowd.product:
        visitor.load_board()
        crowd.asked |= visitor.parts
    visitor.finish()
    if crowd.product:
        for _, model, _ in KNOBS:
            visitor.open_panel(f"model-{MODELS.index(model)}")


def _turn_knobs(crowd: Crowd, visitor: Visitor, rng: random.Random, changes: int) -> None:
    settings, due = dict(DEFAULTS), time.monotonic() + rng.uniform(0, PAUSE[1])
    for _ in range(changes):
        time.sleep(max(0, min(due, crowd.end) - time.monotonic()))
        if (started := time.monotonic()) >= crowd.end:
            return
        label, model, values = rng.choice(KNOBS)
        settings[label] = rng.choice([value for value in values if value != settings.get(label)])
        visitor.slide(label, settings[label])
        if crowd.product:
            before = set(visitor.parts)
            surface = visitor.load_board()["cards"][MODELS.index(model)]["surface"]
            if surface in before:
                raise PageError(f"Moving '{label}' left its model as it was.")
            crowd.waits.append(Reading(started, waited := time.monotonic() - started))
            if surface not in crowd.asked:
                crowd.fresh_waits.append(waited)
            crowd.asked.add(surface)
            visitor.finish()
        else:
            visitor.finish()
            crowd.waits.append(Reading(started, time.monotonic() - started))
        due = started + rng.uniform(*PAUSE)


def _quantiles(waits: list[float]) -> dict[str, float]:
    return {f"p{share}_ms": 1000 * float(np.percentile(waits, share)) for share in (50, 95) if waits}


def _minute(crowd: Crowd, start: float) -> dict[str, float]:
    """The waits for the changes that were made in one minute of the run, and its median memory."""
    waits, megabytes = (
        [value for moment, value in readings if start <= moment < start + MINUTE]
        for readings in (crowd.waits, crowd.megabytes)
    )
    return _quantiles(waits) | {"changes": len(waits)} | ({"memory_mb": median(megabytes)} if megabytes else {})


def _figures(crowd: Crowd) -> dict[str, Any]:
    megabytes = [sample.value for sample in crowd.megabytes]
    return _quantiles([each.value for each in crowd.waits]) | {
        "seconds": crowd.seconds,
        "changes": len(crowd.waits),
        "errors": len(crowd.errors),
        "error_messages": dict(Counter(crowd.errors)),
        "first_minute": _minute(crowd, crowd.end - crowd.seconds),
        "last_minute": _minute(crowd, crowd.end - MINUTE),
        "memory_mb": {
            "peak": max(megabytes),
            "over_time": [round(sample) for sample in megabytes[:: max(1, len(megabytes) // 20)]],
        },
    }
