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
        return Destination(sent, lesson or _board_for(db, board, seat.person))


def _board_for(db: Database, board: int, person: int) -> Handout:
    """The board, or the model that a student who comes back to its challenge had last handed in."""
    query = "SELECT link FROM submissions WHERE challenge = ? AND person = ? AND error IS NULL ORDER BY id DESC"
    given, last = handout(db, board), db.execute(f"{query} LIMIT 1", [board, person]).fetchone()
    return Handout(stored.from_link(last["link"]), given.files) if last else given


def arrive(store: Store, browser: str, number: int) -> None:
    """Notes that this student's page shows the destination with this number, unless the class has been sent on."""
    with store.as_student(browser) as (db, seat):
        if db.execute("SELECT sent FROM classes WHERE code = ?", [seat.code]).fetchone()[0] == number:
            db.execute("UPDATE people SET followed = ? WHERE id = ?", [number, seat.person])
