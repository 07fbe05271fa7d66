"""A verdict on the data, in one screen."""

import streamlit as st

from boundarylab.pages.ui.sections import roles, thresholds, verdicts
from boundarylab.pages.ui.shared import datasets, display, frame, sources, state

work = state.work()

with st.sidebar:
    st.subheader("Data")
    datasets.picker()
    sources.uploader(st.container(), "Or your own table")
    if (table := sources.table_of(state.work().drafted)) is not None:
        roles.target(table)
    with st.container():
        datasets.positive_class()
    if work.comparison.two_class:
        st.subheader("Costs")
        thresholds.cost_fields(work.comparison)
    budget = display.choice("Time budget", {s: f"{s} s" for s in (60, 180, 600, 15)}, "triage-budget")

frame.refusal()
if work.draft:
    st.page_link("pages/data.py", label="Mend this on the Data page", icon=":material/arrow_forward:")
else:
    verdicts.show(budget)
