"""Tune's Calibration and Imbalance: one model with each kind, side by side, and the kind to pick."""

from dataclasses import replace
from typing import cast

import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.tuning import picking, variants
from boundarylab.core.comparison import paired_tests
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.reference_scores import knows_truth, true_scores
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.formulas import are_probabilities
from boundarylab.core.evaluation.metrics import BRIER_PARTS
from boundarylab.core.evaluation.reliability import Binning
from boundarylab.core.figures.curves import chart_figure
from boundarylab.core.figures.decisions import reliability_figure
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, state
from ..shared.fields import one_of
from ..shared.widgets import action

CURVES: dict[str, str] = {"isotonic": "Isotonic", "width": "Bins of equal width", "count": "Bins of equal count"}
_OFFERS = {
    "calibration": "Calibration can make its probabilities truer. Compare the kinds to see which to pick.",
    "rebalance": "Rebalancing evens out the classes that it learns from. Compare the kinds to see which to pick.",
}
_ON_CALIBRATION = (
    "The pick is by the Brier score, which is the miscalibration, less the discrimination, plus the uncertainty. Even "
    "perfect probabilities show some ECE on so many rows, which is the ECE by luck.",
    "Both maps are fitted on folds that the model did not see. Platt's S-curve keeps the ranking. Isotonic steps fit "
    "any shape, but need more rows and make ties, which can change the AUC.",
)
_ON_IMBALANCE = (
    "Only rows that fit are rebalanced, never rows that score. Rebalancing mostly moves the cut-off, as a threshold "
    "would, and calibration then moves it back. So the pick is by the average precision, which no threshold moves.",
)


def calibration(comparison: Comparison, model: ModelRun) -> None:
    """Which calibration to use, the reliability of each kind, and their scores."""
    if model.spec is None:
        display.answer(picking.about_given_scores(comparison, model))
        if not are_probabilities(model.fit.result().scores):
            return
        board, in_use = replace(comparison, runs=(model,)), model.title
    elif answered := _answered(comparison, model, "calibration"):
        board, in_use = answered, variants.titles(model, "calibration")[model.spec["calibration"]]
    else:
        return
    source, true = comparison.experiment.source, None
    left, right = st.columns([1, 1], gap="medium")
    with right:
        _scores(board, ("brier", "log_loss", "ece", "chance_ece", "roc_auc"))
        _in_use(model, "calibration")
        with st.expander("How to read this", type="compact"):
            display.sentences(_ON_CALIBRATION, quiet=True, apart=True)
            if comparison.two_class:
                display.table(variants.variant_table(board, BRIER_PARTS))
            display.sentences([f"The curves are of {comparison.problem.split.counted_description}."], quiet=True)
        with st.expander("Chart options", type="compact"):
            curve = display.choice("Curve", CURVES, "binning", st.segmented_control, required=True, wrap=True)
            scales = {False: "Linear", True: "Log, for rare events"}
            log = display.choice("Axes", scales, "reliability-log", st.segmented_control, required=True)
            if isinstance(source, Generated) and knows_truth(comparison.experiment, comparison.problem):
                against = {False: "Outcomes", True: "True probabilities"}
                if display.choice("Against", against, "reliability-true", st.segmented_control, required=True):
                    true = true_scores(comparison.problem, source)[:, comparison.positive_index]
    with left:
        binning = None if curve == "isotonic" else cast(Binning, curve)
        figure = reliability_figure(board, binning, log, true, banded=in_use)
        display.chart(figure.update_layout(height=420), "reliability")


def imbalance(comparison: Comparison, model: ModelRun) -> None:
    """Which rebalancing to use, how well each kind ranks the rows, and their scores."""
    if not (board := _answered(comparison, model, "rebalance")):
        return
    left, right = st.columns([2, 3], gap="medium")
    with left:
        display.chart(chart_figure(board, "pr", titled=False).update_layout(height=400, showlegend=True), "kinds")
    with right:
        metrics = ("average_precision", "cost", "precision", "recall", "f1", "brier")
        _scores(board, (*metrics, "mean_score") if comparison.two_class else metrics)
        _in_use(model, "rebalance")
        if ready := display.fitted(model):
            display.sentences(model.notes, quiet=True)
        with st.expander("How to read this", type="compact"):
            share = f"{wording.percent(comparison.truth.mean())} are '{comparison.scorer.shown_positive}'"
            rows = f"The curves are of {comparison.problem.split.counted_description}, of which {share}."
            display.sentences([*_ON_IMBALANCE, rows], quiet=True, apart=True)
        if ready and comparison.pictures.layout:
            _resampled_rows(comparison, model)


def _answered(comparison: Comparison, model: ModelRun, setting: str) -> Comparison | None:
    """Says which kind to pick, and gives the board of all the kinds. Until the user asks for that, it only offers."""
    work, about = state.work(), variants.key(comparison, model, setting)
    if work.choices.get(f"asked-{setting}") != about.digest and not variants.are_fitted(comparison, model, setting):
        display.answer(f"{variants.in_use(model, setting)} {_OFFERS[setting]}")
        asking = {f"asked-{setting}": about.digest}
        st.button("Compare the kinds", "compare-kinds", on_click=work.choices.update, args=(asking,), type="primary")
        _in_use(model, setting)
        return None
    board = variants.variants(comparison, model, setting)
    jobs, tests = [job for variant in board.runs for job in variant.jobs], None
    with (place := st.container()):  # however long the wait, what follows keeps its place
        if display.long_work("variants", jobs, "Fitting each kind"):
            testing = paired_tests.start_paired_tests(board, picking.JUDGED_BY[setting], work.job_cache)
            tests = display.result("variants' tests", testing)
        if any(job.future.done() and job.stopped for job in jobs):
            display.try_again("variants")
    if tests is None:
        _in_use(model, setting)
        return None
    picked = picking.pick(board, setting, tests, title=model.title)
    with place:
        display.answer(picked.text)
        if picked.value and model.spec and picked.value != model.spec[setting]:
            use = lambda e: e.setting(model.slot, {setting: picked.value})  # noqa: E731
            action(f"Use {picked.name}", use, "use-pick", type="primary")
    return board


def _scores(board: Comparison, metrics: tuple[str, ...]) -> None:
    display.table(variants.variant_table(board, metrics))
    display.sentences(map(variants.why_unscored, board.runs), quiet=True)


def _in_use(model: ModelRun, setting: str) -> None:
    if model.spec:
        one_of(
            st.segmented_control,
            "In use",
            variants.titles(model, setting),
            value=model.spec[setting],
            moved=lambda value: state.change(lambda e: e.setting(model.slot, {setting: value})),
            key=f"in-use-{setting}",
            required=True,
            wrap=True,
        )


def _resampled_rows(comparison: Comparison, model: ModelRun) -> None:
    panel = st.expander("The rows that it adds or removes", key="resampled", type="compact", on_change="rerun")
    if not panel.open:
        return
    with panel:
        changed = display.result("resampling", variants.resampling(comparison, model, state.work().job_cache))
        if changed and (surface := display.result("surface", comparison.pictures.surface(model))):
            figure = regions_figure(comparison, surface, comparison.threshold_of(model), changed.marks)
            display.chart(figure.update_layout(height=480), "regions")
            display.sentences([changed.text, comparison.caption(model)], quiet=True)
