"""The user's own data stays, with its set-up, until they remove it."""

from functools import partial

import pytest

from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin, File
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.edits import leaving_out
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.holding import Holding
from boundarylab.core.workspace import datasets, inbox, new_rows, workspace
from boundarylab.core.workspace.workspace import Workspace


def test_an_upload_comes_back_with_its_set_up_and_offers_its_models(uploaded):
    uploaded.apply(lambda e: leaving_out(["age"], e).deciding(miss=4, threshold=0.3))
    left = uploaded.experiment
    datasets.choose(uploaded, Builtin("iris"))
    uploaded.apply(lambda e: e.setting(1, {"n_neighbors": 2}).deciding(miss=9))
    datasets.come_back(uploaded, datasets.own_datasets(uploaded)["customers.csv (your data)"])
    assert uploaded.experiment == left.setting(1, {"n_neighbors": 2})
    uploaded.apply(uploaded.notices[0].fix)
    assert uploaded.experiment == left and list(datasets.own_datasets(uploaded)) == ["customers.csv (your data)"]


def test_two_paintings_on_one_generator_are_both_kept(moons):
    for spot in ([0.1, 0.1], [0.9, 0.9]):
        inbox.take(moons, {"stroke": {"code": 0, "spots": [spot]}})
        datasets.choose(moons, Generated())
    listed = {title: kept.painting for title, kept in datasets.own_datasets(moons).items()}
    datasets.come_back(moons, moons.state.shelf[-1])
    assert len(listed) == 2 and {title: e.painting for title, e in datasets.own_datasets(moons).items()} == listed


def test_a_canvas_with_too_few_points_is_kept_too(moons):
    datasets.choose(moons, Canvas())
    inbox.take(moons, {"stroke": {"code": 0, "spots": [[0.5, 0.5]]}})
    datasets.choose(moons, Builtin("iris"))
    datasets.choose(moons, Canvas())
    assert moons.blank and len(moons.experiment.painting.points) == 1


def test_a_removal_can_be_undone_and_forgetting_frees_the_file(uploaded, table):
    datasets.remove(uploaded, uploaded.experiment)
    assert datasets.own_datasets(uploaded) == {} and uploaded.experiment.source.title == "Moons"
    uploaded.undo()
    assert uploaded.comparison.classes == ("no", "yes")
    uploaded.forget()
    assert (uploaded.files, uploaded.history.past, uploaded.history.future) == ({}, (), ())


def test_a_missing_file_is_known_by_its_checksum_under_any_name_and_edits_wait_for_it(uploaded, table, shared_cache):
    uploaded.apply(partial(leaving_out, ["age"]))
    other = Workspace(Experiment(), {}, shared_cache)
    datasets.start_from_link(other, uploaded.link)
    inbox.take(other, {"miss": 7})
    assert other.missing.title == "customers.csv" and other.files == {}
    datasets.choose(other, Builtin("iris"))
    datasets.choose(other, other.keep_file(File("copy.csv", table.data)))
    assert other.experiment == uploaded.experiment.deciding(miss=7)


def test_files_past_the_limit_are_refused_until_one_is_removed(uploaded, table, monkeypatch):
    monkeypatch.setattr(workspace, "MOST_FILE_BYTES", 1.5 * len(table.data))
    second = File("second.csv", table.data + b"\n")
    with pytest.raises(InputError, match="Remove one"):
        uploaded.keep_file(second)
    datasets.remove(uploaded, uploaded.experiment)
    datasets.choose(uploaded, uploaded.keep_file(second))
    assert list(uploaded.files) == [second.digest]


def test_a_snapshot_resumes_with_its_file_history_and_runs(uploaded, shared_cache):
    uploaded.apply(lambda e: e.setting(1, {"n_neighbors": 3}))
    other = Workspace(Experiment(), {}, shared_cache)
    other.resume(uploaded.snapshot())
    assert other.runs.frame().equals(uploaded.runs.frame())
    other.undo()
    assert (other.experiment.source.title, str(other.experiment.models[1].spec)) == ("customers.csv", "knn")
    assert str(uploaded.experiment.models[1].spec) == "knn:n_neighbors=3"


def test_work_is_held_for_its_time_and_within_the_memory_limit():
    now = [0]
    holding = Holding(1800, len, most_bytes=10, clock=lambda: now[0])
    for secret, work in (("a", "1234"), ("b", "1234"), ("c", "1234"), ("d", "far too large")):
        holding.keep(secret, work)
    now[0] = 1799
    assert [holding.look(secret) for secret in "abcd"] == [None, "1234", "1234", None]
    holding.keep("c", "far too large")
    assert holding.look("c") is None
    now[0] = 1801
    assert holding.expire() and holding.look("b") is None


@pytest.mark.parametrize(("name", "said"), [("breast_cancer", True), ("iris", False)])
def test_the_last_costs_are_offered_only_where_they_count(moons, name, said):
    moons.apply(lambda e: e.deciding(miss=4))
    datasets.choose(moons, Builtin(name))
    assert any(notice.fix for notice in moons.notices) == said


def test_rows_to_predict_stay_with_their_dataset_until_it_is_removed(uploaded, table):
    rows = File("next month.csv", b"age,calls,spend,plan\n40,3,50,basic\n")
    new_rows.give(uploaded, rows)
    datasets.choose(uploaded, Builtin("iris"))
    assert new_rows.given(uploaded) is None
    datasets.choose(uploaded, uploaded.keep_file(table))
    assert uploaded.files[new_rows.given(uploaded).digest].data == rows.data
    datasets.remove(uploaded, uploaded.experiment)
    uploaded.start_here()
    uploaded.apply(lambda e: e.deciding(miss=2))
    assert rows.digest not in uploaded.files
