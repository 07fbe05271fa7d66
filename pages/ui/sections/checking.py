"""The Decide page's second step: whether the model is really ahead, whether it will last, and whom it reaches."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.deciding import over_time, reach
from boundarylab.core.analyses.deciding.threshold import board_table
from boundarylab.core.analyses.explaining.out_of_fold import start_out_of_fold
from boundarylab.core.comparison import paired_tests, results
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.core.figures.curves import chart_figure
from boundarylab.core.figures.decisions import disagreement_figure
from boundarylab.core.figures.periods import period_figure
from boundarylab.core.figures.style import model_colour

from ..shared import display, state
from ..shared.text import plain

ONE_CLASS = "This is about one class. Click the classes in the question, and switch on 'This class against the rest'."


def show(comparison: Comparison, model: ModelRun) -> None:
    """Draws the three answers beside one picture, with the evidence for them below."""
    answers, picture = st.columns(2, gap="medium") if comparison.two_class else (st.container(), st.container())
    ahead, lasting, reaching = (answers.container() for _ in range(3))
    periods, pairs, tenths = (st.container() for _ in range(3))
    with ahead:
        st.caption("Is it really ahead?")
        fitted = display.fitted(model, *(job for each in comparison.models for job in each.jobs))
    if fitted:
        with reaching:
            _reach(comparison, model, picture, evidence=tenths)
        with ahead:
            _versus(comparison, model, evidence=pairs)
    with lasting:
        _by_time(comparison, model, evidence=periods)


def _versus(comparison: Comparison, model: ModelRun, evidence: DeltaGenerator) -> None:
    others = {each.slot: each for each in comparison.models if each is not model and not each.error}
    verdict = st.container()
    display.sentences([results.recommended(comparison)])
    for other in comparison.models:
        display.failures(other.jobs, other.title)
    if not others:
        with verdict:
            display.answer("It takes two fitted models to compare. Add another on the Compare page.")
        return
    with (fold := evidence.expander("Every model, and every pair", key="fold-pairs", on_change="rerun")):
        if comparison.two_class and fold.open:
            display.table(board_table(comparison), 12)
        metrics = {name: METRICS[name].title for name in paired_tests.comparable(comparison)}
        metric = display.choice("Metric", metrics, "versus-metric", width=170)
    with verdict:
        testing = paired_tests.start_paired_tests(comparison, metric, state.work().job_cache)
        if (found := display.long_result("paired tests", testing, "Resampling the rows")) is None:
            return
        display.answer(
            paired_tests.verdict(comparison, found, metric).text or "This metric is undefined on these rows."
        )
    if fold.open:
        with fold:
            st.table(paired_tests.paired_test_table(comparison, found, metric).map(plain), hide_index=True)  # it wraps
            method = "DeLong's test" if metric == "roc_auc" else "A paired bootstrap"
            rows = comparison.problem.split.description.removeprefix("a ")
            display.sentences([f"{method} on the same {rows}, with Holm's correction for many pairs."], quiet=True)
            _disagreement(comparison, model, others)


def _disagreement(comparison: Comparison, model: ModelRun, others: dict[int, ModelRun]) -> None:
    if model.is_column or not comparison.pictures.layout:
        return
    titles = {slot: each.title for slot, each in others.items() if not each.is_column}
    if not titles:
        return
    other = others[display.choice("Draw against", titles, "versus-other", width=210)]
    jobs = {each: comparison.pictures.surface(each) for each in (model, other)}
    display.finish("surfaces", *jobs.values())
    if not any(job.error for job in jobs.values()):
        figure = disagreement_figure(comparison, {each: job.result() for each, job in jobs.items()})
        display.chart(figure.update_layout(height=470), "disagreement", width=560)
        display.sentences(["Shaded where the two answer differently.", comparison.caption(*jobs)], quiet=True)


def _reach(comparison: Comparison, model: ModelRun, picture: DeltaGenerator, evidence: DeltaGenerator) -> None:
    st.caption("Whom does it reach?")
    if reason := (reach.why_no_tenths(comparison) if comparison.two_class else ONE_CLASS):
        display.sentences([reason])
        return
    display.answer(reach.reach(comparison, model), "reach")
    with picture:
        name = "profit" if comparison.experiment.decision.earns else "gains"
        display.chart(chart_figure(comparison, name, titled=False).update_layout(height=360), "gains")
    with evidence.expander("By tenths"):
        display.table(reach.tenths_table(comparison, model))
        display.sentences([reach.tenths_caption(comparison)], quiet=True)


def _by_time(comparison: Comparison, model: ModelRun, evidence: DeltaGenerator) -> None:
    st.caption("Will it last?")
    shifts, dates = comparison.prepared.shifts, over_time.date_columns(comparison)
    if shifts is None:
        answer, way_out = over_time.why_no_later_rows(comparison)
        display.answer(answer, "lasting")
        display.sentences([way_out], quiet=True)
    else:
        first, *others = over_time.shift_sentences(shifts, comparison.problem.split.later_name)
        display.answer(first, "lasting")
        display.sentences(others)
    if not (comparison.two_class and (dates or shifts)) or model.error:
        return
    jobs = start_out_of_fold(comparison, [model], state.work().job_cache)
    if not display.long_work("out of fold", jobs, "Cross-validating on the training rows"):
        return
    scored = over_time.Scored.of(comparison, model, next((job.result() for job in jobs if not job.error), None))
    display.sentences(over_time.share_sentences(comparison, scored) if shifts else [])
    if dates:
        with evidence:
            _periods(comparison, model, scored, dates=dates)


def _periods(comparison: Comparison, model: ModelRun, scored: over_time.Scored, dates: list[str]) -> None:
    column = display.choice("By period of", {name: name for name in dates}, "period-column", width=240)
    periods = over_time.by_period(comparison, scored, column)
    if periods.table.empty:
        st.info(plain(periods.notes[0]))
        return
    display.chart(period_figure(periods.table, comparison.scorer.shown_positive, model_colour(model.slot)), "periods")
    hollow = "" if periods.table["later"].all() else " Hollow dots are mostly training rows, scored out of fold."
    display.sentences([f"Bars are 95% intervals.{hollow}", *periods.notes], quiet=True)
