"""A browser tab's workspace. The experiment is the truth; widgets only show it and ask for changes."""

import secrets
import time
import weakref
from collections.abc import Mapping
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx

from boundarylab.core.analyses.triage.verdict import Verdict
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import Edit
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.background import Background
from boundarylab.core.runtime.jobs import Job
from boundarylab.core.workspace.workspace import Workspace

from . import expiry
from .server import job_cache, opening_experiment, shared_files

LIVE = "live"  # the part of the Compare page that holds the board


class Session(Workspace):
    """With what only the pages need."""

    def __init__(self, experiment: Experiment, files: Mapping[str, File]) -> None:
        super().__init__(experiment, files, job_cache())
        self.token = secrets.token_urlsafe()  # opens its board's routes; only this session learns it
        self.heard = 0  # the number of the board's last edit
        self.choices: dict[str, Any] = {}  # the values of widgets that are no part of the experiment
        self.held: dict[str, tuple[Job[Any], ...]] = {}  # what the present page waits for
        self.runs: dict[str, tuple[object, Background[Any]]] = {}  # searches and triage, each with what it is about
        self.page = ""  # the last one that was shown in full
        self.arriving = True  # until the present page has been shown in full
        self.presenting = False
        sessions[self.token] = self

    def apply(self, edit: Edit, drafting: bool = False) -> bool:
        source = self.experiment.source
        if (applied := super().apply(edit, drafting)) and self.experiment.source != source:
            self.runs.clear()
        return applied

    def keep_file(self, file: File) -> Upload:
        if file.digest not in self.files:
            weakref.finalize(file, expiry.released.append, file.digest)
        return super().keep_file(file)

    @property
    def verdict(self) -> Verdict | None:
        """The last finished triage of this data and target, if there is one."""
        found: Verdict | None = self.runs["triage"][1].latest if "triage" in self.runs else None
        target = self.comparison.problem.dataset.target
        return found if found and not found.doing and found.case.problem.dataset.target == target else None


sessions: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()


def own() -> Session:
    """The user's own work. On a first visit, that is whatever the link holds."""
    if "work" not in st.session_state:
        if context := get_script_run_ctx():
            expiry.last_seen[context.session_id] = time.monotonic()
        current = st.session_state["work"] = Session(opening_experiment(), shared_files())
        current.presenting = st.query_params.get("present") == "1"
        current.choices["lesson"] = st.query_params.get("lesson")
        if link := st.query_params.get("e"):
            propose(lambda _: stored.from_link(link))
    return st.session_state["work"]


def work() -> Session:
    """The work that the page shows: the user's own, or a lesson's copy."""
    return st.session_state["copy"][1] if "copy" in st.session_state else own()


def enter_copy(name: object, experiment: Experiment, files: Mapping[str, File]) -> Session:
    """Makes another experiment the one on show, until the user leaves the page. It is kept while its name stays."""
    kept = own().choices.get("copy")
    if kept is None or kept[0] != name:
        kept = own().choices["copy"] = (name, Session(experiment, files))
    st.session_state["copy"] = kept
    return kept[1]


def leave_copy() -> None:
    st.session_state.pop("copy", None)


def change(edit: Edit) -> bool:
    return work().apply(edit)


def propose(edit: Edit) -> bool:
    return work().apply(edit, drafting=True)


def adjust(edit: Edit) -> None:
    """A change that no other widget shows. From a callback on the Compare page, it redraws the board alone."""
    votes = any(entry.spec.members for entry in work().experiment.models)  # a vote's panel names its members
    if change(edit) and work().page == "Compare" and not (votes or work().presenting or work().arriving):
        st.rerun(LIVE)
