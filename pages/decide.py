"""Leave with one model and one threshold that will hold on new rows."""

import streamlit as st

from boundarylab.core.comparison import results
from boundarylab.pages.ui.sections import deciding, looking_ahead, question, thresholds
from boundarylab.pages.ui.shared import display, frame, state

STEPS = {
    "threshold": ("Threshold", thresholds.threshold),
    "tenths": ("By tenths", looking_ahead.tenths),
    "versus": ("Is A better than B?", deciding.versus),
    "over-time": ("Will it last?", looking_ahead.by_time),
    "test": ("Sealed test", deciding.sealed_test),
    "new": ("New rows", looking_ahead.predicting),
}

comparison = state.work().comparison
question.line()
model = frame.one_model(deciding=True)

if model:
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.heading(model)
        step = display.tabs("Step", {name: title for name, (title, _) in STEPS.items()}, "decide-step")
    with st.container():  # it keeps its place, so that the step below does not remount
        if comparison.choosing:
            display.sentences([results.recommended(comparison)], quiet=True)
    STEPS[step][1](comparison, model)
