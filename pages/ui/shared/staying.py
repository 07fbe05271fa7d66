"""Brings a tab back to its work, after a reload or a lost connection, and frees what users leave behind.

On a quiet server, Streamlit would keep their sessions for good.
"""

import asyncio
import gc
import logging
import time
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import streamlit as st
from streamlit.runtime import Runtime

from boundarylab.core.projects.folder import Folder
from boundarylab.core.projects.saving import Saver
from boundarylab.core.runtime.holding import Holding
from boundarylab.core.runtime.memory import give_back
from boundarylab.core.runtime.tidying import Tidying
from boundarylab.core.workspace.inbox import Inbox
from boundarylab.core.workspace.workspace import Notice, Snapshot

from .server import held_minutes, job_cache
from .session import Session, released


@dataclass(eq=False)
class _Tab:
    session: Session | None  # None once another has taken its work over
    seen: float = field(default_factory=time.monotonic)
    forgotten: bool = False  # it is closed as soon as it disconnects


@dataclass(frozen=True, eq=False)
class _Away:
    snapshot: Snapshot
    inbox: Inbox
    choices: dict[str, Any]
    link: str
    saver: Saver | None

    @classmethod
    def of(cls, session: Session) -> "_Away":
        with session.lock:
            saver = session.keeper.saver.copy() if session.keeper else None
            return cls(session.snapshot(), replace(session.inbox), dict(session.choices), session.link, saver)

    def give_to(self, fresh: Session) -> None:
        fresh.resume(self.snapshot)
        fresh.inbox.heard = self.inbox.heard
        fresh.take_choices(self.choices)
        if fresh.keeper and self.saver:
            fresh.keeper.take_over(fresh, self.saver)


_tabs: dict[str, _Tab] = {}  # by Streamlit's session id


@cache
def _holding() -> Holding[_Away]:
    return Holding(60 * held_minutes(), lambda away: away.snapshot.size)


def attach(tab_id: str, session: Session) -> None:
    _tabs[tab_id] = _Tab(session)


def _tabs_with(secret: str) -> dict[str, Session]:
    return {own: tab.session for own, tab in list(_tabs.items()) if tab.session and tab.session.secret == secret}


def link_of(secret: str) -> str | None:
    """That of the work under a secret, if there is any."""
    found = next(iter(_tabs_with(secret).values()), None) or _holding().look(secret)
    return found.link if found else None


def resumed(secret: str, fresh: Session) -> Session | None:
    """The work under a secret. Where it is still open in another tab, `fresh` becomes a copy of it."""
    away = _holding().look(secret)
    for tab_id, session in _tabs_with(secret).items():
        if not Runtime.instance().is_active_session(tab_id):
            _tabs[tab_id] = _Tab(None, forgotten=True)
            session.copies = fresh.copies | session.copies
            earlier = session.keeper
            session.keep_in(fresh.keeper.folder if fresh.keeper else None)
            if session.keeper and earlier:
                session.keeper.take_over(session, earlier.saver)
            return session
        _Away.of(session).give_to(fresh)
        return fresh
    if away is None:
        return None
    away.give_to(fresh)
    fresh.secret = secret
    _holding().drop(secret)
    return fresh


def kept_in(folder: Folder) -> list[str]:
    """The secrets of all the work that is saved to a folder, whichever browser has it open or has left it."""
    sessions = [tab.session for tab in list(_tabs.values()) if tab.session]
    open_now = [each.secret for each in sessions if each.keeper and each.keeper.folder == folder]
    return open_now + _holding().secrets_of(lambda away: bool(away.saver and away.saver.folder == folder))


def forget(secrets: Iterable[str]) -> None:
    """Forgets the work under these secrets, in open tabs and where it is held. A tab may be closing meanwhile."""
    for secret in secrets:
        for tab_id, session in _tabs_with(secret).items():
            folder = session.keeper.folder if session.keeper else None
            with session.lock:
                session.forget()
            session.keep_in(folder, afresh=True)
            session.notices = (Notice("Your data has been forgotten, as you asked."),)
            if tab := _tabs.get(tab_id):
                tab.forgotten = True
            if Runtime.exists():
                Runtime.instance().uploaded_file_mgr.remove_session_files(tab_id)
        _holding().drop(secret)  # last, since a tab that closed just now has put its work there
    released.append("forgotten")  # no file's digest; it starts the collections


async def watch() -> None:
    # Just before Streamlit's own limit, after which it hides a session from its public methods but keeps it.
    limit = st.get_option("server.disconnectedSessionTTL")
    pause, tidying = min(1.0, limit / 4) or 1.0, Tidying(_collect)
    while True:
        due = len(released)  # after the pause, no fit that was ending can still put its result in the cache
        await asyncio.sleep(pause)
        try:
            for _ in range(due):
                job_cache().forget(released.popleft())
            if keeping := [tab.session for tab in list(_tabs.values()) if tab.session and tab.session.keeper]:
                await asyncio.to_thread(_keep_up, keeping)
            if any([await _close_tabs(limit - 3 * pause), _holding().expire(), due]):
                tidying.note_leaving(urgent=due > 0)
            tidying.collect_if_due()
        except Exception:
            logging.getLogger(__name__).exception("What a user left behind could not be freed.")


def _keep_up(sessions: list[Session]) -> None:
    """Saves each session's finished runs. It empties the list, which would otherwise keep them alive."""
    while sessions:
        sessions.pop().keep_up()


def _collect() -> None:
    gc.collect()
    Runtime.instance().media_file_mgr.remove_orphaned_files()
    give_back()


async def _close_tabs(seconds: float) -> bool:
    """Closes those that have been disconnected for so long, holds their work, and says whether there were any."""
    runtime, now, count = Runtime.instance(), time.monotonic(), 0
    for tab_id, tab in list(_tabs.items()):
        if runtime.is_active_session(tab_id):
            tab.seen = now
        elif tab.forgotten or now - tab.seen > seconds:
            runtime.close_session(tab_id)
            runtime.uploaded_file_mgr.remove_session_files(tab_id)
            try:
                await asyncio.to_thread(_hold, tab_id)
            finally:
                _tabs.pop(tab_id, None)
            count += 1
    return count > 0


def _hold(tab_id: str) -> None:
    """Work with no history, guess or draft of a lesson is all in its link."""
    session = _tabs[tab_id].session
    if session is None:
        return
    with session.lock:  # so that work cannot be forgotten between being copied and being held
        learnt = any(key.startswith(("guess-", "draft-")) for key in session.choices)
        if learnt or session.history.past or session.history.future or session.snapshot().files:
            _holding().keep(session.secret, _Away.of(session))
