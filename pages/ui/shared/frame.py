"""What surrounds every page: the name, the styles, and any refusal."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from boundarylab.core.board import ASSETS
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.figures.style import MODEL_COLOURS

from . import (
    asking,
    classroom,
    datasets,
    display,
    hints,
    messages,
    presenting,
    projects,
    records,
    sharing,
    sources,
    state,
    wire,
)
from .models import decision_box, settings_of, viewing_box
from .text import plain

_HERE = Path(__file__).parent
_NEXT = {
    "Data": ("triage", "is there any signal?"),
    "Triage": ("compare", "compare the models"),
    "Compare": ("tune", "tune one"),
    "Tune": ("inspect", "see how it reaches its answers"),
    "Inspect": ("explain", "see what it relies on"),
    "Explain": ("decide", "decide whom to flag"),
}


@cache
def _styles() -> str:
    slots = "".join(f".st-key-model-{slot} {{ --model: {colour}; }}" for slot, colour in enumerate(MODEL_COLOURS))
    sheets = [path.read_text(encoding="utf-8") for path in (_HERE / "app.css", ASSETS / "board.css")]
    return f"<style>{''.join(sheets)}{slots}</style>"


def show(page: StreamlitPage) -> None:
    icon = (_HERE / "icon.svg").read_text(encoding="utf-8")
    st.set_page_config(f"{page.title} · Boundary Lab", icon, layout="wide", initial_sidebar_state="auto")
    st.logo(icon)
    st.html(_styles())
    st.session_state["drawn"] = False
    wire.listen()
    state.leave_copy()
    classroom.keep_up(page.title)
    current, apart = state.own(), page.url_path in ("learn", "class")  # these two do not show the user's own board
    records.attend(current, results=not (apart or current.missing or current.likely_targets or page.url_path == "data"))
    current.drop_other_searches()
    current.arriving = current.page != page.title
    current.presenting &= page.url_path == ""
    if current.arriving:
        current.held.clear()
        if current.page and st.session_state.get("said") == (current.refusal, current.notices):
            current.refusal, current.notices = "", ()
    classroom.line(page.title)
    projects.trouble()
    if current.missing and not apart:
        wire.status(page.title)
        with st.container(key="request"):
            sources.ask_for(current.missing)
        return
    if current.likely_targets and not apart and page.url_path != "data":
        _ask_for_target(page.title)
        return
    if page.url_path and not apart:  # the others do this themselves
        wire.status(page.title)
    if not apart:
        with st.sidebar.container(horizontal=True, horizontal_alignment="distribute", gap="xxsmall", key="ways-out"):
            sharing.button("Save and share", key="share")
            if not page.url_path:
                presenting.button()
    hints.first_visit(page.title)
    page.run()
    if not (current.presenting or current.draft):
        _next_step(page.title)
    current.page, current.arriving = page.title, False
    st.session_state["drawn"] = True
    projects.settle()


def _ask_for_target(page: str) -> None:
    """All that a page of results shows until the user has chosen among a new table's likely targets."""
    wire.status(page)
    messages.show()
    asking.for_target()
    with st.sidebar:
        datasets.picker()
    projects.settle()


def _next_step(page: str) -> None:
    if page in _NEXT:
        name, why = _NEXT[page]
        st.page_link(f"pages/{name}.py", label=f"Next: {why}", icon=":material/arrow_forward:")


def one_model(deciding: bool = False) -> ModelRun | None:
    """The sidebar and any refusal of a page about one model. If there is none to show, the page says so."""
    with st.sidebar:
        datasets.picker()
    if state.work().blank:
        st.page_link("pages/compare.py", label="The canvas is blank. Paint on it first", icon=":material/brush:")
        return None
    messages.show()
    if not state.work().comparison.models:
        st.info("The board is empty. Add a model on the Compare page.")
        return None
    if deciding:
        with st.sidebar:
            decision_box()
        model = display.chosen(state.work().comparison)
    else:
        with st.sidebar:
            model = viewing_box()
        st.container(key="viewed-name").caption(plain(f"Looking at {model.title}. Choose another in the sidebar."))
    if st.session_state["page"] == "Inspect":
        with st.sidebar:
            settings_of(model)
    if not deciding and model.spec is None:
        st.info(
            "These scores were made elsewhere, so there is no model to work on. Choose or add one that is fitted here."
        )
    return model


def apologise(_: Exception) -> bool:
    st.error("Something went wrong on this page. Your work is kept, and the details are in the server's log.")
    return True
