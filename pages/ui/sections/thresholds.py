"""The Decide page's ways to a threshold or a cost matrix, and what each comes to."""

from dataclasses import replace

import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.deciding.threshold import (
    account,
    advice_for,
    advice_sentence,
    board_table,
    in_money,
)
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.promise import promise_of
from boundarylab.core.comparison.results import matrix_caption
from boundarylab.core.evaluation.phrases import about_review, about_stakes, why_not_by_row
from boundarylab.core.evaluation.thresholds import RULES
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.figures.decisions import threshold_figure, why_gains_instead
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, matrix, state
from ..shared.board import show_bar
from ..shared.text import plain
from ..shared.widgets import action, bound, optional_number, select
from .cost_editor import cost_editor
from .saving import total_saving

_LEVEL_NAMES = {
    "precision": "Precision of at least",
    "recall": "Recall of at least",
}
_CONFIDENCES = (0.0, 0.8, 0.9, 0.95, 0.99)


def _terms(comparison: Comparison) -> None:
    titles = {False: "What mistakes cost", True: "A contact and a success"}
    switch = lambda e, contact: replace(e, decision=e.decision.in_terms_of(contact))  # noqa: E731
    select(
        "Give the costs as", titles, comparison.experiment.decision.contact, apply=switch, key="decide-terms", width=210
    )


def _real_use(comparison: Comparison) -> None:
    decision, table = comparison.experiment.decision, comparison.prepared.table
    amounts: dict[str | None, str] = {None: "The same for all rows"}
    columns = [c for at, c in enumerate(table.columns) if at < 300 or c.name in table.shaping.derived]
    amounts |= {c.name: f"As in {c.name}" for c in columns if c.kind == "number"}

    def by_row(label: str, field: str, what: str) -> None:
        apply = lambda e, name: e.deciding(**{field: name})  # noqa: E731
        explained, key = (
            f"A column can say what {what}. Each row is then decided by its expected value.",
            f"decide-{field.replace('_', '-')}",
        )
        select(label, amounts, getattr(decision, field), apply=apply, key=key, help=explained, width=210)

    by_row("Gains by row", "gain_column", "catching each row earns, such as a customer's value")
    by_row("Misses by row", "miss_column", "missing each row costs, such as a transaction's amount")
    if decision.stake_columns and not comparison.scorer.why_one_threshold and decision.rule == "budget":
        by_score = lambda e, on: e.deciding(one_threshold=on)  # noqa: E731
        bound(st.toggle, "Rank by score alone", decision.one_threshold, apply=by_score, key="decide-by-score")
    optional_number(
        "Share of positives in use",
        decision.prevalence,
        lambda e, share: e.deciding(prevalence=share),
        key="decide-prevalence",
        placeholder=f"As here: {wording.number(comparison.scorer.training_share)}",
        help="If positives are rarer or commoner in real use, costs and thresholds are weighted to match.",
        width=200,
    )


def _set_way(comparison: Comparison, model: ModelRun, experiment: Experiment, way: str) -> Experiment:
    """By hand, it starts from where the model stands."""
    threshold = None
    if way == "typed":
        threshold = comparison.threshold if model.error else comparison.cut_off_of(model)
        if model.raw_cut_off is None:
            threshold = min(max(threshold, 0.0), 1.0)  # a budget's cut-off can lie just outside
    if way in ("stakes", "formula") and _can_use_stakes(comparison):
        experiment = experiment.deciding(one_threshold=way == "formula")
    return experiment.deciding(rule=way if way in RULES else None, threshold=threshold, level=None)


def _can_use_stakes(comparison: Comparison) -> bool:
    return bool(comparison.experiment.decision.stake_columns) and not comparison.scorer.why_one_threshold


def _rule(comparison: Comparison, model: ModelRun) -> None:
    decision, scorer = comparison.experiment.decision, comparison.scorer
    ways = {"stakes": "Each row's own stakes"} if _can_use_stakes(comparison) else {}
    ways |= {"formula": "The cheapest pair" if scorer.reviews else "Cost formula, t*", "typed": "By hand"}
    rules = {} if scorer.reviews else {str(rule): title for rule, title in RULES.items()}
    about_rules = "A budget flags the top rows. The other rules pick from out-of-fold training scores."
    if scorer.reviews:
        about_rules = "For a budget or another rule, take away the cost of a review."
    select(
        "Choose the threshold by",
        ways | rules,
        decision.rule or ("typed" if decision.by_hand else "stakes" if scorer.by_row else "formula"),
        apply=lambda e, way: _set_way(comparison, model, e, way),
        key="decide-rule",
        help=f"The formula needs calibrated probabilities. {about_rules}",
        width=250,
    )
    if decision.rule in _LEVEL_NAMES:
        bound(
            st.number_input,
            _LEVEL_NAMES[decision.rule],
            float(decision.target),
            apply=lambda e, level: e.deciding(level=level),
            key="decide-level",
            step=0.05,
            format="%g",
            width=170,
        )
        confidences = sorted({*_CONFIDENCES, decision.confidence})
        select(
            "Confidence",
            {share: f"{100 * share:.6g}%" if share else "No margin" for share in confidences},
            decision.confidence,
            apply=lambda e, share: e.deciding(confidence=share),
            key="decide-confidence",
            help="How surely the minimum holds on new rows. The surer it is, the more the other metric pays for it.",
            width=140,
        )
    if decision.rule not in (None, "budget"):
        explained = "Every model takes this one's threshold, in place of picking its own."
        bound(
            st.toggle,
            "One for all models",
            decision.shared,
            apply=lambda e, on: e.deciding(shared=on),
            key="shared",
            help=explained,
        )


def _picked(comparison: Comparison, model: ModelRun) -> float | None:
    """The threshold that a rule picks for the model, once it has; or its cut-off on a scale of its own."""
    if comparison.problem.has_raw_scores and comparison.experiment.decision.rule is None:
        return comparison.cut_off_of(model)
    if comparison.experiment.decision.rule in (None, "budget"):
        return None
    with st.spinner("Picking the threshold…"):
        display.finish("picked", *model.jobs)
    return None if model.error else comparison.threshold_of(model)


def threshold(comparison: Comparison, model: ModelRun) -> None:
    if not comparison.two_class:
        _cost_matrix(comparison, model)
        return
    bar, decision = st.container(), comparison.experiment.decision
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _terms(comparison)
        _rule(comparison, model)
    used = bool(decision.gain_column or decision.miss_column or decision.prevalence)
    panel = display.panel("Amounts from a column, or another share of positives", used)
    with panel.container(horizontal=True, vertical_alignment="bottom"):
        _real_use(comparison)
    picked = _picked(comparison, model)
    with bar:
        show_bar(picked)
    advice = advice_for(comparison, model, state.work().job_cache)
    if not display.fitted(model, *filter(None, [advice])):
        return
    distortion(model)
    scorer = comparison.scorer
    if why := why_not_by_row(scorer):
        st.info(plain(why))
    choice = advice.result() if advice and not advice.error else None
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if figure := threshold_figure(comparison, model, choice):
            display.chart(figure, "cost")
        display.sentences([why_gains_instead(comparison, model), advice_sentence(comparison, choice)], quiet=True)
        reviews = about_review(scorer, comparison.experiment.money.amount)
        display.sentences([about_stakes(scorer, comparison.problem.split.scored), reviews], quiet=True)
    with right:
        which, name = comparison.flagging(model), f"'{comparison.scorer.shown_positive}'"
        st.subheader(plain(f"Flag {which} as {name}" if comparison.scorer.budgeted else f"Flag {name} {which}"))
        _promise(comparison, model)
        display.sentences(account(comparison, model), apart=True)
        matrix.clickable(comparison, model)
        display.sentences([comparison.budget_in_sample], quiet=True)
        total_saving(comparison, model)
    display.finish("board", *(job for model_run in comparison.models for job in model_run.jobs))
    display.table(board_table(comparison), 12)
    for other in comparison.models:
        display.failures(other.jobs, other.title)
    display.sentences([comparison.profit_of_whole, comparison.about_repeats], quiet=True)


def _promise(comparison: Comparison, model: ModelRun) -> None:
    if promise := promise_of(comparison, model):
        (st.markdown if promise.holds else st.warning)(plain(promise.claim))
        display.sentences([promise.price], quiet=True)


def distortion(model: ModelRun) -> None:
    """Warns that rebalancing has spoilt t*, and offers the cure."""
    if model.spec and model.distorted:
        cured = model.spec.changed({"calibration": "sigmoid"})
        with st.container(horizontal=True, vertical_alignment="center"):
            st.warning("Rebalancing has already moved this model's scores, so t\\* would correct for rarity twice.")
            action("Calibrate on the real balance", lambda e: e.tuning(model.slot, cured), "cure", type="primary")


def _cost_matrix(comparison: Comparison, model: ModelRun) -> None:
    classes = comparison.classes
    show_bar(None)
    with display.panel("What each mistake costs", bool(comparison.experiment.decision.matrix)):
        st.caption(plain(f"{matrix_caption(comparison)}. Each row gets its cheapest answer."))
        cost_editor(comparison)
        if comparison.experiment.decision.matrix:
            action("Make all mistakes cost 1", lambda e: e.deciding(matrix=None), "plain-costs")
    if not display.fitted(model):
        return
    measures = comparison.measures(model)
    wide = matrix.is_wide(classes) and not matrix.is_compact(measures.counts, classes)
    counts, picture = (st.container(), st.container(width=720)) if wide else st.columns(2, gap="medium")
    with counts:
        money = comparison.experiment.money
        st.markdown(plain(f"Cost per row: {in_money(measures.estimates['cost'], money.per_row)}."))
        matrix.clickable(comparison, model)
        display.sentences([about_review(comparison.scorer, money.amount)], quiet=True)
        total_saving(comparison, model)
    with picture:
        if comparison.pictures.layout and (surface := display.result("surface", comparison.pictures.surface(model))):
            figure = regions_figure(comparison, surface, 0.5)
            display.chart(figure.update_layout(height=540), "regions")
            display.sentences([comparison.caption(model)], quiet=True)
