"""The Decide page's checks on a model: its probabilities, its class balance, the other models, and the sealed rows."""

from typing import cast

import pandas as pd
import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.deciding import sealed, sealed_report, variants
from boundarylab.core.comparison import paired_tests
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.reference_scores import knows_truth, true_scores
from boundarylab.core.data.generators import Generated
from boundarylab.core.evaluation.formulas import are_probabilities
from boundarylab.core.evaluation.metrics import BRIER_PARTS, METRICS, NOT_PROBABILITIES
from boundarylab.core.evaluation.phrases import about_review
from boundarylab.core.evaluation.reliability import Binning
from boundarylab.core.figures.decisions import disagreement_figure, reliability_figure
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, matrix, state
from ..shared.fields import one_of
from ..shared.text import plain
from ..shared.widgets import action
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


def versus(comparison: Comparison, model: ModelRun) -> None:
    with st.spinner("Fitting…"):
        display.finish("board", *(job for each in comparison.models for job in each.jobs))
    others = {each.slot: each for each in comparison.models if each is not model and not each.error}
    if not others or not display.fitted(model):
        st.info("It takes two fitted models to compare. Add another on the Compare page.")
        return
    with st.container(horizontal=True):
        metric = display.choice(
            "Metric",
            {name: METRICS[name].title for name in paired_tests.comparable(comparison)},
            "versus-metric",
            width=170,
        )
        other = others[
            display.choice("Draw against", {s: each.title for s, each in others.items()}, "versus-other", width=210)
        ]
    testing = paired_tests.start_paired_tests(comparison, metric, state.work().job_cache)
    if (found := display.long_result("paired tests", testing, "Resampling the rows")) is None:
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader(
            plain(paired_tests.verdict(comparison, found, metric).text or "This metric is undefined on these rows.")
        )
        display.table(paired_tests.paired_test_table(comparison, found, metric))
        method = "DeLong's test" if metric == "roc_auc" else "A paired bootstrap"
        rows = comparison.problem.split.description.removeprefix("a ")
        display.sentences([f"{method} on the same {rows}, with Holm's correction for many pairs."], quiet=True)
    with right:
        drawn = comparison.pictures.layout and not (model.is_column or other.is_column)
        jobs = {each: comparison.pictures.surface(each) for each in (model, other)} if drawn else {}
        display.finish("surfaces", *jobs.values())
        if jobs and not any(job.error for job in jobs.values()):
            figure = disagreement_figure(comparison, {each: job.result() for each, job in jobs.items()})
            display.chart(figure.update_layout(height=470), "disagreement")
            display.sentences(["Shaded where the two answer differently.", comparison.caption(*jobs)], quiet=True)


def sealed_test(comparison: Comparison, model: ModelRun) -> None:
    if reason := sealed.why_no_test(comparison):
        st.info(reason)
        return
    if not display.fitted(model):
        return
    seal, rows = sealed.seal_of(comparison, state.work().files, state.work().job_cache), comparison.test_rows
    at = f", flagging {comparison.flagging(model)}" if comparison.two_class else ""
    if seal.used or seal.openings > seal.current:
        st.warning(plain(seal.account))
    elif seal.current:
        st.success(plain(seal.account))
    else:
        display.sentences([seal.account])
    if not seal.current:
        display.sentences([f"The test rows will score {model.title}{at}."])
        action(
            "Open the sealed test",
            lambda _: sealed.opened(comparison),
            "open-test",
            type="primary",
            icon=":material/lock_open:",
        )
        return
    if (measures := display.result("test", sealed.sealed_measures(comparison, model, state.work().job_cache))) is None:
        return
    st.subheader(plain(f"{model.title} on {rows:,} test rows{at}"))
    display.sentences([sealed_report.against_no_model(comparison, measures)])
    classes = comparison.classes
    left, right = (st.container(), st.container()) if matrix.is_wide(classes) else st.columns([5, 2], gap="medium")
    with left:
        display.table(sealed_report.result_table(comparison, measures), len(comparison.metrics))
        reviews = about_review(comparison.scorer, comparison.experiment.money.amount)
        display.sentences([sealed_report.profit_rows(comparison), reviews], quiet=True)
    with right:
        st.caption(plain(f"{matrix.caption(comparison)}."))
        if len(classes) > matrix.MOST_BUTTONS_ACROSS:
            matrix.counts_table(measures.counts, classes)
        else:  # it wraps long names
            counts = pd.DataFrame(measures.counts, index=classes, columns=comparison.scorer.answer_names)
            st.table(counts.rename(index=plain, columns=plain))
