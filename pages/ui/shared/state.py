"""The work that a page shows. The experiment is the truth; widgets only show it and ask for changes."""

from collections.abc import Callable, Mapping

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from boundarylab.core.data.sources import File
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.edits import Edit
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.workspace.datasets import start_from_link

from . import keeping, records, staying
from .server import opening_experiment, shared_files
from .session import Session

LIVE = "live"  # the part of the Compare page that holds the board
QUESTION = "explain-question"  # among the choices: the Explain page's tab
COLUMNS = "column-list"  # among the choices: the search, sort and page of the list of columns, and for which data
VIEWED = "viewed-model"  # among the choices: the slot and name of the model that Tune and Inspect show


def own() -> Session:
    """The user's own work. On a first visit, that is whatever the link holds."""
    if "work" not in st.session_state:
        current = Session(opening_experiment(), shared_files())
        records.attend(current, results=False)
        current.presenting = st.query_params.get("present") == "1"
        current.choices["lesson"] = st.query_params.get("lesson")
        current.choices["class-code"] = st.query_params.get("code", "")[:20]
        st.session_state["teach"] = st.query_params.get("teach")
        if link := st.query_params.get("e"):
            start_from_link(current, link)
        current.keep_in(keeping.folder_here())
        adopt(current)
    return st.session_state["work"]


def adopt(session: Session) -> None:
    st.session_state["work"] = session
    if context := get_script_run_ctx():
        staying.attach(context.session_id, session)


def work() -> Session:
    """The work that the page shows: the user's own, or a lesson's copy."""
    copy = own().copies.get(st.session_state.get("copy"))
    return copy[1] if copy else own()


def enter_copy(name: object, experiment: Experiment, files: Mapping[str, File]) -> Session:
    """Makes another experiment the one on show, until the user leaves the page. It is kept under its name."""
    copies = own().copies
    if name not in copies or copies[name][0] != experiment:
        copies[name] = (experiment, Session(experiment, files, own().job_cache))
    st.session_state["copy"] = name
    return work()


def leave_copy() -> None:
    st.session_state.pop("copy", None)


def upload_key() -> str:
    """The upload box's. Under a new one, it is empty."""
    return f"upload--{st.session_state.get('upload-taken', '')}"


def upload_waits() -> bool:
    """Whether the box holds a file that has yet to be read."""
    return st.session_state.get(upload_key()) is not None


def change(edit: Edit) -> bool:
    return work().apply(edit)


def attempt(step: Callable[[Session], object]) -> None:
    """For a change that is no edit of the experiment. If it is refused, the page says why."""
    try:
        step(work())
    except InputError as error:
        work().refuse(error)


def propose(edit: Edit) -> bool:
    return work().apply(edit, drafting=True)


def take_up(remedy: Edit) -> None:
    """Makes an edit that was offered. It may change anything, so it redraws the whole page, even from a fragment."""
    propose(remedy)
    st.rerun()
