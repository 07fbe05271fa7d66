"""The Class page for someone who is in no class, and for a student."""

from functools import partial

import streamlit as st

from boundarylab.core.classroom import challenges, limits, members, seats

from ..shared import display
from ..shared.classroom import attempt, button, call, seat
from ..shared.server import wrong_codes
from ..shared.text import plain
from . import contest

_WAITING_PAUSE = 1.5  # seconds between two looks at whether the teacher has given the seat


def doors(code: str) -> None:
    if call(seats.own_request):
        _waiting()
        return
    with st.form("joining", width=420):
        st.subheader("Join a class")
        st.text_input("Code", code, key="join-code", max_chars=20, autocomplete="off")
        st.text_input("Nickname", key="join-name", max_chars=limits.LONGEST_NICKNAME, autocomplete="off")
        st.form_submit_button("Join", on_click=attempt, args=(_join,), type="primary")
    if taken := st.session_state.get("join-taken"):
        st.button("That is me, on a new device", on_click=attempt, args=(partial(_ask_for_seat, *taken),))
    elif not code:
        button("Start a class, as its teacher", members.start)


def _join() -> None:
    typed = st.session_state
    code, nickname, typed["join-taken"] = typed["join-code"], typed["join-name"], None
    try:
        call(members.join, code, nickname, wrong_codes(), str(st.context.ip_address))
    except members.NicknameTakenError:
        typed["join-taken"] = (code, nickname)
        raise
    typed["follow"] = True


def _ask_for_seat(code: str, nickname: str) -> None:
    st.session_state["join-taken"] = None
    call(seats.ask_for, code, nickname, wrong_codes(), str(st.context.ip_address))


@st.fragment(run_every=_WAITING_PAUSE)
def _waiting() -> None:
    """The number to show the teacher, until they have answered."""
    if (request := call(seats.own_request)) is None:
        said = "You have your seat back." if seat() else "This device was not given the seat."
        st.session_state["class-said"] = (said, False)
        st.rerun()
    st.subheader("Show your teacher this number")
    st.container(key="seat-number").title(str(request.number), anchor=False)
    st.markdown(f"They can then give you **{plain(request.nickname)}**'s seat, with its work, under Roster.")
    button("Cancel", seats.withdraw, type="tertiary")


def studying() -> None:
    if (challenge := call(challenges.latest)) is None:
        st.info("You are in. Your teacher will send you to a lesson or a board. Until then, look around.")
    elif challenge.closed and display.tabs("Show", {"table": "Leaderboard", "wall": "Wall"}, "class-tab") == "wall":
        contest.wall()
    else:
        contest.leaderboard(challenge)
    st.page_link("pages/compare.py", label="Go to your board", icon=":material/arrow_forward:")
    button("Leave the class", members.leave, done="You have left the class.", type="tertiary")
