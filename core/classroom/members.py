"""Starting, joining, leaving and ending a class."""

import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import InputError
from .limits import LONGEST_NICKNAME, MOST_CLASSES, MOST_STUDENTS, WrongCodes, checked_text
from .store import Database, Seat, Store, digest_of, note_activity, seat_in

LETTERS, CODE_LENGTH = "ACDEFHJKMNPQRTUVWXY3479", 6  # none that looks like another
_NO_SUCH_CODE = f"No class has that code. It has {CODE_LENGTH} letters or digits: ask your teacher."


class NicknameTakenError(InputError):
    """The nickname is that of a seat in the class, which may be the same student's on another device."""


def seat(store: Store, browser: str) -> Seat | None:
    """This browser's place in a class; None if it is in none."""
    if not (browser and store.exists):
        return None
    with store.transaction() as db:
        return seat_in(db, browser)


def start(store: Store, browser: str) -> str:
    """Starts a class with this browser as its teacher, and gives the class's code."""
    with store.transaction() as db:
        _make_free(db, browser)
        taken = {row["code"] for row in db.execute("SELECT code FROM classes")}
        if len(taken) >= MOST_CLASSES:
            raise InputError(f"This server already has {MOST_CLASSES} classes, which is the most. One must end first.")
        while (code := "".join(secrets.choice(LETTERS) for _ in range(CODE_LENGTH))) in taken:
            continue
        values = [code, secrets.token_urlsafe(24), time.time()]
        db.execute("INSERT INTO classes (code, secret, touched) VALUES (?, ?, ?)", values)
        db.execute("INSERT INTO people (code, browser) VALUES (?, ?)", [code, digest_of(browser)])
    return code


def teachers_secret(store: Store, browser: str) -> str:
    """The secret for the teacher's link, by which another browser can take the class over."""
    with store.as_teacher(browser) as (db, code):
        return str(db.execute("SELECT secret FROM classes WHERE code = ?", [code]).fetchone()[0])


def take_over(store: Store, browser: str, secret: str) -> None:
    """Makes this browser a teacher of the class whose link holds the secret."""
    with store.transaction() as db:
        if (row := db.execute("SELECT code FROM classes WHERE secret = ?", [secret]).fetchone()) is None:
            raise InputError("No class has this teacher's link. It may have ended.")
        if (place := seat_in(db, browser)) and place.teaches and place.code == row["code"]:
            return
        _make_free(db, browser)
        db.execute("INSERT OR REPLACE INTO people (code, browser) VALUES (?, ?)", [row["code"], digest_of(browser)])


@contextmanager
def class_to_join(
    store: Store, browser: str, typed: str, wrong: WrongCodes, address: str
) -> Iterator[tuple[Database, str]]:
    """A transaction, with the code that was typed. Raises InputError if it is wrong, or the browser is in a class."""
    code = "".join(filter(str.isalnum, typed)).upper()
    if not store.exists:
        raise InputError(_NO_SUCH_CODE)
    with store.transaction() as db:
        wrong.check(browser, address)
        _make_free(db, browser)
        if not db.execute("SELECT 1 FROM classes WHERE code = ?", [code]).fetchone():
            wrong.count(browser, address)
            raise InputError(_NO_SUCH_CODE)
        yield db, code


def student_called(db: Database, code: str, nickname: str) -> int | None:
    """The student of a class who has this nickname, in capitals or not, even if they have left; otherwise None."""
    rows = db.execute("SELECT id, nickname FROM people WHERE code = ? AND nickname IS NOT NULL", [code]).fetchall()
    return next((row["id"] for row in rows if row["nickname"].casefold() == nickname.casefold()), None)


def join(store: Store, browser: str, code: str, nickname: str, wrong: WrongCodes, address: str = "") -> None:
    """Seats this browser in a class as a student. One who had left gets their guesses and submissions back."""
    nickname = checked_text(nickname, "A nickname", LONGEST_NICKNAME)
    with class_to_join(store, browser, code, wrong, address) as (db, code):
        query = "SELECT id FROM people WHERE code = ? AND browser != ? AND nickname IS NOT NULL"
        others = [row["id"] for row in db.execute(query, [code, digest_of(browser)])]
        if student_called(db, code, nickname) in others:
            raise NicknameTakenError(
                f"Someone in this class is called '{nickname}' already. If that is not you, choose another nickname."
            )
        if len(others) >= MOST_STUDENTS:
            raise InputError(f"This class is full, with {MOST_STUDENTS} students.")
        db.execute(
            "INSERT INTO people (code, browser, nickname) VALUES (?, ?, ?) "
            "ON CONFLICT DO UPDATE SET nickname = excluded.nickname, present = 1, followed = 0",
            [code, digest_of(browser), nickname],
        )
        note_activity(db, code)


def leave(store: Store, browser: str) -> None:
    """Takes this student out of the class. Their guesses and submissions are kept."""
    with store.as_student(browser) as (db, place):
        db.execute("UPDATE people SET present = 0 WHERE id = ?", [place.person])
        note_activity(db, place.code)


def students(store: Store, browser: str) -> list[str]:
    """The nicknames of the students who are in the teacher's class, in the order in which they first joined."""
    with store.as_teacher(browser) as (db, code):
        query = "SELECT nickname FROM people WHERE code = ? AND present AND nickname IS NOT NULL ORDER BY id"
        return [row["nickname"] for row in db.execute(query, [code])]


def end(store: Store, browser: str) -> None:
    """Deletes the teacher's class, and all that it holds."""
    with store.as_teacher(browser) as (db, code):
        db.execute("DELETE FROM classes WHERE code = ?", [code])


def _make_free(db: Database, browser: str) -> None:
    """Drops any request of this browser's for a seat. Raises InputError if it cannot enter a class."""
    if not browser:
        raise InputError("A class knows you again by a cookie, and this browser sent none. Allow cookies, and reload.")
    if place := seat_in(db, browser):
        way = "End it first, or use a private window." if place.teaches else "Leave it first."
        raise InputError(f"This browser is in the class {place.code} already. {way}")
    db.execute("DELETE FROM seat_requests WHERE browser = ?", [digest_of(browser)])
