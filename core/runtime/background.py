"""Runs long work under a time limit: many jobs, a few at a time, with results to show along the way."""

import threading
import time
import weakref
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, wait
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Generic, TypeVar

from ..errors import FitError, InputError
from .jobs import Job

T = TypeVar("T")


@dataclass(eq=False)
class Deadline:
    """The time limit of a piece of long work, which the user can also cancel."""

    seconds: float
    started: float = field(default_factory=time.monotonic)
    cancelled: threading.Event = field(default_factory=threading.Event)
    share: float = 1.0  # it is spent when this much of the time has gone

    @property
    def used(self) -> float:
        """The seconds that have passed since the work began."""
        return time.monotonic() - self.started

    @property
    def spent(self) -> bool:
        """Whether the work must stop, because its time is up or it was cancelled."""
        return self.cancelled.is_set() or self.used >= self.seconds * self.share

    @property
    def reason(self) -> str:
        """Why work was left undone."""
        return "Cancelled" if self.cancelled.is_set() else f"The {self.seconds:g} s allowed ran out"

    def part(self, share: float) -> "Deadline":
        """A deadline for one stage of the work, which falls when this share of the whole time has gone."""
        return replace(self, share=share)

    def each(self, jobs: Iterable[Job[T]], width: int) -> Iterator[tuple[int, Job[T]]]:
        """Yields jobs with their positions, as they finish. `jobs` must start each one only when it is asked for.

        With no more than `width` under way, several users' searches take turns. Whatever is still running when the
        deadline passes is dropped, which stops it.
        """
        waiting = enumerate(jobs)
        running: dict[int, Job[T]] = {}
        while not self.spent:
            if len(running) < width and (started := next(waiting, None)):
                running[started[0]] = started[1]
            elif not running:
                return
            else:
                wait([job.future for job in running.values()], timeout=0.1, return_when=FIRST_COMPLETED)
            for index in [index for index, job in running.items() if job.future.done()]:
                yield index, running.pop(index)

    def in_order(self, jobs: Iterable[Job[T]], width: int) -> Iterator[Job[T]]:
        """Yields finished jobs in the order given, so that no more than `width` results are ever held."""
        waiting, running = iter(jobs), deque[Job[T]]()
        while not self.spent:
            running.extend(islice(waiting, width - len(running)))
            if not running:
                return
            if wait([running[0].future], timeout=0.1).done:
                yield running.popleft()


@dataclass(eq=False)
class _Outcome(Generic[T]):
    """What a background thread has produced so far. The thread holds only this, so the work can be dropped."""

    latest: T | None = None
    error: str = ""


class Background(Generic[T]):
    """Follows a generator of ever fuller results in a thread. Letting go of it cancels the work."""

    def __init__(self, work: Callable[[Deadline], Iterator[T]], seconds: float) -> None:
        self.deadline, self._outcome = Deadline(seconds), _Outcome[T]()
        self._thread = threading.Thread(target=_follow, args=(work(self.deadline), self._outcome), daemon=True)
        self._thread.start()
        weakref.finalize(self, self.deadline.cancelled.set)

    @property
    def latest(self) -> T | None:
        """The fullest result so far, or None before the first."""
        return self._outcome.latest

    @property
    def error(self) -> str:
        """Why the work failed, in words; empty if it has not."""
        return self._outcome.error

    @property
    def running(self) -> bool:
        """Whether the work is still going on."""
        return self._thread.is_alive()

    def wait(self, seconds: float | None = None) -> None:
        """Waits until the work ends, or for at most so many seconds."""
        self._thread.join(seconds)

    def cancel(self) -> None:
        """Tells the work to stop, and waits up to two seconds for it to do so."""
        self.deadline.cancelled.set()
        self.wait(2)


def _follow(results: Iterator[T], outcome: _Outcome[T]) -> None:
    """Runs a generator to its end, and records each result, or the error that stops it."""
    try:
        for result in results:
            outcome.latest = result
    except (InputError, FitError) as error:
        outcome.error = str(error)
    except Exception:
        outcome.error = "Something went wrong. The details are in the server's log."
        raise
