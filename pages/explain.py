"""Where each model fails, for whom, why one row gets its answer, and what the models rely on."""

import streamlit as st

from boundarylab.core.analyses.explaining.breakdown import can_be_judged
from boundarylab.pages.ui.sections import explaining, one_row, question
from boundarylab.pages.ui.shared import datasets, display, frame, state
from boundarylab.pages.ui.shared.models import model_list

QUESTIONS = {
    "groups": ("For whom", explaining.groups),
    "segments": ("Where it fails", explaining.segments),
    "row": ("Why this row", one_row.show),
    "reliance": ("What it relies on", explaining.reliance),
}

work = state.work()

with st.sidebar:
    st.subheader("Data")
    datasets.picker()
    if not work.blank:
        model_list()

question.line()
frame.refusal()
if work.blank:
    st.page_link("pages/compare.py", label="The canvas is blank. Paint on it first", icon=":material/brush:")
elif not work.comparison.models:
    st.info("The board is empty. Add a model in the sidebar.")
else:
    if state.QUESTION not in work.choices and not can_be_judged(work.comparison):
        work.choices[state.QUESTION] = "row"
    top = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with top:
        asked = display.tabs("Question", {name: title for name, (title, _) in QUESTIONS.items()}, state.QUESTION)
    QUESTIONS[asked][1](work.comparison, top)
