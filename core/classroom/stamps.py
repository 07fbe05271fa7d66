"""Stamps, by which a member's page learns that it is out of date without being drawn again."""

from dataclasses import dataclass

from .store import Database, Store, digest_of


@dataclass(frozen=True)
class Stamp:
    """The state of a class as one browser sees it. A browser that is in no class has the empty stamp."""

    stage: str = ""  # changes with what this browser must show at once
    activity: str = ""  # changes with what can wait a little
    due: int = 0  # the number of the destination at which this student has yet to arrive, or else 0


def stamp(store: Store, browser: str) -> Stamp:
    """This browser's stamp."""
    with store.transaction() as db:
        return _read(db, digest_of(browser)).get(digest_of(browser), Stamp())


class Stamps:
    """Every browser's stamp, in memory. They are read together, and only when the database has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: dict[str, Stamp] = {}
        self._version: tuple[int, int] | None = None

    def refresh(self) -> None:
        """Takes in any change to the database."""
        if not self._store.exists:
            return
        with self._store.transaction() as db:
            # The first counts this connection's changes, and the second moves with those of any other.
            version = db.total_changes, db.execute("PRAGMA data_version").fetchone()[0]
            if version != self._version:
                self._known, self._version = _read(db), version

    def of(self, digest: str) -> Stamp:
        """The stamp of the browser with this digest, as it was at the last `refresh`."""
        return self._known.get(digest, Stamp())


def _read(db: Database, only: str | None = None) -> dict[str, Stamp]:
    """The stamps of all members, or `only` of one, by their browsers' digests."""
    query = "SELECT id, browser, nickname, followed, code, sent, stage, activity FROM people JOIN classes USING (code)"
    which, values = ("AND browser = ?", [only]) if only else ("", [])
    rows = db.execute(f"{query} WHERE present {which}", values).fetchall()
    scored = {code: _scored(db, code) for code in {row["code"] for row in rows}}
    totals = {code: sum(counts.values()) for code, counts in scored.items()}
    return {
        row["browser"]: Stamp(
            stage=f"{row['code']}-{row['id']}-{row['stage']}-{scored[row['code']].get(row['id'], 0)}",
            activity=f"{row['activity'] if row['nickname'] is None else 0}-{totals[row['code']]}",
            due=row["sent"] if row["nickname"] is not None and row["followed"] < row["sent"] else 0,
        )
        for row in rows
    }


def _scored(db: Database, code: str) -> dict[int, int]:
    """How many submissions of each student in a class have a score or an error."""
    query = (
        "SELECT person, count(*) FROM submissions WHERE challenge IN (SELECT id FROM challenges WHERE code = ?) "
        "AND coalesce(public, error) IS NOT NULL GROUP BY person"
    )
    return {row[0]: row[1] for row in db.execute(query, [code])}
