"""One model, opened up."""

import streamlit as st

from boundarylab.core.analyses.inspection.views import VIEWS, views_of
from boundarylab.pages.ui.sections import question
from boundarylab.pages.ui.sections.exhibits import show_view
from boundarylab.pages.ui.shared import display, frame, state

comparison = state.work().comparison
question.line()
model = frame.one_model()

if model and model.spec:
    titles = {name: VIEWS[name].title for name in views_of(comparison, model.spec)}
    with st.container():  # a single view has no tab, and what follows keeps its place
        view = display.tabs("View", titles, f"inspect-view-{model.name}")
    show_view(comparison, model, view)
