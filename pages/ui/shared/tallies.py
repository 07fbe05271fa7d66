"""A question's guesses as bars, with those of its last asking beside them."""

import streamlit as st

from boundarylab.core.classroom.polls import Poll, Tally

from .text import plain


def show_tally(poll: Poll, place: str) -> None:
    """Draws the tallies that this member may see. `place` tells them from any others on the page."""
    if poll.tally is None:
        return
    whole = st.container(key=f"tally-{place}", gap="xsmall")
    if not poll.earlier:
        with whole:
            _bars(poll.tally, poll.answer, poll.mine)
        return
    sides = (("Before", [*poll.earlier.values()][-1], None), ("After", poll.tally, poll.mine))
    for column, (title, tally, mine) in zip(whole.columns(2, wrap=False), sides, strict=True):
        with column.container(key=f"{title.lower()}-{place}", gap="xsmall"):
            st.caption(title)
            _bars(tally, poll.answer, mine)


def _bars(tally: Tally, answer: str | None, mine: str | None) -> None:
    total = max(sum(tally.values()), 1)
    for choice, count in tally.items():
        marks = " :green-badge[right]" if choice == answer else ""
        marks += " :violet-badge[yours]" if choice == mine else ""
        st.progress(count / total, plain(f"{choice}: {count}") + marks)
