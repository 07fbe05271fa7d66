"""One user's work. The experiment is the truth; widgets only show it and ask for changes."""

import contextlib
import secrets
import weakref
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import streamlit as st
from boundarylab.core.board.payload import Board, Part, board
from boundarylab.core.comparison.comparison import Comparison, run
from boundarylab.core.data.painting import TooFewPoints
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import InputError
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.fitting.problem import Files, MissingFile
from boundarylab.core.runtime.background import Background
from boundarylab.core.runtime.jobs import Job, JobCache
from boundarylab.core.workspace.record import Record

from .expiry import released
from .server import job_cache, opening_experiment, shared_files

Edit = Callable[[Experiment], Experiment]
LIVE = "live"  # the part of the Compare page that holds the board


@dataclass(eq=False)
class Work:
    comparison: Comparison
    board: Board
    files: dict[str, File]
    runner: Callable[[Experiment, Files, JobCache], Comparison] = run
    draft: Experiment | None = None  # data that is still being set up, and cannot be run yet
    refusal: str = ""  # why the last change was not made
    missing: Upload | None = None  # a file that the draft needs, and that the user has yet to supply
    trial: Board | None = None  # for a knob that has been moved, but not let go
    token: str = field(default_factory=secrets.token_urlsafe)  # opens its board's routes; only this session learns it
    heard: int = 0  # the number of the board's last edit
    choices: dict[str, Any] = field(default_factory=dict)  # what the pages show, beyond the experiment
    held: dict[str, tuple[Job[Any], ...]] = field(default_factory=dict)  # what the present page waits for
    runs: dict[str, tuple[object, Background[Any]]] = field(default_factory=dict)  # each with what it is about
    page: str = ""  # the last one that was shown in full
    arriving: bool = True  # until the present page has been shown in full
    presenting: bool = False
    record: Record = field(default_factory=Record)

    def __post_init__(self) -> None:
        works[self.token] = self

    @classmethod
    def of(cls, experiment: Experiment, files: Mapping[str, File]) -> "Work":
        comparison = run(experiment, files, job_cache())
        return cls(comparison, board(comparison), dict(files))

    @property
    def blank(self) -> bool:
        """Whether the user is at a canvas that has too few points to fit on."""
        return self.draft is not None and self.draft.source.kind == "canvas"

    @property
    def experiment(self) -> Experiment:
        return self.draft if self.draft and self.blank else self.comparison.experiment

    @property
    def link(self) -> str:
        """Empty if the experiment is too large for one."""
        with contextlib.suppress(InputError):
            return stored.to_link(self.draft or self.experiment)
        return ""

    def part(self, key: str) -> Part | None:
        trial = self.trial
        return self.board.parts.get(key) or (trial.parts.get(key) if trial else None)

    def try_knob(self, slot: str, name: str, value: str) -> Board | None:
        """The board with one setting changed, which leaves the work as it is. It is fitted only in idle workers."""
        experiment, self.trial = self.comparison.experiment, None
        entry = next((entry for entry in experiment.models if str(entry.slot) == slot), None)
        with contextlib.suppress(InputError):
            if entry and (spec := entry.spec.changed({name: value})) == entry.spec:
                return self.board
            if entry and job_cache().idle:
                self.trial = board(self.runner(experiment.tuning(entry.slot, spec), self.files, job_cache()))
        return self.trial


works: weakref.WeakValueDictionary[str, Work] = weakref.WeakValueDictionary()


def own() -> Work:
    """The user's own work. On a first visit, that is whatever the link holds."""
    if "work" not in st.session_state:
        current = st.session_state["work"] = Work.of(opening_experiment(), shared_files())
        current.presenting = st.query_params.get("present") == "1"
        current.choices["lesson"] = st.query_params.get("lesson")
        if link := st.query_params.get("e"):
            propose(lambda _: stored.from_link(link))
    return st.session_state["work"]


def work() -> Work:
    """The work that the page shows: the user's own, or a lesson's copy."""
    return st.session_state["copy"][1] if "copy" in st.session_state else own()


def enter_copy(name: object, experiment: Experiment, files: Mapping[str, File]) -> Work:
    """Makes another experiment the one on show, until the user leaves the page. It is kept while its name stays."""
    kept = own().choices.get("copy")
    if kept is None or kept[0] != name:
        kept = own().choices["copy"] = (name, Work.of(experiment, files))
    st.session_state["copy"] = kept
    return kept[1]


def leave_copy() -> None:
    st.session_state.pop("copy", None)


def change(edit: Edit) -> bool:
    """Makes the change and starts its fits. If it cannot be made, the work stays as it was and the page says why."""
    return _attempt(lambda: edit(work().experiment), keep_draft=False)


def adjust(edit: Edit) -> None:
    """A change that no other widget shows. From a callback on the Compare page, it redraws the board alone."""
    votes = any(entry.spec.members for entry in work().experiment.models)  # a vote's panel names its members
    if change(edit) and work().page == "Compare" and not (votes or work().presenting or work().arriving):
        st.rerun(LIVE)


def drafted() -> Experiment:
    return work().draft or work().experiment


def propose(edit: Edit) -> bool:
    """Like `change`, but a refused experiment is kept as a draft, so that it can be mended step by step."""
    return _attempt(lambda: edit(drafted()), keep_draft=True)


def _attempt(make: Callable[[], Experiment], keep_draft: bool) -> bool:
    current, experiment = work(), None
    try:
        comparison = current.runner(experiment := make(), current.files, job_cache())
    except InputError as error:
        blank = isinstance(error, TooFewPoints) and experiment is not None and experiment.source.kind == "canvas"
        current.refusal = "" if blank else str(error)
        if experiment and (keep_draft or blank):
            current.draft, current.missing = experiment, error.upload if isinstance(error, MissingFile) else None
            current.record.learn(experiment)
            _drop_unused_files(current)
        return False
    comparison = current.record.follow(current.comparison, comparison)
    if comparison.experiment.source != current.experiment.source:
        current.runs.clear()
    current.comparison, current.board, current.trial = comparison, board(comparison), None
    current.draft, current.refusal, current.missing = None, "", None
    _drop_unused_files(current)
    return True


def keep_file(name: str, data: bytes) -> Upload:
    file = File(name, data)
    if file.digest not in work().files:
        work().files[file.digest] = file
        weakref.finalize(file, released.append, file.digest)
    return Upload(name, file.digest)


def open_file(data: bytes) -> str:
    """Makes a saved experiment the user's own, or else says why not."""
    current = work()
    try:
        experiment, files = stored.from_file(data)
    except InputError as error:
        return str(error)
    for file in files.values():
        keep_file(file.name, file.data)
    change(lambda _: experiment)
    _drop_unused_files(current)
    refusal, current.refusal = current.refusal, ""
    return refusal


def _drop_unused_files(current: Work) -> None:
    used = {upload.digest for e in (current.experiment, current.draft) if e for upload in e.uploads} | {*shared_files()}
    current.files = {digest: file for digest, file in current.files.items() if digest in used}
