"""Random tables in random dialects read back equal, and random text raises nothing but InputError."""

import csv
import io
import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundarylab.core.data.reading import read
from boundarylab.core.errors import InputError
from tests.sweeps import sweep

LABELS = ["red", "None", "New York", "a, b", "x;y", 'say "hi"', "café", ">50K", "it's", "5+"]


def random_column(rng, rows, sort):
    if sort == "label":
        levels = rng.sample(LABELS, 3)
        values = levels * 2 + rng.choices(levels, k=rows - 6)
    else:
        values = [rng.randint(-(10**6), 10**6) / (100 if sort == "decimal" else 1) for _ in range(rows)]
    return [None if index > 5 and rng.random() < 0.1 else value for index, value in enumerate(values)]


def write(rng, columns, header):
    separator, decimal = rng.choice(",;\t| "), rng.choice(".,")
    gap = rng.choice(["?", "NA"] + [""] * (separator != " "))
    grouping = rng.choice(["", ","])
    marks = str.maketrans(".,", ",.") if decimal == "," else {}

    def spell(value):
        if value is None or isinstance(value, str):
            return value or gap
        return (f"{value:{grouping}.2f}" if isinstance(value, float) else str(value)).translate(marks)

    rows = [[spell(value) for value in row] for row in zip(*columns.values(), strict=True)]
    if rng.random() < 0.3:
        rows.insert(rng.randrange(2, len(rows)), list(columns) if header else [])
    rows = rng.choice([[], [["Survey"], []]]) + [list(columns)] * header + rows
    text = io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    csv.writer(text, delimiter=separator, quoting=quoting, lineterminator=rng.choice(["\n", "\r\n", "\r"])).writerows(
        rows
    )
    return text.getvalue().encode(rng.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


@pytest.mark.parametrize("seed", sweep(range(150), 50))
def test_a_random_table_reads_back_equal(seed):
    rng = random.Random(seed)
    rows, header = rng.randint(8, 40), rng.random() < 0.7
    sorts = ["decimal", *rng.choices(["decimal", "whole", "label"], k=rng.randint(1, 5))]
    columns = {f"{sort} {'abcdef'[index]}": random_column(rng, rows, sort) for index, sort in enumerate(sorts)}
    # A row of nothing but gaps would be a blank line.
    columns["decimal a"] = [0.25 if value is None else value for value in columns["decimal a"]]

    table = read(write(rng, columns, header), "random.txt")

    frame = table.frame.astype(object).where(table.frame.notna(), None)
    assert list(frame) == (list(columns) if header else [f"column_{index + 1}" for index in range(len(columns))])
    assert [frame[name].tolist() for name in frame] == list(columns.values())


PIECES = [*",,,;\t |\n\n\n\r\"'#-.%$(é٣²", "1", "2.5", "1,234", "a", "NA", "inf", "Total", "01/02/2024", "---", "sep=;"]


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=40).map(lambda pieces: "".join(pieces).encode()) | st.binary())
def test_any_bytes_give_a_table_or_an_input_error(data):
    with suppress(InputError):
        table = read(data, "noise.csv")
        assert len(table.frame) and [column.name for column in table.columns] == list(table.frame)
