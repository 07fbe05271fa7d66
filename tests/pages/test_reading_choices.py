"""The Data page's choices of how dates are read, and of which rules read a stored experiment's file."""

from datetime import datetime

import pytest

from boundarylab.core.data.reading import read
from boundarylab.core.experiment.edits import with_reading

TABLE = "x,issued,y\n" + "".join(f"{at}.5,{('23-02-05', '14-07-21')[at % 2]},{'abb'[at % 3]}\n" for at in range(30))


def first_date(visit):
    return read(TABLE.encode(), "cards.csv", visit.work.experiment.source.reading).frame["issued"][0]


def test_the_year_can_be_put_first(visit):
    visit.open("data")
    visit.upload("cards.csv", TABLE)
    visit.set("selectbox", "read-date-order", "Year first")
    assert first_date(visit) == datetime(2023, 2, 5)
    visit.set("selectbox", "read-date-order", "Day first")
    assert first_date(visit) == datetime(2005, 2, 23)


@pytest.mark.parametrize("rules", [1, 2])
def test_a_file_under_older_rules_can_be_read_afresh(visit, rules):
    visit.open("data")
    visit.upload("cards.csv", TABLE)
    visit.work.apply(lambda experiment: with_reading(experiment, rules=rules))
    visit.open("data")
    visit.click("read-afresh")
    assert visit.work.experiment.source.reading.rules == 3
