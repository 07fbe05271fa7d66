"""Lets a process notice that the one which started it has ended, even if that one was killed outright."""

import contextlib
import threading
import time
from collections.abc import Callable

import psutil

_PAUSE = 0.5  # seconds between looks


def when_ended(pid: int, then: Callable[[], object]) -> None:
    """Calls `then`, from a thread of its own, once the process with this id has ended."""

    def watch() -> None:
        with contextlib.suppress(psutil.NoSuchProcess):
            process = psutil.Process(pid)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(_PAUSE)
        then()

    threading.Thread(target=watch, name="lifeline", daemon=True).start()
