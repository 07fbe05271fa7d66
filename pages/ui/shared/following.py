"""Takes a student to where the class was sent, and keeps a member's page up to date.

A request from the page that is being left can overtake the move, and would undo it. So once the browser has asked to
follow, every run leads to the destination, until the browser has confirmed that it is there (`following.js`).
"""

import contextlib
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import streamlit as st

from boundarylab.core.classroom.following import Destination, arrive, destination
from boundarylab.core.classroom.polls import Poll
from boundarylab.core.classroom.sending import Handout
from boundarylab.core.classroom.stamps import stamp
from boundarylab.core.classroom.store import Seat
from boundarylab.core.errors import InputError

from . import records, state
from .assets import BOARD_FILES, CLASS_ROUTE, OUTBOX
from .server import class_store
from .session import Session

_WATCH = Path(__file__).with_name("following.js").read_text(encoding="utf-8")
_TEACHER_PAUSE, _STUDENT_PAUSE = 1000, 6000  # the fewest milliseconds between redrawings for others' activity
_OPENED = "class-opened"  # among the choices: the sending whose board this work has been given
_HELD = "class-handout"  # among the choices: that board, held so that the other students share its files


class _Page(NamedTuple):
    title: str
    script: str
    path: str


_BOARD, _LESSON = _Page("Compare", "pages/compare.py", ""), _Page("Learn", "pages/learn.py", "learn")


def open_handout(work: Session, given: Handout, name: str) -> None:
    """Puts a class's board in the place of the user's own, as one step of their history."""
    for file in given.files.values():
        work.keep_file(file)
    work.open(given.experiment, name)
    work.choices[_HELD] = given


def lead(browser: str, own: Seat | None, page: str) -> None:
    """Leaves the page with this title for the destination, if the student is on the way there.

    The browser says when to set out, since after a reload it first brings its work back.
    """
    asked, heading = st.session_state.get("follow"), st.session_state.get("heading")
    goal = destination(class_store(), browser) if own and own.due and (asked or heading) else None
    if not (own and goal and (asked or (heading and goal.number == heading[0]))):
        st.session_state.update(follow=False, heading=None)
        return
    target = _prepare(state.own(), own.code, goal)
    st.session_state.update({"heading": (goal.number, target), "follow": False, "class-said": ("", None)})
    if page != target.title:
        st.switch_page(target.script)


def _prepare(work: Session, code: str, goal: Destination) -> _Page:
    """Gives the work the lesson or the board, and gives the page that shows it. A board is opened only once."""
    if isinstance(goal.place, str):
        work.choices["lesson"] = goal.place
        return _LESSON
    if work.choices.get(_OPENED) != (code, goal.number):
        try:
            open_handout(work, goal.place, "follow the class")
        except InputError as error:
            work.refuse(error)
        work.choices[_OPENED] = (code, goal.number)
    return _BOARD


def note_arrival(number: int) -> None:
    """Hears that the page has arrived, from a student who may leave it before its own request has got through."""
    with contextlib.suppress(InputError):
        arrive(class_store(), records.browser(), number)


def watch(browser: str, own: Seat, page: str, poll: Poll | None) -> None:
    """Mounts the unseen component that waits for the class to move on, and confirms an arrival.

    `poll` is the class's current question, if it is on a student's page.
    """
    now, heading = stamp(class_store(), browser), st.session_state.get("heading")
    data = {
        "outbox": OUTBOX,
        "route": CLASS_ROUTE,
        "stamp": asdict(now),
        "reached": heading[1].path if heading and heading[0] == now.due else None,
        "question": poll.number if poll and not (poll.mine or poll.revealed) else 0,
        "tally": poll.number if poll and poll.revealed else 0,
        "files": [] if own.teaches else BOARD_FILES,
        "every": _TEACHER_PAUSE if own.teaches else _STUDENT_PAUSE if page == "Class" else 0,
    }
    st.components.v2.component("classroom", js=_WATCH)(key="class-watch", data=data)
