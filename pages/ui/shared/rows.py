"""Lists of rows, from which any one can be explained."""

from functools import partial

import pandas as pd
import streamlit as st

from boundarylab.core.analyses.explaining.listing import headings, selected_rows
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.workspace import focusing

from . import display, state
from .text import plain

MOST_ROWS, MOST_COLUMNS = 2000, 100


def explain(position: int | None = None) -> None:
    """Goes to the explanation of this row of the table, or else of the one that was picked."""
    if position is not None:
        state.attempt(lambda work: focusing.pick_row(work, position))
    state.work().choices[state.QUESTION] = "row"
    st.switch_page("pages/explain.py")


def listed(rows: pd.DataFrame, name: str) -> None:
    """Their index is their position in the table. A lesson's rows are not those that the Explain page shows."""
    shown, own = rows.iloc[:MOST_ROWS, :MOST_COLUMNS], state.work() is state.own()
    key = f"{name}-{st.session_state.get('rows-picked', 0)}"
    clicks = {"on_select": "rerun", "selection_mode": "single-cell"} if own else {}
    look = {"hide_index": True, "placeholder": "", "column_config": headings(state.work().comparison)}
    event = st.dataframe(shown, key=key, **look, **clicks)  # type: ignore[call-overload]
    notes = ["Click a row to explain it."] if own else []
    if shown.shape != rows.shape:
        notes.append(f"At most {MOST_ROWS:,} rows and {MOST_COLUMNS} columns are listed; the download has all.")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(
            "Download the rows", partial(to_csv, rows), f"{name}.csv", "text/csv", key=f"get-{name}", on_click="ignore"
        )
        display.sentences([" ".join(notes)], quiet=True)
    if own and (cells := event.selection["cells"]):
        st.session_state["rows-picked"] = st.session_state.get("rows-picked", 0) + 1  # a new list has nothing picked
        explain(int(shown.index[cells[0][0]]))


@st.dialog("The selected rows", width="large")
def list_selection() -> None:
    work = state.work()
    if selection := work.focus.selection:
        st.markdown(plain(f"{selection.text}. Those that the models get most wrong come first."))
        with st.spinner("Fitting…"):
            display.finish("fitted", *(job for model in work.comparison.models for job in model.jobs))
        listed(selected_rows(work.comparison, selection.inside), "rows")
