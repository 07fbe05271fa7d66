"""The reader's close guesses are offered either way, and people's names are ids."""

import io
from itertools import product

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining.conditions import conditions_on
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.number_codes import possible_codes
from boundarylab.core.data.reading import from_frame, read
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.data.table import Reading
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.problems.checklist import checklist
from boundarylab.core.problems.preparation import prepare
from boundarylab.core.regions.layout import lay_out
from boundarylab.core.runtime.jobs import JobCache

ROWS = 240


class Opened:
    """A CSV file of these columns beside a measurement and a target, which clicks can be tried on."""

    def __init__(self, encoding="utf-8", **columns):
        rng = np.random.default_rng(0)
        columns = {name: np.resize(values, ROWS) for name, values in columns.items()}
        frame = pd.DataFrame({"x": rng.integers(1000, size=ROWS), "y": rng.choice(["no", "yes"], ROWS), **columns})
        frame.to_csv(held := io.BytesIO(), index=False, encoding=encoding)
        file = File("table.csv", held.getvalue())
        self.files = {file.digest: file}
        self.experiment = Experiment(Upload(file.name, file.digest), task=TargetSpec("y"))

    @property
    def prepared(self):
        return prepare(self.experiment, self.files, JobCache())

    def clicks(self, code):
        found = [each for each in checklist(self.experiment, self.prepared, []) if each.code == code]
        return {label: fix for f in found for label, fix in [(f.remedy, f.fix), *((o.label, o.fix) for o in f.others)]}

    def click(self, code, label):
        self.experiment = self.clicks(code)[label](self.experiment)


def repeated(counts, start=1):
    return np.random.default_rng(1).permutation(np.repeat(np.arange(len(counts)) + start, counts))


@pytest.mark.parametrize(
    ("name", "values", "offered"),
    [
        ("origin", repeated([96, 26, 67]), True),
        ("v", repeated([80, 10, 60, 15, 70, 30], start=0), True),
        ("job_type", repeated([20, 40, 60, 40, 20], start=11), True),
        ("v", repeated([100, 47, 30, 7, 4, 1], start=0), False),
        ("v", repeated([10, 40, 80, 50, 20]), False),
        ("bedrooms", repeated([96, 26, 67]), False),
        ("v", repeated([96, 26, 67]) * 1.5, False),
        ("v", repeated([96, 26, 67]) * 10, False),
    ],
)
def test_codes_are_offered_as_categories_and_counts_are_not(name, values, offered):
    assert possible_codes(from_frame(pd.DataFrame({name: values}))) == ((name,) if offered else ())


def test_one_click_makes_a_category_of_one_column_of_codes_or_of_all_or_settles_that_they_are_amounts():
    def after(label):
        opened = Opened(origin=repeated([120, 30, 90]), ward=repeated([60, 60, 60, 60]))
        opened.click("codes", label)
        return opened.prepared.problem.dataset.columns.categories, bool(opened.clicks("codes"))

    assert after("Make 'ward' a category") == (("ward",), True)
    assert after("Make them all categories") == (("origin", "ward"), False)
    assert after("Keep as amounts") == ((), False)


def test_the_map_calls_a_possible_code_higher_only_once_it_is_confirmed_as_an_amount():
    origin = repeated([110, 30, 100])
    chance = np.random.default_rng(2).random(ROWS)
    opened = Opened(origin=origin, z=chance[::-1], y=np.where(chance < origin * 0.3 - 0.1, "yes", "no"))

    def ends():
        problem = opened.prepared.problem
        return " ".join(end for scale in lay_out(problem, problem.split.train).scales for end in scale.ends)

    assert "origin = 3" in (unconfirmed := ends())
    assert "er origin" not in unconfirmed
    opened.click("codes", "Keep as amounts")
    assert "higher origin" in ends()


def test_no_segment_puts_one_code_above_another():
    cells = pd.DataFrame({"origin": [1.0, 2.0, 3.0]})
    assert {each.test for each in conditions_on(cells, (), codes=["origin"])} == {"is", "is not"}


def test_either_reading_of_a_doubtful_encoding_is_one_click_away_in_the_files_own_words():
    opened = Opened("cp1252", band=["£20+", "£10-£20", "£0-£10"])
    (pounds,) = (label for label in opened.clicks("encoding") if "'£20+'" in label)
    assert len(opened.clicks("encoding")) > 1
    opened.click("encoding", pounds)
    assert set(opened.prepared.table.frame["band"]) == {"£20+", "£10-£20", "£0-£10"}
    assert not opened.clicks("encoding")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_an_evident_encoding_raises_no_doubt(encoding):
    assert not Opened(encoding, city=["Москва", "Казань", "Новосибирск"]).clicks("encoding")


@pytest.mark.parametrize(
    ("code", "cells", "label", "first"),
    [
        ("decimal", ["1,234", "5,678", "12,345"], "Read it as about 1.2", 1.234),
        ("date_order", ["01/02/2024", "03/04/2024"], "Read it as 1 February 2024", pd.Timestamp("2024-02-01")),
    ],
)
def test_an_ambiguous_number_or_date_is_offered_the_other_way(code, cells, label, first):
    opened = Opened(v=cells)
    opened.click(code, label)
    assert opened.prepared.table.frame["v"][0] == first
    assert not opened.clicks(code)


GIVEN = ["Ana", "Bo", "Chloé", "Dmitri", "Ewa", "Femi", "Gus", "Hana"]
FAMILY = ["O'Neil", "van Dijk", "Smith-Jones", "McKay", "Øst", "Li", "Okafor"]
PAIRS = list(product(GIVEN, FAMILY))
GOODS = product(["Blue", "Red", "Dark", "Pale"], ["Cotton", "Silk", "Wool", "Linen"], ["Shirt", "Coat", "Hat", "Scarf"])


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        ([f"{given} {family}" for given, family in PAIRS], "id"),
        ([f"{family}, Mrs. {given} (Jo Bell)" for given, family in PAIRS], "id"),
        ([f"{given} came with {family}" for given, family in PAIRS], "text"),
        ([f"The Life Of {given} {family}" for given, family in PAIRS], "text"),
        ([" ".join(words) for words in GOODS], "text"),
    ],
)
def test_peoples_names_are_an_id_by_their_values_and_short_texts_stay_text(cells, kind):
    frame = pd.DataFrame({"v": cells, "x": 1.5, "y": np.resize(["a", "b"], len(cells))})
    data = frame.to_csv(index=False).encode()
    assert read(data, "t.csv").column("v").kind == kind
    assert read(data, "t.csv", Reading(rules=2)).column("v").kind == "text"


def test_names_stay_text_where_there_is_nothing_else_to_predict_from():
    frame = pd.DataFrame({"v": [" ".join(pair) for pair in PAIRS], "y": np.resize(["a", "b"], len(PAIRS))})
    assert from_frame(frame).column("v").kind == "text"
