"""The dialog for links, files, and results to take away."""

import io
import math
from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st

from boundarylab.core.comparison import results
from boundarylab.core.comparison.comparison import Comparison
from boundarylab.core.data.sources import PASTED
from boundarylab.core.errors import counted
from boundarylab.core.export import new_rows, predictions, script
from boundarylab.core.export.report import to_report
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.runtime.background import Background
from boundarylab.core.workspace import datasets

from . import display, presenting, state
from .server import shared_files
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
    report = partial(to_report, comparison, files, state.work().job_cache, verdict)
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
    about = f"All the settings, with {state.work().drafted.source.title} and your starred, named and pinned runs."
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
    work, upload = state.work(), st.file_uploader(label, key="new-upload")
    if upload is None:
        work.searches.pop("new rows", None)
        return
    about = (upload.file_id, comparison.chosen.fit.key, comparison.experiment.decision)
    if work.searches.get("new rows", (None,))[0] != about:
        rows = io.BytesIO(upload.getvalue())
        answer = partial(new_rows.answer, comparison, comparison.chosen, rows, upload.name, work.job_cache)
        work.searches["new rows"] = (about, Background(lambda budget: new_rows.gathered(answer(budget)), math.inf))
    run, place = work.searches["new rows"][1], st.empty()
    run.wait(0.3)
    if run.running:
        with place.container(horizontal=True, vertical_alignment="bottom"):
            bar = st.empty()
            st.button("Cancel", on_click=run.cancel)
        while run.running:
            latest = run.latest and run.latest[0]
            bar.progress(latest.done if latest else 0.0, f"Predicted {latest.count:,} rows" if latest else "Reading…")
            run.wait(display.POLL_SECONDS)
        place.empty()
    if run.error:
        st.error(plain(run.error))
    elif run.budget.cancelled.is_set():
        if st.button("Cancelled. Start again"):
            del work.searches["new rows"]
            st.rerun(scope="fragment")
    else:
        assert run.latest is not None
        _answers(*run.latest)


def _answers(answers: new_rows.Answers, csv: list[bytes]) -> None:
    if answers.warnings:
        st.warning("  \n".join(map(plain, answers.warnings[:MOST_WARNINGS])))
    if more := [*answers.warnings[MOST_WARNINGS:], *answers.notes]:
        with st.container(height=120 if len(more) > 4 else "content", border=False):
            st.caption("  \n".join(map(plain, more)))
    st.dataframe(answers.rows.iloc[:, :50], hide_index=True, height=250, placeholder="")
    about = f"{counted(answers.count, 'row')}, {answers.answered:,} with an answer, as CSV."
    _download("Predictions", about, "predictions.csv", lambda: b"".join(csv))
