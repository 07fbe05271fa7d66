"""`read_table`, and that comparing its frame is the same as comparing its file."""

import io
import json
import os
from pathlib import Path

import pytest

from boundarylab.core import InputError, compare, read_table
from boundarylab.core.cli import main, options
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.roles import make_dataset
from boundarylab.core.runtime.workers import InProcess

CORPUS = os.environ.get("BOUNDARYLAB_CORPUS")
FILES = [path for path in sorted(Path(CORPUS).glob("files/*")) if path.suffix != ".json"] if CORPUS else [None]
TEXT = b"Survey\nw;y\n1,5;01\n12,25;02\n3;01\n"


def test_a_path_bytes_and_a_file_object_give_the_same_frame(tmp_path):
    path = tmp_path / "survey.txt"
    path.write_bytes(TEXT)
    for source in (path, str(path), TEXT, io.BytesIO(TEXT)):
        frame = read_table(source)
        assert frame.to_dict("list") == {"w": [1.5, 12.25, 3], "y": [1, 2, 1]}
        assert "Skipped 1 title line (line 1): 'Survey'." in frame.attrs["notes"]


@pytest.mark.parametrize(("source", "message"), [(io.StringIO("a,b"), "'rb'"), (3, "int"), ("absent.csv", "path")])
def test_an_unusable_source_gets_an_input_error(source, message):
    with pytest.raises(InputError, match=message):
        read_table(source)


def test_overrides_outlast_the_frame():
    frame = read_table(b"zip,n,y\n10,5,NA\n20,7,EU\n10,-9,NA\n", missing="-9", kinds={"zip": "category", "n": "id"})
    table = from_frame(frame)
    assert [(column.kind, column.missing) for column in table.columns] == [("category", 0), ("id", 1), ("category", 0)]


def test_spellings_last_until_a_column_gains_other_values():
    frame = read_table(TEXT)
    assert from_frame(frame.iloc[:2]).labels("y").tolist() == ["01", "02"]
    assert from_frame(frame.assign(y=frame["y"] + 1)).labels("y").tolist() == ["2", "3", "2"]
    assert from_frame(frame.assign(w=["a", "b", "a"])).column("w").kind == "category"


def assert_same_comparison(path, capsys, monkeypatch):
    frame = read_table(path)
    ours, theirs = (
        make_dataset(table, TargetSpec()) for table in (from_frame(frame), read(path.read_bytes(), path.name))
    )
    assert (ours.target, ours.classes, ours.columns) == (theirs.target, theirs.classes, theirs.columns)
    assert ours.features.equals(theirs.features)

    # Fitting in this process saves starting workers for every file.
    monkeypatch.setattr(options, "open_workers", lambda scheduler: InProcess())
    assert main(["compare", str(path), "--model", "tree:max_depth=3", "--json"]) == 0
    printed, result = json.loads(capsys.readouterr().out), compare(frame, models=["tree:max_depth=3"]).to_dict()
    assert printed["models"][0]["error"] is None
    assert (printed["classes"], printed["positive"]) == (list(result["classes"]), result["positive"])
    assert all(printed["models"][0][key] == result["models"][0][key] for key in ("confusion", "metrics"))


def test_a_frame_compares_like_a_file_with_a_nameless_index_and_signed_labels(tmp_path, capsys, monkeypatch):
    path = tmp_path / "signed.csv"
    path.write_text(",x,y\n" + "".join(f"{row * 37 % 101},{row % 7}.5,{'+-'[row % 2]}1.0\n" for row in range(40)))
    assert_same_comparison(path, capsys, monkeypatch)
    assert list(compare(read_table(path), models=["baseline"]).to_dict()["classes"]) == ["-1.0", "+1.0"]


@pytest.mark.exhaustive
@pytest.mark.skipif(not CORPUS, reason="BOUNDARYLAB_CORPUS is not set")
@pytest.mark.parametrize("path", FILES, ids=lambda path: path and path.name)
def test_a_frame_compares_like_its_real_file(path, capsys, monkeypatch):
    assert_same_comparison(path, capsys, monkeypatch)
