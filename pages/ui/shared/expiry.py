"""Frees what users leave behind.

Streamlit drops an expired session only when another one ends, and a dropped one waits for a full garbage collection.
On a quiet server, neither need ever happen.
"""

import asyncio
import gc
from collections import deque
from typing import Any

from boundarylab.core.runtime.jobs import JobCache
from streamlit.runtime import Runtime

SWEEP_SECONDS = 3.0
_COLLECTIONS = (0, 1, 3, 10, 30)  # repeated, since a search that is still ending holds its data a little longer
# The digests of files that their users let go. Finalisers only note them, as they can interrupt the lab's own work.
released: deque[str] = deque()


async def sweep(job_cache: JobCache) -> None:
    runtime = Runtime.instance()
    sessions: Any = runtime._session_mgr  # Streamlit has no public way to drop the expired ones
    known: set[str] = set()
    quiet = max(_COLLECTIONS)  # sweeps since anything was left
    while True:
        due = len(released)  # by the next sweep, no fit that was ending can still put its result in the cache
        await asyncio.sleep(SWEEP_SECONDS)
        for _ in range(due):
            job_cache.forget(released.popleft())
        expired = len(sessions._session_storage._cache.expire())
        present = {info.session.id for info in sessions.list_sessions()}  # to notice those that Streamlit dropped
        quiet = 0 if due or expired or known - present else quiet + 1
        if quiet in _COLLECTIONS:
            gc.collect()
            runtime.media_file_mgr.remove_orphaned_files()
        known = present
