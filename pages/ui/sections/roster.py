"""The teacher's roster: who is here and how far they have come, and what can be done to one seat."""

from functools import partial
from html import escape

import streamlit as st

from boundarylab.core.classroom import limits, roster, seats
from boundarylab.core.classroom.roster import Roster, Student

from ..shared import state
from ..shared.classroom import attempt, button, call
from ..shared.fields import one_of
from ..shared.text import plain

_GUESSED = '<span class="guessed" role="img" aria-label="has guessed">✓</span>'
_HANDED_IN = '<span class="handed-in" role="img" aria-label="has handed in">★</span>'
_CHOSEN = "roster-student"


def show() -> None:
    everyone: Roster = call(roster.roster)
    with st.container(gap="xsmall", key="seat-requests"):
        for request in call(seats.requests):
            _request(request)
    if not everyone.students:
        st.info("Nobody has joined yet. The code is under Invite.")
        return
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        _changing({student.person: student for student in everyone.students})
    st.container(key="roster").html(_names(everyone))


def _request(request: seats.Request) -> None:
    name, number = request.nickname, request.number
    with st.container(horizontal=True, vertical_alignment="center", border=True, gap="xsmall"):
        st.markdown(f"A new device asks for **{plain(name)}**'s seat. Does their screen show **{number}**?")
        done = f"{name} has the seat on the new device, and the old one has lost it."
        button("Give the seat", seats.give, number, done=done, key=f"give-{number}", type="primary")
        button("Refuse", seats.refuse, number, key=f"refuse-{number}")


def _names(everyone: Roster) -> str:
    """The counts and the names as one element, since a hundred of Streamlit's own would be slow to redraw."""
    here = [student for student in everyone.students if student.present]
    left = [student for student in everyone.students if not student.present]
    counts = [f"<b>{len(here)}</b> here"]
    if everyone.has_question:
        counts.append(f"{_GUESSED} <b>{sum(student.guessed for student in here)}</b> guessed")
    if everyone.has_challenge:
        counts.append(f"{_HANDED_IN} <b>{sum(student.handed_in for student in here)}</b> handed in")
    text = f"<p>{' · '.join(counts)}</p><ul>{''.join(map(_name, here))}</ul>"
    return text + (f'<p>Have left the class</p><ul class="left">{"".join(map(_name, left))}</ul>' if left else "")


def _name(student: Student) -> str:
    facts = f'data-guessed="{student.guessed}" data-handed-in="{student.handed_in}"'.lower()
    marks = _GUESSED * student.guessed + _HANDED_IN * student.handed_in
    return f"<li {facts}><bdi>{escape(student.nickname)}</bdi>{marks}</li>"


def _changing(students: dict[int, Student]) -> None:
    """The choice of one student, and then the ways to rename them or take them out."""
    choices = state.own().choices
    one_of(
        st.selectbox,
        "Student",
        {person: student.nickname for person, student in students.items()},
        value=choices.get(_CHOSEN),
        moved=partial(choices.__setitem__, _CHOSEN),
        key=_CHOSEN,
        placeholder="Rename or take out…",
        label_visibility="collapsed",
        width=220,
    )
    if (student := students.get(choices.get(_CHOSEN, 0))) is None:
        return
    key = f"nickname-{student.person}"
    with st.form(f"renaming-{student.person}", border=False, width=320):
        row = st.container(horizontal=True, gap="xsmall", wrap=False)
        row.text_input(
            "Nickname",
            key=key,
            max_chars=limits.LONGEST_NICKNAME,
            placeholder="New nickname",
            label_visibility="collapsed",
            autocomplete="off",
        )
        row.form_submit_button("Rename", on_click=attempt, args=(partial(_rename, student.person, key),))
    with st.popover("Take out"):
        st.markdown(f"This deletes **{plain(student.nickname)}**, with their guesses and submissions, for good.")
        done, name = f"{student.nickname} is taken out.", f"take-out-{student.person}"
        button("Take out, with their work", roster.take_out, student.person, done=done, key=name, type="primary")


def _rename(person: int, key: str) -> None:
    call(roster.rename, person, st.session_state[key])
    state.own().choices.pop(_CHOSEN, None)
