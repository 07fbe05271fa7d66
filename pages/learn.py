"""Guided lessons, and a gallery. They work on a copy, so the user's own experiment stays as it is."""

import streamlit as st

from boundarylab.core.lessons.lesson import GALLERY
from boundarylab.pages.ui.sections import authoring, class_lessons, lessons
from boundarylab.pages.ui.sections.lesson_words import tell_host
from boundarylab.pages.ui.shared import classroom, display, state

state.leave_copy()  # the choice of lesson belongs to the user's own work
found, faults = lessons.every_lesson()
titles = {lesson.name: f"{number}. {lesson.head.title}" for number, lesson in enumerate(found, 1)}
choices = state.own().choices
of_class = class_lessons.titles(choices.get("lesson"))
others = {GALLERY: "The gallery"}
if choices.get("lesson") == authoring.NAME:
    others[authoring.NAME] = "A new lesson"

with st.sidebar:
    name = display.choice("Lesson", of_class | titles | others, "lesson")
    with st.expander("Classes and teaching", type="compact"):
        if classroom.seat() is None:  # a member has the class's line
            st.page_link(classroom.PAGE, label="Start or join a class", icon=":material/groups:")
        st.button("Make this a lesson", on_click=choices.update, args=({"lesson": authoring.NAME},), type="tertiary")
    for fault in faults:
        tell_host(fault)

if name == GALLERY:
    lessons.gallery()
elif name == authoring.NAME:
    authoring.form()
elif name in of_class:
    class_lessons.show(name)
else:
    place = list(titles).index(name)
    lessons.lesson(found[place], following=next(iter(found[place + 1 :]), None))
