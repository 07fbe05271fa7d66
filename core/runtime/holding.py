"""Keeps the work of users who are away, for a time and within a limit of memory."""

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
    """A store of users' work, each under its secret. When it is full, the work that has waited longest goes first."""

    def __init__(
        self,
        seconds: float,
        size: Callable[[T], int],
        most_bytes: int = HELD_BYTES,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self._held: TTLCache[str, T] = TTLCache(most_bytes, seconds, clock, size)
        self._lock = threading.Lock()

    def keep(self, secret: str, work: T) -> None:
        """Stores work under a secret, unless it alone is larger than the limit."""
        with self._lock, contextlib.suppress(ValueError):  # it is larger than the whole limit
            self._held.pop(secret, None)
            self._held[secret] = work

    def look(self, secret: str) -> T | None:
        """The work that is stored under a secret, or None if there is none."""
        with self._lock:
            return self._held.get(secret)

    def secrets_of(self, wanted: Callable[[T], bool]) -> list[str]:
        """The secrets of all the stored work that passes a test."""
        with self._lock:
            return [secret for secret in list(self._held) if (work := self._held.get(secret)) and wanted(work)]

    def drop(self, secret: str) -> None:
        """Lets go of any work that is stored under a secret."""
        with self._lock:
            self._held.pop(secret, None)

    def expire(self) -> bool:
        """Lets go of what is overdue, and says whether there was any."""
        with self._lock:
            return bool(self._held.expire())
