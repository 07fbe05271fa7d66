"""The controls that set the threshold on the Decide page: what the user knows, its inputs, and the folded extras."""

from dataclasses import replace

import streamlit as st

from boundarylab.core import wording
from boundarylab.core.analyses.deciding import ways
from boundarylab.core.analyses.deciding.threshold import cost_terms
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.saving import is_priced
from boundarylab.core.evaluation.applying import why_no_review
from boundarylab.core.evaluation.metrics import METRICS
from boundarylab.core.evaluation.thresholds import MINIMUMS
from boundarylab.core.parameters import spell
from boundarylab.core.workspace import inbox

from ..shared import display, state
from ..shared.board import show_bar
from ..shared.fields import field, one_of
from ..shared.text import plain
from ..shared.widgets import action, bound, optional_number, select

_CONFIDENCES = (0.0, 0.8, 0.9, 0.95, 0.99)
_MOST_COLUMNS = 300  # that are offered as amounts, besides the derived ones


def controls(comparison: Comparison, model: ModelRun) -> None:
    """Asks what the user knows, and draws only that way's inputs. The rest is folded."""
    decision = comparison.experiment.decision
    way = ways.way_of(decision)

    def take(chosen: ways.Way) -> None:
        inbox.set_rule(state.work(), lambda e: ways.taking(e, chosen, comparison=comparison, model=model))

    one_of(st.radio, "What do you know?", ways.WAYS, value=way, moved=take, key="decide-way")
    with st.container():  # it keeps the folds below in their places, so that they stay open
        if way == "minimum":
            _minimum(comparison)
        elif way == "other":
            _other_rule(comparison, model)
        if way == "budget" or decision.by_hand:
            show_bar("slider")
        if warning := ways.costs_overruled(comparison):
            st.warning(plain(warning))
            action("Follow the costs", lambda e: e.deciding(threshold=None), "follow-costs")
        if way in ("mistakes", "contact"):
            show_bar("costs")
        else:
            _costs_that_only_price(comparison)
    extras(comparison)


def extras(comparison: Comparison) -> None:
    """Draws the fold for how the model will be used. It opens when anything in it is in force."""
    decision, money = comparison.experiment.decision, comparison.experiment.money
    used = any([decision.review_cost, decision.stake_columns, decision.prevalence, money.volume, money.currency])
    with display.panel(
        "Currency, volume, review and more" if comparison.two_class else "Currency, volume, review", used
    ):
        _volume(comparison)
        _review(comparison)
        if comparison.two_class:
            _real_use(comparison)


def _minimum(comparison: Comparison) -> None:
    decision = comparison.experiment.decision
    with st.container(horizontal=True, vertical_alignment="bottom"):
        select(
            "Reach",
            {name: METRICS[name].title for name in MINIMUMS},
            decision.rule,
            apply=lambda e, rule: e.deciding(rule=rule, level=None),
            key="decide-minimum",
            help=display.explained("precision recall"),
            width=120,
        )
        optional_number(
            "Of at least", decision.target, lambda e, level: e.deciding(level=level), key="decide-level", width=90
        )
        select(
            "Confidence",
            {
                share: f"{100 * share:.6g}%" if share else "No margin"
                for share in sorted({*_CONFIDENCES, decision.confidence})
            },
            decision.confidence,
            apply=lambda e, share: e.deciding(confidence=share),
            key="decide-confidence",
            help="How surely the minimum holds on new rows. The surer it is, the more the other metric pays for it.",
            width=125,
        )
    _one_for_all(comparison)


def _other_rule(comparison: Comparison, model: ModelRun) -> None:
    decision = comparison.experiment.decision
    select(
        "Choose the threshold by",
        ways.OTHER_RULES,
        decision.rule or ways.BY_HAND,
        apply=lambda e, rule: ways.by_rule(e, rule, comparison=comparison, model=model),
        key="decide-rule",
        commit=lambda edit: inbox.set_rule(state.work(), edit),
        help="A rule picks from the training rows, each scored by a model that was not fitted on it. F1 balances "
        "precision against recall, and Youden's J the positives caught against the negatives flagged.",
    )
    if decision.rule:
        _one_for_all(comparison)


def _one_for_all(comparison: Comparison) -> None:
    bound(
        st.toggle,
        "One for all models",
        comparison.experiment.decision.shared,
        apply=lambda e, on: e.deciding(shared=on),
        key="shared",
        help="Every model takes this one's threshold, in place of picking its own.",
    )


def _costs_that_only_price(comparison: Comparison) -> None:
    """The costs where something else sets the threshold, so that they only put a value on the result."""
    decision, money = comparison.experiment.decision, comparison.experiment.money
    with display.panel("Costs, to put a value on the result", is_priced(comparison) or decision.rule == "cost"):
        select(
            "Give the costs as",
            {False: "A false alarm and a miss", True: "A contact and a success"},
            decision.contact,
            apply=ways.in_terms_of,
            key="decide-terms",
            help=plain(f"At present, {cost_terms(decision, money)}."),
        )
        show_bar("costs")


def _review(comparison: Comparison) -> None:
    """Draws the field for what a person's review costs, where rows can be sent to one."""
    cost, label = comparison.experiment.decision.review_cost, "Cost of a review"
    if cost is None and why_no_review(comparison.problem.dataset):
        return

    def typed(text: str) -> None:
        cheapest = {"threshold": None} if comparison.two_class else {}
        state.attempt(lambda work: inbox.take(work, {"reviewCost": text.strip() or None, **cheapest}))

    field(
        st.text_input,
        label,
        value="" if cost is None else spell(cost),
        moved=typed,
        key="decide-review",
        placeholder="No review",
        help="What it costs to have a person decide a row rightly. Rows that risk more than that go to review.",
    )


def _real_use(comparison: Comparison) -> None:
    decision, table = comparison.experiment.decision, comparison.prepared.table
    amounts: dict[str | None, str] = {None: "The same for all rows"}
    columns = [c for at, c in enumerate(table.columns) if at < _MOST_COLUMNS or c.name in table.shaping.derived]
    amounts |= {c.name: f"As in {c.name}" for c in columns if c.kind == "number"}

    def by_row(label: str, setting: str, what: str) -> None:
        select(
            label,
            amounts,
            getattr(decision, setting),
            apply=lambda e, name: e.deciding(**{setting: name}),
            key=f"decide-{setting.replace('_', '-')}",
            help=f"A column can say what {what}. Each row is then decided by its expected value.",
        )

    by_row("Gains by row", "gain_column", "catching each row earns, such as a customer's value")
    by_row("Misses by row", "miss_column", "missing each row costs, such as a transaction's amount")
    by_stakes = decision.rule in (None, "budget") and not decision.by_hand
    if by_stakes and decision.stake_columns and not comparison.scorer.why_one_threshold:
        bound(
            st.toggle,
            "Rank by score alone" if decision.rule else "One threshold for all rows",
            decision.one_threshold,
            apply=lambda e, on: e.deciding(one_threshold=on),
            key="decide-by-score",
        )
    optional_number(
        "Share of positives in use",
        decision.prevalence,
        lambda e, share: e.deciding(prevalence=share),
        key="decide-prevalence",
        placeholder=f"As here: {wording.number(comparison.scorer.training_share)}",
        help="If positives are rarer or commoner in real use, costs and thresholds are weighted to match.",
    )


def _volume(comparison: Comparison) -> None:
    """Draws the fields for the currency of the costs, and for the volume that a saving is told for."""
    money = comparison.experiment.money
    with st.container(horizontal=True):
        bound(
            st.text_input,
            "Currency",
            money.currency,
            apply=lambda e, text: replace(e, money=e.money.with_currency(text)),
            key="decide-currency",
            placeholder="€, CHF",
            width=100,
        )
        bound(
            st.text_input,
            "Volume",
            str(money.volume or ""),
            apply=lambda e, text: replace(e, money=e.money.with_volume(text)),
            key="decide-volume",
            placeholder="20,000 customers a month",
        )
