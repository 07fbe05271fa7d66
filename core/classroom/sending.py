"""Sending a class to a lesson or a board."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from weakref import WeakValueDictionary

from ..data.sources import File, Files
from ..errors import InputError
from ..experiment import stored
from ..experiment.settings import Experiment
from ..experiment.write_up import WriteUp
from ..lessons.lesson import Lesson
from . import polls
from .limits import MOST_BOARD_BYTES, MOST_TABLES
from .overlap import holds_hidden
from .store import Database, Store


@dataclass(frozen=True, eq=False)
class Handout:
    """An experiment that a class is given, with the files that it needs."""

    experiment: Experiment
    files: dict[str, File]


_in_use: WeakValueDictionary[tuple[str, int], Handout] = WeakValueDictionary()


def handout(db: Database, board: int) -> Handout:
    """The board with this number. While anyone holds it, the whole class shares that one copy of its files."""
    key = db.execute("SELECT code FROM boards WHERE id = ?", [board]).fetchone()["code"], board
    if (found := _in_use.get(key)) is None:
        file = db.execute("SELECT file FROM boards WHERE id = ?", [board]).fetchone()["file"]
        found = _in_use[key] = Handout(*stored.from_file(file))
    return found


def given_away(db: Database, code: str) -> set[str]:
    """The digests of the files of which the students have had rows."""
    return {
        digest for row in db.execute("SELECT digests FROM boards WHERE code = ?", [code]) for digest in row[0].split()
    }


def files_given(db: Database, code: str) -> list[File]:
    """The files that the class with this code has been sent with boards and challenges."""
    query = "SELECT id FROM boards WHERE code = ? AND digests != ''"
    return [file for row in db.execute(query, [code]).fetchall() for file in handout(db, row["id"]).files.values()]


def to_lesson(store: Store, browser: str, lesson: Lesson) -> None:
    """Sends the class to a lesson, and puts the lesson's question to it."""
    check_secrecy(store, browser, list(lesson.files.values()), "lesson")
    with store.leading(browser) as (db, code):
        lead_to(db, code, lesson)


def lead_to(db: Database, code: str, lesson: Lesson) -> None:
    """Makes a lesson the place that the class is sent to, and its question the current one."""
    head = lesson.head
    polls.put(db, code, text=head.question, choices=head.choices, lesson=lesson.name, answer=head.answer)
    db.execute("UPDATE classes SET sent = sent + 1, lesson = ? WHERE code = ?", [lesson.name, code])


def to_board(store: Store, browser: str, experiment: Experiment, files: Files) -> None:
    """Sends the class to the teacher's experiment. The students get its data too."""
    file, digests = packed(experiment, files), [upload.digest for upload in experiment.uploads]
    check_secrecy(store, browser, [data for digest in digests if isinstance(data := files[digest], File)], "board")
    with store.leading(browser) as (db, code):
        send(db, code, file, digests)


def check_secrecy(store: Store, browser: str, files: list[File], what: str) -> None:
    """Raises InputError if these files, of a lesson or a board, hold the hidden rows of an open challenge."""
    with store.as_teacher(browser) as (db, code):
        row = db.execute("SELECT origin, hidden FROM challenges WHERE code = ? AND NOT closed", [code]).fetchone()
    if not (row and files):
        return
    if row["origin"] in [file.digest for file in files] or holds_hidden(File("hidden.parquet", row["hidden"]), files):
        raise InputError(
            f"This {what} holds the challenge's hidden rows, so it was not sent. Close the challenge first."
        )


def packed(experiment: Experiment, files: Files) -> bytes:
    """The experiment file that a class is sent, without the write-up. Raises InputError if its data is too large."""
    uploaded = (files[upload.digest] for upload in experiment.uploads)
    if sum(len(file.data) for file in uploaded if isinstance(file, File)) > MOST_BOARD_BYTES:
        raise InputError(f"A class can be given {MOST_BOARD_BYTES // 10**6} MB of data at most. Use a smaller file.")
    return stored.to_file(replace(experiment, write_up=WriteUp()), files)


def send(db: Database, code: str, file: bytes, digests: Iterable[str]) -> int:
    """Stores an experiment file as the board that the class is sent to, and gives the board's number."""
    board = give(db, code, file, digests)
    db.execute("UPDATE classes SET sent = sent + 1, lesson = NULL WHERE code = ?", [code])
    polls.put_away_if_revealed(db, code)
    return board


def give(db: Database, code: str, file: bytes, digests: Iterable[str]) -> int:
    """Stores an experiment file as the class's latest board, notes whose rows it gives away, and gives its number."""
    given = " ".join(digests)
    older = "code = ? AND digests IN ('', ?) AND id NOT IN (SELECT id FROM challenges)"
    db.execute(f"DELETE FROM boards WHERE {older}", [code, given])
    if given and db.execute("SELECT count(*) FROM boards WHERE code = ?", [code]).fetchone()[0] >= MOST_TABLES:
        raise InputError(f"A class can be given {MOST_TABLES} tables and challenges at most. Start another class.")
    query = "INSERT INTO boards (code, digests, file) VALUES (?, ?, ?) RETURNING id"
    return int(db.execute(query, [code, given, file]).fetchone()["id"])


def file_for(store: Store, browser: str, digest: str) -> File | None:
    """The file with this digest, if the class was given it. A student's board asks for it after a restart."""
    with store.as_member(browser) as (db, seat):
        query = "SELECT id FROM boards WHERE code = ? AND instr(digests, ?)"
        found = (handout(db, row["id"]).files.get(digest) for row in db.execute(query, [seat.code, digest]).fetchall())
        return next(filter(None, found), None)
