"""Improve one model: its settings, its calibration, its class balance, or the number of its rows."""

import streamlit as st

from boundarylab.core.analyses.tuning.search import search_question
from boundarylab.pages.ui.sections import question, tuning, variants
from boundarylab.pages.ui.shared import display, frame, state

TABS = {
    "settings": ("Settings", tuning.settings),
    "calibration": ("Calibration", variants.calibration),
    "imbalance": ("Imbalance", variants.imbalance),
    "rows": ("More rows", tuning.more_rows),
}

comparison = state.work().comparison
question_place = st.container()
model, tab = frame.one_model(), "calibration"

if model:
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.heading(model)
        if model.spec:  # scores that were made elsewhere can only have their calibration checked
            tab = display.tabs("What to tune", {name: title for name, (title, _) in TABS.items()}, "tune-way")
with question_place:  # searches cross-validate, while the kinds of calibration and rebalancing use the board's rows
    question.line(search_question(comparison) if tab in ("settings", "rows") else None)
if model:
    TABS[tab][1](comparison, model)
