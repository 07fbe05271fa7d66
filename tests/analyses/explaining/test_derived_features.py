"""When a row is altered, its derived features follow their sources, and a contradiction is pointed out."""

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.analyses.explaining.one_row import checked_row, explain_row, row_at
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from boundarylab.core.runtime.jobs import JobCache

STEPS = (
    Step("hidden + 1", "hidden"),
    Step("abs(a - b) + hidden", "gap"),
    Step("gap > 2.5", "wide"),
    Step("date(year, month, 1)", "start"),
    Step("a > -2"),
)


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(400, 2)).round(2), columns=["a", "b"]).assign(hidden=rng.random(400).round(2))
    frame = frame.assign(year=rng.integers(2015, 2024, 400), month=rng.integers(1, 13, 400))
    return frame.assign(y=np.where((frame["a"] - frame["b"]).abs() + rng.normal(0, 0.4, 400) > 1, "yes", "no"))


@pytest.fixture
def comparison(study, frame):
    return study(frame, "logistic", task=TargetSpec("y", steps=STEPS, left_out=("hidden",)))


def scored(comparison):
    return comparison.problem.dataset.features.index[comparison.problem.split.scored].tolist()


def explained(comparison, position, **changes):
    return explain_row(comparison, comparison.models, row_at(comparison, position, tuple(changes.items())), JobCache())


def test_what_if_makes_the_derived_features_again(comparison, frame):
    position = scored(comparison)[0]
    row = row_at(comparison, position, (("a", 2.0), ("b", -1.0), ("month", 3.0))).features.iloc[0]
    assert row["gap"] == pytest.approx(4 + frame["hidden"][position])
    assert (row["wide"], row["month of start"]) == ("yes", "March")


def test_a_derived_feature_that_is_set_against_its_sources_is_pointed_out(comparison):
    found = explained(comparison, scored(comparison)[0], gap=2.625)
    assert found.caution.startswith("gap is made from a, b, which would give")
    assert found.row.features["wide"].tolist() == ["yes"]


def test_the_smallest_change_keeps_to_the_formulas(comparison, frame):
    for position in scored(comparison)[:4]:
        found = explained(comparison, position)
        changes = {change.column: change.value for change in found.each[0].flip.result().changes}
        row = found.row.features.iloc[0].to_dict() | changes
        assert row["gap"] == pytest.approx(abs(row["a"] - row["b"]) + frame["hidden"][position] + 1)
        assert row["wide"] == ("yes" if row["gap"] > 2.5 else "no")


def test_a_row_that_the_filter_excludes_cannot_be_explained(comparison, frame):
    with pytest.raises(InputError, match="does not pass the filter"):
        checked_row(comparison, int(frame["a"].idxmin()))
