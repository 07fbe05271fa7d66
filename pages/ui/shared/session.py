"""A browser tab's workspace, with what only the pages need."""

import secrets
import weakref
from collections import deque
from collections.abc import Mapping
from typing import Any

from boundarylab.core.analyses.triage.verdict import Verdict
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.background import Background
from boundarylab.core.runtime.jobs import Job, JobCache
from boundarylab.core.workspace.inbox import Inbox
from boundarylab.core.workspace.workspace import Workspace

from .server import job_cache

# The digests of files that their users let go. Finalisers only note them, as they can interrupt the cache's own work.
released: deque[str] = deque()


class Session(Workspace):
    def __init__(self, experiment: Experiment, files: Mapping[str, File], turns: JobCache | None = None) -> None:
        """A lesson's copy takes its user's `turns`."""
        super().__init__(experiment, files, turns or job_cache().of_user(secrets.token_hex(8)))
        self.token = secrets.token_urlsafe()  # opens its board's routes
        self.secret = secrets.token_urlsafe()  # brings its tab back to it; it is never in an address
        self.inbox = Inbox()
        self.arriving = True  # until the present page has been shown in full
        self.presenting = False
        sessions[self.token] = self

    def forget(self) -> None:
        super().forget()
        self.choices: dict[str, Any] = {}  # the values of widgets that are no part of the experiment
        self.copies: dict[object, tuple[Experiment, Session]] = {}  # the lessons', each with what it started from
        self.held: dict[str, tuple[Job[Any], ...]] = {}  # what the present page waits for
        self.searches: dict[str, tuple[object, Background[Any]]] = {}  # and triage; each with what it is about
        self.searched = self.experiment.source
        self.page = ""  # the last one that was shown in full

    def drop_other_searches(self) -> None:
        """Stops those of data that has left the board."""
        if self.searched != self.experiment.source:
            self.searches, self.searched = {}, self.experiment.source
            self.choices.pop("kept-verdict", None)

    def keep_file(self, file: File) -> Upload:
        if file.digest not in self.files:
            weakref.finalize(file, released.append, file.digest)
        return super().keep_file(file)

    @property
    def verdict(self) -> Verdict | None:
        """The triage verdict that the user has put in the report, while the board has its data and target."""
        found: Verdict | None = self.choices.get("kept-verdict")
        if found is None or found.case.experiment.source != self.experiment.source:
            return None
        return found if found.case.problem.dataset.target == self.comparison.problem.dataset.target else None


sessions: weakref.WeakValueDictionary[str, Session] = weakref.WeakValueDictionary()
