"""Search for good settings, on the training rows only."""

import streamlit as st

from core.evaluation.metrics import METRICS
from core.study.tuning.search import DEFAULT_METRIC
from pages.ui import display, frame, state, tuning

WAYS = {"curve": "One setting", "map": "Two settings", "automatic": "Automatic search", "rows": "Would more rows help?"}

comparison = state.work().comparison
contender = frame.one_model()

if contender and contender.spec:
    entry = comparison.experiment.entry(contender.slot)
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.heading(contender)
        way = display.tabs("Way of tuning", WAYS, "tune-way")
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        titles = {DEFAULT_METRIC: ""} | {name: metric.title for name, metric in METRICS.items()}
        explained = "What the search aims for. Cost uses your two prices, at the threshold on the board."
        metric = display.choice("Metric", titles, "tune-metric", help=explained, width=170)
    {"curve": tuning.curve, "map": tuning.heat, "automatic": tuning.automatic, "rows": tuning.more_rows}[way](
        tuning.Desk(comparison, entry, metric, controls)
    )
