"""Mounts the browser-side board."""

from pathlib import Path

import streamlit as st

from . import display, painting, state
from .assets import MODULES, PREFIX, VERSION
from .matrix import list_rows

_MOUNT = Path(__file__).with_name("mount.js").read_text(encoding="utf-8")


def show_board(own: bool = False) -> None:
    """The user's `own` board can be painted on, and has a table of runs."""
    current = state.work()
    data = {
        "files": f"{PREFIX}/files/{VERSION}",
        "modules": MODULES,
        "parts": f"{PREFIX}/parts/{current.token}",
        "manifest": current.board.manifest,
        "heard": state.own().inbox.heard,
        "paint": painting.payload() if own else None,
        "runs": own and not current.presenting,
    }
    st.components.v2.component("board", js=_MOUNT, isolate_styles=False)(key="board", data=data)
    if cell := st.session_state.pop("cell", None):
        slot, actual, said = cell
        model = next((c for c in current.comparison.runs if c.slot == slot), None)
        if model and max(actual, said) < len(current.comparison.classes) and display.fitted(model):
            list_rows(current.comparison, model, actual, said)
