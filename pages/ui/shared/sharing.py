"""The dialog for links, files, and results to take away."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from boundarylab.core.comparison import results
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.data.sources import PASTED
from boundarylab.core.export import predictions, script, script_split
from boundarylab.core.export.file_names import file_name
from boundarylab.core.export.files import zipped
from boundarylab.core.export.paper.bundle import paper_files
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.workspace import datasets, new_rows

from . import display, downloads, presenting, records, state, wire
from .server import shared_files
from .text import advice

PARTS = {"away": "Take away", "link": "Link", "file": "Save or open"}


def button(label: str, key: str) -> None:
    if st.button(label, key, icon=":material/ios_share:", type="tertiary"):
        _dialog()


@st.dialog("Save and share", width="medium", on_dismiss="rerun")
def _dialog() -> None:
    wire.announce_run("sharing")
    part = display.tabs("Part", PARTS, "share-part")
    {"away": _take_away, "link": _link, "file": _file}[part]()


def _as_csv(table: Callable[[Comparison], pd.DataFrame], comparison: Comparison) -> bytes:
    return to_csv(table(comparison))


def _as_one_file(make: Callable[[], dict[str, bytes]]) -> bytes:
    files = make()
    return zipped(files) if len(files) > 1 else next(iter(files.values()))


def _has_models(comparison: Comparison) -> bool:
    if empty := state.work().blank or not comparison.models:
        st.info("The board is empty, so there are no results yet.")
    return not empty


def _take_away() -> None:
    work = state.work()
    comparison, files = work.comparison, dict(work.files)
    if not _has_models(comparison):
        return
    # The user has no copy of these, so they travel inside the script.
    embedded = {
        u.digest: None for u in comparison.experiment.uploads if u.title == PASTED or u.digest in shared_files()
    }
    data = " It reads your file from its own folder." if comparison.experiment.uploads else ""
    if embedded or comparison.experiment.painting:
        data = " It holds the whole table." if embedded else f"{data} It holds the painted points."
    for_report = st.container()
    downloads.report_settings(comparison)
    for_paper = st.container()
    if packed := script_split.is_long(comparison.problem):
        data += " It comes in a ZIP file with its split, which must stay beside it."
    for label, about, name in (
        ("Python script", f"Rebuilds the models, and prints the same matrices.{data}", "models.py"),
        ("Notebook", "The same, for Jupyter.", "models.ipynb"),
    ):
        made = partial(script.exported, comparison, files, embedded, name=name)
        downloads.download(label, about, name=f"{name}.zip" if packed else name, make=partial(_as_one_file, made))
    for label, about, table in (
        ("Leaderboard", "Every metric of every model", results.leaderboard),
        ("Predictions", "Each scored row's probabilities", predictions.scored_rows),
    ):
        make = records.counted(work, partial(_as_csv, table, comparison))
        downloads.download(label, f"{about}, as CSV.", name=f"{label.lower()}.csv", make=make)
    for_model = st.container()
    st.caption("For a picture, point at it and click its download button.")
    # These three are about one model, so they come last: the recommendation may still be waiting for fits.
    with for_report:
        chosen = display.chosen(comparison)
        downloads.report(comparison, chosen)
    if not chosen.fit.failed:
        with for_paper:
            about = "Charts as SVG and PDF for print, tables with intervals as CSV, and the methods, in one ZIP file."
            up_to_date = work.record.up_to_date
            make = records.counted(work, lambda: zipped(paper_files(up_to_date(comparison), files)))
            downloads.download("For a paper", about, name=file_name("paper", chosen.title, "zip"), make=make)
    with for_model:
        downloads.fitted_model(comparison, chosen)


def _link() -> None:
    if not (link := presenting.link()):
        st.info("This experiment is too large for a link. Save it as a file instead.")
        return
    st.code(link, language=None)
    presenting.qr(330)
    uploads = state.work().experiment.uploads
    private = "It names your file and its columns, but holds no rows: whoever opens it needs the same file. "
    shared = all(upload.digest in shared_files() for upload in uploads)
    st.caption(
        ("" if shared else private) + "It leaves out the report's title and notes. The address bar holds the same link."
    )


def _file() -> None:
    about = f"All the settings, with {state.work().drafted.source.title} and your starred, named and pinned runs."
    if rows := new_rows.given(state.work()):
        about += f" It leaves out the new rows, {rows.title}: keep that file, and give it again on the Decide page."
    downloads.download("Experiment file", about, "experiment.json", partial(datasets.saved_file, state.work()))
    if upload := st.file_uploader("Open an experiment file", key="experiment-upload"):
        if refusal := datasets.open_file(state.work(), upload.getvalue()):
            st.error(advice(refusal))
        else:
            st.rerun()
