"""Tells a newcomer what to try on the first visit to each page."""

import streamlit as st

from . import state

_TO_TRY = {
    "Data": "Untick any column that you would not know in advance.",
    "Triage": "Look into anything that is wrong.",
    "Compare": "Click a highlighted word to change the question.",
    "Tune": "Nothing changes until you use a result.",
    "Inspect": "Each model opens up differently: try another.",
    "Explain": "Nothing here changes your decision.",
    "Decide": "Take the steps in order.",
}
_VISITED = "visited-pages"


def first_visit(page: str) -> None:
    """Says what to try, until the user first leaves the page. It keeps its place, so that nothing below remounts."""
    work, place = state.own(), st.empty()
    visited = work.choices.get(_VISITED, [])
    if work.page and work.page != page and work.page not in visited:
        work.choices[_VISITED] = visited = [*visited, work.page]
    if page in _TO_TRY and page not in visited and not work.presenting:
        place.container(key="hint").markdown(f":material/lightbulb: {_TO_TRY[page]}")
