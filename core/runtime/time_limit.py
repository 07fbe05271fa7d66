"""Limits how much work a process may do, without counting the time for which it waits its turn or sleeps."""

import contextlib
import time
from collections.abc import Callable

import psutil

PATIENCE = 20  # a process that hangs is waited for this many times its limit,
LEAST_PATIENCE = 300.0  # and for at least so many seconds
LONGEST_PAUSE = 1.0  # a longer gap between two checks means that the computer slept, or that we were stopped too


class OutOfTime(TimeoutError):
    """A process has used up its processor time."""


class Hung(TimeoutError):
    """A process has been waited for many times its limit, and has done little."""


class TimeLimit:
    """The processor seconds that one piece of work may use. Call `check` several times a second while it runs."""

    def __init__(self, seconds: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._seconds, self._clock = seconds, clock
        self._checked, self._waited = clock(), 0.0
        self._used_before: dict[int, float] = {}  # by process id, since a worker may be replaced

    def check(self, pid: int) -> None:
        """Raises OutOfTime or Hung if the process must be stopped. Its work counts from the first check of it."""
        now = self._clock()
        self._checked, self._waited = now, self._waited + min(now - self._checked, LONGEST_PAUSE)
        with contextlib.suppress(psutil.Error):  # whoever started it will hear that it has ended
            used = sum(psutil.Process(pid).cpu_times()[:2]) if pid else 0.0
            if used - self._used_before.setdefault(pid, used) > self._seconds:
                raise OutOfTime(f"stopped at its limit of {self._seconds:g} s of processor time")
        if self._waited > max(PATIENCE * self._seconds, LEAST_PATIENCE):
            raise Hung(f"stopped after {self._waited / 60:.0f} minutes, in which it did little work")
