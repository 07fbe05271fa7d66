"""Search for good settings, on the training rows only."""

import streamlit as st

from boundarylab.core.analyses.tuning.search import DEFAULT_METRIC, search_question
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.pages.ui.sections import question, tuning, variants
from boundarylab.pages.ui.shared import display, frame, state

WAYS = {"curve": "One setting", "map": "Two settings", "automatic": "Automatic search", "rows": "Would more rows help?"}
VARIANTS = {"calibration": "Calibration", "imbalance": "Imbalance"}

comparison = state.work().comparison
question.line(search_question(comparison))
model = frame.one_model()

if model and model.spec:
    entry = comparison.experiment.entry(model.slot)
    with st.container(horizontal=True, vertical_alignment="center"):
        frame.heading(model)
        way = display.tabs("Way of tuning", WAYS | VARIANTS, "tune-way")
if model and model.spec and way in VARIANTS:
    {"calibration": variants.calibration, "imbalance": variants.imbalance}[way](comparison, model)
elif model and model.spec:
    controls = st.container(horizontal=True, vertical_alignment="bottom")
    with controls:
        titles = {DEFAULT_METRIC: ""} | {name: metric.title for name, metric in METRICS.items()}
        explained = "What the search aims for. Cost uses your two prices, at the threshold on the board."
        metric = display.choice("Metric", titles, "tune-metric", help=explained, width=170)
    {"curve": tuning.curve, "map": tuning.heat, "automatic": tuning.automatic, "rows": tuning.more_rows}[way](
        tuning.TuningContext(comparison, entry, metric, controls)
    )
