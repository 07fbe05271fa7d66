"""The lessons that a teacher has made for one class. Students see one only once it has been sent."""

import hashlib
import json
from dataclasses import asdict, dataclass
from weakref import WeakValueDictionary

from ..data.sources import Files
from ..errors import InputError
from ..experiment import stored
from ..experiment.settings import Experiment
from ..lessons.authoring import Draft, lesson_of
from ..lessons.lesson import Lesson
from . import polls, sending
from .limits import LONGEST_CHOICE, LONGEST_QUESTION, LONGEST_TITLE, MOST_CHOICES, MOST_LESSONS, checked_text
from .sending import Handout
from .store import Database, Seat, Store

PREFIX = "class/"  # of these lessons' names. No file's name holds a slash, so no other lesson's does.

_boards: WeakValueDictionary[str, Handout] = WeakValueDictionary()  # by digest, so that a class reads each file once


@dataclass(frozen=True, eq=False)
class KeptLesson:
    """A class's lesson, with what it was made from. While anyone holds it, its data is not read again."""

    lesson: Lesson
    draft: Draft
    board: Handout
    sent: bool
    digest: str  # of its stored board


def titles(store: Store, browser: str) -> dict[str, str]:
    """The titles of the lessons that this member may open, by name, the oldest first."""
    with store.as_member(browser) as (db, seat):
        query = "SELECT id, title FROM lessons WHERE code = ? AND (sent OR ?) ORDER BY id"
        return {f"{PREFIX}{number}": title for number, title in db.execute(query, [seat.code, seat.teaches])}


def opened(store: Store, browser: str, name: str) -> KeptLesson:
    """The lesson of this name. Raises InputError unless this member may open it."""
    with store.as_member(browser) as (db, seat):
        return _read(db, seat, name)


def keep(store: Store, browser: str, draft: Draft, experiment: Experiment, files: Files) -> str:
    """Keeps a new lesson with the teacher's class, and gives its name."""
    values = _checked(draft, experiment, files)
    with store.leading(browser) as (db, code):
        if db.execute("SELECT count(*) FROM lessons WHERE code = ?", [code]).fetchone()[0] >= MOST_LESSONS:
            raise InputError(f"A class can keep {MOST_LESSONS} lessons at most. Delete one first.")
        _check_title(db, code, values[0], but="")
        query = "INSERT INTO lessons (title, draft, digest, file, code) VALUES (?, ?, ?, ?, ?) RETURNING id"
        return f"{PREFIX}{db.execute(query, [*values, code]).fetchone()['id']}"


def change(store: Store, browser: str, name: str, draft: Draft, experiment: Experiment, files: Files) -> None:
    """Rewrites a lesson. With another question, choices, answer or table, it is hidden until it is sent again."""
    values, old = _checked(draft, experiment, files), opened(store, browser, name)
    before, after = (
        (each.question.strip(), list(each.choices), each.answer, {upload.digest for upload in board.uploads})
        for each, board in ((old.draft, old.board.experiment), (draft, experiment))
    )
    with store.leading(browser) as (db, code):
        _check_title(db, code, values[0], but=name)
        query = "UPDATE lessons SET title = ?, draft = ?, digest = ?, file = ?, sent = sent AND ?"
        db.execute(f"{query} WHERE id = ? AND code = ?", [*values, before == after, _number(name), code])
        if before != after:
            _put_away(db, code, name)
            head = lesson_of(draft, experiment, files).head
            polls.detach_others(db, code, name, head.question, head.choices)


def delete(store: Store, browser: str, name: str) -> None:
    """Deletes a lesson. Its guesses stay, and so does any table that students were sent with it."""
    with store.leading(browser) as (db, code):
        db.execute("DELETE FROM lessons WHERE id = ? AND code = ?", [_number(name), code])
        _put_away(db, code, name)


def send(store: Store, browser: str, name: str) -> None:
    """Sends the class to one of its lessons. The lesson's data then counts as a table that the students have had."""
    kept = opened(store, browser, name)
    sending.check_secrecy(store, browser, list(kept.board.files.values()), "lesson")
    with store.leading(browser) as (db, code):
        query = "UPDATE lessons SET sent = 1 WHERE id = ? AND code = ? AND digest = ? RETURNING file"
        if (row := db.execute(query, [_number(name), code, kept.digest]).fetchone()) is None:
            raise InputError("The lesson has been changed or deleted meanwhile, so it was not sent.")
        if kept.board.files:
            sending.give(db, code, row["file"], kept.board.files)
        sending.lead_to(db, code, kept.lesson)


def _number(name: str) -> str:
    """The id in a lesson's name. It stays text, since a name can come from an address."""
    return name.removeprefix(PREFIX)


def _read(db: Database, seat: Seat, name: str) -> KeptLesson:
    query = "SELECT id, draft, digest, sent FROM lessons WHERE id = ? AND code = ? AND (sent OR ?)"
    if (row := db.execute(query, [_number(name), seat.code, seat.teaches]).fetchone()) is None:
        raise InputError("Your class has no such lesson. It may have been deleted.")
    if (board := _boards.get(row["digest"])) is None:
        file = db.execute("SELECT file FROM lessons WHERE id = ?", [row["id"]]).fetchone()["file"]
        board = _boards[row["digest"]] = Handout(*stored.from_file(file))
    draft = Draft(**json.loads(row["draft"]))
    lesson = lesson_of(draft, board.experiment, board.files, f"{PREFIX}{row['id']}")
    return KeptLesson(lesson, draft, board, sent=bool(row["sent"]), digest=row["digest"])


def _checked(draft: Draft, experiment: Experiment, files: Files) -> tuple[str, str, str, bytes]:
    """A lesson's title, fields, digest and file, to be stored. Raises InputError if it is past a class's limits."""
    lesson_of(draft, experiment, files)
    checked_text(draft.question, "A question", LONGEST_QUESTION)
    if len([checked_text(choice, "A choice", LONGEST_CHOICE) for choice in draft.choices]) > MOST_CHOICES:
        raise InputError(f"A question can have {MOST_CHOICES} choices at most.")
    title, file = checked_text(draft.title, "A title", LONGEST_TITLE), sending.packed(experiment, files)
    return title, json.dumps(asdict(draft)), hashlib.sha256(file).hexdigest(), file


def _check_title(db: Database, code: str, title: str, but: str) -> None:
    """Raises InputError if a lesson of the class, other than the one named `but`, has this title."""
    query = "SELECT 1 FROM lessons WHERE code = ? AND title = ? AND id != ?"
    if db.execute(query, [code, title, _number(but)]).fetchone():
        raise InputError(f"The class already has a lesson called '{title}'. Choose another title, or change that one.")


def _put_away(db: Database, code: str, name: str) -> None:
    """Takes the lesson's question off the class's screens, if it is there."""
    query = (
        "UPDATE classes SET question = NULL WHERE code = ? AND question IN (SELECT id FROM questions WHERE lesson = ?)"
    )
    db.execute(query, [code, name])
