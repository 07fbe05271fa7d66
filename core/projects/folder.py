"""One user's projects on disk. A project is a label and a set of items, and a save writes only the new items."""

import contextlib
import hashlib
import os
import re
import secrets
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import count
from pathlib import Path

from ..errors import InputError
from .database import Database, DiskFault, Unusable, creating, damaged, erase, erase_unfinished, transaction

GIGABYTES = 5  # the usual limit on all projects together
VISITORS_SHARE = 10  # one visitor may use this fraction of the limit
LONGEST_NAME = 80
DESK = "desk.sqlite"  # what belongs to the user, and to no one project

_SCHEMA = """
CREATE TABLE label (name TEXT, source TEXT, revision INTEGER, changed REAL, picture TEXT, contents TEXT);
CREATE TABLE items (name TEXT PRIMARY KEY, body BLOB);
"""
_FILE = re.compile(r"([0-9a-f]{16})\.project")
_PICTURE = re.compile(r"(data:image/png;base64,[A-Za-z0-9+/=]+)?")
_EMPTY_BYTES = 20_000  # about the size of a project's file with nothing in it

Body = bytes | memoryview


class NoRoom(InputError):
    """A save would pass the limit on space."""


class Overtaken(Exception):
    """A project has been changed by someone else since the revision that a save builds on."""


@dataclass(frozen=True)
class Packed:
    """A project as it is written. Each item's name follows from its body, so an item never changes."""

    source: str  # the table's name, as `source_name` gives it
    picture: str
    contents: str  # JSON that names the items
    items: Mapping[str, Body]


@dataclass(frozen=True)
class Label:
    """What a list shows of a project."""

    id: str
    name: str
    source: str = ""
    revision: int = 0  # rises with each edit
    changed: float = 0.0
    picture: str = ""
    size: int = 0
    fault: str = ""  # why it cannot be opened


def new_id() -> str:
    """An id for a project that has yet to be written."""
    return secrets.token_hex(8)


@dataclass(frozen=True)
class Folder:
    """The projects of this computer's user, or of one visitor. An id means nothing outside its own folder."""

    path: Path
    limit: int  # bytes
    among: "Folder | None" = None  # for a visitor: the folder of all visitors, which has a limit too

    @classmethod
    def of_visitor(cls, root: Path, limit: int, cookie: str) -> "Folder":
        """The folder of one browser on a shared server, which is named by a digest of its cookie."""
        everyone = cls(root / "visitors", limit)
        return cls(everyone.path / hashlib.sha256(cookie.encode()).hexdigest(), limit // VISITORS_SHARE, everyone)

    def file_of(self, project: str) -> Path:
        """Where a project is kept. Raises Unusable for a text that is no project's id."""
        if not _FILE.fullmatch(name := f"{project}.project"):
            raise Unusable("There is no such project.")
        return self.path / name

    def labels(self) -> list[Label]:
        """Every project, with the one that was changed last coming first."""
        found = []
        for path in self._files():
            with contextlib.suppress(OSError):  # it has just been deleted
                seen = path.stat()
                try:
                    label = _label_at(path, seen.st_mtime_ns, seen.st_size)
                except InputError as error:
                    fault = f"This project cannot be read: {error}." if isinstance(error, DiskFault) else str(error)
                    label = Label(path.stem, f"Project {path.stem[:6]}", changed=seen.st_mtime, fault=fault)
                found.append(replace(label, size=seen.st_size))
        return sorted(found, key=lambda label: -label.changed)

    def label(self, project: str) -> Label | None:
        """A project's label as it is at this moment; None if it cannot be read."""
        with contextlib.suppress(InputError), transaction(self.file_of(project)) as db:
            return _label(db, project)
        return None

    @contextlib.contextmanager
    def reading(self, project: str) -> Iterator[tuple[Label, str, Callable[[str], bytes]]]:
        """A project's label and contents, with a function that fetches an item. No save comes between them."""
        with transaction(self.file_of(project)) as db:

            def fetch(name: str) -> bytes:
                row = db.execute("SELECT body FROM items WHERE name = ?", [name]).fetchone()
                if row is None or not isinstance(row[0], bytes):
                    raise damaged()
                return row[0]

            yield _label(db, project), db.execute("SELECT contents FROM label").fetchone()[0], fetch

    def create(self, project: str, name: str, packed: Packed) -> Label:
        """Writes a new project, under this name or a numbered one that is free."""
        erase_unfinished(self.path)
        self._check_room(_EMPTY_BYTES + sum(map(len, packed.items.values())))
        taken, name = {label.name for label in self.labels()}, _tidy(name)[:LONGEST_NAME] or "Table"
        if name in taken:
            stem = re.sub(r" \(\d+\)$", "", name)[: LONGEST_NAME - 7]
            name = next(free for number in count(2) if (free := f"{stem} ({number})") not in taken)
        with creating(self.file_of(project), _SCHEMA) as db:
            row = [name, packed.source, time.time(), packed.picture, packed.contents]
            db.execute("INSERT INTO label VALUES (?, ?, 1, ?, ?, ?)", row)
            db.executemany("INSERT INTO items VALUES (?, ?)", packed.items.items())
            return _label(db, project)

    def update(self, project: str, revision: int, packed: Packed, edited: bool) -> Label:
        """Saves over this revision, or else raises Overtaken. Only an edit makes a new revision, with a new date."""
        with transaction(self.file_of(project), writing=True) as db:
            if _label(db, project).revision != revision:
                raise Overtaken
            held = {name for (name,) in db.execute("SELECT name FROM items")}
            if added := [(name, body) for name, body in packed.items.items() if name not in held]:
                self._check_room(sum(len(body) for _, body in added))
            db.executemany("DELETE FROM items WHERE name = ?", [(name,) for name in held - packed.items.keys()])
            db.executemany("INSERT INTO items VALUES (?, ?)", added)
            db.execute("UPDATE label SET picture = ?, contents = ?", [packed.picture, packed.contents])
            if edited:
                db.execute("UPDATE label SET revision = revision + 1, changed = ?", [time.time()])
            return _label(db, project)

    def rename(self, project: str, name: str) -> str:
        """Gives a project another name, and returns it tidied. Raises InputError if it cannot."""
        if not 0 < len(name := _tidy(name)) <= LONGEST_NAME:
            raise InputError(f"A project's name needs 1 to {LONGEST_NAME} characters.")
        if any(label.name == name and label.id != project for label in self.labels()):
            raise InputError(f"Another project is called '{name}'. Choose another name.")
        with transaction(self.file_of(project), writing=True) as db:
            db.execute("UPDATE label SET name = ?", [name])
        _label_at.cache_clear()  # a file's time may be too coarse to show the change
        return name

    def delete(self, project: str) -> None:
        """Removes a project from the disk."""
        erase(self.file_of(project))

    def clear(self) -> None:
        """Removes all that is kept for this user. Other files in the folder, and visitors' projects, stay."""
        for path in (*self._files(), self.path / DESK):
            erase(path)
        erase_unfinished(self.path, even_recent=True)
        if self.among:
            with contextlib.suppress(OSError):
                self.path.rmdir()

    def used(self) -> int:
        """The bytes that this user's projects take."""
        return _bytes_in(self.path)

    def check_room_for_desk(self, more: int) -> None:
        """Raises NoRoom if a visitor's desk would pass a limit. The host's own is small, and always written."""
        if self.among:
            self._check_room(_EMPTY_BYTES + more)

    def _check_room(self, more: int) -> None:
        if (used := self.used()) + more > self.limit:
            raise NoRoom(
                f"it needs {size_text(more)} more, and your projects take {size_text(used)} "
                f"of the {size_text(self.limit)} that they may"
            )
        if self.among and sum(map(_bytes_in, self.among.path.glob("*"))) + more > self.among.limit:
            raise NoRoom("the space for projects on this server is used up")

    def _files(self) -> list[Path]:
        try:
            return [self.path / name for name in os.listdir(self.path) if _FILE.fullmatch(name)]  # noqa: PTH208
        except OSError:
            return []


def size_text(size: int) -> str:
    """A number of bytes in the unit that suits it."""
    unit, scale = ("GB", 10**9) if size >= 10**9 else ("MB", 10**6) if size >= 10**6 else ("kB", 10**3)
    return f"{max(size / scale, 1):,.1f}".removesuffix(".0") + f" {unit}"


def _tidy(name: str) -> str:
    return " ".join(name.encode(errors="ignore").decode().replace("\0", "").split())


def _bytes_in(folder: Path) -> int:
    total = 0
    with contextlib.suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.name == DESK or entry.name.endswith((".project", ".unfinished")):
                with contextlib.suppress(OSError):
                    total += entry.stat().st_size
    return total


@lru_cache(maxsize=1024)
def _label_at(path: Path, *_version: int) -> Label:
    """A project's label, cached for as long as its file's time and size, the `_version`, stay the same."""
    with transaction(path) as db:
        return _label(db, path.stem)


def _label(db: Database, project: str) -> Label:
    """Reads and checks the label in a project's file."""
    match db.execute("SELECT name, source, revision, changed, picture FROM label").fetchone():
        case (str(name), str(source), int(revision), float(changed), str(picture)):
            if _PICTURE.fullmatch(picture) and 0 <= changed < 1e11:
                return Label(project, name, source, revision, changed, picture)
    raise damaged()
