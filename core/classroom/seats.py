"""Giving a seat back to a student who has changed device.

The new device asks for the seat, and shows a number. The teacher gives the seat to the request with that number, so
that nothing on the teacher's screen is a secret, and nobody can pass for the student who stands beside them.
"""

import secrets
from dataclasses import dataclass

from ..errors import InputError
from .limits import LONGEST_NICKNAME, WrongCodes, checked_text
from .members import class_to_join, student_called
from .store import Store, digest_of, note_activity

MOST_REQUESTS = 3  # for one seat; a further one takes the place of the oldest
_NUMBERS = range(1000, 10_000)
_REQUESTS = "SELECT number, nickname FROM seat_requests JOIN people ON person = people.id"


@dataclass(frozen=True)
class Request:
    """A device's request for the seat of the student with this nickname."""

    number: int
    nickname: str


def ask_for(store: Store, browser: str, code: str, nickname: str, wrong: WrongCodes, address: str = "") -> None:
    """Asks a class's teacher to give this browser a student's seat. Until they do, it is in no class."""
    nickname = checked_text(nickname, "A nickname", LONGEST_NICKNAME)
    with class_to_join(store, browser, code, wrong, address) as (db, code):
        if (person := student_called(db, code, nickname)) is None:
            raise InputError(f"Nobody in this class is called '{nickname}'. Check the nickname, or join with it.")
        newest = "SELECT rowid FROM seat_requests WHERE person = ?1 ORDER BY rowid DESC LIMIT ?2"
        db.execute(
            f"DELETE FROM seat_requests WHERE person = ?1 AND rowid NOT IN ({newest})", [person, MOST_REQUESTS - 1]
        )
        taken = {row["number"] for row in db.execute(f"{_REQUESTS} WHERE code = ?", [code])}
        number = secrets.choice([each for each in _NUMBERS if each not in taken])
        db.execute("INSERT INTO seat_requests VALUES (?, ?, ?)", [digest_of(browser), person, number])
        note_activity(db, code)


def own_request(store: Store, browser: str) -> Request | None:
    """This browser's request for a seat, while it waits for the teacher; otherwise None."""
    if not store.exists:
        return None
    with store.transaction() as db:
        row = db.execute(f"{_REQUESTS} WHERE seat_requests.browser = ?", [digest_of(browser)]).fetchone()
    return Request(*row) if row else None


def withdraw(store: Store, browser: str) -> None:
    """Takes back this browser's request for a seat."""
    with store.transaction() as db:
        query = "DELETE FROM seat_requests WHERE browser = ? RETURNING (SELECT code FROM people WHERE id = person)"
        for (code,) in db.execute(query, [digest_of(browser)]).fetchall():
            note_activity(db, code)


def requests(store: Store, browser: str) -> list[Request]:
    """The requests that wait in the teacher's class, the oldest first."""
    with store.as_teacher(browser) as (db, code):
        return [Request(*row) for row in db.execute(f"{_REQUESTS} WHERE code = ? ORDER BY seat_requests.rowid", [code])]


def give(store: Store, browser: str, number: int) -> None:
    """Moves a seat, with its guesses and submissions, to the device that shows this number. The old one loses it."""
    with store.leading(browser) as (db, code):
        query = "SELECT seat_requests.browser, person FROM seat_requests JOIN people ON person = people.id"
        if (row := db.execute(f"{query} WHERE code = ? AND number = ?", [code, number]).fetchone()) is None:
            raise InputError("That device no longer asks for the seat.")
        device, person = row
        # The device may have left this class under another nickname. That seat stays, and belongs to no device.
        db.execute("UPDATE people SET browser = ? WHERE code = ? AND browser = ?", [secrets.token_hex(), code, device])
        db.execute("UPDATE people SET browser = ?, present = 1, followed = 0 WHERE id = ?", [device, person])
        db.execute("DELETE FROM seat_requests WHERE person = ?", [person])


def refuse(store: Store, browser: str, number: int) -> None:
    """Turns down the request with this number."""
    with store.as_teacher(browser) as (db, code):
        query = "DELETE FROM seat_requests WHERE number = ? AND person IN (SELECT id FROM people WHERE code = ?)"
        db.execute(query, [number, code])
        note_activity(db, code)
