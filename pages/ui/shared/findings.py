"""What the data checks did, in one line above the board."""

import streamlit as st

from boundarylab.core.fitting.findings import findings_of

from . import state
from .text import plain
from .widgets import action

MOST_SHOWN = 4


def line() -> None:
    """It keeps its place when there is nothing to say, so that the board below it does not remount."""
    work = state.work()
    found = [] if work.draft else findings_of(work.comparison.plot_data.prepared)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="findings"):
        for index, finding in enumerate(found[:MOST_SHOWN]):
            icon = ":green[:material/verified_user:]" if finding.heeded else ":orange[:material/warning:]"
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
                about = plain(f"{finding.headline} {finding.why}")
                st.markdown(f"{icon} {plain(finding.brief)}", help=about, width="content")
                if finding.fix:
                    action(plain(finding.remedy), finding.fix, f"finding-{index}", type="tertiary")
        if len(found) > MOST_SHOWN:
            st.page_link("pages/triage.py", label=f"{len(found) - MOST_SHOWN} more")
