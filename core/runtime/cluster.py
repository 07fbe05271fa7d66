"""Runs background tasks on a Dask cluster. Each Dask worker runs them in child processes, which can be stopped."""

import contextlib
import hashlib
import importlib.metadata
import multiprocessing
import operator
import pickle
import threading
import weakref
from concurrent.futures import CancelledError, wait
from functools import cache
from pkgutil import resolve_name
from typing import Any

from cachetools import TTLCache

from ..errors import FitError, InputError

try:
    import dask.config
    import distributed
    from dask.task_spec import Task as DaskTask
except ImportError:
    raise InputError(
        "--scheduler needs Dask, which is not installed. Install Boundary Lab with its 'cluster' extra, "
        "or run: pip install 'dask[distributed]'"
    ) from None

from .tasks import Priority, Task
from .workers import Processes, SharedArgument, Workers

CONNECT_SECONDS = 5
KEPT_SECONDS = 30.0  # data stays on the cluster this long after its last task, in case another follows
_POLL_SECONDS = 0.02
_PERFORM = f"{__name__}:perform"


def connect(address: str) -> distributed.Client:
    """Connects to a Dask scheduler. Raises InputError unless it answers, and has workers that can run tasks."""
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError):
        raise InputError(
            f"No Dask scheduler answers at '{address}'. Check that it is running, and give its address as it "
            "prints it, as in tcp://HOST:8786."
        ) from None
    try:
        client.wait_for_workers(1, timeout=CONNECT_SECONDS)
        client.run(importlib.metadata.version, "boundarylab")
    except (TimeoutError, ImportError) as error:
        client.close()
        lack = "a worker without Boundary Lab" if isinstance(error, ImportError) else "no workers"
        raise InputError(
            f"The Dask scheduler at '{address}' has {lack}. Install Boundary Lab with its 'cluster' extra on each "
            f"machine, and run there: dask worker {address}"
        ) from None
    return client


class Cluster:
    """Sends background tasks to a scheduler, and the others to `local`."""

    def __init__(self, address: str, local: Workers, preload: tuple[str, ...] = ()) -> None:
        self._address, self._local, self._preload = address, local, preload
        self._client = connect(address)
        self._width = 1
        self._names: weakref.WeakKeyDictionary[SharedArgument, str] = weakref.WeakKeyDictionary()
        self._shipped: TTLCache[object, distributed.Future] = TTLCache(float("inf"), KEPT_SECONDS)
        self._lock = threading.Lock()
        self._closed = threading.Event()
        threading.Thread(target=self._expire, daemon=True).start()

    @property
    def width(self) -> int:
        """How many tasks the cluster can run at once, as last heard."""
        if self._client.status == "running":
            with contextlib.suppress(OSError):  # the tasks will say that the scheduler is lost
                self._width = max(sum(self._client.nthreads().values()), 1)
        return self._width

    def submit(self, task: Task) -> None:
        """Starts a task: on the cluster if its priority is BACKGROUND, and otherwise on the local workers."""
        if task.priority != Priority.BACKGROUND:
            self._local.submit(task)
        elif self._closed.is_set():
            task.future.cancel()
        else:
            threading.Thread(target=task.settle, args=(lambda: self._run(task),), daemon=True).start()

    def close(self) -> None:
        """Disconnects from the scheduler, and stops the local workers."""
        self._closed.set()
        self._client.close()  # the scheduler then cancels its tasks and drops its data
        self._local.close()

    def _run(self, task: Task) -> Any:
        with self._lock:
            if self._client.status == "closed" and not self._closed.is_set():
                self._client = connect(self._address)
            client = self._client
        try:
            parts = [
                self._ship(client, argument) if isinstance(argument, SharedArgument) else pickle.dumps(argument)
                for argument in task.arguments
            ]
            # Found by name on the worker, so the scheduler needs only Dask.
            performer = DaskTask(None, resolve_name, _PERFORM)
            remote = client.submit(
                operator.call, performer, task.seconds, self._preload, pickle.dumps(task.function), *parts, pure=False
            )
            while not remote.done():
                if self._closed.wait(_POLL_SECONDS) or task.future.cancelled():
                    task.future.cancel()
                    return remote.release()
            outcome = remote.result()
        except distributed.KilledWorker:
            raise FitError("Several of the cluster's workers ended while they ran it. Try again.") from None
        except (CancelledError, OSError, distributed.client.ClosedClientError):
            if self._closed.is_set():
                return task.future.cancel()
            raise FitError("The connection to the Dask scheduler was lost. Try again once it is back.") from None
        with self._lock:
            self._shipped.update({part.key: part for part in parts if isinstance(part, distributed.Future)})
        if isinstance(outcome, str):
            raise FitError(outcome)
        return pickle.loads(outcome)

    def _ship(self, client: distributed.Client, argument: SharedArgument) -> distributed.Future:
        """The argument on the cluster, named by its contents."""
        with self._lock:
            there = self._shipped.get(self._names.get(argument, ""))
            if there is None or there.cancelled() or there.client is not client:
                data = pickle.dumps(argument)
                self._names[argument] = f"problem-{hashlib.sha256(data).hexdigest()}"
                # As a task, not scattered: the scheduler then has a copy to replace one that is lost with its worker.
                # Dask sends nothing for a key that it already has.
                with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
                    there = client.submit(bytes, data, key=self._names[argument])
            self._shipped[there.key] = there
            return there

    def _expire(self) -> None:
        while not self._closed.wait(1):
            with self._lock:
                self._shipped.expire()


def perform(seconds: float, preload: tuple[str, ...], *call: bytes) -> bytes | str:
    """Runs a pickled function and its arguments on a Dask worker. It gives the pickled result, or why there is none."""
    worker = distributed.get_worker()
    remote = worker.state.tasks[worker.get_current_task()]
    task = Task(_call, call, seconds, Priority.BACKGROUND)
    with _starting:
        _processes(worker.state.nthreads, preload).submit(task)
    while not wait([task.future], timeout=0.1).done:
        # Dask cannot interrupt a task. It only marks one that nobody wants any more.
        if remote.state == "cancelled" or worker.status in (distributed.Status.closing, distributed.Status.closed):
            task.future.cancel()
            raise distributed.Reschedule
    return str(error) if (error := task.future.exception()) else task.future.result()


_starting = threading.Lock()


@cache
def _processes(width: int, preload: tuple[str, ...]) -> Processes:
    """The child processes of this Dask worker, which are started on first use."""
    # Dask's nanny makes its worker a daemon, which may have no children lest they be orphaned. Ours end with it.
    multiprocessing.current_process().daemon = False
    return Processes(width, preload=(__name__, *preload))


def _call(function: bytes, *arguments: bytes) -> bytes:
    """Unpickles a function and its arguments, calls it, and pickles the result."""
    return pickle.dumps(pickle.loads(function)(*map(pickle.loads, arguments)))
