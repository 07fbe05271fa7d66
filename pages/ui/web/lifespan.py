"""What the server does as it starts and stops."""

import asyncio
import contextlib
import gc
import sys
import tempfile
from collections.abc import AsyncIterator

from boundarylab.core.board.payload import board
from boundarylab.core.comparison.running import run

from ..shared import expiry
from ..shared.server import job_cache, opening_experiment, shared_files


@contextlib.asynccontextmanager
async def serving(_: object) -> AsyncIterator[None]:
    # After SIGTERM, Uvicorn ends without Python's exit handlers, so the fork server's own folder would stay.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as tempfile.tempdir:
        opening = board(run(opening_experiment(), shared_files(), job_cache()))  # held, for first visits to find ready
        gc.freeze()  # what the imports made is here for good, so collections need not look at it
        sys.setswitchinterval(0.001)  # a result passes through several threads, and each could wait 5 ms for its turn
        expiring = asyncio.create_task(expiry.watch(job_cache()))
        try:
            yield
        finally:
            expiring.cancel()
            del opening
            job_cache().workers.close()
