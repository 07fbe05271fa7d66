"""The Class page for someone who is in no class, and for a student."""

from functools import partial

import streamlit as st

from boundarylab.core.classroom import challenges, following, limits, members, seats

from ..shared import display, state
from ..shared.classroom import attempt, button, call, seat
from ..shared.following import open_handout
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
        if seat():
            attempt(_take_up_work)
        else:
            st.session_state["class-said"] = ("This device was not given the seat.", None)
        st.rerun()
    st.subheader("Show your teacher this number")
    st.container(key="seat-number").title(str(request.number), anchor=False)
    st.markdown(f"They can then give you **{plain(request.nickname)}**'s seat, with its work, under Roster.")
    button("Cancel", seats.withdraw, type="tertiary")


def _take_up_work() -> None:
    """Puts the student's last submission on their board, even if the class has since been sent elsewhere."""
    if given := call(following.last_handed_in):
        open_handout(state.own(), given, "take up the model that was handed in")


def studying() -> None:
    if (challenge := call(challenges.latest)) is None:
        st.info("You are in. Your teacher will send you to a lesson or a board. Until then, look around.")
    elif challenge.closed and display.tabs("Show", {"table": "Leaderboard", "wall": "Wall"}, "class-tab") == "wall":
        contest.wall()
    else:
        contest.leaderboard(challenge)
    st.page_link("pages/compare.py", label="Go to your board", icon=":material/arrow_forward:")
    button("Leave the class", members.leave, done="You have left the class.", type="tertiary")
