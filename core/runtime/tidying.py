"""Decides when a server collects what its users have left behind, so that collecting does not hold up the others."""

import time
from collections.abc import Callable

AFTER_LEAVING = (0, 1, 3, 10, 30)  # seconds; a search that is ending holds its data a little longer
MOST_SHARE = 0.01  # of the server's time
LONGEST_REST = 30.0  # seconds


class Tidying:
    """Collects garbage a few times after a user leaves, and rests after each collection in proportion to its cost.

    A collection stops every user's page, and takes longer the more users there are. On a full server someone leaves
    every few seconds, so without the rests it would collect almost every second.
    """

    def __init__(
        self,
        collect: Callable[[], None],
        clock: Callable[[], float] = time.monotonic,
        work_clock: Callable[[], float] = time.thread_time,
    ) -> None:
        self._collect, self._clock, self._work_clock = collect, clock, work_clock
        self._due: list[float] = []
        self._rested = clock()

    def note_leaving(self, urgent: bool = False) -> None:
        """Plans the collections that follow a user's leaving. If `urgent`, the first cuts any rest short."""
        now = self._clock()
        self._due = [now + seconds for seconds in AFTER_LEAVING]
        if urgent:
            self._rested = now

    def collect_if_due(self) -> None:
        """Makes one collection for all those that are due, unless it is resting."""
        now = self._clock()
        if not self._due or now < max(self._due[0], self._rested):
            return
        self._due, started = [moment for moment in self._due if moment > now], self._work_clock()
        self._collect()
        self._rested = now + min((self._work_clock() - started) / MOST_SHARE, LONGEST_REST)
