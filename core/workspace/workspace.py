"""One user's experiment, its history, their files and their record. Every change is one step that can be undone."""

import contextlib
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from ..board.payload import Board, Part
from ..comparison.before_after import Pinned
from ..comparison.comparison import Comparison
from ..comparison.focus import Focus
from ..comparison.running import run_to_draw
from ..data.references import with_names_changed
from ..data.sources import File, Files, Upload
from ..data.steps import StepError
from ..errors import InputError, listing
from ..experiment import stored
from ..experiment.changes import describe
from ..experiment.edits import Edit
from ..experiment.renaming import column_change, column_names, derived_change, derived_renames
from ..experiment.settings import Experiment
from ..problems.checklist import close_targets
from ..problems.loading import shaped_table
from ..problems.offering import with_offered_models
from ..runs.log import RunLog
from ..runs.table import RunTable
from ..runtime.jobs import JobCache
from .boards import board_of, start_pins, with_run_table
from .consequences import decided_model, with_consequences
from .drafts import Draft, draft_of, is_blank, is_readable, outline
from .history import History, State
from .ledger import Ledger
from .record import Record
from .returning import with_earlier_positive
from .shelf import after_leaving, is_own, same_dataset, same_source, with_models_of

Runner = Callable[[Experiment, Files, JobCache], Comparison]

MOST_FILE_BYTES = 950 * 10**6
_START = "at the start"


@dataclass(frozen=True)
class Notice:
    """A message on what else an edit has changed, or could, with any further edit that is offered."""

    text: str
    remedy: str = ""
    fix: Edit | None = None


@dataclass(frozen=True, eq=False)
class Snapshot:
    """All of a workspace but its fits, which can be made again."""

    state: State
    history: History
    files: dict[str, File]
    ledger: Ledger
    run_log: RunLog

    @property
    def size(self) -> int:
        """Roughly how many bytes the snapshot holds."""
        steps = len(self.history.past) + len(self.history.future)
        return sum(len(file.data) for file in self.files.values()) + self.run_log.size + 20_000 * (steps + 1)


class Workspace:
    """One user's work: the experiment on the board, its comparison, and the history and files behind it.

    `apply` edits the experiment, and `open` replaces it.
    """

    def __init__(
        self, experiment: Experiment, files: Mapping[str, File], job_cache: JobCache, runner: Runner = run_to_draw
    ) -> None:
        """Starts the experiment. The first files are kept for good, and a later one while any state names it."""
        self.job_cache, self.runner = job_cache, runner
        self.opening, self._first_files = experiment, dict(files)
        self.lock = threading.RLock()
        self._trial: Board | None = None  # for a knob that has been moved, but not let go
        self.record = Record()
        self.on_step: Callable[[Workspace], None] | None = None  # hears of each edit, Undo and Redo once it is made
        self.forget()

    def forget(self) -> None:
        """Starts again, with nothing of the user's."""
        with self.lock:
            experiment, self.files = self.opening, dict(self._first_files)
            self.history, self.run_log = History(), RunLog()
            self.record.ledger.clear()
            self.refusal = ""  # why the last edit was not made
            self.notices: tuple[Notice, ...] = ()
            self._show(State(experiment), self.runner(experiment, self.files, self.job_cache), _START)

    @property
    def draft(self) -> Experiment | None:
        """The experiment that is being set up and cannot be run yet, if there is one."""
        return self.state.draft.experiment if self.state.draft else None

    @property
    def missing(self) -> Upload | None:
        """The file that the draft needs and that the user has yet to supply, if there is one."""
        return self.state.draft.missing if self.state.draft else None

    @property
    def likely_targets(self) -> tuple[str, ...]:
        """The columns among which the user is being asked for the draft's target; empty if nothing is asked."""
        return self.state.draft.likely_targets if self.state.draft else ()

    @property
    def blank(self) -> bool:
        """Whether the user is at a canvas that has too few points to fit on."""
        return self.state.draft is not None and not self.state.draft.fault

    @property
    def experiment(self) -> Experiment:
        """The experiment that edits apply to: the one on the board, or a blank canvas."""
        return self.state.drafted if self.blank else self.state.experiment

    @property
    def drafted(self) -> Experiment:
        """The experiment that is being set up: the draft if there is one, or else the one on the board."""
        return self.state.drafted

    @property
    def fault(self) -> str:
        """Why the last edit was not made, or else why the draft cannot be run."""
        return self.refusal or (self.state.draft.fault if self.state.draft else "")

    @property
    def link(self) -> str:
        """The link that holds the experiment, or any draft; empty if that is too large for a link."""
        with contextlib.suppress(InputError):
            return stored.to_link(self.drafted)
        return ""

    @property
    def runs(self) -> RunTable:
        """The table of runs, judged against the present board."""
        return RunTable(self.run_log, self.comparison, self._change, self.state.marked)

    def apply(self, edit: Edit, drafting: bool = False) -> bool:
        """Makes the edit and starts its fits, or else leaves the work as it was and says why in `refusal`.

        With `drafting`, the edit is of any draft. A new target or way of reading that needs a further step, such as a
        cut, then becomes the draft.
        """
        with self.lock:
            self.refusal, self.notices, drafting = "", (), drafting or self.missing is not None
            before = self.drafted if drafting else self.experiment
            try:
                after = edit(before)
            except InputError as error:
                return self.refuse(error)
            if not same_source(before, after):
                return self.open(after)
            revised, notices = after, list[str]()
            try:
                revised, notices = with_consequences(
                    before, after, files=self.files, job_cache=self.job_cache, shown=self.experiment
                )
                if likely := self._targets_to_ask(before, after, revised):
                    self.ask(revised, likely)
                    self.notices = tuple(map(Notice, notices))
                    return False
                past = [*(step.state.experiment for step in self.history.past), self.experiment]
                revised = with_earlier_positive(before, revised, past, files=self.files, job_cache=self.job_cache)
                revised = self._with_models_following(revised, notices)
                comparison = self.runner(revised, self.files, self.job_cache)
                chosen, said = decided_model(self.comparison, comparison)
                notices += said
                if chosen != revised.chosen:
                    comparison = self.runner(revised := replace(revised, chosen=chosen), self.files, self.job_cache)
            except InputError as error:
                if isinstance(error, StepError) or not (
                    is_blank(after, error) or (drafting and self._may_wait(before, after))
                ):
                    return self.refuse(error)
                if after.source != before.source:  # the way of reading may be mended next, and its columns come back
                    revised, notices = after, []
                if after != before or self.missing:
                    self._step(describe(before, after), replace(self.state, draft=draft_of(revised, error)))
                    self.notices = tuple(map(Notice, notices))
                return False
            self._step_to_edit(before, after, revised, comparison=comparison, notices=notices)
            return True

    def open(self, experiment: Experiment, name: str = "", state: State | None = None) -> bool:
        """Puts a whole experiment in the place of the present one, which is shelved if its data is other data.

        One that cannot be run becomes the draft. `state` has whatever else is to change in the same step.
        """
        with self.lock:
            self.refusal, self.notices, name = "", (), name or describe(self.drafted, experiment)
            kept = next((each for each in self.state.shelf if same_dataset(each, experiment)), None)
            if kept and is_own(kept) and (lost := describe(with_models_of(experiment, kept), experiment)):
                self.notices = (Notice(f"This takes the place of the set-up that the data was left with: {lost}."),)
            state = state or replace(self.state, shelf=after_leaving(self.state.shelf, self.drafted, experiment))
            try:
                experiment = self._with_models_following(experiment, notices=[])
                comparison = self.runner(experiment, self.files, self.job_cache)
            except InputError as error:
                self._step(name, replace(state, draft=draft_of(experiment, error)))
                return False
            self._step(name, replace(state, experiment=experiment, draft=None), comparison)
            return True

    def ask(self, experiment: Experiment, likely_targets: tuple[str, ...]) -> None:
        """Makes an experiment the draft, and fits nothing, until the user has said which column is its target."""
        draft = Draft(
            experiment, "More than one column could be the target. Choose one.", likely_targets=likely_targets
        )
        shelf = after_leaving(self.state.shelf, self.drafted, experiment)
        self.revise(describe(self.drafted, experiment), replace(self.state, draft=draft, shelf=shelf))

    def revise(self, name: str, state: State) -> None:
        """Goes to a state with the same experiment, such as one with a new pin, as a step called `name`."""
        with self.lock:
            self.refusal, self.notices = "", ()
            self._step(name, state)

    def refuse(self, error: InputError) -> bool:
        """Notes why an edit was not made, and gives False for the caller to return."""
        self.refusal = str(error)
        self._drop_unused_files()
        return False

    def undo(self) -> None:
        """Goes back one step, if there is one."""
        with self.lock:
            if self.history.past:
                self._travel(self.history.past[-1].state, self.history.undone(self.state))

    def redo(self) -> None:
        """Takes the last undone step again, if there is one."""
        with self.lock:
            if self.history.future:
                self._travel(self.history.future[-1].state, self.history.redone(self.state))

    def start_here(self) -> None:
        """Lets go of the way that led here, which the user never saw."""
        with self.lock:
            self.history, self.run_log = History(), RunLog()
            self._show(self.state, self.comparison, _START)

    def attend(self, results: bool) -> None:
        """Notes whether the page shows results, and takes in what the browser's other tabs have done with the table."""
        with self.lock:
            if (comparison := self.record.attend(self.comparison, results)) is not self.comparison:
                self._show(self.state, comparison, self._change)

    def keep_file(self, file: File) -> Upload:
        """Stores a file, and gives the source that names it. The history is dropped if that makes the room.

        Raises InputError if there is no room even without the files that only Undo could bring back.
        """
        with self.lock:
            files = {file.digest: file} | self.files
            if self._bytes(files, set(files)) > MOST_FILE_BYTES:
                if self._bytes(files, self.state.digests | {file.digest}) > MOST_FILE_BYTES:
                    raise InputError(
                        f"With '{file.name}', your files would pass {MOST_FILE_BYTES // 10**6:,} MB together. "
                        "Remove one on the Data page first."
                    )
                self.history = History()
            self.files = files
        return Upload(file.name, file.digest)

    def log_runs(self) -> None:
        """Logs the board's finished fits, if the user has been shown results from their rows."""
        with self.lock:
            if self.record.has_shown(self.comparison):
                self.run_log.collect(self.comparison, self._change)

    def snapshot(self) -> Snapshot:
        """All that is needed to take this work up again in another session."""
        with self.lock:
            self.log_runs()
            added = {digest: file for digest, file in self.files.items() if digest not in self._first_files}
            return Snapshot(
                self.state, self.history, files=added, ledger=self.record.ledger, run_log=self.run_log.copy()
            )

    def resume(self, snapshot: Snapshot) -> None:
        """Takes up the work in a snapshot, and starts its fits again. If they cannot start, nothing changes."""
        with self.lock:
            files = self._first_files | snapshot.files
            comparison = self.runner(snapshot.state.experiment, files, self.job_cache)
            self.files, self.refusal, self.notices = files, "", ()
            self.history, self.run_log = snapshot.history, snapshot.run_log
            self.record.ledger.absorb(snapshot.ledger)
            self._show(snapshot.state, self.record.follow(comparison, comparison), "")
            self._drop_unused_files()

    def was_given(self, digest: str) -> bool:
        """Whether a file is one of those that the workspace started with, which the user did not bring."""
        return digest in self._first_files

    def part(self, key: str) -> Part | None:
        """The part with this key, from the board or from the trial of a knob; None if neither has it."""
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
                self._trial = board_of(self.runner(tried, self.files, self.job_cache), self._pinned, self.focus)
        return self._trial

    def _step_to_edit(
        self, before: Experiment, after: Experiment, revised: Experiment, comparison: Comparison, notices: list[str]
    ) -> None:
        """Puts an edit whose fits have started on the board, and says what is put aside for it.

        `after` is the edited experiment, and `revised` is that with its consequences.
        """
        name, shelf = describe(before, after), self.state.shelf
        if before is not self.drafted:
            name = name or describe(self.drafted, after)
            notices.append(f"The unfinished set-up of {self.drafted.source.title} is put aside.")
        if not same_source(self.drafted, revised):
            shelf = after_leaving(shelf, self.drafted, revised)
        if self.focus.selection and not self.focus.on(comparison).selection:
            notices.append("The selection is put aside, since other rows or classes are scored now.")
        focus = with_names_changed(self.state.focus, column_change(before, column_names(revised)))
        focus = with_names_changed(focus, derived_change(derived_renames(before, revised)))
        self._step(name, replace(self.state, experiment=revised, draft=None, shelf=shelf, focus=focus), comparison)
        self.notices = tuple(map(Notice, notices))

    def _with_models_following(self, experiment: Experiment, notices: list[str]) -> Experiment:
        """The experiment with the models that suit it now, unless the user has chosen the models or decided on one."""
        if experiment.chosen is not None:
            return experiment
        suited = with_offered_models(experiment, self.files, self.job_cache)
        if suited.models != experiment.models and same_source(self.state.experiment, experiment):
            notices.append(f"To suit these columns, the models are now {listing(e.title for e in suited.models)}.")
        return suited

    def _targets_to_ask(self, before: Experiment, after: Experiment, revised: Experiment) -> tuple[str, ...]:
        """The likely targets, where an edit leaves a close call open that the user should settle.

        That is so if the chosen target has gone, or if steps are edited while the user is being asked. `after` is the
        edited experiment, and `revised` is that with its consequences.
        """
        lost = after.task.target is not None and revised.task.target is None
        unanswered = self.likely_targets and before is self.drafted and before.task.steps != after.task.steps
        return close_targets(revised, shaped_table(revised, self.files, self.job_cache)) if lost or unanswered else ()

    def _may_wait(self, before: Experiment, after: Experiment) -> bool:
        """Whether an edit that cannot be run may be one of several steps towards data that can."""
        if is_readable(before, self.files, self.job_cache) and not is_readable(after, self.files, self.job_cache):
            return False
        return self.draft is not None or outline(before) != outline(after)

    def _step(self, name: str, state: State, comparison: Comparison | None = None) -> None:
        """Goes to a state as one step of the history.

        A step with no name, such as opening the test, changes nothing that could be undone.
        """
        if name and state != self.state:
            self.history = self.history.leaving(self.state, name)
        self._go(state, comparison or self.comparison, name)

    def _travel(self, state: State, history: History) -> None:
        """Goes to a state that Undo or Redo leads to, and starts its fits."""
        self.refusal, self.notices, name = "", (), describe(self.state.experiment, state.experiment)
        comparison = self.runner(state.experiment, self.files, self.job_cache)
        self.history = history
        self._go(state, comparison, name)
        if self.missing and self.missing.digest in self.files:
            self.apply(lambda experiment: experiment)

    def _go(self, state: State, comparison: Comparison, change: str) -> None:
        """Shows a state, logs the runs of the board that is left, and tells `on_step`. `change` names the edit."""
        left, its_change, unseen = self.comparison, self._change, self.missing is not None
        _held = self.board  # it keeps the surfaces alive until their thumbnails are drawn
        if state.draft:
            self.record.learn(state.drafted)
        if comparison is left:
            self._show(state, left, its_change)
        else:
            new_fits = _fits_of(comparison) - _fits_of(left)
            self._show(state, self.record.follow(left, comparison), change if new_fits and change else its_change)
            if not unseen and self.record.has_shown(left):
                self.run_log.collect(left, its_change)
        self._drop_unused_files()
        if self.on_step:
            self.on_step(self)

    def _show(self, state: State, comparison: Comparison, change: str) -> None:
        """Makes a state and its comparison the present ones, and builds their board."""
        pinned, focus = start_pins(state, self.files, self.job_cache), state.focus.on(comparison)
        board = board_of(comparison, pinned, focus)
        self.state: State = replace(state, experiment=comparison.experiment)
        self.comparison: Comparison = comparison
        self.focus: Focus = focus  # as much of the state's as applies to the board
        self._change: str = change  # the edit that started the board's fits
        self._pinned: list[Pinned] = pinned
        self._trial = None
        self.board: Board = with_run_table(board, self.runs)

    def _bytes(self, files: Mapping[str, File], digests: set[str]) -> int:
        return sum(
            len(file.data) for digest, file in files.items() if digest in digests and digest not in self._first_files
        )

    def _drop_unused_files(self) -> None:
        if self.files.keys() - (used := self.state.digests | self._first_files.keys()):
            used |= self.history.digests
            self.files = {digest: file for digest, file in self.files.items() if digest in used}


def _fits_of(comparison: Comparison) -> set[object]:
    """What tells one board's runs from another's: each fit, with the class that it is judged for."""
    return {(model.fit.key, comparison.positive_index, comparison.two_class) for model in comparison.models}
