"""The progress of a large table's models while they are fitted on every row, with the way to stop them."""

import time
from dataclasses import replace

import streamlit as st

from boundarylab.core.comparison.comparison import Comparison

from . import display, state


def progress() -> None:
    """Floats over the page. It keeps its place when there is nothing to say, so that the board does not remount."""
    work, place = state.work(), st.empty()
    if work.draft or work.experiment.sizing != "full" or not _left(work.comparison):
        work.choices.pop("full since", None)
        return
    with place.container(key="progress"):
        st.fragment(_progress, run_every=display.POLL_SECONDS * 2)()


def _left(comparison: Comparison) -> int:
    return sum(not all(job.future.done() for job in model.jobs) for model in comparison.models)


def _progress() -> None:
    work = state.work()
    count, left = len(work.comparison.models), _left(work.comparison)
    if not left:
        st.rerun()
    seconds = time.monotonic() - work.choices.setdefault("full since", time.monotonic())
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(1 - left / count, f"On every row: {count - left} of {count} models done, after {seconds:.0f} s")
        if st.button("Cancel", "samples"):
            state.change(lambda e: replace(e, sizing="auto"))
            st.rerun()
