"""Guided lessons, and a gallery. They work on a copy, so the user's own experiment stays as it is."""

import streamlit as st

from boundarylab.core.lessons.lesson import GALLERY
from boundarylab.pages.ui.sections import lessons
from boundarylab.pages.ui.shared import display, state
from boundarylab.pages.ui.shared.text import plain

state.leave_copy()  # the choice of lesson belongs to the user's own work
found, faults = lessons.every_lesson()
titles = {lesson.name: plain(f"{number}. {lesson.head.title}") for number, lesson in enumerate(found, 1)}

with st.sidebar:
    st.subheader("Lessons")
    name = display.choice(
        "Lesson", titles | {GALLERY: "**The gallery**"}, "lesson", st.radio, label_visibility="collapsed"
    )
    for fault in faults:
        st.warning(plain(fault))

if name == GALLERY:
    lessons.gallery()
else:
    lessons.lesson(next(lesson for lesson in found if lesson.name == name))
