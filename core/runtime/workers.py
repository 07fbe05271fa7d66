"""Where fits run: in worker processes that can be stopped, or in the caller's own."""

import contextlib
import importlib
import itertools
import multiprocessing
import os
import queue
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any, Protocol

from pebble import ProcessExpired, ProcessPool

from ..errors import FitError, InputError

# Stopping a worker costs about a tenth of a second, so an unwanted task is first given this long to end by itself.
GRACE_SECONDS = 0.5
IDLE_SECONDS = 2.0  # after this long with nothing to do, a slot lets go of its last task's data


class Priority(IntEnum):
    FOLLOW_UP = 0  # finishes what a fit began, such as its picture
    NOW = 1
    BACKGROUND = 2  # searches: they run in workers of their own, which yield the processor to the others


@dataclass(frozen=True, eq=False)
class Task:
    """A call to make, and the future for its result. Cancelling the future stops the call."""

    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    seconds: float
    priority: Priority
    future: Future[Any] = field(default_factory=Future)

    def settle(self, result: Callable[[], Any]) -> None:
        with contextlib.suppress(InvalidStateError):  # it was cancelled meanwhile
            try:
                value = result()
            except Exception as error:
                # Without its traceback, a kept failure does not keep the data alive.
                self.future.set_exception(_in_words(error, self.seconds).with_traceback(None))
            else:
                self.future.set_result(value)


def _in_words(error: Exception, seconds: float) -> FitError:
    if isinstance(error, FitError | InputError):
        return FitError(str(error))
    if isinstance(error, TimeoutError):
        return FitError(f"Stopped at its limit of {seconds:g} s. Switch scaling on, or try milder settings.")
    if isinstance(error, MemoryError):
        return FitError("It ran out of memory. Try again with fewer rows, columns or features.")
    if isinstance(error, SystemError):  # what Python 3.11 raises when it has no memory for a call
        return FitError("Python itself failed in mid-fit, perhaps for lack of memory. Try again.")
    if isinstance(error, ProcessExpired | BrokenProcessPool):
        return FitError("Its worker process ended in mid-fit, perhaps for lack of memory. Try again.")
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return FitError(f"It could not be fitted: {lines[0][:300]}")


class Bulky:
    """An argument that many tasks share, so that a cluster is sent it once."""


class Workers(Protocol):
    @property
    def width(self) -> int:
        """How many background tasks can run at once."""

    def submit(self, task: Task) -> None: ...

    def close(self) -> None: ...


class InProcess:
    """Runs each task at once, with no time limit. Scripts and notebooks then need no `__main__` guard."""

    width = 1

    def submit(self, task: Task) -> None:
        task.settle(lambda: task.function(*task.arguments))

    def close(self) -> None:
        pass


class Processes:
    """Each slot is a thread with one worker process, so a worker that dies takes only its own task with it."""

    def __init__(
        self, width: int | None = None, start_method: str | None = None, preload: tuple[str, ...] = ()
    ) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.width = width or min(cores, 8)
        method = start_method or ("forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn")
        self._context: Any = multiprocessing.get_context(method)
        if method == "forkserver":
            self._context.set_forkserver_preload(list(preload))
        self._lanes: dict[bool, queue.PriorityQueue[tuple[int, int, Task | None]]] = {}
        self._threads: list[threading.Thread] = []
        self._tickets = itertools.count()
        self._lock = threading.Lock()
        self._closed, self._preload = False, preload

    def submit(self, task: Task) -> None:
        background = task.priority == Priority.BACKGROUND
        with self._lock:
            if self._closed:
                task.future.cancel()
                return
            if background not in self._lanes:
                self._lanes[background] = queue.PriorityQueue()
                # One spare slot in front, so that slow fits on every core do not hold up a quick one.
                for _ in range(self.width + (not background)):
                    self._threads.append(threading.Thread(target=self._serve, args=(background,), daemon=True))
                    self._threads[-1].start()
            self._lanes[background].put((task.priority, next(self._tickets), task))

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for lane, _ in itertools.product(self._lanes.values(), self._threads):
                lane.put((-1, next(self._tickets), None))
        for thread in self._threads:
            thread.join()
        for lane in self._lanes.values():
            while not lane.empty():
                if task := lane.get()[2]:
                    task.future.cancel()

    def _serve(self, background: bool) -> None:
        pool = self._start(background)
        while task := self._next(pool, background):
            if not pool.active:  # it ran out of memory, or pebble gave up on it because its idle worker was killed
                _stop(pool)
                pool = self._start(background)
            if not task.future.cancelled():
                self._run(pool, task)
            del task  # or an idle slot would keep its last task's data
        _stop(pool)

    def _next(self, pool: ProcessPool, background: bool) -> Task | None:
        with contextlib.suppress(queue.Empty):
            return self._lanes[background].get(timeout=IDLE_SECONDS)[2]
        _schedule(pool, os.getpid)  # pebble holds on to its last task, here and in the worker, until another comes
        return self._lanes[background].get()[2]

    def _start(self, background: bool) -> ProcessPool:
        pool = ProcessPool(1, initializer=_prepare_worker, initargs=(background, self._preload), context=self._context)
        wait([_schedule(pool, os.getpid)])  # start-up then counts against no task's time limit
        return pool

    def _run(self, pool: ProcessPool, task: Task) -> None:
        running = _schedule(pool, task.function, task.arguments, task.seconds)
        started = time.monotonic()
        while not wait([running], timeout=0.1).done:
            if self._closed or (task.future.cancelled() and time.monotonic() - started > GRACE_SECONDS):
                running.cancel()
                task.future.cancel()
                return
        task.settle(running.result)
        if isinstance(running.exception(), MemoryError | SystemError):
            _stop(pool)  # such a worker may be damaged, and would crash in somebody else's fit


def _schedule(
    pool: ProcessPool, function: Callable[..., Any], arguments: tuple[Any, ...] = (), seconds: float | None = None
) -> Future[Any]:
    try:
        return pool.schedule(function, arguments, timeout=seconds)
    except (RuntimeError, OSError):  # the slot's thread must live on, or its tasks would wait for ever
        failed: Future[Any] = Future()
        failed.set_exception(FitError("Its worker process could not start, perhaps for lack of memory. Try again."))
        return failed


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()


def _prepare_worker(background: bool, preload: tuple[str, ...]) -> None:
    for name in preload:
        importlib.import_module(name)
    # pebble's handler waits for Python to regain control, which libsvm may not allow for seconds.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if background and hasattr(os, "nice"):
        os.nice(4)  # any lower, and other programs on a busy laptop would starve a search
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A parent that is killed outright stops nobody, and a fit may have hours to go."""
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
