"""What was done to a column's values is among the things to check, with a click each way."""

import numpy as np
import pandas as pd

from boundarylab.core.problems.checklist import checklist
from boundarylab.core.regions.layout import lay_out

from .test_doubts import ROWS, Opened, repeated


def briefs(opened, code):
    return [each.brief for each in checklist(opened.experiment, opened.prepared, []) if each.code == code]


def test_a_code_that_was_read_as_missing_can_be_kept_and_dropped_again():
    opened = Opened(review=[*range(11), 999])
    assert briefs(opened, "gap_codes") == ["Read 999 as missing in 'review'."]
    opened.click("gap_codes", "Keep 'review' as written")
    assert (opened.prepared.table.frame["review"] == 999).sum() == ROWS / 12
    opened.click("gap_codes", "Read as missing")
    assert opened.prepared.table.frame["review"].isna().sum() == ROWS / 12


def test_merged_spellings_can_be_kept_apart():
    opened = Opened(town=["Leeds", "Leeds", "Leeds", "leeds", "York"])
    opened.click("spellings", "Keep 'town' as written")
    assert opened.prepared.table.frame["town"].nunique() == 3 and not briefs(opened, "spellings")


def test_codes_that_were_made_categories_can_be_amounts_again():
    opened = Opened(origin=repeated([120, 30, 90]), ward=repeated([60, 60, 60, 60]))
    before = opened.experiment
    opened.click("codes", "Make them all categories")
    opened.click("categories", "Use them all as amounts")
    assert opened.experiment == before


def test_the_parts_of_a_date_are_named_and_the_map_gives_no_second_count_of_columns():
    opened = Opened(at=pd.date_range("2024-03-01", periods=ROWS, freq="5h").astype(str), z=np.arange(ROWS) % 17 / 3)
    assert briefs(opened, "date_parts") == ["The date 'at' gives the models its hour and its weekday."]
    problem = opened.prepared.problem
    assert lay_out(problem, problem.split.train).caption.startswith("A map of the columns in use")
    assert "regions" not in problem.split.description and problem.split.mode == "cv"
