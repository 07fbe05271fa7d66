"""One user's experiment, files and record. `apply` is the only way to change the experiment."""

import contextlib
from collections.abc import Callable, Mapping

from ..board.payload import Board, Part, board
from ..comparison.comparison import Comparison
from ..comparison.running import run
from ..data.painting import TooFewPoints
from ..data.sources import File, Files, Upload
from ..errors import InputError
from ..experiment import stored
from ..experiment.edits import Edit
from ..experiment.settings import Experiment
from ..fitting.problem import MissingFile
from ..runtime.jobs import JobCache
from .record import Record


class Workspace:
    def __init__(self, experiment: Experiment, files: Mapping[str, File], job_cache: JobCache) -> None:
        """It keeps these first files for good, and any later one while an experiment names it."""
        self.job_cache, self.files, self._lasting = job_cache, dict(files), frozenset(files)
        self.runner: Callable[[Experiment, Files, JobCache], Comparison] = run
        self.comparison = run(experiment, files, job_cache)
        self.board = board(self.comparison)
        self.record = Record()
        self.draft: Experiment | None = None  # data that is still being set up, and cannot be run yet
        self.refusal = ""  # why the last edit was not made
        self.missing: Upload | None = None  # a file that the draft needs, and that the user has yet to supply
        self._trial: Board | None = None  # for a knob that has been moved, but not let go

    @property
    def blank(self) -> bool:
        """Whether the user is at a canvas that has too few points to fit on."""
        return self.draft is not None and self.draft.source.kind == "canvas"

    @property
    def experiment(self) -> Experiment:
        return self.draft if self.draft and self.blank else self.comparison.experiment

    @property
    def drafted(self) -> Experiment:
        return self.draft or self.experiment

    @property
    def link(self) -> str:
        """Empty if the experiment is too large for one."""
        with contextlib.suppress(InputError):
            return stored.to_link(self.drafted)
        return ""

    def apply(self, edit: Edit, drafting: bool = False) -> bool:
        """Makes the edit and starts its fits, or else leaves the work as it was and says why in `refusal`.

        With `drafting`, a refused experiment is kept as a draft, so that it can be mended step by step.
        """
        experiment = None
        try:
            experiment = edit(self.drafted if drafting else self.experiment)
            comparison = self.runner(experiment, self.files, self.job_cache)
        except InputError as error:
            blank = isinstance(error, TooFewPoints) and experiment is not None and experiment.source.kind == "canvas"
            self.refusal = "" if blank else str(error)
            if experiment and (drafting or blank):
                self.draft, self.missing = experiment, error.upload if isinstance(error, MissingFile) else None
                self.record.learn(experiment)
                self._drop_unused_files()
            return False
        self.comparison = self.record.follow(self.comparison, comparison)
        self.board, self._trial = board(self.comparison), None
        self.draft, self.refusal, self.missing = None, "", None
        self._drop_unused_files()
        return True

    def keep_file(self, file: File) -> Upload:
        self.files.setdefault(file.digest, file)
        return Upload(file.name, file.digest)

    def open_file(self, data: bytes) -> str:
        """Takes up a saved experiment, or else says why not."""
        try:
            experiment, files = stored.from_file(data)
        except InputError as error:
            return str(error)
        for file in files.values():
            self.keep_file(file)
        self.apply(lambda _: experiment)
        self._drop_unused_files()
        refusal, self.refusal = self.refusal, ""
        return refusal

    def part(self, key: str) -> Part | None:
        trial = self._trial
        return self.board.parts.get(key) or (trial.parts.get(key) if trial else None)

    def try_knob(self, slot: str, name: str, value: str) -> Board | None:
        """The board with one setting changed, which leaves the work as it is. It is fitted only in idle workers."""
        experiment, self._trial = self.comparison.experiment, None
        if slot not in [str(entry.slot) for entry in experiment.models]:
            return None
        with contextlib.suppress(InputError):
            if (tried := experiment.setting(int(slot), {name: value})) == experiment:
                return self.board
            if self.job_cache.idle:
                self._trial = board(self.runner(tried, self.files, self.job_cache))
        return self._trial

    def _drop_unused_files(self) -> None:
        used = {upload.digest for each in (self.experiment, self.drafted) for upload in each.uploads} | self._lasting
        self.files = {digest: file for digest, file in self.files.items() if digest in used}
