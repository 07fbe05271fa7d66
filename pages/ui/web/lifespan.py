"""What the server does as it starts and stops."""

import asyncio
import contextlib
import gc
import os
import signal
import sys
from collections.abc import AsyncIterator

from boundarylab.core.board.payload import board
from boundarylab.core.comparison.running import run
from boundarylab.core.data.reading import read
from boundarylab.core.errors import InputError
from boundarylab.core.runtime.lifeline import when_ended
from boundarylab.core.runtime.memory import share_heaps

from ..shared import staying
from ..shared.server import class_store, grader, job_cache, opening_experiment, owner, shared_files


async def expire_classes(pause: float = 3600) -> None:
    """Deletes old classes every `pause` seconds, so that they go even from a server that nobody visits."""
    while True:
        await asyncio.sleep(pause)
        with contextlib.suppress(InputError):  # the disk may have room again by the next time
            await asyncio.to_thread(class_store().expire)


@contextlib.asynccontextmanager
async def serving(_: object) -> AsyncIterator[None]:
    """Warms the server up for its first visitor, runs its background tasks, and ends its workers when it stops."""
    if pid := owner():  # if it is killed outright, it cannot stop this server
        when_ended(pid, lambda: os.kill(os.getpid(), signal.SIGTERM))
    share_heaps()
    opening = board(run(opening_experiment(), shared_files(), job_cache()))  # held, for first visits to find ready
    read(b"x,label\n0,no\n1,yes\n", "first.csv")  # the first upload would wait for the detector of encodings to load
    grader()  # it scores what the last run left waiting
    gc.freeze()  # what the imports made is here for good, so collections need not look at it
    sys.setswitchinterval(0.001)  # a result passes through several threads, and each could wait 5 ms for its turn
    expiring = asyncio.create_task(staying.watch())
    sweeping = asyncio.create_task(expire_classes())
    try:
        yield
    finally:
        expiring.cancel()
        sweeping.cancel()
        del opening
        grader().stop()
        job_cache().workers.close()
        if sys.platform != "win32":
            # Uvicorn is about to raise SIGTERM again, which would skip the exit handlers that remove temporary files.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM})
