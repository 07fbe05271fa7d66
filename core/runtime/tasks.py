"""A call for a worker to make, and its failure in words."""

import contextlib
import re
import threading
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from pebble import ProcessExpired

from ..errors import FitError, InputError, Stopped
from .time_limit import Hung, OutOfTime


class Priority(IntEnum):
    """How urgent a task is. A lower value goes first."""

    FOLLOW_UP = 0  # finishes what a fit began, such as its picture
    NOW = 1
    BACKGROUND = 2  # searches: they run in workers of their own, which yield the processor to the others
    LONG = 3  # as a search, but never on a cluster: it holds rows that the user has not agreed to send there


@dataclass(frozen=True, eq=False)
class Task:
    """A call to make, and the future for its result. Cancelling the future stops the call."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float  # its limit, in processor time
    priority: Priority
    future: Future[Any] = field(default_factory=Future)
    user: str = ""
    cost: float = 0.0  # the seconds that it is expected to take
    advice: str = ""  # why it may run out of time, and what to do then
    claim: threading.Lock = field(default_factory=threading.Lock)  # shared by copies that wait in different queues

    def take(self) -> bool:
        """Claims the task for the caller to run. False if it has been cancelled, or a copy of it has been taken."""
        return not self.future.cancelled() and self.claim.acquire(blocking=False)

    def settle(self, result: Callable[[], Any]) -> None:
        """Calls `result`, and gives the future its value, or else its error in plain words."""
        with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
            try:
                value = result()
            except Exception as error:
                # Without its traceback, a kept failure does not keep the data alive.
                self.future.set_exception(_in_words(error, self).with_traceback(None))
            else:
                self.future.set_result(value)


def _in_words(error: Exception, task: Task) -> FitError:
    """Turns any error of a task into a message for the user, with a way out where one is known."""
    if isinstance(error, Stopped):
        return Stopped(str(error))
    if isinstance(error, FitError | InputError):
        return FitError(str(error))
    if isinstance(error, OutOfTime):
        return Stopped(f"It was {error}. {task.advice or 'Try a quicker model, or fewer columns.'}")
    if isinstance(error, Hung):
        return Stopped(f"It was {error}. Its worker process may have hung. Try again.")
    if isinstance(error, MemoryError):
        return Stopped("It ran out of memory. Try again with fewer rows, columns or features.")
    if isinstance(error, SystemError):  # what Python 3.11 raises when it has no memory for a call
        return Stopped("Python itself failed in mid-fit, perhaps for lack of memory. Try again.")
    if isinstance(error, ProcessExpired | BrokenProcessPool):
        return Stopped("Its worker process ended in mid-fit, perhaps for lack of memory. Try again.")
    lines = str(error).strip().splitlines() or [type(error).__name__]
    # A search whose fits all failed says only that, and then quotes their tracebacks.
    causes = [found[1] for line in lines[1:] if (found := re.fullmatch(r"[\w.]*(?:Error|Exception): (.+)", line))]
    cause = f"it could not find {lines[0]}" if isinstance(error, KeyError) else next(reversed(causes), lines[0])
    return FitError(f"It failed: {cause[:300]}")
