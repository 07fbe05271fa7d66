"""Keeps one tab's workspace and its user's projects in step: it saves each edit, and opens and deletes projects."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from ..data.sources import File, Upload, source_name
from ..errors import InputError
from ..experiment.settings import Experiment
from ..experiment.uses import table_identity
from ..runs.log import MOST_RUNS
from ..workspace import datasets
from ..workspace.history import MOST_STEPS, History, State
from ..workspace.inbox import Inbox
from ..workspace.shelf import is_own
from ..workspace.workspace import Notice, Workspace
from .desk import Desk, read_desk
from .folder import Folder, Label, new_id
from .packing import unpack
from .parts import Project, is_on, with_project, without
from .saving import Saver, Tie


class Keeper:
    """One tab's link to the disk. It is handed the workspace with each call, so that it keeps none alive.

    An edit waits only for the save of the edit before it, so a kill loses one edit at most.
    """

    def __init__(self, folder: Folder, inbox: Inbox | None = None) -> None:
        self.folder, self.saver, self.inbox = folder, Saver(folder), inbox or Inbox()
        self.lesson: dict[str, Any] = {}  # the draft's fields, as this tab last read or saved them
        self._record = ""  # likewise, the seal's record
        self._last: State | None = None  # None until the user has taken a step
        self._ahead: State | None = None  # where Redo would lead from there
        self._looked: object = None  # what the board had finished when it was last saved

    def attach(self, work: Workspace, afresh: bool = False) -> None:
        """Saves the workspace's steps from now on. Unless `afresh`, it reads the seal's record and a lesson's draft."""
        work.on_step, folder = self._stepped, self.folder
        if not folder.among:  # on a shared server a folder is one browser's, whose tabs share their ledger already
            work.record.read_stored = lambda: read_desk(folder).record
        self.lesson = {} if afresh else dict(self._learn_record(work).lesson)

    @contextlib.contextmanager
    def paused(self, work: Workspace) -> Iterator[None]:
        """Around steps that are not the user's, such as rebuilding a tab from its address."""
        listener, work.on_step = work.on_step, None
        try:
            yield
        finally:
            work.on_step = listener

    def ties(self) -> dict[str, Tie]:
        """The project of each table that the tab has worked on, once any write under way has ended."""
        self.saver.wait()
        return dict(self.saver.ties)

    def take_over(self, work: Workspace, saver: Saver) -> None:
        """Goes on with another session's projects. If another tab has moved the present one on, it is opened anew."""
        with work.lock:
            self.saver.wait()
            if saver.folder == self.folder:
                self.saver, self._last = saver, work.state if saver.ties else None
            if self._has_more_on_disk(source := source_name(work.drafted.source)):
                with contextlib.suppress(InputError):
                    self.open(work, self.saver.ties[source].id)

    def keep_lesson(self, work: Workspace, fields: Mapping[str, Any]) -> None:
        """Saves those fields of a lesson's draft that this tab has changed."""
        with work.lock:
            if changed := {name: value for name, value in fields.items() if self.lesson.get(name) != value}:
                self.saver.wait()
                self.lesson |= changed
                self.saver.add_to_desk(Desk(lesson=changed))
                self.saver.start()

    def keep_up(self, work: Workspace) -> None:
        """Saves what comes without a step, such as finished runs and the seal's record, and retries a failed save."""
        with work.lock:
            self.saver.wait()
            if (source := source_name(work.drafted.source)) in self.saver.ties and not self._lacks_file(work):
                waiting = any(part.waiting for part in work.board.parts.values())
                looked = (work.state, waiting, work.record.has_shown(work.comparison), work.record.ledger.to_text())
                if looked != self._looked:
                    self._looked = looked
                    work.log_runs()
                    self.saver.add(self._project(work, source, work.state, work.history), stepped=False)
            self._note_record(work)
            self.saver.start()

    def open(self, work: Workspace, project: str) -> dict[str, int]:
        """Puts a project on the board, and gives the edits that it had heard. Raises InputError if it cannot."""
        with work.lock:
            self.keep_up(work)
            label, found = unpack(self.folder, project)
            self.saver.wait()
            if self.saver.is_behind(found.source):
                raise InputError(f"'{label.name}' would replace work on its table that is not on the disk yet.")
            self._learn_record(work)
            work.record.ledger.add_text(found.record)
            snapshot = with_project(work, found, label.name)
            for file in found.files.values():
                work.keep_file(file)
            try:
                work.resume(snapshot)
            except InputError as error:
                work.refuse(error)
                raise
            self.saver.untie(found.source)
            self.saver.ties[found.source] = Tie(label.id, label.name, label.revision)
            self._last = work.state
            self.saver.add(self._project(work, found.source, work.state, work.history), stepped=False)
            self.saver.start()
            return found.heard

    def go_to(self, work: Workspace, project: str) -> None:
        """Goes to a project: as the tab left it, if the tab still holds all of it, or else as it is on the disk."""
        with work.lock:
            source = next((source for source, tie in self.ties().items() if tie.id == project), "")
            held = next((each for each in (work.drafted, *work.state.shelf) if is_on(each, source)), None)
            crowded = len(work.history.past) >= MOST_STEPS or len(work.run_log.entries()) >= MOST_RUNS
            whole = held is work.drafted or not crowded or self.saver.is_behind(source)
            if held and whole and not self._has_more_on_disk(source):
                datasets.come_back(work, held)
            else:
                self.open(work, project)

    def reopen(self, work: Workspace, upload: Upload) -> bool:
        """Opens the latest project on a file that the user has given again. False if there is none to open."""
        label = self._latest_on(upload.digest)
        if label is None or any(is_on(each, upload.digest) for each in (work.drafted, *work.state.shelf)):
            return False
        with contextlib.suppress(InputError):  # the file is then new data, and the project stays as it is
            self.open(work, label.id)
            work.notices = (Notice(f"This file is in your project '{label.name}', which is as you left it."),)
            return True
        return False

    def supply(self, work: Workspace) -> bool:
        """Finds the file that a link needs among the projects, and says whether one of those was opened.

        A link to a project as it stands opens that project. Any other link is new work, which replaces none.
        """
        files: dict[str, File] = {}
        for label in self.folder.labels():
            if work.missing and label.source == source_name(work.drafted.source):
                with contextlib.suppress(InputError):
                    found = unpack(self.folder, label.id)[1]
                    if _set_up(found.state.drafted) == _set_up(work.drafted):
                        self.open(work, label.id)
                        return True
                    files = found.files | files
        with contextlib.suppress(InputError), self.paused(work):
            while work.missing and (file := files.pop(work.missing.digest, None)):
                datasets.supply(work, file)
                work.start_here()
        return False

    def rename(self, work: Workspace, project: str, name: str) -> None:
        """Gives a project another name. Raises InputError if the name will not do, or cannot be written."""
        with work.lock:
            ties, name = self.ties(), self.folder.rename(project, name)
            self.saver.ties = {at: replace(tie, name=name) if tie.id == project else tie for at, tie in ties.items()}

    def delete(self, work: Workspace, project: str) -> None:
        """Removes a project from the disk and from the tab, with no Undo. The seal's record of its table stays."""
        with work.lock:
            self._note_record(work)
            source = next((source for source, tie in self.ties().items() if tie.id == project), None)
            self.folder.delete(project)
            if source is not None:
                self.saver.untie(source)
                work.resume(without(work, source))
                self._last, self._looked = work.state, None
            self.saver.start(at_once=True)

    def _stepped(self, work: Workspace) -> None:
        """Saves the work after a step, and starts a project for a table that has none yet."""
        self.saver.wait()
        state, last, ties = work.state, self._last, self.saver.ties
        source, self._last, self._looked = source_name(state.drafted.source), state, None
        if last is None or not is_on(last.drafted, source):
            self._learn_record(work)
            if last and source in ties and self._starts_anew(work, source, last):
                self.saver.untie(source)
        self._ahead = work.history.future[-1].state if work.history.future else None
        if source not in ties and self._is_work(work, source):
            ties[source] = Tie(new_id(), state.drafted.source.title)
        if source in ties and not self._lacks_file(work):
            self.saver.add(self._project(work, source, state, work.history), stepped=True)
        if last and (last.marked != state.marked or not is_on(last.drafted, source)):
            for other in ties.keys() - {source}:
                self._add_shelved(work, other, last)
        self._note_record(work)
        self.saver.start()

    def _starts_anew(self, work: Workspace, source: str, last: State) -> bool:
        """Whether the tab has come to a table afresh, after Undo took its earlier work on that table out of the tab."""
        held = any(is_on(each, source) for each in (last.experiment, *last.shelf))
        redone = self._ahead is not None and _set_up(self._ahead.drafted) == _set_up(work.drafted)
        return not (held or redone or work.history.future or self.saver.is_behind(source))

    def _add_shelved(self, work: Workspace, source: str, last: State) -> None:
        """Saves a table that has just been left, with its last runs, or one whose runs have just been marked."""
        before, now = ([m for m in s.marked if is_on(m.run.experiment, source)] for s in (last, work.state))
        past = work.history.past
        places = [at for at, step in enumerate(past) if is_on(step.state.drafted, source)]
        if not places:
            return
        state, history = past[places[-1]].state, History(past[: places[-1]])
        if (before != now or state is last) and not (state.draft and state.draft.missing):
            project = self._project(work, source, replace(state, marked=work.state.marked), history)
            self.saver.add(project, stepped=before != now)

    def _project(self, work: Workspace, source: str, state: State, history: History) -> Project:
        record = work.record.ledger.to_text(table_identity(state.drafted))
        runs, files, heard = work.run_log.entries(), dict(work.files), dict(self.inbox.heard)
        return Project(source, state, history, runs=runs, files=files, record=record, heard=heard)

    def _is_work(self, work: Workspace, source: str) -> bool:
        """Whether there is anything to keep. Looking at data that the app offers is no work, until it is edited."""
        edited = any(is_on(step.state.drafted, source) for step in work.history.past[-1:])
        return not self._lacks_file(work) and (edited or (is_own(work.drafted) and not work.was_given(source)))

    def _lacks_file(self, work: Workspace) -> bool:
        return isinstance(source := work.drafted.source, Upload) and source.digest not in work.files

    def _latest_on(self, source: str) -> Label | None:
        return next((label for label in self.folder.labels() if label.source == source), None)

    def _has_more_on_disk(self, source: str) -> bool:
        """Whether another tab has saved a later revision of this table's project."""
        tie = self.saver.ties.get(source)
        label = self.folder.label(tie.id) if tie and not self.saver.is_behind(source) else None
        return bool(tie and label and label.revision != tie.revision)

    def _learn_record(self, work: Workspace) -> Desk:
        """Takes the seal's record from the disk into the tab's ledger, and gives the desk that held it."""
        desk = read_desk(self.folder)
        work.record.learn_text(desk.record)
        return desk

    def _note_record(self, work: Workspace) -> None:
        """Has the seal's record saved, if it has changed since this tab last did so."""
        if self._last and (text := work.record.ledger.to_text()) != self._record:
            self.saver.wait()
            self._record = text
            self.saver.add_to_desk(Desk(record=text))


def _set_up(experiment: Experiment) -> Experiment:
    """An experiment without the seal's record and the report's words, in which a link to it may differ."""
    return replace(experiment, uses=(), openings=(), write_up=experiment.write_up.without_words)
