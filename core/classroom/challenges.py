"""Opening and closing a challenge."""

from collections.abc import Collection
from dataclasses import dataclass

from ..comparison.comparison import Comparison
from ..data.sources import File, Files, Upload
from ..errors import InputError, unknown
from ..evaluation.metrics import METRICS
from . import sending
from .hidden import hide
from .limits import MOST_CHALLENGES, MOST_SUBMISSIONS
from .overlap import holds_hidden
from .store import Database, Store

# Precision or recall alone is won by flagging next to nothing, or everything.
TITLES = {name: metric.title for name, metric in METRICS.items() if name not in ("precision", "recall", "ece")}


@dataclass(frozen=True)
class Challenge:
    """A contest in a class, judged by one metric on hidden rows. A student may hand in `most` models."""

    number: int
    title: str
    metric: str
    most: int
    closed: bool
    public_rows: int
    private_rows: int


def challenges_of(db: Database, code: str) -> list[Challenge]:
    """The challenges of the class with this code, the oldest first."""
    query = "SELECT id, title, metric, most, closed, public_rows, private_rows FROM challenges WHERE code = ?"
    return [Challenge(*row) for row in db.execute(f"{query} ORDER BY id", [code])]


def latest(store: Store, browser: str) -> Challenge | None:
    """The latest challenge of this browser's class; None if it has had none."""
    with store.as_member(browser) as (db, seat):
        return next(reversed(challenges_of(db, seat.code)), None)


def board_of(store: Store, browser: str) -> sending.Handout:
    """The experiment and data that the latest challenge starts from."""
    with store.as_member(browser) as (db, seat):
        return sending.handout(db, last_of(db, seat.code).number)


def last_of(db: Database, code: str) -> Challenge:
    """The latest challenge of the class with this code. Raises InputError if it has had none."""
    if not (found := challenges_of(db, code)):
        raise InputError("This class has no challenge.")
    return found[-1]


def begin(
    store: Store, browser: str, board: Comparison, files: Files, metric: str, most: int, shared: Collection[File] = ()
) -> None:
    """Opens a challenge on the teacher's board, and sends the class to it.

    `most` is how many submissions a student has, and `shared` has the files that any visitor can open.
    """
    if metric not in TITLES:
        raise unknown("metric", metric, TITLES)
    if not 1 <= most <= MOST_SUBMISSIONS:
        raise InputError(f"A challenge allows 1 to {MOST_SUBMISSIONS} submissions for each student.")
    with store.as_teacher(browser) as (db, code):
        _check_room(db, code)
        known = sending.given_away(db, code) | {file.digest for file in shared}
        held = [*shared, *sending.files_given(db, code)]
    handout, hidden = hide(board, files, known, board.job_cache)
    held += handout.files.values() if board.experiment.split.test_file else ()
    if hidden.origin and holds_hidden(hidden.file, held):
        raise InputError(
            "Many of the rows to hide are also in a table that the students get or have had. Use rows that are new."
        )
    file, experiment = sending.packed(handout.experiment, handout.files), board.experiment
    given = [*handout.files, *([experiment.source.digest] if isinstance(experiment.source, Upload) else [])]
    with store.leading(browser) as (db, code):
        _check_room(db, code)
        values = [sending.send(db, code, file, given), code, experiment.source.title, metric, most, hidden.origin]
        db.execute(
            "INSERT INTO challenges (id, code, title, metric, most, origin, public_rows, private_rows, hidden) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
            [*values, hidden.public_rows, hidden.private_rows, hidden.file.data],
        )


def _check_room(db: Database, code: str) -> None:
    """Raises InputError if the class has an open challenge, or has had as many as it may."""
    if not all(each.closed for each in challenges_of(db, code)):
        raise InputError("A challenge is open. Close it first.")
    if len(challenges_of(db, code)) >= MOST_CHALLENGES:
        raise InputError(f"A class can have {MOST_CHALLENGES} challenges at most. Start another class.")


def close(store: Store, browser: str) -> None:
    """Closes the class's challenge. What was handed in before is still scored."""
    with store.leading(browser) as (db, code):
        db.execute("UPDATE challenges SET closed = 1 WHERE code = ?", [code])
