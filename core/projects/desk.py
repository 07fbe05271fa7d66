"""What is kept for a user beside their projects: the seal's record of every table, and the draft of a lesson.

The record is here as well as in each project, so that deleting a project does not seal its table's test again.
"""

import contextlib
import json
import threading
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from ..workspace.ledger import Ledger
from .database import Newer, Unusable, creating, erase, transaction
from .folder import DESK, Folder

_SCHEMA = """
CREATE TABLE record (text TEXT);
CREATE TABLE lesson (field TEXT PRIMARY KEY, value TEXT);
INSERT INTO record VALUES ('');
"""
_MOST_FIELDS, _LONGEST_VALUE = 30, 40_000
_creation = threading.Lock()


@dataclass(frozen=True)
class Desk:
    """The seal's record, as `Ledger.to_text` writes it, and the fields of a lesson's draft."""

    record: str = ""
    lesson: Mapping[str, Any] = field(default_factory=dict)


def read_desk(folder: Folder) -> Desk:
    """What is kept for this user; nothing if the file is missing or cannot be read."""
    with contextlib.suppress(InputError, ValueError, TypeError), transaction(folder.path / DESK) as db:
        lesson = {name: json.loads(value) for name, value in db.execute("SELECT field, value FROM lesson")}
        return Desk(str(db.execute("SELECT text FROM record").fetchone()[0]), lesson)
    return Desk()


def add_to_desk(folder: Folder, news: Desk) -> None:
    """Adds to the record and sets these fields, which leaves in place what other tabs have written."""
    values = [(name, text) for name, value in news.lesson.items() if len(text := json.dumps(value)) <= _LONGEST_VALUE]
    folder.check_room_for_desk(len(news.record) + sum(len(text) for _, text in values))
    with _creation:
        try:
            with transaction(folder.path / DESK) as db:
                db.execute("SELECT text FROM record")
        except Newer:
            raise
        except Unusable:  # it is missing or damaged; the browser and the projects have copies of the record
            erase(folder.path / DESK)
            with creating(folder.path / DESK, _SCHEMA):
                pass
    with transaction(folder.path / DESK, writing=True) as db:
        if news.record:
            ledger = Ledger()
            for (text,) in (*db.execute("SELECT text FROM record"), (news.record,)):
                ledger.add_text(str(text))
            db.execute("UPDATE record SET text = ?", [ledger.to_text()])
        db.executemany("INSERT OR REPLACE INTO lesson VALUES (?, ?)", values)
        db.execute(
            "DELETE FROM lesson WHERE rowid NOT IN (SELECT rowid FROM lesson ORDER BY -rowid LIMIT ?)", [_MOST_FIELDS]
        )
