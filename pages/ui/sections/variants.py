"""Tune's Calibration and Imbalance: one model with each kind, side by side."""

from typing import cast

import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.tuning import variants
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.reference_scores import knows_truth, true_scores
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.formulas import are_probabilities
from boundarylab.core.evaluation.metrics import BRIER_PARTS, NOT_PROBABILITIES
from boundarylab.core.evaluation.reliability import Binning
from boundarylab.core.figures.decisions import reliability_figure
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, state
from ..shared.fields import one_of
from .thresholds import distortion

CURVES: dict[str, str] = {"isotonic": "Isotonic", "width": "Bins of equal width", "count": "Bins of equal count"}
_ON_CALIBRATION = (
    "Even perfect probabilities show some ECE on so many rows, as the note says. The Brier score is the "
    "miscalibration, less the discrimination, plus the uncertainty.\n\n"
    "Both maps are fitted on folds that the model did not see. Platt's S-curve keeps the ranking. Isotonic steps fit "
    "any shape, but need more rows and make ties, which can change the AUC."
)
_ON_IMBALANCE = (
    "Only rows that fit are rebalanced, never rows that score. Rebalancing mostly moves the cut-off, as a threshold "
    "would, and calibration then moves it back. Watch the average precision, which no threshold moves, to see whether "
    "the model itself got better."
)


def _variants(comparison: Comparison, model: ModelRun, name: str, titles: dict[str, str]) -> Comparison:
    board = variants.variants(comparison, model, name, titles, state.work().job_cache)
    with st.spinner("Fitting each kind…"):
        display.finish("variants", *(job for variant in board.runs for job in variant.jobs))
    return board


def _in_use(model: ModelRun, name: str, titles: dict[str, str]) -> None:
    if spec := model.spec:
        use = lambda value: state.change(lambda e: e.tuning(model.slot, spec.changed({name: value})))  # noqa: E731
        one_of(
            st.segmented_control,
            "On the board",
            titles,
            value=spec[name],
            moved=use,
            key=f"in-use-{name}",
            required=True,
            wrap=True,
        )


def calibration(comparison: Comparison, model: ModelRun) -> None:
    source, true = comparison.experiment.source, None
    with st.container(horizontal=True, vertical_alignment="bottom"):
        curve = display.choice("Curve", CURVES, "binning", st.segmented_control, required=True)
        scales = {False: "Linear", True: "Log, for rare events"}
        log = display.choice("Axes", scales, "reliability-log", st.segmented_control, required=True)
        if isinstance(source, Generated) and knows_truth(comparison.experiment, comparison.problem):
            against = {False: "Outcomes", True: "True probabilities"}
            if display.choice("Against", against, "reliability-true", st.segmented_control, required=True):
                true = true_scores(comparison.problem, source)[:, comparison.positive_index]
    board = _variants(comparison, model, "calibration", variants.CALIBRATIONS)
    if model.spec is None and not are_probabilities(model.fit.result().scores):
        st.info(NOT_PROBABILITIES)
        return
    left, right = st.columns([1, 1], gap="medium")
    with left:
        binning = None if curve == "isotonic" else cast(Binning, curve)
        in_use = variants.CALIBRATIONS[str(model.spec["calibration"])] if model.spec else model.title
        display.chart(reliability_figure(board, binning, log, true, banded=in_use), "reliability")
    with right:
        display.table(variants.variant_table(board, ("ece", "brier", "log_loss", "roc_auc")))
        if comparison.two_class:
            display.table(variants.variant_table(board, BRIER_PARTS).drop(columns="Note", errors="ignore"))
        _in_use(model, "calibration", variants.CALIBRATIONS)
        display.sentences([f"On {comparison.problem.split.counted_description}."], quiet=True)
        st.expander("How to read this", type="compact").caption(_ON_CALIBRATION)


def imbalance(comparison: Comparison, model: ModelRun) -> None:
    if model.spec is None:
        st.info("Rebalancing happens while a model is fitted, and these scores were made elsewhere.")
        return
    board = _variants(comparison, model, "rebalance", variants.REBALANCINGS)
    ready = display.fitted(model)
    if ready:
        distortion(model)
    left, right = st.columns([2, 3], gap="medium")
    with right:
        display.table(
            variants.variant_table(board, ("cost", "precision", "recall", "f1", "average_precision", "brier"))
        )
        _in_use(model, "rebalance", variants.REBALANCINGS)
        share = f"{wording.percent(comparison.truth.mean())} are '{comparison.scorer.shown_positive}'"
        notes = model.fit.result().notes if ready else ()
        display.sentences([f"On {comparison.problem.split.description}, of which {share}.", *notes], quiet=True)
        st.expander("How to read this", type="compact").caption(_ON_IMBALANCE)
    with left:
        if ready and comparison.pictures.layout:
            changed = display.result("resampling", variants.resampling(comparison, model, state.work().job_cache))
            if changed and (surface := display.result("surface", comparison.pictures.surface(model))):
                figure = regions_figure(comparison, surface, comparison.threshold_of(model), changed.marks)
                display.chart(figure.update_layout(height=480), "regions")
                display.sentences([changed.text, comparison.caption(model)], quiet=True)
