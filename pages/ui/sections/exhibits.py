"""One view of one model: its picture, its words and its chart, with the controls for a point and a step."""

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.inspection.exhibit import Exhibit, Forest
from boundarylab.core.analyses.inspection.inspected import Probe
from boundarylab.core.analyses.inspection.probes import (
    marked,
    row_options,
    through,
    true_at_probe,
    typed_probe,
    typed_values,
    uncertain_row,
)
from boundarylab.core.analyses.inspection.views import VIEWS, inspect
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.figures.exhibits import exhibit_figure
from boundarylab.core.figures.regions import regions_figure

from ..shared import display, state
from ..shared.fields import field, one_of
from ..shared.text import plain

STEP_SECONDS = 0.7
MOST_WRAPPED_ROWS = 250  # st.table wraps long names, which st.dataframe cuts off, but it draws every row at once
PATCHED = "This row's answer differs from those around it, so the patch under the ★ shows its own."


def show_view(comparison: Comparison, model: ModelRun, name: str, height: int = 535, working: bool = True) -> None:
    """Without its `working`, only the picture shows, since the words could give a lesson's answer away."""
    if (fit := display.result("inspected fit", model.fit)) is None:
        return
    view, choices = VIEWS[name], state.work().choices
    if choices.get("probed plot") != comparison.pictures.plot_data.key:
        choices.update({"probed plot": comparison.pictures.plot_data.key, "probe": uncertain_row(comparison, fit)})
    if choices.get("stepped") != (model.slot, name):
        choices.update({"stepped": (model.slot, name), "step": 0, "playing": False})

    @st.fragment(run_every=STEP_SECONDS if choices["playing"] else None)
    def live() -> None:
        top = st.container(horizontal=True, vertical_alignment="center")
        controls = top.container(horizontal=True, vertical_alignment="center")  # the spinner follows, so they stay put
        probe = choices["probe"] if view.probed else None
        seen = through(comparison, probe)
        job = inspect(seen, model, name, probe=choices["probe"], step=choices["step"], job_cache=state.work().job_cache)
        surfaces = [seen.pictures.surface(model)] if seen.pictures.layout and view.make else []
        failure = st.empty()
        with top, st.spinner("Working…", show_time=True):
            display.finish("exhibit", job, *model.jobs, *surfaces)
        if display.failures([job, *model.jobs], place=failure):
            return
        with controls:
            if job.result().steps > 1:
                _stepper(view.step, job.result().steps)
            if view.probed:
                _probe_fields(comparison)
        if view.make is None and working:
            _ratios(comparison, job.result())
            return
        with _picture(seen, model, job.result(), probe=probe, height=height):
            if working:
                _working(comparison, job.result())
            else:
                st.caption("Make your guess, and the working appears here.")
        if choices["playing"]:
            if choices["step"] + 1 < job.result().steps:
                choices["step"] += 1 + choices["step"] // 20  # a long run speeds up
            else:
                choices["playing"] = False
                st.rerun()

    live()
    display.sentences(model.notes if working else (), quiet=True)


def _stepper(label: str, steps: int) -> None:
    choices = state.work().choices
    step = choices["step"] = min(choices["step"], steps - 1)
    playing = choices["playing"]
    if st.button("Pause" if playing else "Play", icon=f":material/{'pause' if playing else 'play_arrow'}:", width=100):
        choices.update(playing=not playing, step=0 if step == steps - 1 else step)
        st.rerun()
    for text, to in (("Back", step - 1), ("Step", step + 1)):
        st.button(text, on_click=choices.update, kwargs={"step": to}, disabled=playing or not 0 <= to < steps)
    field(
        st.slider,
        label,
        step + 1,
        moved=lambda to: choices.update(step=to - 1),
        key="step",
        min_value=1,
        max_value=steps,
    )


def _probe_fields(comparison: Comparison) -> None:
    choices, plane = state.work().choices, comparison.pictures.plot_data.plane
    if plane is None or plane.banded:
        if comparison.pictures.layout:
            st.caption("Click a point to move the ★.", width="content")
        if isinstance(row := choices["probe"], int):
            rows = row_options(comparison, row)
            one_of(
                st.selectbox,
                "The row to explain",
                rows,
                value=row,
                moved=lambda row: choices.update(probe=row),
                key="probe-row",
            )
        return

    def move(x: float, y: float) -> None:
        choices["probe"] = typed_probe(plane, (x, y))

    st.caption("Click the picture to move the ★, or type its place.", width="content")
    x, y = typed_values(plane, choices["probe"])
    look = {"format": "%.4g", "width": 130}
    field(st.number_input, plain(plane.titles[0]), x, moved=lambda x: move(x, y), key="probe-x", **look)
    field(st.number_input, plain(plane.titles[1]), y, moved=lambda y: move(x, y), key="probe-y", **look)


def _clicked() -> None:
    if point := display.clicked("plane"):
        state.work().choices["probe"] = point.get("customdata", (float(point["x"]), float(point["y"])))


def _picture(
    comparison: Comparison, model: ModelRun, exhibit: Exhibit, probe: Probe | None, height: int
) -> DeltaGenerator:
    """Draws the picture if there is one, and gives the room that is left."""
    if comparison.pictures.layout is None:
        return st.container()
    left, words = st.container().columns([2, 3] if exhibit.wordy else [5, 4], gap="medium")
    with left:
        surface, threshold = comparison.pictures.surface(model), comparison.threshold_of(model)
        if display.failures([surface]):
            return words
        shown = regions = exhibit.surface or surface.result()
        if probe is not None and exhibit.probe_scores is not None:
            shown = true_at_probe(comparison, regions, probe, scores=exhibit.probe_scores, threshold=threshold)
        overlays = [*exhibit.overlays, *marked(comparison.pictures.layout.result(), probe)]
        figure = regions_figure(comparison, shown, threshold, overlays=overlays, clickable=probe is not None)
        clicks = {} if probe is None else {"on_select": _clicked, "selection_mode": "points"}
        display.chart(figure.update_layout(height=height), "plane", **clicks)
        caption = comparison.caption() if exhibit.surface else comparison.caption(model)
        display.sentences([caption, "" if shown is regions else PATCHED], quiet=True)
    return words


def _table(table: pd.DataFrame) -> None:
    # Streamlit refuses two columns of one name, and a user's column can be called 'Class' too.
    padding = [" " * at for at in range(table.shape[1])]
    if len(table) > MOST_WRAPPED_ROWS:
        display.table(table.set_axis(table.columns + padding, axis=1))
        return
    escaped = table.map(plain).set_axis(table.columns.map(plain) + padding, axis=1)
    st.table(escaped, hide_index=True, border="horizontal", height="content" if len(table) <= 15 else 480)


def _ratios(comparison: Comparison, exhibit: Exhibit) -> None:
    """Odds ratios are no part of the picture, so their chart takes its place."""
    display.sentences(exhibit.text, apart=True)
    beside = st.container()
    if isinstance(exhibit.chart, Forest):
        left, beside = beside.columns(2, gap="medium")
        with left:
            display.chart(exhibit_figure(comparison, exhibit.chart), "exhibit")
    with beside:
        if exhibit.table is not None:
            _table(exhibit.table)
        display.sentences(exhibit.footnotes, quiet=True, apart=True)


def _working(comparison: Comparison, exhibit: Exhibit) -> None:
    display.sentences(exhibit.text, apart=True)
    if exhibit.chart:
        display.chart(exhibit_figure(comparison, exhibit.chart), "exhibit")
    if exhibit.table is not None:
        _table(exhibit.table)
    if exhibit.listing:
        st.code(exhibit.listing, language=None, height="content" if exhibit.listing.count("\n") < 20 else 520)
