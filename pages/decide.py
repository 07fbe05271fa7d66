"""Leave with one model and one threshold that will hold on new rows."""

import streamlit as st

from boundarylab.core.data.sources import source_name
from boundarylab.pages.ui.sections import checking, final_test, handing_over, question, thresholds
from boundarylab.pages.ui.shared import display, frame, state

STEP, TABLE = "decide-step", "decide-table"  # among the choices: the step, and the table that it was reached on
STEPS = {
    "threshold": ("Whom to flag", thresholds.show),
    "check": ("Check it", checking.show),
    "test": ("Final test", final_test.show),
    "hand-over": ("Hand over", handing_over.show),
}

comparison = state.work().comparison
choices, table = state.work().choices, source_name(comparison.experiment.source)
if choices.setdefault(TABLE, table) != table:
    choices |= {TABLE: table, STEP: "threshold"}
question.line()
model = frame.one_model(deciding=True)

if model:
    titles = {name: title for name, (title, _) in STEPS.items()}
    if not comparison.two_class:
        titles["threshold"] = "Which answer to give"
    step = display.tabs("Step", {name: f"{at} {titles[name]}" for at, name in enumerate(titles, 1)}, STEP)
    with st.container():  # it keeps the button below in one place, however much the step draws
        STEPS[step][1](comparison, model)
    if later := [*STEPS][[*STEPS].index(step) + 1 :]:
        st.button(
            f"Next: {titles[later[0]].lower()}",
            "decide-next",
            on_click=choices.update,
            args=({STEP: later[0]},),
            icon=":material/arrow_forward:",
        )
