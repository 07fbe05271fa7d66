"""The Data page's ways in: the gallery, and the user's own file."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.sources import NAMED, PASTED, File, Upload
from boundarylab.core.data.table import Table
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.figures.thumbnails import dataset_thumbnail
from boundarylab.core.fitting.problem import load_table

from . import state
from .datasets import source_name, switch
from .server import job_cache
from .text import plain
from .widgets import action


def gallery() -> None:
    chosen = source_name(state.work().drafted.source)
    rules = "".join(
        f".st-key-tile-{name} button {{background-image: url({dataset_thumbnail(name)})}}" for name in NAMED
    )
    st.html(f"<style>{rules}</style>")
    with st.grid(9, min_column_width=112, gap="xsmall"):
        for name, tile in NAMED.items():
            action(
                tile.title,
                partial(switch, name=name),
                key=f"tile-{name}",
                help=plain(tile.summary),
                type="primary" if name == chosen else "secondary",
                width="stretch",
            )
        if st.button(Canvas.title, "tile-canvas", Canvas.summary, width="stretch"):
            state.change(partial(switch, name=Canvas.name))
            st.switch_page("pages/compare.py")


def own_file() -> None:
    left, right = st.columns([4, 1], vertical_alignment="bottom")
    with right.popover("Paste cells", width="stretch"), st.form("paste", border=False):
        cells = st.text_area("Cells copied from a spreadsheet", height=200, width=420)
        pasted = st.form_submit_button("Read them", type="primary")
    if pasted:
        take(PASTED, cells.encode())
    uploader(left, "Your own table: CSV or other text, Excel, Parquet, JSON, SPSS, Stata, ARFF, libsvm, gzip or zip")


def uploader(place: DeltaGenerator, label: str) -> None:
    upload = place.file_uploader(label, key="upload")
    if upload and upload.file_id != st.session_state.get("upload-taken"):
        st.session_state["upload-taken"] = upload.file_id
        take(upload.name, upload.getvalue())


def ask_for(wanted: Upload) -> None:
    """A link names its file but does not carry it."""
    st.info(plain(f"This link is about the file '{wanted.title}'. Links carry no data, so upload it to go on."))
    if (upload := st.file_uploader(plain(wanted.title), key=f"wanted-{wanted.digest}")) is None:
        return
    given = state.work().keep_file(File(upload.name, upload.getvalue()))
    if given.digest != wanted.digest:
        st.warning(plain(f"'{upload.name}' is not the file that the link was made with, so the figures would differ."))
        if not st.button("Use it anyway"):
            return
    state.propose(lambda experiment: experiment.with_file(wanted, given))
    st.rerun()


def take(name: str, data: bytes) -> None:
    """Reads a file, with a progress bar, and makes it the data if it can be used."""
    source, bar = state.work().keep_file(File(name, data)), st.progress(0.0, plain(f"Reading {name}"))
    # A file that the work already names, as after a reload, is known by its checksum.
    known = (
        source_name(state.work().drafted.source) == source.digest
        or getattr(state.work().missing, "digest", "") == source.digest
    )
    experiment = state.work().drafted if known else state.work().experiment.on(source)
    table = table_of(experiment, lambda share: bar.progress(share, plain(f"Reading {name}")))
    state.propose(lambda _: experiment)
    del table  # held until now, since one that is too large for the cache would be read twice
    st.rerun()


def table_of(experiment: Experiment, progress: Callable[[float], object] | None = None) -> Table | None:
    """None if the file cannot be read; proposing the experiment then says why."""
    try:
        return load_table(experiment.source, experiment.seed, state.work().files, job_cache(), progress)
    except InputError:
        return None
