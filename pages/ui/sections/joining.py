"""The Class page for someone who is in no class, and for a student."""

import streamlit as st

from boundarylab.core.classroom import challenges, limits, members

from ..shared import display
from ..shared.classroom import attempt, button, call
from ..shared.server import wrong_codes
from . import contest


def doors(code: str) -> None:
    with st.form("joining", width=420):
        st.subheader("Join a class")
        st.text_input("Code", code, key="join-code", max_chars=20, autocomplete="off")
        st.text_input("Nickname", key="join-name", max_chars=limits.LONGEST_NICKNAME, autocomplete="off")
        st.form_submit_button("Join", on_click=attempt, args=(_join,), type="primary")
    if not code:
        button("Start a class, as its teacher", members.start)


def _join() -> None:
    typed = st.session_state
    call(members.join, typed["join-code"], typed["join-name"], wrong_codes(), str(st.context.ip_address))
    typed["follow"] = True


def studying() -> None:
    if (challenge := call(challenges.latest)) is None:
        st.info("You are in. Your teacher will send you to a lesson or a board. Until then, look around.")
    elif challenge.closed and display.tabs("Show", {"table": "Leaderboard", "wall": "Wall"}, "class-tab") == "wall":
        contest.wall()
    else:
        contest.leaderboard(challenge)
    st.page_link("pages/compare.py", label="Go to your board", icon=":material/arrow_forward:")
    button("Leave the class", members.leave, done="You have left the class.", type="tertiary")
