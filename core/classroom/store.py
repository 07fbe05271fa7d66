"""The one SQLite file that holds every class, and who may do what in it."""

import hashlib
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from ..errors import InputError
from .formats import bring_up_to_date

FILE_NAME = "classes.sqlite"
KEPT_DAYS = 30  # after the teacher last acted
EXPIRY_PAUSE = 60  # seconds between two looks for classes that are older

Database = sqlite3.Connection


@dataclass(frozen=True)
class Seat:
    """One browser's place in a class."""

    code: str
    person: int
    nickname: str | None  # a teacher has none
    due: bool  # the class has been sent somewhere, and this student has yet to follow

    @property
    def teaches(self) -> bool:
        """Whether this is a teacher's seat."""
        return self.nickname is None


def digest_of(browser: str) -> str:
    """The hash that is stored in place of a browser's secret."""
    return hashlib.sha256(browser.encode()).hexdigest()


def seat_in(db: Database, browser: str) -> Seat | None:
    """This browser's place in a class, within a transaction; None if it is in none."""
    query = "SELECT code, id, nickname, nickname IS NOT NULL AND followed < sent FROM people JOIN classes USING (code)"
    row = db.execute(f"{query} WHERE browser = ? AND present", [digest_of(browser)]).fetchone()
    return Seat(row[0], row[1], row[2], bool(row[3])) if row else None


def announce(db: Database, code: str) -> None:
    """Notes a change for which every page of the class must be drawn again at once."""
    db.execute("UPDATE classes SET stage = stage + 1 WHERE code = ?", [code])


def note_activity(db: Database, code: str) -> None:
    """Notes a student's action, which the teacher's page may show after a little while."""
    db.execute("UPDATE classes SET activity = activity + 1 WHERE code = ?", [code])


class Store:
    """The database of classes. Each `with` is one transaction, and a browser is known by the secret in its cookie."""

    def __init__(self, folder: Path) -> None:
        self.path = folder.expanduser() / FILE_NAME
        self._lock = threading.RLock()
        self._db: Database | None = None
        self._expired_at = 0.0

    @property
    def exists(self) -> bool:
        """Whether there is a database yet. Its file is made when the first class starts."""
        return self._db is not None or self.path.exists()

    @contextmanager
    def transaction(self) -> Iterator[Database]:
        """One transaction, with no check of who asks. Raises InputError if the file cannot be used."""
        with self._lock:
            try:
                self._db = self._db or self._open()
                self._expire_when_due(self._db)
                with self._db as db:
                    yield db
            except (sqlite3.DatabaseError, OSError) as error:
                advice = "The host can name another folder with --classes."
                raise InputError(f"The file of classes cannot be used: {error}. {advice}") from error

    @contextmanager
    def as_member(self, browser: str) -> Iterator[tuple[Database, Seat]]:
        """A transaction, with the browser's seat. Raises InputError unless it is in a class."""
        with self.transaction() as db:
            if (seat := seat_in(db, browser)) is None:
                raise InputError("You are not in a class. It may have ended.")
            yield db, seat

    @contextmanager
    def as_student(self, browser: str) -> Iterator[tuple[Database, Seat]]:
        """A transaction, with the browser's seat. Raises InputError unless it is a student's."""
        with self.as_member(browser) as (db, seat):
            if seat.teaches:
                raise InputError("Only students can do that. To rehearse, join from a private window.")
            yield db, seat

    @contextmanager
    def as_teacher(self, browser: str) -> Iterator[tuple[Database, str]]:
        """A transaction, with the class's code. Raises InputError unless the browser is its teacher's."""
        with self.as_member(browser) as (db, seat):
            if not seat.teaches:
                raise InputError("Only the teacher can do that.")
            yield db, seat.code

    @contextmanager
    def leading(self, browser: str) -> Iterator[tuple[Database, str]]:
        """A teacher's transaction for a change that everyone is to see. It also keeps the class from expiring."""
        with self.as_teacher(browser) as (db, code):
            yield db, code
            announce(db, code)
            db.execute("UPDATE classes SET touched = ? WHERE code = ?", [time.time(), code])

    def expire(self) -> None:
        """Deletes the classes that are too old, as any use of the file does."""
        if self.exists:
            with self.transaction():
                pass

    def _open(self) -> Database:
        self.path.parent.mkdir(parents=True, exist_ok=True)
        if not self.path.exists():
            self.path.touch(mode=0o600)
        db = sqlite3.connect(self.path, check_same_thread=False)
        try:
            db.row_factory = sqlite3.Row
            db.execute("PRAGMA secure_delete = ON")
            bring_up_to_date(db)  # before foreign keys are enforced, so that it may rebuild a table
            db.execute("PRAGMA foreign_keys = ON")
        except BaseException:
            db.close()
            raise
        return db

    def _expire_when_due(self, db: Database) -> None:
        if abs(time.time() - self._expired_at) >= EXPIRY_PAUSE:
            self._expired_at = time.time()
            with db:
                db.execute("DELETE FROM classes WHERE touched < ?", [time.time() - KEPT_DAYS * 86_400])
