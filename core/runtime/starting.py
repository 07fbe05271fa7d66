"""Shortens the start of a process, most of which goes to importing libraries. It imports none of them itself."""

import contextlib
import gc
import multiprocessing
import signal
from collections.abc import Iterator, Sequence


@contextlib.contextmanager
def imports_without_gc() -> Iterator[None]:
    """Keeps the garbage collector away from what the imports inside it make, which lasts as long as the process.

    That spares the collections during the imports and at exit, and leaves alone the pages that forked workers share.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()


def start_fork_server(preload: Sequence[str]) -> None:
    """Starts the process that workers fork from, and returns while it imports these modules on another core.

    Otherwise it starts only with the first fit, which then waits for those imports. Call it from the main thread.
    """
    if "forkserver" not in multiprocessing.get_all_start_methods():
        return
    from multiprocessing import forkserver

    multiprocessing.set_forkserver_preload(list(preload))
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)  # it inherits this, or Ctrl+C would print its traceback
    try:
        with contextlib.suppress(OSError):  # the first fit tries again, and reports the failure
            forkserver.ensure_running()
    finally:
        signal.signal(signal.SIGINT, previous)
