"""A report without rows gives figures for no part of the table that has under 30 rows."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.checks.shift import Shift, Shifts
from boundarylab.core.export import report_sections as sections
from boundarylab.core.export.outlook import Outlook
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(scope="module")
def board(study, clouds):
    """Of its 200 scored rows, 120, 60, 19 and 1 are in four towns. The richest has an income of 987654."""
    frame = clouds({"no": 800, "yes": 200})
    scored = study(frame, "lda").problem.split.scored
    town = pd.Series("Big", frame.index)
    town[scored] = np.repeat(["Big", "Middle", "Small", "Hamlet"], [120, 60, 19, 1])
    income = pd.Series(np.random.default_rng(0).integers(100, 900, 1000))
    income[scored[0]] = 987654
    return study(frame.assign(town=town, income=income)[["x1", "x2", "town", "income", "y"]], "lda")


def written(board, with_rows=False, **kept):
    write_up = replace(board.experiment.write_up, with_rows=with_rows, **kept)
    return replace(board, experiment=replace(board.experiment, write_up=write_up))


def cells(html):
    return [
        re.findall(r"<t[dh][^>]*>(.*?)</t[dh]>", row)
        for row in re.findall(r"<tr>(.*?)</tr>", html.split("<tbody>")[1], re.S)
    ]


@pytest.mark.parametrize("test", ["is", "is not"])
def test_a_segment_needs_30_rows_inside_it_and_outside(board, test):
    small, large = ((("town", test, town),) for town in ("Small", "Middle"))
    said = sections.segments(written(board, segments=(small, large)))
    assert "Middle" in said and "Small" not in said and said.count("%") == 2
    assert sections.segments(written(board, True, segments=(small, large))).count("%") == 4


def test_small_groups_are_pooled_so_that_no_subtraction_gives_them_back(board):
    (html,) = sections.groups(written(board, breakdowns=(("town",),)))
    assert [row[:2] for row in cells(html)] == [["Big", "120"], ["(the rest)", "80"]]
    assert "Small" not in html and "Hamlet" not in html


def test_a_range_names_no_extreme_and_a_rate_over_a_few_rows_is_blank(board):
    assert "987" in next(sections.groups(written(board, True, breakdowns=(("income",),))))
    (html,) = sections.groups(written(board, breakdowns=(("income",),)))
    assert "987" not in html
    # Each fifth has about 8 positives and 32 negatives.
    assert [(row[2] != "", row[3]) for row in cells(html)] == [(True, "")] * 5


def test_a_few_new_rows_and_the_levels_that_shifted_are_not_described(board):
    shifts = Shifts((Shift("town", 0.1, "'Hamlet' went from 0% to 10%"),), 4)
    few, many = (
        sections.shift(written(board), JobCache(), Outlook(rows, shifts, ["All are flagged."])).section
        for rows in (29, 90)
    )
    assert "flagged" not in few and "flagged" in many and "town" in many and "Hamlet" not in many
