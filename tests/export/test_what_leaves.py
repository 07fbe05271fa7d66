"""Nothing leaves unannounced, and no file is half written."""

import base64
import os
import re
from pathlib import Path

import numpy as np
import pytest

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading.notes import without_cells
from boundarylab.core.export.report import to_report
from boundarylab.core.runtime.jobs import JobCache
from tests.scripts import script_of

pytestmark = pytest.mark.slow

FIT = ("compare", "data.csv", "--model", "lda")


@pytest.fixture(autouse=True)
def data(clouds, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = clouds({"a": 200, "b": 100}).round(4)
    frame.insert(0, "shop", [f"s{n % 40}" for n in range(300)])
    frame.insert(0, "visit", np.arange(300) // 3)
    frame.to_csv("data.csv", index=False)


def test_a_report_counts_skipped_lines_and_quotes_no_cell(compared):
    Path("data.csv").write_text(Path("data.csv").read_text() + "O'Secret,1,2,3,4,5,6,7\n")
    page = to_report(*compared(*FIT[1:]), JobCache()).decode()
    assert "Skipped 1 row" in page and "O&#x27;Secret" not in page


def test_a_note_keeps_its_columns_and_loses_its_cells():
    note = "Read 2 cells holding 'it's 9', 'b' as missing in 'age'. Set the column's kind."
    assert without_cells(note, ["age"]) == "Read 2 cells holding … as missing in 'age'. Set the column's kind."


def test_a_script_names_its_file_by_a_relative_path(command, fresh_python, tmp_path):
    Path("out").mkdir()
    command("compare", tmp_path / "data.csv", "--model", "lda", "--script", "out/x.py")
    assert str(tmp_path) not in Path("out/x.py").read_text()
    assert "LDA" in fresh_python(tmp_path / "out/x.py")


def test_a_script_of_an_experiment_reads_a_file_beside_it_and_replaces_none(command, execute, monkeypatch):
    command(*FIT, "--save", "saved.json")
    Path("out").mkdir()
    Path("out/data.csv").write_text("mine")
    done = command("compare", "--experiment", "saved.json", "--script", "out/x.py")
    (table,) = Path("out").glob("data-*.csv")
    assert table.name in done.err and table.read_bytes() == Path("data.csv").read_bytes()
    assert Path("out/data.csv").read_text() == "mine" and len(Path("out/x.py").read_text()) < 4000
    monkeypatch.chdir("out")
    assert "LDA" in execute(Path("x.py").read_text())


@pytest.mark.parametrize("view", ["map", "lda"])
def test_a_script_follows_the_same_inner_folds(compared, execute, matrices, view):
    models = ["--model", "svm", "--model", "gaussian_nb", "--model", "logistic"]
    board, files = compared("data.csv", "--group", "visit", "--view", view, *models)
    printed = execute(script_of(board, files))
    assert matrices(printed) == [board.measures(model).confusion.tolist() for model in board.models]


@pytest.mark.parametrize(
    ("model", "holds"),
    [("knn", True), ("voting:members=lda+svm", True), ("lda:rebalance=smote", False), ("tree", False)],
)
def test_a_model_that_holds_training_rows_says_so(command, model, holds):
    assert ("holds training rows" in command(*FIT[:3], model, "--save-model", "m.skops").err) == holds


def test_a_full_disk_leaves_the_old_file_whole(command, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("board.csv").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in command(*FIT, "--leaderboard", "board.csv").err
    assert (Path("board.csv").read_text(), sorted(path.name for path in Path().iterdir())) == (
        "old",
        ["board.csv", "data.csv"],
    )


def test_a_hard_link_to_the_input_is_refused(command):
    Path("twin.csv").hardlink_to("data.csv")
    assert "already in use" in command(*FIT, "--leaderboard", "twin.csv").err


def test_a_read_only_folder_is_named(command, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: not Path(path).is_dir())  # root may write anywhere
    assert "folder is read-only" in command(*FIT, "--leaderboard", "board.csv").err


def test_a_report_without_rows_holds_no_point_and_no_rows_score(command):
    def parts(*options):
        command(*FIT, "--report", "r.html", *options)
        packed = re.search(r'id="parts">([^<]*)', Path("r.html").read_text(encoding="utf-8"))[1]
        return base64.b64decode(packed)

    assert re.search(rb'"answers":\[[\d.]', drawn := parts()) and b'"scored":{"x":[' in drawn
    command(*FIT, "--report", "r.html", "--no-rows")
    bare = Path("r.html").read_text(encoding="utf-8")
    assert "<script" not in bare and "The models side by side" in bare


def test_a_leak_that_is_in_use_is_named_beside_the_decision(study, clouds):
    frame = clouds({"a": 100, "b": 100})
    frame.insert(0, "refund", frame.iloc[:, -1].map({"a": "paid", "b": "unpaid"}))
    comparison = study(frame, "logistic", task=TargetSpec(keep=("refund",)))
    risks = to_report(comparison, {}, JobCache()).decode().split("What could make it fail")[1].split("</section>")[0]
    assert "refund&#x27; may give the answer away. New cases will not have" in risks
