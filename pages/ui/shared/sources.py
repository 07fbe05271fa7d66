"""The ways in which data comes in: the gallery, and the user's own file or cells."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import NAMED, PASTED, File, Upload, source_name
from boundarylab.core.data.table import Table
from boundarylab.core.errors import InputError, counted
from boundarylab.core.experiment.recognition import is_experiment_file
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.figures.thumbnails import dataset_thumbnail
from boundarylab.core.problems.loading import shaped_table
from boundarylab.core.workspace import datasets

from . import projects, state, wire
from .datasets import go_to
from .server import held_minutes, job_cache, shared_files
from .text import advice, plain

FORMATS = "CSV or other text, Excel, Parquet, JSON, SPSS, Stata, ARFF, libsvm, gzip or zip."


def gallery() -> None:
    chosen = source_name(state.work().drafted.source)
    rules = "".join(
        f".st-key-tile-{name} button {{background-image: url({dataset_thumbnail(name)})}}" for name in NAMED
    )
    st.html(f"<style>{rules}</style>")
    with st.grid(9, min_column_width=112, gap="xsmall"):
        for name, tile in NAMED.items():
            st.button(
                tile.title,
                on_click=partial(go_to, name),
                key=f"tile-{name}",
                help=plain(tile.summary),
                type="primary" if name == chosen else "secondary",
                width="stretch",
            )
        if st.button(Canvas.title, "tile-canvas", Canvas.summary, width="stretch"):
            go_to(Canvas.name)
            st.switch_page("pages/compare.py")


def pasting() -> None:
    """Takes a table from cells that are pasted in."""
    with st.form("paste", border=False):
        cells = st.text_area("Cells copied from a spreadsheet", help=f"Or upload a file: {FORMATS}")
        pasted = st.form_submit_button("Read them")
    if pasted:
        take(PASTED, cells.encode())


def uploader() -> None:
    """Takes a table from a file. The box is then emptied, since the dataset list names the file."""
    with st.container():  # the progress bar comes and goes inside it
        if upload := st.file_uploader("Your own table", key=state.upload_key()):
            taken = _read(upload.name, upload.getvalue())
            # Only now, since another run can cut the reading short, and must then start it again.
            st.session_state["upload-taken"] = upload.file_id
            if taken:
                st.rerun()


def ask_for(wanted: Upload) -> None:
    """All that a page shows while its experiment's file is missing."""
    work = state.work()
    st.info(plain(f"This work is about the file '{wanted.title}'. Links carry no data, so upload it to go on."))
    if work.refusal:
        st.error(advice(work.refusal))
    key = f"wanted-{wanted.digest}{st.session_state.get('wanted-left', '')}"
    upload = st.file_uploader(plain(f"Your own table: {wanted.title}"), key=key)
    if upload and opened_as_experiment(upload.getvalue()):
        st.session_state["wanted-left"] = upload.file_id  # the box is left empty, in case the file was refused
        st.rerun()
    file = upload and File(upload.name, upload.getvalue())
    if file and file.digest != wanted.digest:
        st.warning(plain(f"'{file.name}' is not the file that the link was made with, so the figures would differ."))
    with st.container(horizontal=True):
        if file and (file.digest == wanted.digest or st.button("Use it anyway")) and kept(file):
            datasets.supply(work, file)
            st.rerun()
        if file and st.button("Open it as new data"):
            take(file.name, file.data)
        explained = "This set-up stays in the dataset list, and comes back when you upload its file."
        st.button("Go on without it", on_click=partial(datasets.choose, work, Generated()), help=explained)


def opened_as_experiment(data: bytes) -> bool:
    """Opens an upload that is an experiment file, or has the page say why it cannot. False for any other file.

    Every upload box asks this first, whatever it is there for.
    """
    if not is_experiment_file(data):
        return False
    if refusal := datasets.open_file(state.work(), data):
        state.work().refuse(InputError(refusal))
    return True


def kept(file: File) -> Upload | None:
    """None if there is no room for it, which the page then says."""
    try:
        return state.work().keep_file(file)
    except InputError as error:
        st.error(advice(error))
        return None


def take(name: str, data: bytes) -> None:
    if _read(name, data):
        st.rerun()


def _read(name: str, data: bytes) -> bool:
    """Reads a file, with a progress bar, and makes it the data if it can be used. False if there is no room."""
    if opened_as_experiment(data):
        return True
    if (source := kept(File(name, data))) is None:
        return False
    bar, experiment = st.progress(0.0, plain(f"Reading {name}")), datasets.set_up_for(state.work(), source)
    if (keeper := state.work().keeper) and keeper.reopen(state.work(), source):
        return True
    table = table_of(experiment, lambda share: bar.progress(share, plain(f"Reading {name}")))
    datasets.choose(state.work(), source)
    del table  # held until now, since one that is too large for the cache would be read twice
    return True


def own_data() -> None:
    """Says what is kept, with the ways to be rid of it. A dataset that is in a project goes with that project."""
    work = state.work()
    tied = work.keeper.ties() if work.keeper else {}
    for index, (title, experiment) in enumerate(datasets.own_datasets(work).items()):
        if (name := source_name(experiment.source)) not in shared_files() and name not in tied:
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                st.markdown(plain(title), width="stretch")
                remove = partial(datasets.remove, work, experiment)
                st.button(
                    "Remove", f"remove-data-{index}", plain(f"Take {title} off the list"), remove, type="tertiary"
                )
    st.caption(_what_is_kept())
    tabs = "every browser's" if work.keeper and not work.keeper.folder.among else "all this browser's"
    gone = f"frees every upload, painting, run and step of history, in {tabs} tabs"
    if work.keeper:
        projects.button("Projects", key="projects", width="stretch")
        whose = "all this browser's projects" if work.keeper.folder.among else "every project on this computer"
        gone = f"deletes {whose} from the disk, with any draft of a lesson, and {gone}"
    with st.popover("Forget my data", width="stretch"):
        st.markdown(f"This {gone}. The record of which sealed tests you have opened goes too.")
        st.button("Forget it all, with no Undo", on_click=wire.forget, type="primary")


def _what_is_kept() -> str:
    if keeper := state.work().keeper:
        if keeper.saver.fault:
            return "Your latest work is only in memory, until it can be saved."
        place = "the server's disk, for this browser alone" if keeper.folder.among else "this computer's disk"
        return f"As you work, each table is kept as a project on {place}."
    minutes = held_minutes()
    time = counted(round(minutes / 60), "hour") if minutes and minutes % 60 == 0 else counted(round(minutes), "minute")
    return f"The server keeps your files and history in memory, for this browser alone, until {time} after you leave."


def table_of(experiment: Experiment, progress: Callable[[float], object] | None = None) -> Table | None:
    """The table after its steps. None if the file cannot be read; proposing the experiment then says why."""
    try:
        return shaped_table(experiment, state.work().files, job_cache=job_cache(), progress=progress)
    except InputError:
        return None
