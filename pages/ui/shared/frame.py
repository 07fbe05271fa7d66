"""What surrounds every page: the name, the styles, and any refusal."""

from functools import cache
from pathlib import Path

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from boundarylab.core.board import ASSETS
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.figures.style import MODEL_COLOURS

from . import address, datasets, sharing, sources, state
from .models import chooser
from .text import plain

_HERE = Path(__file__).parent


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
    state.leave_copy()
    current = state.own()
    current.arriving = current.page != page.title
    current.presenting &= page.url_path == ""
    if current.arriving:
        current.held.clear()
    if page.url_path:  # the Compare page does this beside its board
        address.show(page.title, lesson=(current.choices.get("lesson") or "") if page.url_path == "learn" else "")
    with st.sidebar:
        if page.url_path != "learn":
            sharing.button()
    page.run()
    current.page, current.arriving = page.title, False


def refusal() -> None:
    """Says why the last change was not made. It keeps its place when silent, so that nothing below it remounts."""
    current, place = state.work(), st.empty()
    if current.missing:
        with place.container():
            sources.ask_for(current.missing)
    elif current.refusal:
        place.error(plain(current.refusal), icon=":material/error:")
    if current.draft is None or current.blank:
        current.refusal = ""


def one_model(fitted: bool = True) -> ModelRun | None:
    """The sidebar and any refusal of a page about one model. If there is none to show, the page says so."""
    with st.sidebar:
        st.subheader("Data")
        datasets.picker()
    if state.work().blank:
        st.page_link("pages/compare.py", label="The canvas is blank. Paint on it first", icon=":material/brush:")
        return None
    with st.sidebar:
        with st.container():
            datasets.positive_class()
        model = chooser()
    refusal()
    if model is None:
        st.info("The board is empty. Add a model on the Compare page.")
    elif fitted and model.spec is None:
        st.info(
            "The board holds scores made elsewhere, so there is no model to work on. The Data page can change that."
        )
    return model


def heading(model: ModelRun) -> None:
    summary = plain(model.spec.classifier.summary) if model.spec else None
    st.header(plain(model.title), help=summary, width="content")


def apologise(_: Exception) -> bool:
    st.error("Something went wrong on this page. Your work is kept, and the details are in the server's log.")
    return True
