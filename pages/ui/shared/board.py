"""Mounts the browser-side board."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import streamlit as st

from . import painting, rows, state, variance
from .assets import MODULES, PREFIX, VERSION

_MOUNT = Path(__file__).with_name("mount.js").read_text(encoding="utf-8")


def show_board(
    page: Literal["compare", "lesson", "explain"] = "lesson", grouped: bool = False, without: Sequence[str] = ()
) -> None:
    """On the Compare page it can be painted on, and has a table of runs. On the Explain page it is small."""
    current, own = state.work(), page == "compare"
    data = {
        "files": f"{PREFIX}/files/{VERSION}",
        "modules": MODULES,
        "parts": f"{PREFIX}/parts/{current.token}",
        "manifest": current.board.manifest,
        "heard": state.own().inbox.heard,
        "page": page,
        "grouped": grouped,
        "without": list(without),
        "paint": painting.payload() if own else None,
        "runs": own and not current.presenting,
    }
    st.components.v2.component("board", js=_MOUNT, isolate_styles=False)(key="board", data=data)
    match st.session_state.pop("asked", None):
        case "list":
            rows.list_selection()
        case "explain":
            rows.explain()
    if page != "explain":
        variance.along_a_knob()
