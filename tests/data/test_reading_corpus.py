"""Real files, against the reading that their expected.json records."""

import json
import os
from pathlib import Path

import pytest

from boundarylab.core.data.reading import read
from boundarylab.core.data.target import guess_target

CORPUS = os.environ.get("BOUNDARYLAB_CORPUS")
FILES = Path(CORPUS or ".") / "files"
CASES = json.loads((FILES / "expected.json").read_text()) if CORPUS else []
NAMED = {case["name"]: case for case in CASES}

pytestmark = pytest.mark.skipif(not CORPUS, reason="BOUNDARYLAB_CORPUS is not set")


def column(table, key):
    """expected.json gives positions for files with no header, and pandas' name for a blank heading."""
    position = key if isinstance(key, int) else int(key.split()[1]) if key.startswith("Unnamed: ") else None
    return table.column(key) if position is None else table.columns[position]


@pytest.mark.parametrize("name", NAMED or [None])
def test_a_real_file_reads_as_recorded(name):
    case = NAMED[name]
    table = read((FILES / name).read_bytes(), name)
    several = isinstance(case["target"], list)
    targets = case["target"] if several else [table.columns[case["target_index"]].name]
    classes = case["classes"] if several else {targets[0]: case["classes"]}

    assert table.frame.shape == (case["rows"], case["columns"])
    assert table.header == case["header"]
    assert guess_target(table) in targets
    assert several or case["target"] in (None, targets[0])
    assert {target: table.labels(target).value_counts().to_dict() for target in targets} == classes
    assert sum(each.missing for each in table.columns) == table.frame.isna().sum().sum() == case["missing_cells"]
    assert all(table.frame[column(table, key).name].dtype == float for key in case["numbers"])
    assert all(column(table, key).kind == "number" for key in case["continuous"])
    assert [each for each in table.columns if each.kind == "id"] == [column(table, key) for key in case["identifiers"]]


@pytest.mark.parametrize("name", NAMED or [None])
def test_the_choices_in_force_give_the_same_table_again(name):
    data = (FILES / name).read_bytes()
    table = read(data, name)
    assert read(data, name, table.reading).frame.equals(table.frame)
