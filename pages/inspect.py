"""One model, opened up."""

import streamlit as st

from core.study.inspection.views import VIEWS, views_of
from pages.ui import display, frame, state
from pages.ui.exhibits import show_view

comparison = state.work().comparison
contender = frame.one_model()

if contender and contender.spec:
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.heading(contender)
        view = display.tabs(
            "View",
            {name: VIEWS[name].title for name in views_of(comparison, contender.spec)},
            f"inspect-view-{contender.name}",
        )
    show_view(comparison, contender, view)
