"""Frees what users leave behind.

Streamlit drops an expired session only when another one ends, and a dropped one waits for a full garbage collection.
On a quiet server, neither need ever happen.
"""

import asyncio
import gc
from collections import deque

from streamlit.runtime import Runtime

from core.study.lab import Lab

SWEEP_SECONDS = 3.0
# The digests of files that their users let go. Finalisers only note them, as they can interrupt the lab's own work.
released: deque[str] = deque()


async def sweep(lab: Lab) -> None:
    runtime = Runtime.instance()
    known: set[str] = set()
    while True:
        due = len(released)  # by the next sweep, no fit that was ending can still put its result in the cache
        await asyncio.sleep(SWEEP_SECONDS)
        for _ in range(due):
            lab.forget(released.popleft())
        # Listing the sessions drops the expired ones. Streamlit has no public way to do so.
        present = {info.session.id for info in runtime._session_mgr.list_sessions()}
        if due or known - present:
            gc.collect()
            runtime.media_file_mgr.remove_orphaned_files()
        known = present
