"""The presenter view: the board, large, with a chosen few controls and the link as a QR code."""

from collections.abc import Sequence
from dataclasses import replace
from urllib.parse import urlsplit

import streamlit as st

from boundarylab.core.experiment.controls import control_titles, controls
from boundarylab.core.export.qr import qr_code

from . import state
from .server import shared_address
from .widgets import knob, several

MOST_PINNED = 4
_LARGE = """<style>
[data-testid="stSidebar"], [data-testid="stHeader"] { display: none; }
[data-testid="stMainBlockContainer"] { padding-top: 0.8rem !important; --bl-top: 0px !important; }
.bl-history { top: 1rem; right: 17.5rem; }
.st-key-chosen-controls > :has(.stPopover) { margin-left: 11rem; }
@media (max-width: 1000px) {
  .bl-history { top: auto; right: auto; bottom: 0.6rem; left: 0.6rem; }
  .st-key-chosen-controls > :has(.stPopover) { margin-left: 0; }
}
.st-key-board .bl-board { --zoom: 1.4; }
.st-key-chosen-controls p, .st-key-chosen-controls [data-testid="stSliderThumbValue"] { font-size: 1.25rem !important; }
.st-key-chosen-controls [data-testid="stWidgetLabel"] { margin-bottom: 0.7rem; }
</style>"""


def address() -> str:
    """The app's, as others on the network can open it."""
    page = st.session_state.get("page", "").lower()
    return shared_address() or (st.context.url or "").rstrip("/").removesuffix(f"/{page}")


def say_if_local() -> None:
    if urlsplit(address()).hostname in ("127.0.0.1", "localhost", "::1"):
        st.warning("Only this computer can open that. For others, start with `boundarylab serve --host 0.0.0.0`.")


def link(presenting: bool = False) -> str:
    """The address of the present experiment. Empty if it is too large."""
    return f"{address()}/?e={state.own().link}{'&present=1' if presenting else ''}" if state.own().link else ""


def qr(width: int) -> None:
    if image := link() and qr_code(link()):
        st.container(key="qr").image(image, width=width, alt="The link as a QR code")
        say_if_local()
    else:
        st.caption("This experiment is too large for a QR code.")


def chosen_controls(names: Sequence[str], exact: bool = False) -> None:
    work = state.work()
    known = controls(work.experiment, work.comparison.problem.dataset, exact)
    for name in (name for name in names if name in known):
        with st.container(width=230):
            knob(known[name].parameter, known[name].value, known[name].apply, key=f"control-{name}")


def button() -> None:
    if st.button("Present", "present", icon=":material/co_present:", type="tertiary"):
        _options()


@st.dialog("Present", on_dismiss="rerun")
def _options() -> None:
    """Which controls stay in view, and the button that starts."""
    work = state.work()
    known = control_titles(work.experiment, work.comparison.problem.dataset)
    titles = {name: title for name, title in known.items() if not name.startswith("cost.")}
    pin = lambda e, names: replace(e, pinned=tuple(names))  # noqa: E731
    several(
        "Controls to keep in view", titles, work.experiment.pinned, apply=pin, key="pinned", max_selections=MOST_PINNED
    )
    if st.button("Start", type="primary"):
        work.presenting = True
        st.switch_page("pages/compare.py")


def bar() -> None:
    work = state.work()
    st.html(_LARGE)
    with st.container(horizontal=True, vertical_alignment="center", key="chosen-controls"):
        chosen_controls(work.experiment.pinned)
        st.space("stretch")
        with st.popover("QR code", icon=":material/qr_code_2:"):
            qr(560)
        if st.button("Leave", icon=":material/close:"):
            work.presenting = False
            st.rerun()
