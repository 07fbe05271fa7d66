"""Opens the SQLite files that work is kept in. Only their owner can read them, and each states its format."""

import contextlib
import os
import secrets
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path

from ..errors import InputError

APPLICATION, VERSION = 0x424C4142, 1  # the first spells BLAB
LONGEST_WAIT = 10.0  # seconds, for another writer
_UNFINISHED, _ABANDONED = ".unfinished", 3600  # a new file's ending, and the seconds after which nobody is writing it

Database = sqlite3.Connection


class Unusable(InputError):
    """A file that is missing, damaged or from a later version. Nothing is ever written to such a file."""


class Newer(Unusable):
    """A file that a later version wrote."""


class DiskFault(InputError):
    """The disk could not be read or written, for a reason that may pass. The message names no path."""


def damaged() -> Unusable:
    """The error for a file that does not hold what it should."""
    return Unusable("This project is damaged, so it cannot be opened. Your other projects are not affected.")


@contextlib.contextmanager
def transaction(path: Path, writing: bool = False) -> Iterator[Database]:
    """One transaction on a file that exists, once its format has been checked."""
    with _translated():
        if not path.is_file():
            raise Unusable("This project has been deleted.")
        address = f"{path.absolute().as_uri()}?mode=rw"
        with contextlib.closing(sqlite3.connect(address, LONGEST_WAIT, isolation_level=None, uri=True)) as db:
            db.execute("PRAGMA secure_delete = ON")
            db.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
            application, version = (db.execute(f"PRAGMA {n}").fetchone()[0] for n in ("application_id", "user_version"))
            if application != APPLICATION or version < 1:
                raise damaged()
            if version > VERSION:
                raise Newer(f"This project is from a newer Boundary Lab (format {version}). Upgrade to open it.")
            yield db
            db.execute("COMMIT")


@contextlib.contextmanager
def creating(path: Path, schema: str) -> Iterator[Database]:
    """The first transaction of a new file, which appears under its name only once it is whole."""
    unfinished = path.with_name(secrets.token_hex(8) + _UNFINISHED)
    with _translated():
        for folder in reversed([each for each in path.parents if not each.exists()]):
            folder.mkdir(mode=0o700, exist_ok=True)
        os.close(os.open(unfinished, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))  # its journals get the same rights
        try:
            with contextlib.closing(sqlite3.connect(unfinished, isolation_level=None)) as db:
                db.executescript(
                    "PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = MEMORY; BEGIN;"
                    f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {VERSION}; {schema}"
                )
                yield db
                db.execute("COMMIT")
            unfinished.replace(path)
        finally:
            unfinished.unlink(missing_ok=True)


def erase(path: Path) -> None:
    """Removes a file from the disk, with any journal that a kill left beside it."""
    with _translated():
        for each in (path, path.with_name(f"{path.name}-journal")):
            each.unlink(missing_ok=True)


def erase_unfinished(folder: Path, even_recent: bool = False) -> None:
    """Removes what a killed server left of the files that it was creating."""
    for path in folder.glob(f"*{_UNFINISHED}"):
        with contextlib.suppress(OSError):
            if even_recent or time.time() - path.stat().st_mtime > _ABANDONED:
                path.unlink()


@contextlib.contextmanager
def _translated() -> Iterator[None]:
    """Turns the errors of the disk and of SQLite into `DiskFault` or `Unusable`, whose messages name no path."""
    try:
        yield
    except OSError as error:
        raise DiskFault(f"the disk says '{error.strerror}'") from error
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code in (sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged() from error
        reasons = {
            sqlite3.SQLITE_FULL: "the disk is full",
            sqlite3.SQLITE_READONLY: "the folder is read-only",
            sqlite3.SQLITE_BUSY: "another program is using the file",
        }
        raise DiskFault(reasons.get(code, "the disk is full, read-only or failing")) from error
