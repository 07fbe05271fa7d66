"""The line to the browser: its edits come in, and the address, the history and what has been heard go back."""

import contextlib
import time
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import streamlit as st

from boundarylab.core.data.sources import source_name
from boundarylab.core.errors import InputError
from boundarylab.core.workspace import inbox
from boundarylab.core.workspace.datasets import open_link, start_from_link

from . import fields, following, records, state, staying
from .assets import OUTBOX
from .session import Session

_WIRE, _STATUS, _CLICKS = (
    Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8") for name in ("wire", "status", "clicks")
)
_BOARD_ONLY = {"number", "threshold", "falseAlarm", "miss", "knob", "cell", "trueClass", "retry", "pin", "unpin"}
_BOARD_ONLY |= {"gain", "share", "rows", "reading", "reviewCost", "lower"}
_BOARD_ONLY |= {"points", "point", "picture", "narrow", "unselect", "list", "explain"}


def listen() -> None:
    """Mounts the unseen components that carry the browser's edits, and keep its clicks behind them."""
    wire = st.components.v2.component("wire", js=_WIRE)
    wire(key="wire", data={"outbox": OUTBOX}, on_message_change=_received)
    with st.container(key="waker"):
        _wake()
    announce_run("page")


def announce_run(part: str) -> None:
    """Tells the browser that the page, or a dialog that reruns by itself, has heard the widgets' last changes."""
    clicks = st.components.v2.component("clicks", js=_CLICKS)
    clicks(key=f"clicks-{part}", data={"outbox": OUTBOX, "run": time.time()})


@st.fragment(run_every=86_400)
def _wake() -> None:
    """A page with a timer runs again when it reconnects. Without one, it would go on showing a session that is gone."""


def status(page: str, **extras: str) -> None:
    """Call it once on every page, in the part that reruns after an edit."""
    own, history = state.own(), state.work().history
    query = extras | {"present": "1" if own.presenting else "", "e": own.link}
    data = {
        "outbox": OUTBOX,
        "page": page,
        "place": [page, extras.get("lesson"), own.drafted.source.title],
        "heard": own.inbox.heard,
        "secret": own.secret,
        "query": "?" + urlencode({name: value for name, value in query.items() if value}),
        "undo": history.past[-1].name if history.past else "",
        "redo": history.future[-1].name if history.future else "",
        "refusals": state.work().refusals,
        "missing": own.missing is not None,
        "unlinked": _unlinked(own),
        "record": records.browser_copy(own),
        "forget": st.session_state.get("forgetting", False),
    }
    st.components.v2.component("status", js=_STATUS, isolate_styles=False)(key="status", data=data)


def _unlinked(own: Session) -> dict[str, Any]:
    """What the user has typed or chosen that no link holds. The tab keeps it, in case the server restarts."""
    keys, write_up = fields.drawn() | st.session_state.get("recalled", set()), own.drafted.write_up
    choices = {key: value for key, value in own.choices.items() if key in keys and _is_plain(value)}
    saver = own.keeper and own.keeper.saver
    tie = saver.ties.get(source_name(own.drafted.source)) if saver and not saver.fault else None
    return {"choices": choices, "title": write_up.title, "notes": write_up.notes, "project": tie.id if tie else ""}


def _reopened(fresh: Session, unlinked: dict[str, Any]) -> bool:
    """Gives a tab its project back from the disk, as after a restart. False if it had none that can be opened."""
    if not (fresh.keeper and unlinked.get("project")):
        return False
    try:
        fresh.inbox.heard = fresh.keeper.open(fresh, str(unlinked["project"])) | fresh.inbox.heard
    except InputError:
        return False
    return True


def _recall(fresh: Session, unlinked: dict[str, Any], words: bool) -> None:
    """Gives rebuilt work what `_unlinked` had left with the tab. A project needs none of the report's `words`."""
    choices = {key: value for key, value in unlinked["choices"].items() if _is_plain(value)}
    fresh.choices.update(choices)
    st.session_state["recalled"] = set(choices)
    title, notes = str(unlinked["title"]), str(unlinked["notes"])
    if words and (title or notes):
        fresh.apply(lambda e: replace(e, write_up=replace(e.write_up, title=title, notes=notes)), drafting=True)
        fresh.start_here()


def _is_plain(value: object) -> bool:
    """Whether a value comes back from the browser as it went."""
    return all(type(each) in (str, int, bool) for each in (value if isinstance(value, list) else [value]))


def forget() -> None:
    """Removes the user's projects from the disk. The browser then names its other tabs' work, and starts afresh."""
    if _forget([state.own().secret]):
        st.session_state["forgetting"] = True


def _forget(secrets: list[str]) -> bool:
    """Forgets these tabs' work and all that is on the disk. If the disk refuses, the page says so.

    Another browser that shares the projects forgets too, or its next edit would write its table to the disk again.
    It is called at the click, and again when the browser has named its other tabs, which may have saved in between.
    """
    own = state.own()
    staying.forget({*secrets, *(staying.kept_in(own.keeper.folder) if own.keeper else ())})
    try:
        if own.keeper:
            own.keeper.folder.clear()
    except InputError as error:
        own.notices = ()
        return own.refuse(InputError(f"Your projects are still on the disk, because {error}."))
    return True


def _received() -> None:
    if not (message := st.session_state.get("wire", {}).get("message")):  # it may have gone with its page
        return
    known = message["sender"] in state.own().inbox.heard
    if not (known or message.get("greeting")) and message.get("secret") not in (None, "", state.own().secret):
        return  # The tab has yet to see that this session is new. It will then greet it, and send its edits again.
    # Streamlit merges requests that queue up, so this one may also bring a file, which only the whole page reads.
    board_only = st.session_state.get("drawn", False) and not state.upload_waits()
    st.session_state["drawn"] = False  # if this run is cut short, the next must draw everything
    if message.get("greeting") and not known:
        _recognise(message["greeting"])
        board_only = False
    own, work = state.own(), state.work()
    with own.lock:
        board_only &= not (work.draft or work.presenting) and work.page == "Compare"
        for edit in own.inbox.unheard(message["sender"], message["edits"]):
            if "forget" in edit:
                _forget(edit["forget"])
            elif "record" in edit:
                own.record.ledger.add_text(str(edit["record"]))
            elif "follow" in edit:
                st.session_state["follow"] = True
            elif "arrived" in edit:
                following.note_arrival(edit["arrived"])
            elif "listing" in edit:
                work.choices[state.COLUMNS] = edit["listing"]
            elif asked := edit.keys() & {"list", "explain"}:
                st.session_state["asked"] = asked.pop()
            else:
                inbox.take(work, edit)
            if "point" in edit:
                work.choices[state.QUESTION] = "row"
            board_only &= not work.refusal and (edit.keys() <= _BOARD_ONLY or "starred" in edit or "name" in edit)
    if board_only and not any(entry.spec.members for entry in work.experiment.models):  # a vote's panel names others
        st.session_state["drawn"] = True
        st.rerun(state.LIVE)


def _rebuild(fresh: Session, greeting: dict[str, Any]) -> None:
    """Gives a tab whose work is no longer in memory its project, or else all that its address and storage hold."""
    link, unlinked = greeting["link"], None if greeting["followed"] else greeting.get("unlinked")
    with fresh.keeper.paused(fresh) if fresh.keeper else contextlib.nullcontext():
        reopened = bool(unlinked and _reopened(fresh, unlinked))
        # After a restart, Streamlit repeats the address that the page began with.
        if not reopened and link and link != fresh.link:
            start_from_link(fresh, link)
        if not reopened and fresh.keeper:
            reopened = fresh.keeper.supply(fresh)
        if unlinked:
            _recall(fresh, unlinked, words=not reopened)


def _recognise(greeting: dict[str, Any]) -> None:
    """A new tab gets the work of another of its browser's only if its link is that work's, and needs its file."""
    fresh, link = state.own(), greeting["link"]
    secret = greeting["secret"] or next((s for s in reversed(greeting["others"]) if staying.link_of(s) == link), "")
    asked = fresh.presenting, fresh.choices.get("lesson")
    if (found := staying.resumed(secret, fresh)) is None:
        _rebuild(fresh, greeting)
        return
    found.page, found.refusal = "", ""
    if greeting["followed"]:  # an address that this tab did not write itself
        found.presenting, found.choices["lesson"] = asked
        found.choices["class-code"] = fresh.choices.get("class-code", "")
        if link and link != found.link:
            open_link(found, link)
    state.adopt(found)
