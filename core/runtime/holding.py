"""The work of users who are away, kept for a time and within a budget of memory."""

import contextlib
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from cachetools import TTLCache

T = TypeVar("T")

HELD_MINUTES = 120.0
HELD_BYTES = 2**30


class Holding(Generic[T]):
    """Past the budget, the work that has waited longest goes first."""

    def __init__(
        self,
        seconds: float,
        size: Callable[[T], int],
        budget: int = HELD_BYTES,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._held: TTLCache[str, T] = TTLCache(budget, seconds, clock, size)
        self._lock = threading.Lock()

    def keep(self, secret: str, work: T) -> None:
        with self._lock, contextlib.suppress(ValueError):  # it is larger than the whole budget
            self._held[secret] = work

    def look(self, secret: str) -> T | None:
        with self._lock:
            return self._held.get(secret)

    def drop(self, secret: str) -> None:
        with self._lock:
            self._held.pop(secret, None)

    def expire(self) -> bool:
        """Lets go of what is overdue, and says whether there was any."""
        with self._lock:
            return bool(self._held.expire())
