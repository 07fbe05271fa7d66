"""What the decision saves in all, with the controls for the volume and the currency that it is told in."""

from dataclasses import replace

import streamlit as st

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.comparison.saving import is_priced, is_wanted, saving_on_board

from ..shared import display
from ..shared.text import plain
from ..shared.widgets import bound


def total_saving(comparison: Comparison, model: ModelRun) -> None:
    """Shows the fitted model's saving once there are costs or a volume. Only costs bring the currency's field."""
    money = comparison.experiment.money
    if is_wanted(comparison) and (saving := saving_on_board(comparison, model)):
        headline, *rest = saving.sentences
        st.markdown(f"**{plain(headline)}** {plain(' '.join(rest))}")
    with display.panel("Total for your volume", bool(money.volume or money.currency)).container(horizontal=True):
        bound(
            st.text_input,
            "Volume",
            str(money.volume or ""),
            apply=lambda e, text: replace(e, money=e.money.with_volume(text)),
            key="decide-volume",
            placeholder="20,000 customers a month",
        )
        if is_priced(comparison):
            bound(
                st.text_input,
                "Currency",
                money.currency,
                apply=lambda e, text: replace(e, money=e.money.with_currency(text)),
                key="decide-currency",
                placeholder="€, CHF",
                width=100,
            )
