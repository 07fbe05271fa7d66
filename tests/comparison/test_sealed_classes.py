"""No filter and no derived target makes a count, a warning or a refusal tell the class of a sealed row."""

import re

import pytest

from boundarylab.core.analyses.data_summary import dataset_facts
from boundarylab.core.comparison.preface import preface_of
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from tests.comparison.test_question import customers

FRAME = customers(number=range(400))


@pytest.fixture(scope="module")
def sealed(study):
    """The numbers of the sealed rows of each class."""
    rows = FRAME.iloc[study(FRAME).prepared.sealed]
    return {label: found["number"].tolist() for label, found in rows.groupby("churn")}


def said(study, *steps, target="churn"):
    """All that the question, the things to check and the dataset's facts say, or else the refusal."""
    try:
        comparison = study(FRAME, task=TargetSpec(target, steps=steps))
    except InputError as error:
        return str(error)
    return " ".join([str(preface_of(comparison)), *dataset_facts(comparison)])


@pytest.mark.parametrize(
    "formula",
    [
        "number == ROW",
        "number == ROW or number == OTHER",
        "number == ROW or number in FEW",
        "number == ROW or number in SOME",
        "(number == ROW and churn == 'yes') or number in SOME",
    ],
)
def test_a_filter_that_picks_a_sealed_row_gets_the_same_words_whatever_its_class(study, sealed, formula):
    free = FRAME.drop(index=[*sealed["yes"], *sealed["no"]]).groupby("churn")["number"]
    formula = formula.replace("FEW", str(free.head(2).tolist())).replace("SOME", str(free.head(20).tolist()))
    formula = formula.replace("OTHER", str(sealed["yes"][0]))
    rows = sealed["yes"][-1], sealed["no"][-1]
    yes, no = (re.sub(rf"\b{row}\b", "ROW", said(study, Step(formula.replace("ROW", str(row))))) for row in rows)
    assert yes == no


def test_under_a_filter_the_classes_are_counted_without_the_sealed_rows(study, sealed):
    kept = FRAME[FRAME["age"] > 0]
    free = kept[~kept["number"].isin([*sealed["yes"], *sealed["no"]])]["churn"]
    words = said(study, Step("age > 0"))
    assert f"(about {(free == 'yes').mean():.0%} of {len(kept)} rows, filtered" in words
    assert f"without the sealed rows: no ({(free == 'no').sum()}), yes ({(free == 'yes').sum()})." in words
    assert "(25% of 400 rows)" in said(study, Step("age + 1", "older"))


def test_a_derived_target_is_counted_without_the_sealed_rows(study):
    step = Step("where(churn == 'yes', 'gone', 'here')", "state")
    assert "Classes, without the sealed rows: gone (80), here (240)." in said(study, step, target="state")


def test_a_target_that_is_made_of_one_row_is_refused_in_the_same_words_whatever_its_class(study, sealed):
    steps = (Step(f"number == {rows[0]} and churn == 'yes'", "it") for rows in sealed.values())
    no, yes = (said(study, step, target="it") for step in steps)
    assert no == yes and "does not have two classes" in no


def test_a_rare_class_is_counted_without_the_sealed_rows(study):
    step = Step("where(number < 5, 'odd', churn)", "state")
    comparison = study(FRAME, task=TargetSpec("state", steps=(step,)))
    free = [row for row in range(5) if row not in comparison.prepared.sealed]
    steps = step, Step(f"number not in {free[2:]}")
    assert len(free) < 5 and "Class 'odd' has 2 unsealed rows" in said(study, *steps, target="state")
