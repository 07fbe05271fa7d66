"""Files of classes from other versions. The release of format 1 wrote `format_1.sql`, and gave the figures here."""

import asyncio
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from boundarylab.core.classroom import challenges, formats, members, polls, roster, standings
from boundarylab.core.classroom.store import FILE_NAME, Store
from boundarylab.core.classroom.submissions import Grader
from boundarylab.core.comparison.running import prepared
from boundarylab.core.errors import InputError
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.pages.ui.web import lifespan

WITH_CHALLENGE = Path(__file__).with_name("format_1.sql")
WITH_GUESSES = Path(__file__).parents[1] / "export" / "released" / "bec8588" / "classes.sql"
PUBLIC = [[1, "First", 0.12, 2], [2, "Third", 0.195, 1], [3, "Second", 0.335, 1]]
PRIVATE = [("First", "Cost 0.130", True), ("Third", "Cost 0.160", False), ("Second", "Cost 0.315", False)]
DAY = 86_400


def restored(folder, dump=WITH_CHALLENGE):
    with closing(sqlite3.connect(folder / FILE_NAME)) as db, db:
        db.executescript(dump.read_text())
        db.execute("UPDATE classes SET touched = ?", [time.time()])
    return Store(folder)


def read(store, query):
    with closing(sqlite3.connect(store.path)) as db:
        return db.execute(query).fetchall()


def everything(store):
    with closing(sqlite3.connect(store.path)) as db:
        return [*db.iterdump(), *db.execute("PRAGMA user_version")]


def test_a_released_class_opens_with_its_seats_guesses_board_scores_and_wall(tmp_path):
    store = restored(tmp_path)
    assert [(s.nickname, s.present, s.guessed, s.handed_in) for s in roster.roster(store, "teacher").students] == [
        ("First", True, False, True),
        ("Second", True, True, True),
        ("Third", False, False, True),
    ]
    assert polls.current(store, "teacher").tally == {"Yes": 0, "No": 1}
    assert polls.every_guess(store, "teacher")["guess"].tolist() == ["50", "1", "No"]
    board = challenges.board_of(store, "second").experiment
    assert (board.source.rows, board.decision.miss, [e.title for e in board.models]) == (200, 4, ["Logistic", "k-NN"])
    assert standings.own(store, "first").used == 2
    with pytest.raises(InputError, match="very model and threshold already"):
        Grader(store, JobCache()).hand_in("first", prepared(board, {}, JobCache()), 0)
    assert standings.leaderboard(store, "second").values.tolist() == PUBLIC
    challenges.close(store, "teacher")
    assert [(tile.nickname, tile.score, bool(tile.picture)) for tile in standings.wall(store, "first")] == PRIVATE
    assert standings.board_of(store, "first", 3).experiment.decision.threshold == 0.4


@pytest.mark.parametrize("dump", [WITH_GUESSES, WITH_CHALLENGE], ids=["guesses", "challenge"])
def test_a_migrated_file_keeps_every_value_and_has_the_schema_of_a_new_one(tmp_path, store, code, dump):
    old = restored(tmp_path, dump)
    tables = [name for (name,) in read(old, "SELECT name FROM sqlite_master WHERE type = 'table'")]
    columns = {table: ", ".join(row[1] for row in read(old, f"PRAGMA table_info({table})")) for table in tables}
    queries = [f"SELECT {names} FROM {table} ORDER BY 1, 2" for table, names in columns.items()]
    before = [read(old, query) for query in queries]
    assert members.seat(old, "teacher").teaches
    assert [read(old, query) for query in queries] == before
    for query in ("SELECT type, name, sql FROM sqlite_master ORDER BY name", "PRAGMA user_version"):
        assert read(old, query) == read(store, query)
    assert read(old, "PRAGMA user_version") == [(2,)] and read(old, "PRAGMA foreign_key_check") == []


KILLED = """
import os, sqlite3, sys
from boundarylab.core.classroom.formats import bring_up_to_date
db = sqlite3.connect(sys.argv[1])
db.execute("PRAGMA cache_size = 0")
db.set_trace_callback(lambda statement: statement == "COMMIT" and os._exit(9))
bring_up_to_date(db)
"""


@pytest.mark.slow
def test_a_kill_at_the_last_moment_of_a_migration_loses_nothing(tmp_path):
    store = restored(tmp_path)
    before = everything(store)
    assert subprocess.run([sys.executable, "-c", KILLED, store.path], check=False).returncode == 9
    assert everything(store) == before
    assert members.students(store, "teacher") == ["First", "Second"]


def test_a_migration_that_fails_part_of_the_way_is_undone(tmp_path):
    store = restored(tmp_path)
    read(store, "CREATE TABLE seat_requests (other)")
    before = everything(store)
    with pytest.raises(InputError, match="cannot be used"):
        members.seat(store, "teacher")
    assert everything(store) == before


def test_a_file_from_a_later_version_is_refused_and_left_as_it_was(tmp_path):
    store = restored(tmp_path)
    read(store, f"PRAGMA user_version = {formats.VERSION + 1}")
    before = store.path.read_bytes(), store.path.stat().st_mtime_ns
    for step in (members.seat, members.start):
        with pytest.raises(InputError, match="later version of Boundary Lab"):
            step(store, "teacher")
    assert (store.path.read_bytes(), store.path.stat().st_mtime_ns) == before
    assert list(tmp_path.iterdir()) == [store.path]


def test_a_file_that_the_earlier_release_has_stamped_as_its_own_still_opens(store, code):
    read(store, "PRAGMA user_version = 1")
    assert members.students(Store(store.path.parent), "teacher") == ["Ana", "Bo"]


def test_a_running_server_drops_a_class_30_days_after_its_teacher_last_acted(store, code, monkeypatch):
    began = time.time()
    monkeypatch.setattr(time, "time", lambda: began + 15 * DAY)
    polls.ask(store, "teacher", "Still here?", ["Yes", "No"])
    monkeypatch.setattr(time, "time", lambda: began + 44 * DAY)
    assert members.seat(store, "ana").code == code
    monkeypatch.setattr(time, "time", lambda: began + 46 * DAY)
    assert members.seat(store, "ana") is None and b"Still here?" not in store.path.read_bytes()


def test_an_old_class_goes_from_a_server_that_nobody_visits(store, code, monkeypatch):
    later = time.time() + 45 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    monkeypatch.setattr(lifespan, "class_store", lambda: store)

    async def serve():
        sweeping = asyncio.create_task(lifespan.expire_classes(pause=0.01))
        while code.encode() in store.path.read_bytes():
            await asyncio.sleep(0.01)
        sweeping.cancel()

    with ThreadPoolExecutor(1) as thread:  # a browser test may have left a loop running in this one
        thread.submit(asyncio.run, asyncio.wait_for(serve(), 30)).result()
    assert read(store, "SELECT * FROM people") == []
