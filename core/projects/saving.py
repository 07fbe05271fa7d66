"""Writes one tab's work to the disk in the background, and says what the user must know about it."""

import logging
import threading
import time
from dataclasses import dataclass, replace

from ..errors import InputError
from .database import DiskFault, Unusable
from .desk import Desk, add_to_desk
from .folder import Folder, NoRoom, Overtaken, new_id
from .packing import Packer
from .parts import Project

RETRY_SECONDS = 5.0


@dataclass(frozen=True)
class Tie:
    """Says which project a table's work belongs to, and which revision of it the tab builds on."""

    id: str
    name: str
    revision: int = 0  # none has been written yet
    steps: str = ""  # a digest of the state and the history, as they were last saved


@dataclass(frozen=True)
class Trouble:
    """A message about keeping work, which stays until its cause has passed or the user has answered it."""

    text: str
    no_room: bool = False  # deleting other projects would help


@dataclass(frozen=True, eq=False)
class _Due:
    """Work on one table that has yet to be written."""

    project: Project
    stepped: bool  # false if it only has new runs, a picture or the seal's record to add


class Saver:
    """Writes the latest work on each table. What cannot be written waits, and is tried again."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self.ties: dict[str, Tie] = {}  # by the table's name
        self.fault: Trouble | None = None  # why work is not being kept
        self.news: Trouble | None = None  # what was done to keep it
        self._due: dict[str, _Due] = {}
        self._desk = Desk()  # what has yet to be added to it
        self._packers: dict[str, Packer] = {}
        self._thread: threading.Thread | None = None
        self._failed_at = -RETRY_SECONDS

    def copy(self) -> "Saver":
        """A saver for another session, which builds on the same revisions and has the same work waiting."""
        self.wait()
        other = Saver(self.folder)
        other.ties, other._due, other._desk = dict(self.ties), dict(self._due), self._desk
        other.fault, other.news = self.fault, self.news
        return other

    def is_behind(self, source: str) -> bool:
        """Whether an edit of this table is not on the disk."""
        return bool((due := self._due.get(source)) and due.stepped)

    def wait(self) -> None:
        """Returns once no write is under way. Call it before changing anything here."""
        if thread := self._thread:
            thread.join()

    def add(self, project: Project, stepped: bool) -> None:
        """Notes the latest work on a table that is tied to a project."""
        self._due[project.source] = _Due(project, stepped or self.is_behind(project.source))

    def add_to_desk(self, news: Desk) -> None:
        """Notes the latest record, or fields of a lesson's draft."""
        self._desk = Desk(news.record or self._desk.record, {**self._desk.lesson, **news.lesson})

    def untie(self, source: str) -> None:
        """Saves nothing more of a table."""
        self.wait()
        for held in (self.ties, self._due, self._packers):
            held.pop(source, None)
        self._failed_at = -RETRY_SECONDS

    def start(self, at_once: bool = False) -> None:
        """Starts writing what is due. After a fault it pauses between tries, unless told to try `at_once`."""
        if (self._due or self._desk != Desk() or self.fault) and (
            at_once or time.monotonic() - self._failed_at >= RETRY_SECONDS
        ):
            self.wait()
            thread = threading.Thread(target=self._write_all, name="saving", daemon=False)
            thread.start()
            self._thread = thread

    def _write_all(self) -> None:
        faults = [self._attempt(source) for source in (*self._due, None)]
        fault = next(filter(None, faults), None)
        if not (fault and self.fault and fault.no_room == self.fault.no_room):  # one message, whatever else fails
            self.fault = fault
        self._failed_at = time.monotonic() if fault else -RETRY_SECONDS

    def _attempt(self, source: str | None) -> Trouble | None:
        """Writes one table's project, or with None the desk, and says why if it cannot."""
        what = "Your work" if source is None else f"The latest work on '{self.ties[source].name}'"
        try:
            if source is not None:
                self._write(source, self._due[source])
                del self._due[source]
            elif self._desk != Desk():
                add_to_desk(self.folder, self._desk)
                self._desk = Desk()
        except NoRoom as error:
            return Trouble(f"{what} is not kept: {error}. Delete a project to make room, or go on in memory?", True)
        except Exception as error:
            if not isinstance(error, InputError) and not self.fault:
                logging.getLogger(__name__).exception("A project could not be saved.")
            why = f", because {error}" if isinstance(error, DiskFault) else ""
            return Trouble(
                f"Your work is not being kept on disk{why}. It goes on in memory, and is saved as soon as it can be. "
                "Until then, Save and share can download it."
            )
        return None

    def _write(self, source: str, due: _Due) -> None:
        tie = self.ties[source]
        self._packers = {source: self._packers.get(source) or Packer(source)}
        packed, steps = self._packers[source].pack(due.project)
        edited = due.stepped and steps != tie.steps
        if not (tie.revision or self.folder.label(tie.id)):  # a copy of this tab may have been first
            label = self.folder.create(tie.id, tie.name, packed)
        else:
            try:
                label = self.folder.update(tie.id, tie.revision, packed, edited)
            except (Overtaken, Unusable) as error:
                if not edited:  # looking on from an idle tab neither copies a project nor brings one back
                    self.ties[source] = replace(tie, steps=steps)
                    return
                label = self.folder.create(new_id(), tie.name, packed)
                if isinstance(error, Overtaken):
                    what = f"'{tie.name}' was changed in another tab, so this tab's work goes on as '{label.name}'."
                    self.news = Trouble(f"{what} Both are kept.")
                else:
                    self.news = Trouble(f"'{tie.name}' was deleted or damaged, so this tab's work is kept anew.")
        self.ties[source] = Tie(label.id, label.name, label.revision, steps)
