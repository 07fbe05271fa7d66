"""The painting switch, and what the brush needs."""

from typing import Any

import streamlit as st

from boundarylab.core.board.brush import brush_for, painted_table
from boundarylab.core.board.pad import paint_payload
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.export.spreadsheet import to_csv

from . import state
from .fields import field


def switch() -> None:
    work = state.work()
    experiment = work.experiment
    if brush_for(experiment, work.comparison) is None:
        return
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        if not isinstance(experiment.source, Canvas):
            on, explained = work.choices.get("painting", False), "Add and erase points by hand."
            field(
                st.toggle,
                "Paint",
                on,
                moved=lambda on: work.choices.update(painting=on),
                key="painting",
                help=explained,
            )
        if work.experiment.painting and not work.blank:
            comparison = work.comparison

            def make() -> bytes:
                return to_csv(painted_table(comparison))

            st.download_button(
                "Painted data",
                make,
                "painted.csv",
                help="It leaves out the rows that are sealed for the test.",
                on_click="ignore",
                icon=":material/download:",
                type="tertiary",
            )


def payload() -> dict[str, Any] | None:
    """What the board's brush needs, while painting is on."""
    work = state.work()
    experiment = work.experiment
    if not (work.choices.get("painting") or isinstance(experiment.source, Canvas)):
        return None
    brush = brush_for(experiment, work.comparison)
    return paint_payload(brush, experiment, work.comparison, work.blank) if brush else None
