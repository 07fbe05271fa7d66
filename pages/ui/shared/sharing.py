"""The dialog for links, files, and results to take away."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from boundarylab.core.comparison import results
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.data.sources import PASTED, File
from boundarylab.core.errors import InputError, counted
from boundarylab.core.export import predictions, script
from boundarylab.core.export.report import to_report
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.workspace import datasets

from . import display, presenting, state
from .server import job_cache, shared_files
from .text import plain

MOST_WARNINGS = 8
PARTS = {"away": "Take away", "link": "Link", "present": "Present", "file": "Save or open", "new": "Predict new rows"}


def button() -> None:
    if st.button("Save and share", icon=":material/ios_share:", width="stretch", key="share"):
        _dialog()


@st.dialog("Save and share", width="medium", on_dismiss="rerun")
def _dialog() -> None:
    part = display.tabs("Part", PARTS, "share-part")
    {"away": _take_away, "link": _link, "present": presenting.options, "file": _file, "new": _new_rows}[part]()


def _download(label: str, about: str, name: str, make: Callable[[], bytes]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.download_button(label, make, name, on_click="ignore", icon=":material/download:", width=190)
        st.caption(plain(about), width="stretch")


def _as_csv(table: Callable[[Comparison], pd.DataFrame], comparison: Comparison) -> bytes:
    return to_csv(table(comparison))


def _has_models(comparison: Comparison) -> bool:
    if empty := state.work().blank or not comparison.models:
        st.info("The board is empty, so there are no results yet.")
    return not empty


def _take_away() -> None:
    work, verdict = state.work(), state.work().verdict
    comparison, files = work.comparison, dict(work.files)
    if not _has_models(comparison):
        return
    chosen = comparison.chosen
    # The user has no copy of these, so they travel inside the script.
    embedded = {
        u.digest: None for u in comparison.experiment.uploads if u.title == PASTED or u.digest in shared_files()
    }
    data = " It reads your file from its own folder." if comparison.experiment.uploads else ""
    if embedded or comparison.experiment.painting:
        data = " It holds the whole table." if embedded else f"{data} It holds the painted points."
    steps = lambda: script.cells(comparison, comparison.models, files, embedded)  # noqa: E731
    report = partial(to_report, comparison, files, job_cache(), verdict)
    _download("Report", "One HTML file with the live board. It works offline.", "report.html", report)
    about = f"Rebuilds the models, and prints the same matrices.{data}"
    _download("Python script", about, "models.py", lambda: script.to_script(steps()))
    _download("Notebook", "The same, for Jupyter.", "models.ipynb", lambda: script.to_notebook(steps()))
    for label, about, table in (
        ("Leaderboard", "Every metric of every model", results.leaderboard),
        ("Predictions", "Each scored row's probabilities", predictions.scored_rows),
    ):
        _download(label, f"{about}, as CSV.", f"{label.lower()}.csv", partial(_as_csv, table, comparison))
    if chosen.spec and not chosen.fit.failed:
        about = f"{chosen.title} with its threshold, in skops format. The Decide page chooses which."
        if chosen.spec.holds_rows:
            about += f" {predictions.HOLDS_ROWS}"
        _download(
            "Fitted model", about, "model.skops", lambda: predictions.to_skops(predictions.decider(comparison, chosen))
        )
    st.caption("For a picture, point at it and click its download button.")


def _link() -> None:
    if not (link := presenting.link()):
        st.info("This experiment is too large for a link. Save it as a file instead.")
        return
    st.code(link, language=None)
    presenting.qr(330)
    uploads = state.work().experiment.uploads
    private = "It names your file and its columns, but holds no rows: whoever opens it needs the same file. "
    shared = all(upload.digest in shared_files() for upload in uploads)
    st.caption(("" if shared else private) + "The address bar holds the same link.")


def _file() -> None:
    about = "All the settings, with the data, and the runs that you have starred, named or pinned."
    _download("Experiment file", about, "experiment.json", partial(datasets.saved_file, state.work()))
    if upload := st.file_uploader("Open an experiment file", key="experiment-upload"):
        if refusal := datasets.open_file(state.work(), upload.getvalue()):
            st.error(plain(refusal))
        else:
            st.rerun()


def _new_rows() -> None:
    comparison = state.work().comparison
    if not (_has_models(comparison) and display.fitted(comparison.chosen)):
        return
    label = plain(f"Rows for {comparison.chosen.title} to predict: the same columns, with or without the target")
    if upload := st.file_uploader(label, key="new-upload"):
        try:
            with st.spinner("Predicting…"):
                answers = predictions.new_rows(comparison, comparison.chosen, File(upload.name, upload.getvalue()))
        except InputError as error:
            st.error(plain(str(error)))
            return
        rows = answers.rows
        if answers.warnings:
            st.warning("  \n".join(map(plain, answers.warnings[:MOST_WARNINGS])))
        if more := [*answers.warnings[MOST_WARNINGS:], *answers.notes]:
            with st.container(height=120 if len(more) > 4 else "content", border=False):
                st.caption("  \n".join(map(plain, more)))
        st.dataframe(rows.iloc[:200, :50], hide_index=True, height=250, placeholder="")
        about = f"{counted(len(rows), 'row')}, {answers.answered:,} with an answer, as CSV."
        _download("Predictions", about, "predictions.csv", lambda: to_csv(rows))
