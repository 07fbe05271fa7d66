"""What the data checks did, in one line above the board."""

import streamlit as st

from boundarylab.core.problems.findings import Finding

from . import state
from .text import plain
from .widgets import action

MOST_SHOWN = 4


def line() -> None:
    """Shows every finding."""
    work = state.work()
    _show([] if work.draft else work.comparison.findings)


def about_scores() -> None:
    """Shows which columns of scores run backwards or have been turned, on any page that gives their figures."""
    if found := state.work().comparison.score_findings:
        _show(found)


def _show(found: list[Finding]) -> None:
    """The line keeps its place when there is nothing to say, so that a board below it does not remount."""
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
