"""The line above the board that says when it works on samples, and runs it on everything."""

import time
from dataclasses import replace

import streamlit as st

from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.problems.sizing import is_sampled

from . import display, state
from .widgets import action


def line() -> None:
    """It keeps its place when there is nothing to say, so that the board below it does not remount."""
    work, place = state.work(), st.empty()
    comparison, full = work.comparison, work.experiment.sizing == "full"
    if work.draft or not (full or is_sampled(comparison.problem, [m.spec for m in comparison.models if m.spec])):
        work.choices.pop("full since", None)
        return
    with place.container(horizontal=True, vertical_alignment="center", gap="xsmall", key="sampling"):
        if not full:
            work.choices.pop("full since", None)
            st.markdown(":material/bolt: To stay quick, the board works on samples. Each card gives its own.")
            action("Use every row", lambda e: replace(e, sizing="full"), "all-rows", type="tertiary")
            return
        polling = _left(comparison) > 0
        st.fragment(_progress, run_every=display.POLL_SECONDS * 2 if polling else None)(polling)


def _left(comparison: Comparison) -> int:
    return sum(not all(job.future.done() for job in model.jobs) for model in comparison.models)


def _progress(polling: bool) -> None:
    work = state.work()
    count, left = len(work.comparison.models), _left(work.comparison)
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if left:
            seconds = time.monotonic() - work.choices.setdefault("full since", time.monotonic())
            st.progress(1 - left / count, f"On every row: {count - left} of {count} models done, after {seconds:.0f} s")
        elif polling:
            work.choices.pop("full since", None)
            st.rerun()
        else:
            st.markdown(":material/done_all: The board uses every row.", width="content")
        if st.button("Cancel" if left else "Go back to samples", "samples", type="tertiary"):
            state.change(lambda e: replace(e, sizing="quick"))
            st.rerun()
