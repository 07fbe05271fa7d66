"""The formats of the file of classes, and bringing an earlier one up to date."""

import sqlite3
from pathlib import Path

from ..errors import InputError

VERSION = 2  # `format_N.sql` turns the format before N into N


def bring_up_to_date(db: sqlite3.Connection) -> None:
    """Gives a new or earlier file the present format, wholly or not at all.

    Raises InputError for a later format, before anything is written.
    """
    if (found := _version_of(db)) > VERSION:
        raise InputError(
            f"The file of classes was written by a later version of Boundary Lab (format {found}, where this one "
            f"reads up to {VERSION}), so it was left as it is. The host can upgrade Boundary Lab, or name another "
            "folder with --classes."
        )
    if found == VERSION:
        return
    steps = [Path(__file__).with_name(f"format_{n}.sql").read_text("utf-8") for n in range(found + 1, VERSION + 1)]
    stamp = f"DELETE FROM format; INSERT INTO format VALUES ({VERSION}); PRAGMA user_version = {VERSION};"
    with db:
        db.executescript("\n".join(["PRAGMA auto_vacuum = FULL; BEGIN IMMEDIATE;", *steps, stamp]))


def _version_of(db: sqlite3.Connection) -> int:
    """The format of a file of classes; 0 for a new file."""
    stamps = [db.execute("PRAGMA user_version").fetchone()[0]]
    if stamps[0] <= VERSION and db.execute("SELECT 1 FROM sqlite_master WHERE name = 'format'").fetchone():
        stamps += [row[0] for row in db.execute("SELECT version FROM format")]
    return int(max(stamps))
