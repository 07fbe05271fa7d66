"""Improve one model: its settings, its calibration, its class balance, or the number of its rows."""

import streamlit as st

from boundarylab.pages.ui.sections import question, tuning, variants
from boundarylab.pages.ui.shared import display, frame, state

TABS = {"settings": "Settings", "calibration": "Calibration", "imbalance": "Imbalance", "rows": "More rows"}
SEARCHES = {"settings": tuning.settings, "rows": tuning.more_rows}
KINDS = {"calibration": variants.calibration, "imbalance": variants.imbalance}

comparison = state.work().comparison
question_place = st.container()
model = frame.one_model()

# Scores that were made elsewhere can only have their calibration checked.
tab = display.tabs("What to tune", TABS, "tune-way") if model and model.spec else "calibration"
if model and tab in SEARCHES:
    SEARCHES[tab](comparison, model, question_place)
else:
    with question_place:
        question.line()
    if model:
        KINDS[tab](comparison, model)
