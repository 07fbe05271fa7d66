"""One user's work. The experiment is the truth; widgets only show it and ask for changes."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from core.data.sources import File, Upload
from core.errors import InputError
from core.figures.board.payload import Board, board
from core.study.background import Background
from core.study.comparison import Comparison, run
from core.study.experiment import Experiment
from core.study.lab import Job

from .server import Feed, lab

Edit = Callable[[Experiment], Experiment]


@dataclass(eq=False)
class Work:
    comparison: Comparison
    board: Board
    files: dict[str, File] = field(default_factory=dict)
    draft: Experiment | None = None  # data that is still being set up, and cannot be run yet
    refusal: str = ""  # why the last change was not made
    feed: Feed = field(default_factory=Feed)
    heard: int = 0  # the number of the board's last edit
    choices: dict[str, Any] = field(default_factory=dict)  # what the pages show, beyond the experiment
    held: dict[str, tuple[Job[Any], ...]] = field(default_factory=dict)  # what the present page waits for
    runs: dict[str, tuple[object, Background[Any]]] = field(default_factory=dict)  # each with what it is about
    page: str = ""  # the last one that was shown in full
    arriving: bool = True  # on a new page, every widget starts afresh

    @property
    def experiment(self) -> Experiment:
        return self.comparison.experiment


def work() -> Work:
    if "work" not in st.session_state:
        comparison = run(Experiment(), {}, lab())
        st.session_state["work"] = Work(comparison, board(comparison))
    return st.session_state["work"]


def change(edit: Edit) -> bool:
    """Makes the change and starts its fits. If it cannot be made, the work stays as it was and the page says why."""
    current = work()
    try:
        comparison = run(edit(current.experiment), current.files, lab())
    except InputError as error:
        current.refusal = str(error)
        return False
    if comparison.experiment.source != current.experiment.source:
        current.runs.clear()
    current.comparison, current.board, current.draft, current.refusal = comparison, board(comparison), None, ""
    current.feed.parts = current.board.parts
    _drop_unused_files(current)
    return True


def drafted() -> Experiment:
    return work().draft or work().experiment


def propose(edit: Edit) -> bool:
    """Like `change`, but a refused experiment is kept as a draft, so that it can be mended step by step."""
    current = work()
    try:
        draft = edit(drafted())
    except InputError as error:
        current.refusal = str(error)
        return False
    if change(lambda _: draft):
        return True
    current.draft = draft
    _drop_unused_files(current)
    return False


def keep_file(name: str, data: bytes) -> Upload:
    file = File(name, data)
    if file.digest not in work().files:
        work().files[file.digest] = file
        weakref.finalize(file, lab().forget, file.digest)
    return Upload(name, file.digest)


def _drop_unused_files(current: Work) -> None:
    sources = [s for e in (current.experiment, current.draft) if e for s in (e.source, e.split.test_file)]
    used = {source.digest for source in sources if isinstance(source, Upload)}
    current.files = {digest: file for digest, file in current.files.items() if digest in used}
