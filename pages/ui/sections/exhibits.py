"""One view of one model: its picture, its words and its chart, with the controls for a point and a step."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.analyses.inspection.exhibit import Exhibit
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

DrawPicture = Callable[[int], None]  # given its height

HEIGHT, LESSON_HEIGHT, CHART_WIDTH = 460, 420, 760
MOST_OPEN_ROWS = 15
STEP_SECONDS = 0.7
MOST_WRAPPED_ROWS = 250  # st.table wraps long names, which st.dataframe cuts off, but it draws every row at once
PATCHED = "This row's answer differs from those around it, so the patch under the ★ shows its own."


def show_view(comparison: Comparison, model: ModelRun, name: str, lesson: bool = False, working: bool = True) -> None:
    """Shows one view of a model: its answer, its picture, and then the evidence.

    A `lesson` has all of that side by side, since its text argues from it. Without its `working`, only the picture
    shows, since the words could give the lesson's answer away.
    """
    if (fit := display.result("inspected fit", model.fit)) is None:
        return
    view, choices = VIEWS[name], state.work().choices
    if choices.get("probed plot") != comparison.pictures.plot_data.key:
        choices.update({"probed plot": comparison.pictures.plot_data.key, "probe": uncertain_row(comparison, fit)})
    if choices.get("stepped") != (model.slot, name):
        choices.update({"stepped": (model.slot, name), "step": 0, "playing": False})

    @st.fragment(run_every=STEP_SECONDS if choices["playing"] else None)
    def live() -> None:
        answer = st.container()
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
        exhibit = job.result()
        picture = partial(_picture, seen, model, exhibit, probe) if seen.pictures.layout and view.make else None
        if lesson:
            _in_a_lesson(comparison, exhibit, picture, working=working)
        else:
            with answer:
                display.answer(exhibit.text[0])
            _on_the_page(comparison, exhibit, picture, probed=view.probed)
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
        if isinstance(row := choices["probe"], int):
            rows = row_options(comparison, row)
            one_of(
                st.selectbox,
                "The row to explain",
                rows,
                value=row,
                moved=lambda row: choices.update(probe=row),
                key="probe-row",
                help="You can also click a point in the picture." if comparison.pictures.layout else None,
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


def _picture(comparison: Comparison, model: ModelRun, exhibit: Exhibit, probe: Probe | None, height: int) -> None:
    """Draws the rows and the regions, with whatever the view marks on them."""
    assert comparison.pictures.layout is not None
    surface, threshold = comparison.pictures.surface(model), comparison.threshold_of(model)
    if display.failures([surface]):
        return
    shown = regions = exhibit.surface or surface.result()
    if probe is not None and exhibit.probe_scores is not None:
        shown = true_at_probe(comparison, regions, probe, scores=exhibit.probe_scores, threshold=threshold)
    overlays = [*exhibit.overlays, *marked(comparison.pictures.layout.result(), probe)]
    figure = regions_figure(comparison, shown, threshold, overlays=overlays, clickable=probe is not None)
    clicks = {} if probe is None else {"on_select": _clicked, "selection_mode": "points"}
    display.chart(figure.update_layout(height=height), "plane", **clicks)
    caption = comparison.caption() if exhibit.surface else comparison.caption(model)
    display.sentences([caption, "" if shown is regions else PATCHED], quiet=True)


def _beside(picture: DrawPicture | None, exhibit: Exhibit, height: int) -> DeltaGenerator:
    """Draws the picture if there is one, and gives the room that is left."""
    if picture is None:
        return st.container()
    left, right = st.container().columns([2, 3] if exhibit.wordy else [5, 4], gap="medium")
    with left:
        picture(height)
    return right


def _in_a_lesson(comparison: Comparison, exhibit: Exhibit, picture: DrawPicture | None, working: bool) -> None:
    with _beside(picture, exhibit, LESSON_HEIGHT):
        if not working:
            st.caption("Make your guess, and the working appears here.")
            return
        display.sentences(exhibit.text, apart=True)
        _chart(comparison, exhibit)
        _evidence(exhibit)


def _on_the_page(comparison: Comparison, exhibit: Exhibit, picture: DrawPicture | None, probed: bool) -> None:
    """A view with a chart of its own leaves a table's map to a fold, unless it marks something there."""
    has_chart = bool(exhibit.chart or exhibit.listing)
    aside = has_chart and not exhibit.marks_picture and comparison.pictures.plot_data.kind == "map"
    long_table = exhibit.table is not None and (has_chart or len(exhibit.table) > MOST_OPEN_ROWS)
    with _beside(None if aside else picture, exhibit, HEIGHT):
        _chart(comparison, exhibit)
        if not long_table:
            _evidence(exhibit)
        display.sentences(exhibit.text[1:], apart=True)
    if long_table:
        with st.expander("The full table"):
            _evidence(exhibit)
    if aside and picture and probed:
        with st.expander("This point on the map"):
            picture(HEIGHT)


def _chart(comparison: Comparison, exhibit: Exhibit) -> None:
    if exhibit.chart:
        with st.container(width=CHART_WIDTH):
            display.chart(exhibit_figure(comparison, exhibit.chart), "exhibit")
    if exhibit.listing:
        st.code(exhibit.listing, language=None, height="content" if exhibit.listing.count("\n") < 20 else HEIGHT)


def _evidence(exhibit: Exhibit) -> None:
    if exhibit.table is not None:
        _table(exhibit.table)
    display.sentences(exhibit.footnotes, quiet=True, apart=True)


def _table(table: pd.DataFrame) -> None:
    # Streamlit refuses two columns of one name, and a user's column can be called 'Class' too.
    padding = [" " * at for at in range(table.shape[1])]
    if len(table) > MOST_WRAPPED_ROWS:
        display.table(table.set_axis(table.columns + padding, axis=1))
        return
    escaped = table.map(plain).set_axis(table.columns.map(plain) + padding, axis=1)
    st.table(escaped, hide_index=True, border="horizontal")
