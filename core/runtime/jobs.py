"""Runs each piece of work once, shares it among all who ask, and drops it when nobody waits for it."""

import contextlib
import copy
import hashlib
import threading
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, InvalidStateError
from dataclasses import fields, is_dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
import pandas as pd
from cachetools import LRUCache

from ..errors import Stopped
from .tasks import Priority, Task
from .workers import InProcess, Workers

T = TypeVar("T")
U = TypeVar("U")

CACHE_BYTES = 192 * 2**20
FIT_SECONDS = 30.0


class Key(NamedTuple):
    """Names a result by all that it depends on."""

    owner: str  # the digests of the files that it derives from; empty for public data
    digest: str

    def then(self, *parts: object) -> "Key":
        """The key of a result that derives from this key's result and from these parts."""
        return Key(self.owner, hashlib.blake2b(repr((self, parts)).encode(), digest_size=16).hexdigest())


class Job(Generic[T]):
    """A result on its way. When the last reference to a job goes, its work is cancelled."""

    def __init__(self, key: Key, future: Future[T], needs: tuple["Job[Any]", ...], attempt: int) -> None:
        self.key, self.future, self.needs, self.attempt = key, future, list(needs), attempt
        self.priority = Priority.FOLLOW_UP  # the most urgent at which its task has been queued
        self.claim = threading.Lock()
        self.start: Callable[[], Job[T]] | None = None  # gives the job that this one stands for, if it does
        weakref.finalize(self, future.cancel).atexit = False

    @classmethod
    def ready(cls, key: Key, value: T) -> "Job[T]":
        """A job that is already done, for a value that needs no work."""
        future: Future[T] = Future()
        future.set_result(value)
        return cls(key, future, needs=(), attempt=0)

    def then(self, key: Key, derive: Callable[[T], U]) -> "Job[U]":
        """A job whose result `derive` makes from this job's. It runs in no worker, so `derive` must be quick."""
        future: Future[U] = Future()
        self.future.add_done_callback(partial(_pass_on, future, derive))
        return Job(key, future, (self,), self.attempt)

    def result(self, timeout: float | None = None) -> T:
        """Waits for the value. Raises FitError if the work failed."""
        return self.future.result(timeout)

    @property
    def error(self) -> str | None:
        """Waits for the work, and gives the reason if it failed."""
        try:
            error = self.future.exception()
        except CancelledError:
            return "It was cancelled."
        return None if error is None else str(error)

    @property
    def failed(self) -> bool:
        """Whether the work has ended in an error or been cancelled. It does not wait."""
        return self.future.done() and self.error is not None

    @property
    def stopped(self) -> bool:
        """Whether the work was cut short, so that trying again may help. It does not wait."""
        return self.future.done() and (self.future.cancelled() or isinstance(self.future.exception(), Stopped))

    @property
    def succeeded(self) -> bool:
        """Whether the work has ended with a result. It does not wait."""
        return self.future.done() and self.error is None


class JobCache:
    """Starts jobs, and keeps their results by key, so that all who ask for the same thing share one piece of work."""

    def __init__(
        self, workers: Workers | None = None, cache_bytes: int = CACHE_BYTES, seconds: float = FIT_SECONDS
    ) -> None:
        self.workers: Workers = workers or InProcess()
        self.seconds = seconds
        self._cache: LRUCache[Key, Any] = LRUCache(cache_bytes, getsizeof=size_of)
        self._live: weakref.WeakValueDictionary[Key, Any] = weakref.WeakValueDictionary()
        self._urgent: weakref.WeakSet[Future[Any]] = weakref.WeakSet()
        self._lock = threading.RLock()
        self._retries: list[None] = []  # one for each; every user's view shares the list
        self._user = ""

    def of_user(self, name: str) -> "JobCache":
        """A view of the same cache, whose tasks wait in this user's turn."""
        view = copy.copy(self)
        view._user = name
        return view

    def value(self, key: Key, make: Callable[[], T]) -> T:
        """A value made in the caller's thread, unless it is cached or someone still holds it."""
        with self._lock:
            found = self._cache.get(key, self._live.get(key))
        if found is None:
            found = make()
            with self._lock:
                self._live[key] = found
            self._keep(key, found)
        return found

    def job(
        self,
        key: Key,
        function: Callable[..., T],
        *arguments: Any,
        priority: Priority = Priority.NOW,
        fits: int = 1,
        cost: float = 0.0,
        advice: str = "",
        keep: bool = True,
    ) -> Job[T]:
        """Calls `function` in a worker, with the time limit of so many fits.

        Arguments that are jobs are waited for, and replaced by their results. `cost` and `advice` are the
        `Task`'s. Without `keep`, the result is not cached.
        """
        with self._lock:
            job = self.find(key)
            if job is None:
                job = self._new(key, arguments, keep)
            elif job.future.done() or not priority < Priority.BACKGROUND <= job.priority:
                return job
            # It is new, or a board now waits for what a search has queued. The first worker to take it has it.
            job.priority = priority
            if priority < Priority.BACKGROUND:
                self._urgent.add(job.future)
        task = Task(
            function,
            _futures(arguments),
            self.seconds * max(fits, 1),
            priority=priority,
            future=job.future,
            claim=job.claim,
            user=self._user,
            cost=cost,
            advice=advice,
        )
        self._when_ready([task], self.workers)
        return job

    def derived(self, key: Key, function: Callable[..., T], *arguments: Any, keep: bool = True) -> Job[T]:
        """Starts a job that only puts other jobs' results together, and so needs no worker.

        Once the job is done it lets those others go, so that holding it does not hold their results.
        """
        with self._lock:
            if job := self.find(key):
                return job
            job = self._new(key, arguments, keep)
        needs = job.needs
        job.future.add_done_callback(lambda _: needs.clear())
        task = Task(function, _futures(arguments), self.seconds, priority=Priority.FOLLOW_UP, future=job.future)
        self._when_ready([task], InProcess())
        return job

    def after(self, key: Key, jobs: Sequence[Job[Any]], start: Callable[[], Job[T]]) -> Job[T]:
        """A job that waits for these jobs to end, well or badly, and then has the result of the one `start` gives.

        Its result is not cached.
        """
        with self._lock:
            if job := self.find(key):
                return job
            job = self._new(key, tuple(jobs), keep=False)
        job.start = start
        _start_when_ended(weakref.ref(job))
        return job

    def find(self, key: Key) -> Job[Any] | None:
        """The job under this key, if it is under way or its result is cached. It starts nothing."""
        with self._lock:
            if (job := self._live.get(key)) is None and key in self._cache:
                job = self._new(key, arguments=(), keep=False)
                job.future.set_result(self._cache[key])
            return job

    def _new(self, key: Key, arguments: tuple[Any, ...], keep: bool) -> Job[Any]:
        needs = tuple(argument for argument in arguments if isinstance(argument, Job))
        job: Job[Any] = Job(key, Future(), needs, attempt=len(self._retries))
        self._live[key] = job
        if keep:
            job.future.add_done_callback(partial(self._finished, key))
        return job

    def retry(self) -> None:
        """Forgets failures, so that asking again tries again."""
        with self._lock:
            self._retries.append(None)
            for key, held in list(self._live.items()):
                if isinstance(held, Job) and held.failed:
                    del self._live[key]

    def forget(self, owner: str) -> None:
        """Drops everything cached that derives from one file."""
        with self._lock:
            for key in [key for key in self._cache if owner in key.owner]:
                del self._cache[key]

    @property
    def idle(self) -> bool:
        """Whether nobody's board waits for a worker."""
        with self._lock:
            return all(future.done() for future in self._urgent)

    def _when_ready(self, holder: list[Task], workers: Workers) -> None:
        # A future keeps its callbacks for good, so the task is handed over in a list that is emptied here.
        task = holder.pop()
        for argument in task.arguments:
            if isinstance(argument, Future) and not argument.done():
                holder.append(task)
                argument.add_done_callback(lambda _: self._when_ready(holder, workers))
                return
        for argument in task.arguments:
            if isinstance(argument, Future) and argument.cancelled():
                task.future.cancel()
            elif isinstance(argument, Future) and argument.exception():
                task.settle(argument.result)
        if not task.future.done():
            values = tuple(a.result() if isinstance(a, Future) else a for a in task.arguments)
            workers.submit(replace(task, arguments=values))

    def _finished(self, key: Key, future: Future[Any]) -> None:
        if not future.cancelled() and future.exception() is None:
            self._keep(key, future.result())

    def _keep(self, key: Key, value: Any) -> None:
        if size_of(value) <= self._cache.maxsize / 2:
            with self._lock:
                self._cache[key] = value


def _pass_on(future: Future[U], derive: Callable[[T], U], source: Future[T]) -> None:
    """Ends a future as its source has ended."""
    with contextlib.suppress(InvalidStateError):  # it was dropped meanwhile
        if source.cancelled():
            future.cancel()
        elif error := source.exception():
            future.set_exception(error)
        else:
            future.set_result(derive(source.result()))


def _start_when_ended(reference: "weakref.ref[Job[Any]]") -> None:
    """Calls a job's `start` once all the jobs that it needs have ended.

    A future keeps its callbacks for good, so the job is held weakly, or it could never be dropped.
    """
    if (job := reference()) is None or job.start is None:
        return
    if waiting := next((need.future for need in job.needs if not need.future.done()), None):
        waiting.add_done_callback(lambda _: _start_when_ended(reference))
        return
    start, job.start = job.start, None
    try:
        job.needs = [start()]
    except Exception as error:
        job.future.set_exception(error.with_traceback(None))
    else:
        job.needs[0].future.add_done_callback(partial(_pass_on, job.future, lambda value: value))


def _futures(arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    """The arguments with each job replaced by its future."""
    return tuple(argument.future if isinstance(argument, Job) else argument for argument in arguments)


def size_of(value: Any) -> int:
    """About how many bytes a result holds."""
    if isinstance(value, np.ndarray):
        return value.nbytes + 128
    if isinstance(value, pd.Series):
        return int(value.memory_usage(deep=True))
    if isinstance(value, pd.DataFrame):  # asking every column takes seconds on a wide table
        others = value.select_dtypes(exclude=["number", "datetime"])
        asked = others.iloc[:, :: 1 + others.shape[1] // 100]
        each = asked.memory_usage(deep=True, index=False).mean() if asked.shape[1] else 0
        return 8 * (value.size - others.size + len(value)) + int(each * others.shape[1])
    if isinstance(value, bytes | str):
        return len(value) + 64
    if isinstance(value, dict):
        return size_of(tuple(value.values()))
    if isinstance(value, tuple | list):
        step = 1 + len(value) // 200
        return 64 + step * sum(map(size_of, value[::step]))
    if is_dataclass(value):
        return 256 + sum(size_of(getattr(value, field.name)) for field in fields(value))
    return 32
