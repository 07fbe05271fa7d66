"""Where fits run: in worker processes that can be stopped, or in the caller's own."""

import importlib
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from ctypes import c_int
from typing import Any, Protocol

from pebble import ProcessPool

from ..errors import Stopped
from .fair_queue import FairQueue
from .memory import give_back
from .tasks import Priority, Task
from .time_limit import TimeLimit

# Stopping a worker costs about a tenth of a second, so an unwanted task is first given this long to end by itself.
GRACE_SECONDS = 0.5
IDLE_SECONDS = 2.0  # after this long with nothing to do, a slot lets go of its last task's data
SPARE_IN_BACKGROUND, SPARE_IN_FRONT = 1, 2  # slots for another user, and in front for a quick fit among slow ones


class SharedArgument:
    """An argument that many tasks share, so that a cluster is sent it once."""


class Workers(Protocol):
    """What a job cache needs of whatever runs its tasks."""

    @property
    def width(self) -> int:
        """How many background tasks can run at once."""

    def submit(self, task: Task) -> None:
        """Has a task run. Its outcome arrives in the task's future."""

    def close(self) -> None:
        """Stops the workers, and cancels the tasks that have not ended."""


class InProcess:
    """Runs each task at once in the caller's thread, with no time limit, so scripts need no `__main__` guard."""

    width = 1

    def submit(self, task: Task) -> None:
        """Runs a task, and returns when it has ended."""
        task.settle(lambda: task.function(*task.arguments))

    def close(self) -> None:
        """Does nothing, since there are no workers to stop."""


class Processes:
    """Runs tasks in worker processes, which are stopped when a task is cancelled or runs out of time.

    Each slot is a thread with one worker process, so a worker that dies takes only its own task with it.
    """

    def __init__(
        self, width: int | None = None, start_method: str | None = None, preload: tuple[str, ...] = ()
    ) -> None:
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        self.width = width or min(cores, 8)
        method = start_method or ("forkserver" if "forkserver" in multiprocessing.get_all_start_methods() else "spawn")
        self._context: Any = multiprocessing.get_context(method)
        if method == "forkserver":
            self._context.set_forkserver_preload(list(preload))
        self._queues: dict[bool, FairQueue] = {}
        self._threads: list[threading.Thread] = []
        self._lock = threading.Lock()
        self._closed, self._preload = False, preload

    def submit(self, task: Task) -> None:
        """Queues a task, and starts the workers for its kind of priority if it is their first."""
        background = task.priority >= Priority.BACKGROUND
        with self._lock:
            if not self._closed and background not in self._queues:
                slots = self.width + (SPARE_IN_BACKGROUND if background else SPARE_IN_FRONT)
                self._queues[background] = FairQueue(self.width, slots)
                for _ in range(slots):
                    self._threads.append(threading.Thread(target=self._serve, args=(background,), daemon=True))
                    self._threads[-1].start()
        if queue := self._queues.get(background):
            queue.put(task)
        else:
            task.future.cancel()

    def close(self) -> None:
        """Cancels the tasks that have not ended, and waits for the workers to stop."""
        with self._lock:
            self._closed = True
        for queue in self._queues.values():
            queue.close()
        for thread in self._threads:
            thread.join()

    def _serve(self, background: bool) -> None:
        pid = self._context.RawValue(c_int)  # each new worker of this slot writes its process id here
        pool, queue = self._start(background, pid), self._queues[background]
        while task := queue.take(IDLE_SECONDS) or self._after_resting(pool, queue):
            if not _is_active(pool):  # it ran out of memory, or pebble gave up on it because its idle worker was killed
                _stop(pool)
                pool = self._start(background, pid)
            running = self._run(pool, pid, task) if task.take() else None
            queue.finish(task)  # first, so that what follows from its result can start
            if running:
                task.settle(running.result)
                if isinstance(running.exception(), MemoryError | SystemError):
                    _stop(pool)  # such a worker may be damaged, and would crash in somebody else's fit
            del task, running  # or an idle slot would keep its last task's data
        _stop(pool)

    def _after_resting(self, pool: ProcessPool, queue: FairQueue) -> Task | None:
        if not queue.closed:
            for _ in range(2):  # pebble holds on to its last task, here and in the worker, until another comes
                _schedule(pool, give_back)
        return queue.take()

    def _start(self, background: bool, pid: c_int) -> ProcessPool:
        arguments = (background, self._preload, pid)
        pool = ProcessPool(1, initializer=_prepare_worker, initargs=arguments, context=self._context)
        started = _schedule(pool, os.getpid)
        while not wait([started], timeout=0.1).done and _is_active(pool):  # start-up counts against no task's limit
            pass
        return pool

    def _run(self, pool: ProcessPool, pid: c_int, task: Task) -> Future[Any] | None:
        """Runs a task in the pool, and gives its finished future; or None if the task was cancelled."""
        limit, started = TimeLimit(task.seconds), time.monotonic()
        limit.check(pid.value)
        running = _schedule(pool, task.function, task.arguments)
        while not wait([running], timeout=0.1).done:
            if self._closed or (task.future.cancelled() and time.monotonic() - started > GRACE_SECONDS):
                running.cancel()
                task.future.cancel()
                return None
            # pebble never settles a task that was still in its queue when it gave up on the pool.
            if not _is_active(pool) and not wait([running], timeout=GRACE_SECONDS).done:
                return _not_started()
            try:
                limit.check(pid.value)
            except TimeoutError as error:
                return _failed(error) if running.cancel() else running
        return running


def _schedule(pool: ProcessPool, function: Callable[..., Any], arguments: tuple[Any, ...] = ()) -> Future[Any]:
    """Hands a call to a pool. If the pool cannot take it, the future that comes back has failed."""
    try:
        return pool.schedule(function, arguments)
    except (RuntimeError, OSError):  # the slot's thread must live on, or its tasks would wait for ever
        return _not_started()


def _not_started() -> Future[Any]:
    return _failed(Stopped("Its worker process could not start, perhaps for lack of memory. Try again."))


def _failed(error: Exception) -> Future[Any]:
    failed: Future[Any] = Future()
    failed.set_exception(error)
    return failed


def _is_active(pool: ProcessPool) -> bool:
    """Whether a pool can still run tasks."""
    try:
        return pool.active
    except (RuntimeError, OSError):  # asking starts its worker, if that has failed before
        return False


def _stop(pool: ProcessPool) -> None:
    pool.stop()
    pool.join()


def _prepare_worker(background: bool, preload: tuple[str, ...], pid: c_int) -> None:
    """Sets up a new worker process, and then reports its id."""
    for name in preload:
        importlib.import_module(name)
    # pebble's handler waits for Python to regain control, which libsvm may not allow for seconds.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    if background and hasattr(os, "nice"):
        os.nice(4)  # any lower, and other programs on a busy laptop would starve a search
    threading.Thread(target=_end_with_parent, daemon=True).start()
    pid.value = os.getpid()  # last, so that the imports count against no task's limit


def _end_with_parent() -> None:
    """Ends this worker as soon as its parent process has ended.

    A parent that is killed outright stops nobody, and a fit may have hours to go.
    """
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)
