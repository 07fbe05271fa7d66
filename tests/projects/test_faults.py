"""No fault of the disk, of a file or of another tab loses work in silence."""

import os
import sqlite3
import stat
import sys
from contextlib import closing, contextmanager
from dataclasses import replace

import pytest

from boundarylab.core.errors import InputError
from boundarylab.core.projects import saving
from boundarylab.core.projects.database import transaction
from boundarylab.core.projects.folder import Folder
from tests.projects.conftest import OTHER

on_posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX rights and limits")


def misses(new_tab, folder):
    return {x.name: new_tab().open(x.name).work.experiment.decision.miss for x in folder.labels()}


@contextmanager
def no_file_can_be_written():
    import resource

    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


def test_the_second_of_two_tabs_to_edit_goes_on_in_a_copy_and_is_told(new_tab, folder):
    one, two = new_tab().upload().miss(2), new_tab().open("customers.csv")
    one.miss(3)
    two.do(two.keeper.keep_up)
    assert misses(new_tab, folder) == {"customers.csv": 3} and not (one.saver.news or two.saver.news)
    two.miss(4).miss(5)
    one.miss(6)
    assert misses(new_tab, folder) == {"customers.csv": 6, "customers.csv (2)": 5}
    assert "another tab" in two.saver.news.text and one.saver.news is None


def test_a_tab_that_comes_back_takes_up_what_another_has_done_since(new_tab, folder):
    away, back = new_tab().upload().miss(2), new_tab()
    new_tab().open("customers.csv").miss(3)
    back.work.resume(away.work.snapshot())
    back.keeper.take_over(back.work, away.saver.copy())
    back.saver = back.keeper.saver
    assert back.miss(4).steps == ["miss 1 → 2", "miss 2 → 3", "miss 3 → 4"]
    assert misses(new_tab, folder) == {"customers.csv": 4}


def test_a_project_deleted_elsewhere_comes_back_only_if_its_open_tab_edits_it(new_tab, folder):
    tab = new_tab().upload()
    folder.clear()
    tab.do(tab.keeper.keep_up)
    assert list(folder.path.iterdir()) == []
    assert "deleted" in tab.miss(2).saver.news.text and misses(new_tab, folder) == {"customers.csv": 2}


@on_posix
def test_a_full_disk_gives_one_message_and_saving_resumes_by_itself(new_tab, folder, monkeypatch):
    monkeypatch.setattr(saving, "RETRY_SECONDS", 0.0)
    tab = new_tab().upload().miss(2)
    with no_file_can_be_written():
        message = tab.miss(3).saver.fault
        tab.upload(OTHER).miss(4)
    assert tab.saver.fault is message and "goes on in memory" in message.text and str(folder.path) not in message.text
    assert misses(new_tab, folder) == {"customers.csv": 2}
    tab.do(tab.keeper.keep_up)
    assert tab.saver.fault is None and misses(new_tab, folder) == {"customers.csv": 3, "others.csv": 4}
    assert sorted(path.suffix for path in folder.path.iterdir()) == [".project", ".project", ".sqlite"]


def test_a_folder_that_cannot_be_made_stops_no_work(new_tab, tmp_path):
    (tmp_path / "file").touch()
    tab = new_tab(Folder(tmp_path / "file" / "projects", 10**8)).upload().miss(2)
    assert tab.work.experiment.decision.miss == 2 and "not being kept" in tab.saver.fault.text


def test_at_the_limit_it_asks_and_drops_nothing_and_saves_once_there_is_room(new_tab, folder):
    new_tab().upload().miss(2)
    tab = new_tab(replace(folder, limit=folder.used() + 15_000)).upload(OTHER).miss(3)
    assert tab.saver.fault.no_room and misses(new_tab, folder) == {"customers.csv": 2}
    tab.do(tab.keeper.delete, tab.id_of("customers.csv"))
    assert tab.saver.fault is None and misses(new_tab, folder) == {"others.csv": 3}


def change(path, statement):
    with closing(sqlite3.connect(path)) as db, db:
        db.execute(statement)


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "damaged"),
        (lambda path: path.write_bytes(b""), "damaged"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "damaged"),
        (lambda path: path.write_bytes(path.read_bytes().replace(b"basic", b"BASIC", 1)), "damaged"),
        (lambda path: change(path, "UPDATE label SET contents = '[1]'"), "damaged"),
        (lambda path: change(path, "UPDATE label SET picture = 'x) } * {color: red'"), "damaged"),
        (lambda path: change(path, "DELETE FROM items WHERE name NOT LIKE '%/%'"), "damaged"),
        (lambda path: change(path, "PRAGMA user_version = 2"), "newer"),
    ],
)
def test_a_damaged_or_later_project_is_refused_left_as_it_is_and_harms_no_other(new_tab, folder, spoil, said):
    project = new_tab().upload(OTHER).miss(3).upload().id_of("customers.csv")
    spoil(path := folder.file_of(project))
    spoilt, tab = path.read_bytes(), new_tab().open("others.csv")
    with pytest.raises(InputError, match=said):
        tab.keeper.open(tab.work, project)
    assert tab.work.experiment.decision.miss == 3 and len(folder.labels()) == 2
    assert tab.upload().miss(5).saver.fault is None and path.read_bytes() == spoilt


def test_nothing_is_written_to_a_project_that_a_later_version_has_taken_over(new_tab, folder):
    project = (tab := new_tab().upload()).id_of("customers.csv")
    change(path := folder.file_of(project), "PRAGMA user_version = 2")
    before = path.read_bytes()
    with pytest.raises(InputError, match="newer"):
        folder.rename(project, "Mine")
    assert tab.miss(2).saver.news and path.read_bytes() == before


@on_posix
def test_only_the_owner_can_read_the_folders_files_and_journals(new_tab, folder):
    project = new_tab().upload().id_of("customers.csv")
    with transaction(folder.file_of(project), writing=True) as db:
        db.execute("UPDATE label SET name = 'other'")
        rights = {path.suffix: stat.S_IMODE(path.stat().st_mode) for path in folder.path.iterdir()}
    assert rights == {".project": 0o600, ".project-journal": 0o600, ".sqlite": 0o600}
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder.path, folder.path.parent)] == [0o700] * 2


def test_a_visitor_reaches_neither_the_hosts_projects_nor_another_visitors(new_tab, folder):
    ana, ben = (Folder.of_visitor(folder.path, folder.limit, name * 16) for name in ("ana", "ben"))
    hosts, anas = (new_tab(where).upload().id_of("customers.csv") for where in (folder, ana))
    tab = new_tab(ben).upload(OTHER)
    for project in (hosts, anas, f"../../{hosts}", f"../{ana.path.name}/{anas}"):
        for reach in (tab.keeper.open, lambda _, project: ben.rename(project, "Mine")):
            with pytest.raises(InputError):
                reach(tab.work, project)
    ben.delete(anas)
    ben.clear()
    assert [[label.id for label in each.labels()] for each in (folder, ana, ben)] == [[hosts], [anas], []]
    assert not any(b"anaana" in bytes(p) + (p.read_bytes() if p.is_file() else b"") for p in folder.path.rglob("*"))


def test_new_cookies_win_no_more_space(new_tab, folder):
    limit, faults = 10**6, []
    for number in range(30):
        faults.append(new_tab(Folder.of_visitor(folder.path, limit, str(number))).upload().saver.fault)
    assert faults[0] is None and faults[-1].no_room
    assert sum(path.stat().st_size for path in folder.path.rglob("*") if path.is_file()) < 1.05 * limit
