"""Frees what users leave behind. On a quiet server, Streamlit would keep their sessions for good."""

import asyncio
import gc
import logging
import time
from collections import deque

import streamlit as st
from streamlit.runtime import Runtime

from boundarylab.core.runtime.jobs import JobCache

_COLLECTIONS = (0, 1, 3, 10, 30)  # seconds after a leaving; a search that is ending holds its data a little longer
last_seen: dict[str, float] = {}  # by session id
# The digests of files that their users let go. Finalisers only note them, as they can interrupt the cache's own work.
released: deque[str] = deque()


async def watch(job_cache: JobCache) -> None:
    # Just before Streamlit's own limit, after which it hides a session from its public methods but keeps it.
    limit = st.get_option("server.disconnectedSessionTTL")
    pause, left = min(1.0, limit / 4) or 1.0, time.monotonic()
    collections: list[int] = []
    while True:
        due = len(released)  # after the pause, no fit that was ending can still put its result in the cache
        await asyncio.sleep(pause)
        try:
            for _ in range(due):
                job_cache.forget(released.popleft())
            if _close_sessions(limit - 3 * pause) or due:
                left, collections = time.monotonic(), list(_COLLECTIONS)
            if collections and time.monotonic() - left >= collections[0]:
                del collections[0]
                gc.collect()
                Runtime.instance().media_file_mgr.remove_orphaned_files()
        except Exception:
            logging.getLogger(__name__).exception("What a user left behind could not be freed.")


def _close_sessions(seconds: float) -> bool:
    """Closes those that have been disconnected for so long, and says whether there were any."""
    runtime, now, count = Runtime.instance(), time.monotonic(), 0
    for session, seen in list(last_seen.items()):
        if runtime.is_active_session(session):
            last_seen[session] = now
        elif now - seen > seconds:
            del last_seen[session]
            runtime.close_session(session)
            runtime.uploaded_file_mgr.remove_session_files(session)
            count += 1
    return count > 0
