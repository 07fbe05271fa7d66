"""Says why a change was refused, or what else it changed, in a tray that stays in view as the page scrolls."""

import streamlit as st

from . import display, state
from .text import plain


def show() -> None:
    """Shows the last change's refusal and notices, until the next change or the next page.

    Why a draft cannot be run holds for longer, and so stands in the page. Both keep their places when silent, so that
    nothing below them remounts.
    """
    work, in_page, tray = state.work(), st.empty(), st.empty()
    st.session_state["said"] = (work.refusal, work.notices)
    if work.fault and not (work.refusal or work.likely_targets):
        in_page.error(display.brief(work.fault), icon=":material/error:")
    if not (work.refusal or work.notices):
        return
    with tray.container(horizontal=True, wrap=False, gap="xsmall", key="floating-notices"):
        with st.container(gap="xsmall"):
            if work.refusal:
                st.container(key="refusal").error(display.brief(work.refusal), icon=":material/error:")
            for index, notice in enumerate(work.notices):
                st.markdown(f":violet[:material/info:] {display.brief(notice.text)}")
                if notice.fix:
                    st.button(plain(notice.remedy), f"notice-{index}", on_click=state.take_up, args=(notice.fix,))
        st.button("Dismiss", "dismiss", on_click=dismiss, type="tertiary")


def dismiss() -> None:
    """Takes away the refusal and the notices."""
    work = state.work()
    work.refusal, work.notices = "", ()
