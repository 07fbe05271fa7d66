"""What is done in one tab is there in the next, table by table."""

import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pytest

from boundarylab.core.analyses.deciding import sealed
from boundarylab.core.data.painting import Painting
from boundarylab.core.data.sources import Builtin, File
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.write_up import WriteUp
from boundarylab.core.workspace import datasets, focusing, marking, new_rows
from boundarylab.core.workspace.reporting import report_maker
from boundarylab.core.workspace.workspace import Workspace
from tests.projects.conftest import OTHER, START, TABLE
from tests.workspace.conftest import customers

NEXT = File("next.csv", customers(7).drop(columns="churn").to_csv(index=False).encode())


def names(folder):
    return [label.name for label in folder.labels()]


def everything(folder):
    return b"".join(path.read_bytes() for path in folder.path.iterdir())


def worked(tab):
    """A bit of everything that a project holds, with one step to redo."""
    tab.upload().do(marking.pin, 1).do(Workspace.apply, lambda e: e.setting(1, {"n_neighbors": 3}))
    first = next(row.run.key for row in tab.work.runs.rows() if row.run.title == "k-NN" and not row.on_board)
    tab.do(marking.mark, first, name="<b>first</b>").do(marking.mark, first, starred=True)
    tab.do(new_rows.give, NEXT).do(focusing.select_cell, 0, 1, 1)
    tab.do(Workspace.apply, lambda e: replace(e, write_up=WriteUp("Churn", "Ask the ward"))).miss(4)
    tab.do(Workspace.apply, lambda _: sealed.opened(tab.work.comparison))
    return tab.miss(9).do(Workspace.undo).do(tab.keeper.keep_up)


def test_a_new_tab_finds_all_of_a_tables_work(new_tab):
    before = worked(new_tab())
    after = new_tab().open("customers.csv")
    assert after.work.state == before.work.state and after.steps == before.steps[1:]
    assert {digest: file.data for digest, file in after.work.files.items()} == {f.digest: f.data for f in (TABLE, NEXT)}
    for tab in (before, after):  # earlier runs are judged anew under other costs, which takes their scores
        tab.do(Workspace.redo)
    then, now = (tab.work.runs.frame().query("comparable").reset_index(drop=True) for tab in (before, after))
    assert now.equals(then) and len(now) == 3 and now.cost.notna().all()
    assert after.work.experiment.decision.miss == 9


def test_a_project_of_format_1_opens_whole(new_tab, folder):
    folder.path.mkdir(parents=True)
    with closing(sqlite3.connect(folder.file_of("0123456789abcdef"))) as db:
        db.executescript(Path(__file__).with_name("format_1.sql").read_text(encoding="utf-8"))
    tab = new_tab().open("customers.csv")
    work, experiment = tab.work, tab.work.experiment
    assert sorted(file.name for file in work.files.values()) == ["customers.csv", "next.csv"]
    assert (experiment.decision.miss, experiment.write_up.notes, len(experiment.openings)) == (4, "Ask the ward", 1)
    assert str(experiment.entry(1).spec) == "knn:n_neighbors=3" and [pin.title for pin in work.state.pins] == ["k-NN"]
    assert [(each.name, each.starred) for each in work.state.marked] == [("<b>first</b>", True)]
    assert new_rows.given(work).title == "next.csv" and work.state.focus.selection.inside.any()
    assert (len(tab.steps), tab.steps[0], work.history.future[0].name) == (8, "pin k-NN", "miss 4 → 9")
    assert [each.scores is not None for each in work.run_log.entries()][:3] == [True] * 3


def test_looking_makes_no_project_and_an_edit_does(new_tab, folder):
    tab = new_tab()
    tab.do(tab.keeper.keep_up)
    assert not folder.path.exists()
    tab.do(datasets.choose, Builtin("iris")).do(datasets.choose, START.source).do(tab.keeper.keep_up)
    assert names(folder) == []
    assert names(tab.miss(3).keeper.folder) == ["Moons"]


def test_each_table_is_a_project_that_holds_nothing_of_another(new_tab, folder):
    tab = new_tab().upload().miss(2).upload(OTHER).miss(3).do(marking.pin, 0)
    tab.do(tab.keeper.go_to, tab.id_of("customers.csv")).miss(5)
    assert names(folder) == ["customers.csv", "others.csv"]
    assert b"years" not in folder.file_of(tab.id_of("customers.csv")).read_bytes()
    later = new_tab().open("customers.csv")
    assert later.steps == ["miss 1 → 2", "miss 2 → 5"] and later.work.state.pins == ()
    later.open("others.csv")
    assert later.steps == ["miss 1 → 2", "miss 2 → 5", "open others.csv", "miss 1 → 3", "pin LDA"]
    for _ in range(3):
        later.do(Workspace.undo)
    assert (later.work.experiment.source.title, later.work.experiment.decision.miss) == ("customers.csv", 5)
    assert later.saver.news is None and len(names(folder)) == 2


def test_a_dataset_that_is_chosen_afresh_after_undo_does_not_replace_its_project(new_tab, folder):
    new_tab().do(datasets.start_from_link, stored.to_link(replace(START.on(Builtin("iris")), seed=7))).do(
        Workspace.apply, lambda e: replace(e, seed=8)
    )
    tab = new_tab().upload().open("Iris")
    for way in (Workspace.undo, Workspace.undo, Workspace.redo, Workspace.undo):
        tab.do(way)
    tab.do(datasets.choose, Builtin("iris")).do(Workspace.apply, lambda e: replace(e, seed=1))
    assert [new_tab().open(name).work.experiment.seed for name in names(folder)[:2]] == [1, 7]


def test_an_old_address_that_names_another_file_leaves_no_trace_beside_a_reopened_project(new_tab):
    link = (first := new_tab().upload(OTHER)).work.link
    first.upload().miss(2)
    tab = new_tab().do(datasets.start_from_link, link).open("customers.csv")
    assert tab.steps == ["miss 1 → 2"] and list(datasets.own_datasets(tab.work)) == ["customers.csv (your data)"]


def test_a_star_on_another_tables_run_is_kept_with_that_table(new_tab):
    tab = new_tab().upload().upload(OTHER)
    run = next(row.run for row in tab.work.runs.rows() if row.run.experiment.source.title == "customers.csv")
    tab.do(marking.mark, run.key, starred=True)
    assert [each.run.key for each in new_tab().open("customers.csv").work.state.marked] == [run.key]


def test_a_table_that_cannot_be_run_yet_is_kept_as_a_draft(new_tab):
    fault = new_tab().upload(OTHER).upload(File("one.csv", b"a,b\n1,x\n2,x\n3,x\n")).work.fault
    work = new_tab().open("one.csv").work
    assert work.drafted.source.title == "one.csv" and work.fault == fault != ""
    assert work.experiment.source == START.source


def test_the_same_file_or_its_link_leads_to_its_project_and_another_link_replaces_nothing(new_tab, folder):
    old_link = (first := new_tab().upload().miss(2)).work.link
    link = first.miss(6).work.link
    again = new_tab()
    assert again.keeper.reopen(again.work, again.work.keep_file(File("renamed.csv", TABLE.data)))
    assert again.steps == ["miss 1 → 2", "miss 2 → 6"]
    for given, steps in ((link, again.steps), (old_link, [])):
        tab = new_tab()
        with tab.keeper.paused(tab.work):
            datasets.start_from_link(tab.work, given)
        tab.do(tab.keeper.supply)
        assert (tab.steps, tab.work.missing) == (steps, None)
        assert tab.work.experiment.decision == stored.from_link(given).decision
    assert names(folder) == ["customers.csv"]


def test_deleting_removes_the_bytes_and_every_way_back_but_not_the_seals_record(new_tab, folder):
    tab = worked(new_tab().upload(OTHER).miss(2))
    tab.do(tab.keeper.rename, tab.id_of("customers.csv"), "  Churn\n2027 ")
    tab.do(tab.keeper.delete, tab.id_of("Churn 2027")).do(tab.keeper.keep_up)
    assert names(folder) == ["others.csv"] and TABLE.data[100:140] not in everything(folder)
    assert list(tab.work.files) == [OTHER.digest] and tab.work.history.future == ()
    assert "customers" not in str(tab.work.runs.frame().scored_on.tolist())
    work = new_tab().upload().work
    assert len(work.experiment.openings) == 1


def test_a_file_that_no_step_needs_any_more_leaves_the_disk(new_tab, folder):
    rows = File("next.csv", b"age,calls,spend,plan,refund\n41.5,2,30,a plan of its own,0\n")
    tab = new_tab().upload().do(new_rows.give, rows)
    assert rows.data in everything(folder)
    tab.do(Workspace.undo).miss(2)
    assert b"a plan of its own" not in everything(folder)


def test_a_lessons_draft_is_kept_and_two_tabs_keep_each_others_fields(new_tab):
    one, two = new_tab(), new_tab()
    one.do(one.keeper.keep_lesson, {"draft-title": "Two moons"})
    two.do(two.keeper.keep_lesson, {"draft-show": ["board"]})
    assert new_tab().keeper.lesson == {"draft-title": "Two moons", "draft-show": ["board"]}


def test_a_stroke_adds_its_own_points_to_the_file_and_not_the_whole_painting(new_tab, folder):
    tab, sizes = new_tab(), []
    tab.work.apply(lambda e: replace(e, models=()))
    label = tab.work.comparison.problem.dataset.classes[0]
    points = tuple((turn / 997, turn / 991, label, turn) for turn in range(1000))
    for count in range(900, 1000, 10):
        tab.do(Workspace.apply, lambda e, count=count: replace(e, painting=Painting(points[:count])))
        sizes.append(folder.labels()[0].size)
    assert (sizes[-1] - sizes[0]) / 9 < len(str(points[:900])) / 5
    assert new_tab().open("Moons").work.experiment.painting == Painting(points[:990])


@pytest.mark.parametrize("name", ["", " ", "x" * 81, "others.csv"])
def test_a_name_that_is_empty_too_long_or_taken_is_refused(new_tab, folder, name):
    tab = new_tab().upload(OTHER).upload()
    with pytest.raises(ValueError, match="name"):
        folder.rename(tab.id_of("customers.csv"), name)
    assert names(folder) == ["customers.csv", "others.csv"]


@pytest.mark.slow
def test_an_opening_in_another_browser_ends_the_clean_result_on_a_page_and_in_its_report(new_tab):
    def open_test(tab):
        return tab.do(Workspace.apply, lambda _: sealed.opened(tab.work.comparison))

    desktop = open_test(new_tab().upload())
    phone, tablet = (new_tab().open("customers.csv").work for _ in range(2))
    report = report_maker(tablet)  # its button is on the screen already
    assert sealed.seal_of(phone.comparison, phone.files, phone.job_cache).clean
    open_test(desktop.miss(9))
    phone.attend(results=True)
    assert "opened 2 times" in sealed.seal_of(phone.comparison, phone.files, phone.job_cache).account
    assert b"opened 2 times" in (made := report()) and b"figures are clean" not in made
