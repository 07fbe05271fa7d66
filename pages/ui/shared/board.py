"""Mounts the browser-side board, or its bar alone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

import streamlit as st

from . import painting, rows, state, variance
from .assets import MODULES, PREFIX, VERSION

_MOUNT, _BAR = (Path(__file__).with_name(f"{name}.js").read_text(encoding="utf-8") for name in ("mount", "bar"))
_FILES = f"{PREFIX}/files/{VERSION}"


def show_board(
    page: Literal["compare", "lesson", "explain"] = "lesson", grouped: bool = False, without: Sequence[str] = ()
) -> None:
    """On the Compare page it can be painted on, and has a table of runs. On the Explain page it is small."""
    current, own = state.work(), page == "compare"
    data = {
        "files": _FILES,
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


def show_bar(only: Literal["costs", "slider"]) -> None:
    """Draws one half of the board's bar by itself: the boxes for the costs, or the slider."""
    data = {"files": _FILES, "manifest": state.work().board.manifest, "only": only, "heard": state.own().inbox.heard}
    st.components.v2.component("bar", js=_BAR, isolate_styles=False)(key=f"bar-{only}", data=data)
