"""The board, with the data and the models beside it."""

import streamlit as st

from boundarylab.pages.ui.sections import best, question
from boundarylab.pages.ui.shared import (
    datasets,
    messages,
    painting,
    presenting,
    projects,
    sampling,
    sources,
    state,
    wire,
)
from boundarylab.pages.ui.shared.board import show_board
from boundarylab.pages.ui.shared.models import model_list

work = state.work()

with st.container():
    if work.presenting:
        presenting.bar()
question.line(controls=not work.presenting)
best.stop_if_outdated()


@st.fragment(key=state.LIVE)
def live() -> None:
    wire.status("Compare")
    messages.show()
    sampling.progress()
    show_board("compare")
    if st.session_state.get("drawn"):  # only the board has run
        projects.settle()


live()
if not (work.experiment.models or work.experiment.task.scores):
    st.info("The board is empty. Add a model in the sidebar.")

with st.sidebar:
    datasets.picker()
    sources.uploader()
    with st.container():
        if work.draft and not work.blank:
            st.page_link("pages/data.py", label="Set it up on the Data page", icon=":material/arrow_forward:")
        projects.recent()
    datasets.generator_knobs()
    with st.container():
        painting.switch()
    best.button()
    best.panel()
    model_list()
