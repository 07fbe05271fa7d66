"""Offers the report and the fitted model, for both the Decide page and the Save and share dialog.

The dialog can open over that page, so each function takes a `place` that keeps their widgets' keys apart.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.errors import counted
from boundarylab.core.experiment.edits import pooling_rare_levels
from boundarylab.core.experiment.write_up import LONGEST_NOTES, LONGEST_TITLE, WriteUp
from boundarylab.core.export import saved_model
from boundarylab.core.export.file_names import file_name
from boundarylab.core.export.report import reveals
from boundarylab.core.workspace.reporting import report_maker

from . import records, state
from .session import VERDICT_OUTDATED
from .text import plain
from .widgets import action, bound


def download(label: str, about: str, name: str, make: Callable[[], bytes], place: str = "") -> None:
    """Draws a button that makes a file when it is clicked, beside a line on what the file holds."""
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            plain(label),
            make,
            name,
            key=f"{place}download-{name}",
            on_click="ignore",
            icon=":material/download:",
            width=240,
            wrap=True,
        )
        st.caption(plain(about), width="stretch")


def report(comparison: Comparison, chosen: ModelRun, place: str = "") -> None:
    """Offers the report on the model that is decided on."""
    work = state.work()
    download(
        f"Report on {chosen.title}",
        f"One HTML file to hand over, read offline or print. {reveals(comparison)}",
        name=file_name("report", chosen.title, "html"),
        make=records.counted(work, report_maker(work, work.verdict)),
        place=place,
    )


def report_settings(comparison: Comparison, place: str = "") -> None:
    """Draws the folded fields for what the report holds, and warns if its triage verdict is out of date."""
    if state.work().verdict_is_outdated:
        st.warning(VERDICT_OUTDATED)
        st.page_link("pages/triage.py", label="Go to Triage", icon=":material/arrow_forward:")
    with st.expander("Its title and notes, and what it holds", type="compact"):
        _write_up(comparison.experiment.write_up, place)


def _write_up(write_up: WriteUp, place: str) -> None:
    def draw(widget: Callable[..., Any], label: str, name: str, key: str, **more: Any) -> None:
        apply = lambda e, value: replace(e, write_up=replace(e.write_up, **{name: value}))  # noqa: E731
        bound(widget, label, getattr(write_up, name), apply=apply, key=f"{place}report-{key}", **more)

    draw(st.text_input, "Title", "title", key="title", max_chars=LONGEST_TITLE)
    draw(st.text_area, "Notes", "notes", key="notes", max_chars=LONGEST_NOTES)
    draw(st.toggle, "With the live board, which shows single rows", "with_rows", key="rows")
    kept = f"{counted(len(write_up.breakdowns), 'breakdown')} and {counted(len(write_up.segments), 'segment')}"
    with st.container(horizontal=True, vertical_alignment="center"):
        st.caption(f"It has {kept}. Keep them on the Explain page.", width="content")
        if write_up.breakdowns or write_up.segments:
            emptied = lambda e: replace(e, write_up=replace(e.write_up, breakdowns=(), segments=()))  # noqa: E731
            action("Take them out", emptied, f"{place}report-empty", type="tertiary")


def fitted_model(comparison: Comparison, chosen: ModelRun, place: str = "") -> None:
    """Offers the model that is decided on, if it was fitted here."""
    if chosen.spec is None or chosen.fit.failed:
        return
    download(
        f"Fitted model: {chosen.title}",
        f"{chosen.title} with its threshold, in skops format. {saved_model.contents(comparison, chosen)}",
        name=file_name("model", chosen.title, "skops"),
        make=lambda: saved_model.to_skops(comparison, chosen),
        place=place,
    )
    if why := saved_model.why_pool(comparison, chosen):
        st.warning(plain(why))
        action("Pool the rare levels", pooling_rare_levels, f"{place}pool-rare-levels", type="primary")
