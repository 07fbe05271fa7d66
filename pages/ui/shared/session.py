"""A browser tab's workspace, with what only the pages need."""

import secrets
import weakref
from collections import deque
from collections.abc import Mapping
from typing import Any

from boundarylab.core.analyses.triage.verdict import Verdict
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.edits import Edit
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.projects.folder import Folder
from boundarylab.core.projects.keeper import Keeper
from boundarylab.core.runtime.background import Background
from boundarylab.core.runtime.jobs import Job, JobCache
from boundarylab.core.workspace.inbox import Inbox
from boundarylab.core.workspace.shelf import same_source
from boundarylab.core.workspace.workspace import Notice, Workspace

from .server import job_cache

VERDICT_OUTDATED = (
    "The triage verdict that you kept is out of the report, since the data, its names or its target have changed. "
    "Keep a new one on the Triage page, or undo the change to get it back."
)

# The digests of files that their users let go. Finalisers only note them, as they can interrupt the cache's own work.
released: deque[str] = deque()


class Session(Workspace):
    def __init__(self, experiment: Experiment, files: Mapping[str, File], turns: JobCache | None = None) -> None:
        """A lesson's copy takes its user's `turns`."""
        self.keeper: Keeper | None = None  # None where nothing is kept on disk
        super().__init__(experiment, files, turns or job_cache().of_user(secrets.token_hex(8)))
        self.token = secrets.token_urlsafe()  # opens its board's routes
        self.secret = secrets.token_urlsafe()  # brings its tab back to it; it is never in an address
        self.inbox = Inbox()
        self.arriving = True  # until the present page has been shown in full
        self.presenting = False
        self.refusals = 0  # counted, so that the browser can tell a new refusal from one with the same words
        sessions[self.token] = self

    def forget(self) -> None:
        self.stop_keeping()
        super().forget()
        self.choices: dict[str, Any] = {}  # the values of widgets that are no part of the experiment
        self.copies: dict[object, tuple[Experiment, Session]] = {}  # the lessons', each with what it started from
        self.held: dict[str, tuple[Job[Any], ...]] = {}  # what the present page waits for
        self.searches: dict[str, tuple[object, Background[Any]]] = {}  # and triage; each with what it is about
        self.searched = self.experiment.source
        self.kept_verdict: Verdict | None = None  # the one that the user has put in the report
        self.page = ""  # the last one that was shown in full

    def keep_in(self, folder: Folder | None, afresh: bool = False) -> None:
        """Saves the work here from now on. Unless `afresh`, it takes in the seal's record and any lesson's draft."""
        self.stop_keeping()
        if folder:
            self.keeper = Keeper(folder, self.inbox)
            self.keeper.attach(self, afresh)
            self.take_choices(self.choices)

    def take_choices(self, choices: dict[str, Any]) -> None:
        """Takes up a tab's choices. Where those lack a field of the lesson's draft, the one from the disk stays."""
        self.choices = choices
        if self.keeper:
            self.choices = self.keeper.lesson | choices
            self.keeper.lesson = self._lesson()

    def _lesson(self) -> dict[str, Any]:
        return {key: value for key, value in self.choices.items() if key.startswith("draft-")}

    def stop_keeping(self) -> None:
        """Writes nothing more to the disk, once any write under way has ended."""
        if self.keeper:
            with self.lock:
                self.keeper.saver.wait()
                self.keeper = self.on_step = self.record.read_stored = None

    def keep_lesson(self) -> None:
        """Saves what has been typed into the draft of a lesson."""
        if keeper := self.keeper:
            keeper.keep_lesson(self, self._lesson())

    def keep_up(self) -> None:
        """Saves what has come since the last step, unless the work is in the middle of one."""
        if self.keeper and self.lock.acquire(blocking=False):
            try:
                if self.keeper:
                    self.keeper.keep_up(self)
            finally:
                self.lock.release()

    def drop_other_searches(self) -> None:
        """Stops the searches of data that has left the board, and lets go of a verdict whose file is gone."""
        if self.searched != self.experiment.source:
            self.searches, self.searched = {}, self.experiment.source
        if self.kept_verdict and any(u.digest not in self.files for u in self.kept_verdict.case.experiment.uploads):
            self.kept_verdict = None

    def apply(self, edit: Edit, drafting: bool = False) -> bool:
        """Makes the edit, and says so if that takes the kept verdict out of the report."""
        with self.lock:
            in_report, made = self.verdict, super().apply(edit, drafting)
            if in_report and self.verdict_is_outdated:
                self.notices += (Notice(VERDICT_OUTDATED),)
            return made

    def refuse(self, error: InputError) -> bool:
        self.refusals += 1
        return super().refuse(error)

    def keep_file(self, file: File) -> Upload:
        if file.digest not in self.files:
            weakref.finalize(file, released.append, file.digest)
        return super().keep_file(file)

    @property
    def verdict(self) -> Verdict | None:
        """The triage verdict that the user has put in the report, while the board has its data and target."""
        found = self.kept_verdict
        if found is None or found.case.experiment.source != self.experiment.source:
            return None
        return found if found.case.problem.dataset.target == self.comparison.problem.dataset.target else None

    @property
    def verdict_is_outdated(self) -> bool:
        """Whether the kept verdict is about this dataset as it was before a change, and so is out of the report."""
        kept = self.kept_verdict
        return kept is not None and same_source(kept.case.experiment, self.experiment) and self.verdict is None


sessions: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
