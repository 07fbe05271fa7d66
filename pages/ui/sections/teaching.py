"""The teacher's side of the Class page."""

from functools import partial

import streamlit as st

from boundarylab.core.classroom import challenges, limits, members, polls, standings
from boundarylab.core.export.qr import qr_code
from boundarylab.core.export.spreadsheet import to_csv

from ..shared import presenting, records, state
from ..shared.classroom import attempt, button, call
from ..shared.server import class_store, shared_files
from ..shared.text import plain
from . import contest
from .lessons import every_lesson


def invitation(code: str) -> None:
    link, (picture, words) = f"{presenting.address()}/class?code={code}", st.columns(2, gap="medium")
    picture.container(key="qr").image(qr_code(link, scale=20), alt="The class's link as a QR code")
    with words:
        st.container(key="class-code").title(code, anchor=False)
        st.code(link, language=None, wrap_lines=True)
        presenting.say_if_local()
        st.page_link("pages/learn.py", label="Choose a lesson to send them to", icon=":material/arrow_forward:")


def challenge() -> None:
    if latest := call(challenges.latest):
        contest.leaderboard(latest)
        if not latest.closed:
            with st.popover("Close, and reveal the other half", type="primary"):
                st.markdown("Nobody can hand in after this, and the challenge cannot be opened again.")
                button("Close it for good", challenges.close, type="primary")
            return
    work = state.own()
    with st.form("challenge", width=620):
        about = f"It takes the data and the costs on your board: {work.comparison.experiment.source.title}."
        st.markdown(f"**A new challenge.** {plain(about)}")
        with st.container(horizontal=True):
            titles = challenges.TITLES
            st.selectbox("Judged by", titles.keys(), format_func=titles.__getitem__, key="contest-metric")
            st.number_input("Submissions for each student", 1, limits.MOST_SUBMISSIONS, 5, key="contest-most")
        st.form_submit_button("Start the challenge", on_click=attempt, args=(_begin,), type="primary")


def _begin() -> None:
    work, state_of = state.own(), st.session_state
    shared = [*shared_files().values(), *(file for lesson in every_lesson()[0] for file in lesson.files.values())]
    call(challenges.begin, work.comparison, work.files, state_of["contest-metric"], state_of["contest-most"], shared)


def managing() -> None:
    store, browser = class_store(), records.browser()
    with st.container(horizontal=True):
        for name, table in (("Guesses", polls.every_guess), ("Results", standings.every_result)):
            make = partial(lambda table: to_csv(table(store, browser)), table)
            st.download_button(f"{name} as CSV", make, f"{name.lower()}.csv", on_click="ignore")
    with st.expander("Your secret link, to teach from another browser", width=620):
        st.code(f"{presenting.address()}/class?teach={call(members.teachers_secret)}", language=None, wrap_lines=True)
        st.caption("Whoever has it can run the class. Keep it off the projector.")
    with st.popover("End the class"):
        st.markdown("This deletes its students, guesses and results for good.")
        button("End and delete it", members.end, done="The class has ended, and is deleted.", type="primary")
