"""A lesson that is kept with a class, and its teacher's buttons."""

from functools import partial

import streamlit as st

from boundarylab.core.classroom import kept_lessons
from boundarylab.core.classroom.kept_lessons import KeptLesson
from boundarylab.core.errors import InputError

from ..shared import classroom, state, wire
from . import authoring, lessons
from .lesson_words import tell_here

_CLOSED = "This lesson is not open to you now. It belongs to a class, and shows once its teacher has sent it."


def titles(wanted: object) -> dict[str, str]:
    """The labels of the class's lessons, by name. A `wanted` one that has gone keeps its place, to say so."""
    found: dict[str, str] = classroom.call(kept_lessons.titles) if classroom.seat() else {}
    labels = {name: f"{title} (class lesson {name.removeprefix(kept_lessons.PREFIX)})" for name, title in found.items()}
    if isinstance(wanted, str) and wanted.startswith(kept_lessons.PREFIX):
        labels.setdefault(wanted, "A class's lesson")
    return labels


def show(name: str) -> None:
    """Draws the class's lesson of this name, or the form that its teacher is changing it in."""
    try:
        kept: KeptLesson = classroom.call(kept_lessons.opened, name)
    except InputError:
        wire.status("Learn", lesson=name)
        st.info(_CLOSED)
        return
    st.session_state["class-lesson"] = kept  # so that its data stays read
    teaches, choices = (seat := classroom.seat()) and seat.teaches, state.own().choices
    if teaches and choices.get(authoring.CHANGING) == name:
        authoring.form(kept)
        return
    top = lessons.heading(kept.lesson.head.title)
    if teaches:
        with top:
            classroom.button(lessons.SEND, kept_lessons.send, name, done="The lesson is sent.")
            changing = partial(choices.update, {authoring.CHANGING: name})
            st.button("Change", on_click=classroom.attempt, args=(changing,), type="tertiary")  # clears what was said
            with st.popover("Delete", type="tertiary"):
                st.markdown("This deletes the lesson for good. Its guesses are kept.")
                st.button(
                    "Delete the lesson",
                    on_click=classroom.attempt,
                    args=(partial(_delete, name), "The lesson is deleted."),
                )
    with st.container():
        if not kept.sent:
            st.caption("Only you can see this lesson until you send it.")
    lessons.body(kept.lesson, tell_here if teaches else lambda _: False, top=top, polled=kept.sent)


def _delete(name: str) -> None:
    classroom.call(kept_lessons.delete, name)
    state.own().choices["lesson"] = None
