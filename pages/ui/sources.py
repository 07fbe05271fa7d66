"""The Data page's ways in: the gallery, and the user's own file."""

from collections.abc import Callable
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from core.data.sources import NAMED
from core.data.table import Table
from core.errors import InputError
from core.figures.thumbnails import dataset_thumbnail
from core.study.experiment import Experiment
from core.study.problem import load_table

from . import state
from .datasets import source_name, switch
from .server import lab
from .text import plain
from .widgets import action


def gallery() -> None:
    chosen = source_name(state.drafted().source)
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


def own_file() -> None:
    left, right = st.columns([4, 1], vertical_alignment="bottom")
    with right.popover("Paste cells", width="stretch"), st.form("paste", border=False):
        cells = st.text_area("Cells copied from a spreadsheet", height=200, width=420)
        pasted = st.form_submit_button("Read them", type="primary")
    if pasted:
        take("Pasted cells", cells.encode())
    uploader(left, "Your own table: CSV or other text, Excel, Parquet, ARFF, gzip or zip")


def uploader(place: DeltaGenerator, label: str) -> None:
    upload = place.file_uploader(label, key="upload")
    if upload and upload.file_id != st.session_state.get("upload-taken"):
        st.session_state["upload-taken"] = upload.file_id
        take(upload.name, upload.getvalue())


def take(name: str, data: bytes) -> None:
    """Reads a file, with a progress bar, and makes it the data if it can be used."""
    source, bar = state.keep_file(name, data), st.progress(0.0, plain(f"Reading {name}"))
    table = table_of(state.work().experiment.on(source), lambda share: bar.progress(share, plain(f"Reading {name}")))
    state.propose(lambda _: state.work().experiment.on(source))
    del table  # held until now, since one that is too large for the cache would be read twice
    st.rerun()


def table_of(experiment: Experiment, progress: Callable[[float], object] | None = None) -> Table | None:
    """None if the file cannot be read; proposing the experiment then says why."""
    try:
        return load_table(experiment.source, experiment.seed, state.work().files, lab(), progress)
    except InputError:
        return None
