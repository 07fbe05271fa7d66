"""A confusion matrix whose cells list their rows."""

from functools import partial

import pandas as pd
import streamlit as st

from boundarylab.core.analyses.deciding.rows import cell_rows
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.comparison.model_run import ModelRun
from boundarylab.core.errors import counted
from boundarylab.core.export.spreadsheet import to_csv

from .text import plain

MOST_BUTTONS_ACROSS = 5
MOST_ROWS_LISTED = 2000


@st.dialog("The rows in this cell", width="large")
def list_rows(comparison: Comparison, model: ModelRun, actual: int, said: int) -> None:
    rows, classes = cell_rows(comparison, model, actual, said), comparison.classes
    found = counted(len(rows), f"{comparison.problem.split.scored_name} row")
    more = f" The first {MOST_ROWS_LISTED:,} are listed; the download has all." if len(rows) > MOST_ROWS_LISTED else ""
    st.markdown(plain(f"{model.title}: {found} of class '{classes[actual]}', predicted '{classes[said]}'.{more}"))
    st.dataframe(rows.iloc[:MOST_ROWS_LISTED, :100], hide_index=True, placeholder="")
    st.download_button("Download as CSV", partial(to_csv, rows), "rows.csv", "text/csv", on_click="ignore")


def clickable(comparison: Comparison, model: ModelRun) -> None:
    confusion, classes = comparison.measures(model).confusion, comparison.classes
    st.caption(plain(f"True classes down, predicted across, on {comparison.problem.split.description}. Click a count."))
    if len(classes) > MOST_BUTTONS_ACROSS:
        frame = pd.DataFrame(confusion, index=classes, columns=classes)
        event = st.dataframe(frame, key="matrix", on_select="rerun", selection_mode="single-cell")
        cells = event.selection["cells"]
        if cells and cells != st.session_state.get("matrix-listed"):
            list_rows(comparison, model, cells[0][0], classes.index(cells[0][1]))
        st.session_state["matrix-listed"] = cells
        return
    for column, label in zip(st.columns(len(classes) + 1, gap="xsmall", wrap=False)[1:], classes, strict=True):
        column.caption(plain(label), text_alignment="center")
    for actual, label in enumerate(classes):
        heading, *columns = st.columns(len(classes) + 1, gap="xsmall", vertical_alignment="center", wrap=False)
        heading.caption(plain(label), text_alignment="right")
        for said, column in enumerate(columns):
            key = f"cell-{'right' if actual == said else 'wrong'}-{actual}-{said}"
            if column.button(f"{confusion[actual, said]:,}", key, width="stretch"):
                list_rows(comparison, model, actual, said)
