"""The Decide page's first step: whom to flag, or with more classes which answer to give, and what that comes to."""

import streamlit as st

from boundarylab.core.analyses.deciding import outcome
from boundarylab.core.analyses.deciding.departure import departure_of
from boundarylab.core.analyses.deciding.threshold import account, advice_for, advice_sentence, doubts, in_money
from boundarylab.core.comparison.caveats import about_repeats, budget_in_sample, profit_of_whole
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.promise import promise_of
from boundarylab.core.comparison.saving import is_wanted, saving_on_board
from boundarylab.core.evaluation.phrases import about_review, about_stakes, why_not_by_row
from boundarylab.core.figures.decisions import threshold_figure, why_gains_instead
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, matrix, state
from ..shared.text import plain
from ..shared.widgets import action
from . import ways
from .cost_editor import cost_editor


def show(comparison: Comparison, model: ModelRun) -> None:
    """Draws the step. Its controls come before any wait, so that they can be used while the model is fitted."""
    (_two_classes if comparison.two_class else _many_classes)(comparison, model)


def _two_classes(comparison: Comparison, model: ModelRun) -> None:
    lead, scorer = st.container(), comparison.scorer
    controls, picture = st.columns([4, 5], gap="medium")
    with controls:
        ways.controls(comparison, model)
    advice = advice_for(comparison, model, state.work().job_cache)
    with picture:
        if not display.fitted(model, *filter(None, [advice])):
            return
    with lead:
        display.answer(outcome.on_board(comparison, model))
    choice = advice.result() if advice and not advice.error else None
    promise, warnings = promise_of(comparison, model), doubts(comparison, model)
    with picture:  # messages stand beside the controls, and so do not move them from under the pointer
        with st.container():
            if departure := departure_of(comparison, model):
                (st.warning if departure.extra_cost > 0 else st.info)(plain(departure.text()))
            _distortion(model)
            for warning in filter(None, [*warnings, why_not_by_row(scorer)]):
                st.info(plain(warning))
            if promise:
                (st.markdown if promise.holds else st.warning)(plain(promise.claim))
        if figure := threshold_figure(comparison, model, choice):
            display.chart(figure.update_layout(height=360), "cost")
        display.sentences([why_gains_instead(comparison, model)], quiet=True)
    counts, words = st.expander("The counts and figures in full").columns([4, 5], gap="medium")
    with counts:
        matrix.clickable(comparison, model)
        display.sentences([budget_in_sample(comparison)], quiet=True)
    with words:
        figures = [line for line in account(comparison, model) if line not in warnings]
        display.sentences([*figures, _saving(comparison, model)], apart=True)
        notes = [promise.price if promise else "", advice_sentence(comparison, choice)]
        notes += [about_stakes(scorer, comparison.problem.split.scored)]
        notes += [about_review(scorer, comparison.experiment.money.amount)]
        display.sentences([*notes, profit_of_whole(comparison), about_repeats(comparison)], quiet=True)


def _saving(comparison: Comparison, model: ModelRun) -> str:
    """The saving with its rule and its interval, once the user has given costs or a volume."""
    saving = saving_on_board(comparison, model) if is_wanted(comparison) else None
    return " ".join(saving.sentences) if saving else ""


def _distortion(model: ModelRun) -> None:
    """Warns that rebalancing has spoilt the threshold that the costs give, and offers the cure."""
    if model.spec and model.distorted:
        cured = model.spec.changed({"calibration": "sigmoid"})
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("Rebalancing has already moved this model's scores, so the costs would count rarity twice.")
            action("Calibrate on the real balance", lambda e: e.tuning(model.slot, cured), "cure", type="primary")


def _many_classes(comparison: Comparison, model: ModelRun) -> None:
    classes, money = comparison.classes, comparison.experiment.money
    lead = st.container()
    with display.panel("What each mistake costs", bool(comparison.experiment.decision.matrix)):
        st.caption("Each row gets its cheapest answer.")
        cost_editor(comparison)
        if comparison.experiment.decision.matrix:
            action("Make all mistakes cost 1", lambda e: e.deciding(matrix=None), "plain-costs")
    results = st.container()
    ways.extras(comparison)
    with lead:
        if not display.fitted(model):
            return
        display.answer(outcome.on_board(comparison, model))
    measures = comparison.measures(model)
    wide = matrix.is_wide(classes) and not matrix.is_compact(measures.counts, classes)
    counts, picture = (results.container(), st.container(width=720)) if wide else results.columns(2, gap="medium")
    with counts:
        matrix.clickable(comparison, model)
        cost = f"Cost per row: {in_money(measures.estimates['cost'], money.per_row)}."
        display.sentences([cost, _saving(comparison, model)], apart=True)
        display.sentences([about_review(comparison.scorer, money.amount)], quiet=True)
    with picture:
        if comparison.pictures.layout and (surface := display.result("surface", comparison.pictures.surface(model))):
            figure = regions_figure(comparison, surface, 0.5)
            display.chart(figure.update_layout(height=340), "regions")
            display.sentences([comparison.caption(model)], quiet=True)
