"""A student's way to where the class was sent. It is due until the student's page says that it has arrived."""

from dataclasses import dataclass

from ..experiment import stored
from .sending import Handout, handout
from .store import Database, Store


@dataclass(frozen=True)
class Destination:
    """Where a class was last sent."""

    number: int  # counts the class's sendings, from 1
    place: str | Handout  # a lesson's name, or a board


def destination(store: Store, browser: str) -> Destination | None:
    """Where this student has yet to arrive, if anywhere. Asking changes nothing."""
    with store.as_member(browser) as (db, seat):
        if not seat.due:
            return None
        sent, lesson = db.execute("SELECT sent, lesson FROM classes WHERE code = ?", [seat.code]).fetchone()
        board = db.execute("SELECT max(id) FROM boards WHERE code = ?", [seat.code]).fetchone()[0]
        return Destination(sent, lesson or _last_entry(db, board, seat.person) or handout(db, board))


def last_handed_in(store: Store, browser: str) -> Handout | None:
    """The model that this student last handed in to the latest challenge, with its data; None if there is none."""
    with store.as_student(browser) as (db, seat):
        challenge = db.execute("SELECT max(id) FROM challenges WHERE code = ?", [seat.code]).fetchone()[0]
        return _last_entry(db, challenge, seat.person)


def _last_entry(db: Database, board: int, person: int) -> Handout | None:
    """Where a student who comes back to a challenge's board takes up their work, if they have handed any in."""
    query = "SELECT link FROM submissions WHERE challenge = ? AND person = ? AND error IS NULL ORDER BY id DESC"
    last = db.execute(f"{query} LIMIT 1", [board, person]).fetchone()
    return Handout(stored.from_link(last["link"]), handout(db, board).files) if last else None


def arrive(store: Store, browser: str, number: int) -> None:
    """Notes that this student's page shows the destination with this number, unless the class has been sent on."""
    with store.as_student(browser) as (db, seat):
        if db.execute("SELECT sent FROM classes WHERE code = ?", [seat.code]).fetchone()[0] == number:
            db.execute("UPDATE people SET followed = ? WHERE id = ?", [number, seat.person])
