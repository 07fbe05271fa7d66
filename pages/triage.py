"""A verdict on the data, in one screen."""

import streamlit as st

from boundarylab.pages.ui.sections import question, verdicts
from boundarylab.pages.ui.shared import datasets, messages, state

work = state.work()

with st.sidebar:
    datasets.picker()

question.line(None if work.draft else verdicts.question())
messages.show()
if work.draft:
    st.page_link("pages/data.py", label="Mend this on the Data page", icon=":material/arrow_forward:")
else:
    verdicts.show()
