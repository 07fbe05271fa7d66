"""`boundarylab inspect`, and the reading overrides that it shares with the other commands."""

import json

import pytest

from boundarylab.core.cli import main


@pytest.fixture
def run(tmp_path, capsys):
    def run(content, *options, command="inspect"):
        path = tmp_path / "sample.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        status = main([command, str(path), *options])
        out, error = capsys.readouterr()
        assert (status, bool(out)) == ((2, False) if error else (0, True))
        return error or (json.loads(out) if "--json" in options else out)

    return run


SAMPLE = "Survey\nid;w;y\n1;1,5;10\n2;;9\n3;2,5;10\n4;3;10\n"


def test_json_gives_rows_columns_classes_and_notes(run):
    document = run(SAMPLE, "--json")
    assert "Skipped 1 title line (line 1): 'Survey'." in document.pop("notes")
    assert list(document["classes"]) == ["9", "10"]
    assert document == {
        "rows": 4,
        "header": True,
        "target": "y",
        "classes": {"9": 1, "10": 3},
        "columns": [
            {"name": "id", "kind": "id", "missing": 0},
            {"name": "w", "kind": "number", "missing": 1},
            {"name": "y", "kind": "number", "missing": 0},
        ],
    }


def test_the_table_for_people_gives_each_column_its_role(run):
    lines = [" ".join(line.split()) for line in run(SAMPLE).splitlines()]
    assert lines[:2] == ["4 rows and 3 columns.", "Target: y. Classes: 9 (1), 10 (3)."]
    assert lines[4:7] == ["id id 0 left out", "w number 1 feature", "y number 0 target"]


def test_a_file_with_no_classes_is_still_described(run):
    text = "a,b\n" + "".join(f"{index}.5,{index}.25\n" for index in range(150))
    assert run(text, "--json")["target"] is None
    document = run(text, "--target", "B", "--json")
    assert (document["target"], document["classes"]) == ("b", {})
    assert "limit is 100 classes" in document["notes"][-1]


@pytest.mark.parametrize(
    ("content", "options", "classes"),
    [
        ("x:y\n1:a\n2:b\n", ["--separator", ":"], ["a", "b"]),
        ("x\ty\n1\ta\n2\tb\n", ["--separator", "tab"], ["a", "b"]),
        ("1,1\n2,y\n3,a\n4,b\n", ["--header-row", "2"], ["a", "b"]),
        ("x;y\n1;1.000\n2;1000\n3;2\n", ["--decimal", "comma"], ["2", "1.000"]),
        ("x,y\n1,да\n2,нет\n".encode("cp1251"), ["--encoding", "cp1251"], ["да", "нет"]),
        ("x,y\n1,NA\n2,EU\n3,-9\n4,x\n", ["--missing=-9,x"], ["EU", "NA"]),
        ("x,y\n1,NA\n2,EU\n", ["--missing", ""], ["EU", "NA"]),
        ("x,y\n1,01\n2,1\n", ["--kind", "y=category"], ["01", "1"]),
        ("x,y\n1,01/02/2024\n2,2024-02-01\n", ["--date-order", "day-first"], ["01/02/2024"]),
        ("x,y\n1,01/02/2024\n2,2024-02-01\n", ["--date-order", "month-first"], ["01/02/2024", "2024-02-01"]),
    ],
)
def test_each_override_is_obeyed(run, content, options, classes):
    assert list(run(content, "--target", "y", "--json", *options)["classes"]) == classes


def test_compare_takes_the_same_overrides(run):
    text = "x:y\n" + "".join(f"{index}.5:{'NA' if index % 2 else 'EU'}\n" for index in range(20))
    options = ["--separator", ":", "--missing", "?", "--model", "baseline", "--json"]
    assert run(text, *options, command="compare")["classes"] == ["EU", "NA"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--target", "z"], "no column 'z'"),
        (["--kind", "w"], "COL=KIND"),
        (["--header-row", "-1"], "counted from 1"),
        (["--sheet", "Data"], "not a workbook"),
    ],
)
def test_a_bad_option_gets_one_line(run, options, message):
    (line,) = run(SAMPLE, *options).splitlines()
    assert message in line
