from dataclasses import replace

import numpy as np
import pytest

from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.data.splits import Splitting
from boundarylab.core.errors import InputError
from boundarylab.core.evaluation.decision import Decision
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.renaming import with_class_renamed, with_column_renamed
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.export.answering import answered

ROWS = [f"{n % 7}.5,{n % 11},{n % 13 + 1},{1 + (n % 7 + n % 3 > 4)}\n" for n in range(120)]
FILE = File("credit.data", "".join(ROWS).encode())
FILES = {FILE.digest: FILE}
BEFORE = Experiment(
    Upload(FILE.name, FILE.digest),
    TargetSpec(features=("column_1", "column_2")),
    FeatureView("all", ("column_1", "column_2"), colour="column_1"),
    Splitting(group="column_3"),
    lineup([ModelSpec("logistic")]),
    Decision("2", miss_column="column_3"),
)


@pytest.fixture(scope="module")
def renamed():
    experiment = BEFORE
    for old, new in [("column_1", "debt"), ("column_3", "label"), ("column_4", "x"), ("x", "risk")]:
        experiment = with_column_renamed(experiment, old, new, experiment.task.target or "column_4")
    experiment = with_class_renamed(experiment, ("1", "2"), "1", "good")
    return stored.from_link(stored.to_link(with_class_renamed(experiment, ("good", "2"), "2", "bad")))


def test_new_names_change_no_number(renamed):
    before, after = (run(experiment, FILES, JobCache()) for experiment in (BEFORE, renamed))
    dataset = after.problem.dataset
    assert (list(dataset.features), dataset.target) == (["debt", "column_2"], "risk")
    assert (dataset.classes, after.positive) == (("good", "bad"), "bad")
    assert np.array_equal(after.chosen.fit.result().scores, before.chosen.fit.result().scores)


@pytest.mark.parametrize(
    "new",
    [
        b"6.5,1,1\n0.5,1,1\n",
        b"column_2,debt,label\n1,6.5,1\n1,0.5,1\n",
        b"column_1,column_2,column_3\n6.5,1,1\n0.5,1,1\n",
    ],
)
def test_new_rows_may_use_either_name_and_are_answered_in_the_new_ones(renamed, new):
    comparison = run(renamed, FILES, JobCache())
    assert answered(comparison, File("new", new)).rows["predicted"].tolist() == [
        "bad",
        "good",
    ]


def test_a_name_that_is_taken_or_blank_is_refused(renamed):
    for edit in (
        lambda: with_column_renamed(renamed, "debt", "Risk", "risk"),
        lambda: with_class_renamed(renamed, ("good", "bad"), "bad", "good"),
        lambda: with_class_renamed(renamed, ("good", "bad"), "bad", " "),
    ):
        with pytest.raises(InputError, match="name"):
            run(replace(edit(), models=()), FILES, JobCache())
