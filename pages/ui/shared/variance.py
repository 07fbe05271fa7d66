"""Under a board that shows resamples: the error as noise, bias and variance, along a knob."""

import streamlit as st

from boundarylab.core.analyses import variance
from boundarylab.core.experiment.controls import controls
from boundarylab.core.figures.variance import variance_figure
from boundarylab.core.parameters import spell

from . import display, state


def along_a_knob() -> None:
    comparison = state.work().comparison
    if not comparison.experiment.view.resamples:
        state.work().held.pop("variance", None)
        return
    if reason := variance.why_no_parts(comparison):
        st.caption(reason)
        return
    titles = variance.knobs(comparison)
    knob = display.choice("Noise, bias and variance along", titles, "variance-knob", width=340)
    jobs = variance.start_along(comparison, knob)
    if display.long_work("variance", list(jobs.values()), "Fitting on fresh samples"):
        display.failures(jobs.values())
        if len(table := variance.parts_table(jobs)):
            now = spell(controls(comparison.experiment)[knob].value)
            display.chart(variance_figure(table, titles[knob], now), "variance-chart")
