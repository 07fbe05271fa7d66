"""Mounts the browser-side board, and takes its edits."""

from pathlib import Path
from typing import Any

import streamlit as st

from boundarylab.core.comparison.viewing import viewing

from . import display, painting, state
from .assets import MODULES, PREFIX, VERSION
from .matrix import list_rows
from .server import job_cache

_MOUNT = Path(__file__).with_name("mount.js").read_text(encoding="utf-8")
_FIELDS = {"threshold": "threshold", "falseAlarm": "false_alarm", "miss": "miss"}


def show_board(paintable: bool = False) -> None:
    current = state.work()
    data = {
        "files": f"{PREFIX}/files/{VERSION}",
        "modules": MODULES,
        "parts": f"{PREFIX}/parts/{current.token}",
        "manifest": current.board.manifest,
        "heard": current.heard,
        "paint": painting.payload() if paintable else None,
    }
    component = st.components.v2.component("board", js=_MOUNT, isolate_styles=False)
    component(key="board", data=data, on_edit_change=_edited)
    if cell := st.session_state.pop("cell", None):
        slot, actual, said = cell
        model = next((c for c in current.comparison.runs if c.slot == slot), None)
        if model and max(actual, said) < len(current.comparison.classes) and display.fitted(model):
            list_rows(current.comparison, model, actual, said)


def _edited() -> None:
    edit: dict[str, Any] = st.session_state["board"].get("edit") or {}
    state.work().heard = edit.get("number", 0)
    if edit.get("retry"):
        job_cache().retry()
        state.change(lambda experiment: experiment)
    elif "strokes" in edit:
        painting.take(edit["strokes"])
        st.rerun()  # the sidebar shows whether there is a painting
    elif "view" in edit:
        state.change(lambda experiment: viewing(experiment, edit["view"]))
        st.rerun()  # the sidebar offers a brush only on the whole picture
    elif "cell" in edit:
        st.session_state["cell"] = edit["cell"]
    elif edit:
        changes = {ours: edit[theirs] for theirs, ours in _FIELDS.items() if theirs in edit}
        state.change(lambda e: e.deciding(**changes))
