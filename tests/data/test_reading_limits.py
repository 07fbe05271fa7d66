"""A file that is past a limit is refused while it is measured, by a message that names that limit."""

import gzip
import json
import tracemalloc

import pandas as pd
import pyreadstat
import pytest

from boundarylab.core import InputError, read_table
from boundarylab.core.data.reading import archives, limits, statistical

RECORD = b'{"a":1,"b":"x"}'
SHAPES = {
    "lines": (b"", RECORD + b"\n", b""),
    "list": (b"[", RECORD + b",", RECORD + b"]"),
    "list in an object": (b'{"about":{"n":1},"data":[', RECORD + b",", RECORD + b"]}"),
    "columns": (b'{"a":[', b"123456789,", b"1]}"),
}


@pytest.mark.parametrize(
    ("shape", "encoding"), [*((shape, "utf-8") for shape in SHAPES), ("columns", "utf-16-le"), ("list", "utf-16-be")]
)
def test_gzipped_json_with_too_many_rows_is_refused_before_it_is_unpacked(shape, encoding):
    start, row, end = (part.decode().encode(encoding) for part in SHAPES[shape])
    data = gzip.compress(start) + gzip.compress(row * 100_000) * 300 + gzip.compress(end)
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="more rows than the limit of 5,000,000"):
            read_table(data)
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("indent", [None, 1])
def test_neither_the_lines_of_json_nor_the_marks_in_its_strings_count_as_rows(monkeypatch, indent):
    monkeypatch.setattr(limits, "MAX_ROWS", 40)
    monkeypatch.setattr(archives, "CHUNK", 37)
    texts = [f'{at} "}},{{" ,,,,, ] \\' for at in range(40)]
    data = json.dumps([{"t": text, "n": at} for at, text in enumerate(texts)], indent=indent).encode()
    assert read_table(gzip.compress(data))["t"].tolist() == texts


def test_json_whose_keys_are_spread_over_its_records_is_refused_for_its_cells():
    with pytest.raises(InputError, match="100,000,000 cells"):
        read_table(json.dumps([{f"key{at}": 1} for at in range(24_000)]).encode())


@pytest.mark.parametrize(
    "data",
    [b"1 1:1 24000:1\n" * 5000, b"@attribute a real\n" * 2000 + b"@data\n" + b"{}\n" * 60_000],
    ids=["libsvm", "arff"],
)
def test_a_sparse_file_is_refused_for_its_cells(data):
    with pytest.raises(InputError, match="100,000,000 cells"):
        read_table(data)


@pytest.fixture
def survey(tmp_path):
    pyreadstat.write_sav(pd.DataFrame({"a": [1.0, 2, 3], "b": [4.0, 5, 6]}), tmp_path / "survey.sav")
    return tmp_path / "survey.sav"


def test_an_spss_file_is_refused_for_its_cells(survey, monkeypatch):
    monkeypatch.setattr(limits, "MAX_CELLS", 5)
    with pytest.raises(InputError, match="limit of 5 cells"):
        read_table(survey)


def test_a_time_out_is_not_damage(survey, monkeypatch):
    monkeypatch.setattr(statistical, "READING_SECONDS", 0.01)
    with pytest.raises(InputError, match=r"limit of .* s of processor time"):
        read_table(survey)


def test_a_sas_file_is_refused_by_name(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"a": [1.0, 2]}), tmp_path / "f.xpt")
    with pytest.raises(InputError, match="is a SAS file"):
        read_table(tmp_path / "f.xpt")
