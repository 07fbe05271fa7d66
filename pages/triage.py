"""A verdict on the data, in one screen."""

import streamlit as st

from boundarylab.pages.ui.sections import best, question, verdicts
from boundarylab.pages.ui.shared import datasets, display, frame, state

work = state.work()

with st.sidebar:
    st.subheader("Data")
    datasets.picker()
    budget = display.choice("Time budget", {s: f"{s} s" for s in (60, 180, 600, 15)}, "triage-budget")

question.line(None if work.draft else verdicts.question(budget))
best.button()
best.panel()
frame.refusal()
if work.draft:
    st.page_link("pages/data.py", label="Mend this on the Data page", icon=":material/arrow_forward:")
else:
    verdicts.show(budget)
