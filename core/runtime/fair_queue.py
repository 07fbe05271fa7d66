"""Decides whose task a free worker takes next, so that no user keeps the others waiting."""

import itertools
import threading
from collections import Counter

from .tasks import Task

SMALL = 0.15  # a task that is expected to take fewer seconds than this


class FairQueue:
    """Tasks waiting for `slots` workers that share `width` cores.

    A user's large tasks fill at most the cores, and no user has every slot. The last slot is kept for small tasks.
    Among those that may start, the user with the fewest under way goes first, and then the cheapest task.
    """

    def __init__(self, width: int, slots: int) -> None:
        self._width, self._slots = width, slots
        self._waiting: dict[int, Task] = {}
        self._running: list[Task] = []
        self._tickets = itertools.count()
        self._changed = threading.Condition()
        self.closed = False

    def put(self, task: Task) -> None:
        """Adds a task to those that wait, or cancels it if the queue is closed."""
        with self._changed:
            if self.closed:
                task.future.cancel()
                return
            self._waiting[next(self._tickets)] = task
            self._changed.notify()
        task.future.add_done_callback(self._drop_cancelled)

    def take(self, seconds: float | None = None) -> Task | None:
        """Waits for the next task that may start. It gives None once the queue is closed, or after `seconds`."""
        with self._changed:
            self._changed.wait_for(lambda: self.closed or self._next() is not None, seconds)
            if self.closed or (ticket := self._next()) is None:
                return None
            self._running.append(task := self._waiting.pop(ticket))
            return task

    def finish(self, task: Task) -> None:
        """Frees the slot of a task that was taken, so that another may start."""
        with self._changed:
            self._running.remove(task)
            self._changed.notify_all()

    def close(self) -> None:
        """Cancels the tasks that wait, and accepts no more."""
        with self._changed:
            self.closed = True
            waiting, self._waiting = self._waiting, {}
            self._changed.notify_all()
        for task in waiting.values():
            task.future.cancel()

    def _drop_cancelled(self, _: object) -> None:
        """Removes the cancelled tasks, which would keep their data for as long as they waited."""
        with self._changed:
            self._waiting = {ticket: task for ticket, task in self._waiting.items() if not task.future.cancelled()}

    def _next(self) -> int | None:
        held = Counter(task.user for task in self._running)
        large = sum(task.cost >= SMALL for task in self._running)

        def may_start(task: Task) -> bool:
            if task.cost < SMALL:
                return held[task.user] < max(self._slots - 1, 1)
            return held[task.user] < self._width and large <= self._width

        ready = [
            (held[t.user], t.priority, t.cost, ticket) for ticket, t in list(self._waiting.items()) if may_start(t)
        ]
        return min(ready)[-1] if ready else None
