"""Gives all the tabs of one browser the same record of the seal.

The server holds a browser's ledger for as long as it holds any of that browser's work. The browser keeps a copy, which
status.js hands back when it meets another ledger, as after a restart.
"""

import threading
import weakref
from collections.abc import Callable

import streamlit as st

from boundarylab.core.workspace.ledger import Ledger
from boundarylab.core.workspace.workspace import Workspace

COOKIE = "boundarylab-browser"  # holds the secret by which a browser is known

_ledgers: weakref.WeakValueDictionary[str, Ledger] = weakref.WeakValueDictionary()  # by the secret in the cookie
_lock = threading.Lock()


def attend(work: Workspace, results: bool) -> None:
    """Brings a tab's work up to date with its browser's other tabs. `results` says whether its page shows any."""
    if secret := browser():
        with _lock:
            work.record.join(_ledgers.setdefault(secret, work.record.ledger))
    work.attend(results)


def counted(work: Workspace, make: Callable[[], bytes]) -> Callable[[], bytes]:
    """A maker of a file of results, which also notes that they have been seen, whatever page it is downloaded from."""
    record, comparison = work.record, work.comparison

    def make_and_count() -> bytes:
        record.count(comparison)
        return make()

    return make_and_count


def browser_copy(work: Workspace) -> dict[str, str]:
    """What the browser is to keep: the record, and the name of the ledger that it came from."""
    return {"name": work.record.ledger.name, "text": work.record.ledger.to_text()}


def browser() -> str:
    """The secret in the browser's cookie; empty without one. Such a tab keeps its ledger to itself."""
    secret = st.context.cookies.get(COOKIE)
    return secret if isinstance(secret, str) else ""
