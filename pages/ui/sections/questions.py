"""The Ask part of the teacher's page: the current question, the earlier ones, and those that are prepared."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.classroom import limits, polls
from boundarylab.core.classroom.polls import Poll, Prepared, Tally

from ..shared import classroom
from ..shared.classroom import attempt, button, call
from ..shared.tallies import show_tally
from ..shared.text import plain

_EDITED, _WRITTEN = "question-edited", "questions-written"  # in the session: a question's number, and a count


def asking() -> None:
    """Draws the questions that were asked on the left, and those that are to come on the right."""
    current: Poll | None = call(polls.current)
    past, future = st.columns(2, gap="medium")
    with past:
        with st.container(key="present-question"):
            if current:
                _current(current)
            else:
                st.caption("Guesses arrive here, for a lesson that you send or a question that you ask.")
        if earlier := [poll for poll in call(polls.asked) if not (current and poll.number == current.number)]:
            st.markdown("**Asked earlier**")
        for poll in earlier:
            _earlier(poll)
    with future:
        with st.container():
            if prepared := call(polls.prepared):
                st.markdown("**Prepared**, and unseen by students")
            for question in prepared:
                (_editing if question.number == st.session_state.get(_EDITED) else _prepared)(question)
        _writing()


def _current(poll: Poll) -> None:
    st.subheader(plain(poll.text), anchor=False)
    with st.container():
        classroom.show_poll(poll)
    with _folded_until_revealed(poll, "present"):
        if not poll.revealed:
            show_tally(poll, f"folded-{poll.number}")
        _tally_lines(dict([*poll.earlier.items()][:-1]))
    with st.container(horizontal=True, vertical_alignment="center"):
        _ask_again(poll)
        button("Put it away", polls.put_away, key=f"put-away-{poll.number}", type="tertiary")


def _earlier(poll: Poll) -> None:
    with st.container(key=f"question-{poll.number}", border=True, gap="xsmall"):
        st.markdown(plain(poll.text) + ("" if poll.revealed else " :orange-badge[not revealed]"))
        with _folded_until_revealed(poll, "earlier"):
            _tally_lines(poll.earlier | {poll.asking: poll.tally or {}})
        with st.container(horizontal=True, vertical_alignment="center"):
            _ask_again(poll)
            button("Bring back", polls.present, poll.number, key=f"bring-back-{poll.number}", type="tertiary")


def _folded_until_revealed(poll: Poll, place: str) -> DeltaGenerator:
    """The place for a question's tallies, which would sway a class that saw them. Each asking starts folded."""
    if poll.revealed:
        return st.container(gap="xsmall")
    return st.expander("Look before the reveal", key=f"fold-{place}-{poll.number}")


def _ask_again(poll: Poll) -> None:
    if poll.revealed or any((poll.tally or {}).values()):
        button("Ask again", polls.ask_again, poll.number, key=f"ask-again-{poll.number}")


def _tally_lines(tallies: dict[int, Tally]) -> None:
    """One line for each asking, under the number that it has in the CSV."""
    for number, tally in tallies.items():
        counts = " · ".join(f"{choice}: {count}" for choice, count in tally.items())
        st.caption(plain(f"Asking {number} — {counts}"))


def _prepared(question: Prepared) -> None:
    number = question.number
    with st.container(key=f"question-{number}", border=True, gap="xsmall"):
        st.markdown(plain(question.text))
        st.caption(plain(" · ".join(question.choices)))
        with st.container(horizontal=True, vertical_alignment="center"):
            button("Ask now", polls.present, number, key=f"ask-now-{number}")
            st.button("Edit", f"edit-{number}", on_click=_edit, args=(number,), type="tertiary")


def _edit(number: int | None) -> None:
    st.session_state[_EDITED] = number


def _editing(question: Prepared) -> None:
    form = f"editing-{question.number}"

    def save() -> None:
        call(polls.edit, question.number, *_typed(form))
        _edit(None)

    with st.container(key=f"question-{question.number}"), st.form(form):
        _inputs(form, question.text, question.choices)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.form_submit_button("Save", on_click=attempt, args=(save,), type="primary")
            st.form_submit_button("Delete", on_click=attempt, args=(lambda: call(polls.delete, question.number),))
            st.form_submit_button("Cancel", on_click=_edit, args=(None,), type="tertiary")


def _writing() -> None:
    """The form for a new question. An empty one takes its place once the question is accepted, and not before."""
    written = st.session_state.get(_WRITTEN, 0)
    form = f"writing-{written}"

    def submit(function: Callable[..., object]) -> None:
        call(function, *_typed(form))
        st.session_state[_WRITTEN] = written + 1

    # Enter would press the first button, and so show the class a question that was meant for later.
    with st.container(key="new-question"), st.form(form, enter_to_submit=False):
        _inputs(form, "", ("Yes", "No"))
        with st.container(horizontal=True):
            st.form_submit_button("Ask everyone", on_click=attempt, args=(lambda: submit(polls.ask),))
            st.form_submit_button("Keep for later", on_click=attempt, args=(lambda: submit(polls.prepare),))


def _inputs(form: str, text: str, choices: tuple[str, ...]) -> None:
    st.text_input("Question", text, key=f"{form}-text", max_chars=limits.LONGEST_QUESTION, autocomplete="off")
    st.text_area("Choices, one on each line", "\n".join(choices), key=f"{form}-choices", max_chars=1000)


def _typed(form: str) -> tuple[str, list[str]]:
    return st.session_state[f"{form}-text"], st.session_state[f"{form}-choices"].splitlines()
