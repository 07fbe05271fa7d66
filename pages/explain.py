"""What a model relies on, where it fails, for whom, and why one row gets its answer."""

import streamlit as st

from boundarylab.pages.ui.sections import explaining, one_row, question, reliance
from boundarylab.pages.ui.shared import datasets, display, messages, state

QUESTIONS = {
    "reliance": ("What it relies on", reliance.show),
    "segments": ("Where it fails", explaining.segments),
    "groups": ("By group", explaining.groups),
    "row": ("Why this row", one_row.show),
}

work = state.work()

with st.sidebar:
    datasets.picker()

question.line()
messages.show()
if work.blank:
    st.page_link("pages/compare.py", label="The canvas is blank. Paint on it first", icon=":material/brush:")
elif not work.comparison.models:
    st.info("The board is empty. Add a model on the Compare page.")
else:
    if all(model.estimator_spec is None for model in work.comparison.models):  # the first question needs a model
        work.choices.setdefault(state.QUESTION, "segments")
    top = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with top:
        asked = display.tabs("Question", {name: title for name, (title, _) in QUESTIONS.items()}, state.QUESTION)
    QUESTIONS[asked][1](work.comparison, top)
