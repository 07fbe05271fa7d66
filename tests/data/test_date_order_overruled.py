"""A date order that cannot hold for a column gets a note."""

import pytest

from boundarylab.core.data.reading import read
from boundarylab.core.data.table import Reading

ORDERS = {"day": Reading(day_first=True), "month": Reading(day_first=False), "year": Reading(year_first=True)}


def notes(order, *dates):
    text = "seen,y\n" + "".join(f"{date},{k % 2}\n" for k, date in enumerate(dates * 3))
    return [note for note in read(text.encode(), "f.csv", ORDERS[order]).notes if "cannot come first" in note]


@pytest.mark.parametrize(
    ("order", "dates", "mixed"),
    [
        ("month", ("21/06/10", "03/06/10"), True),
        ("month", ("21.06.2010", "22.06.2010"), False),
        ("day", ("06/21/2010 10:30", "06/03/2010 11:00"), True),
        ("year", ("21/06/2010", "03/06/2010"), False),
    ],
)
def test_an_order_that_cannot_hold_is_named_with_a_date_that_breaks_it(order, dates, mixed):
    (note,) = notes(order, *dates)
    assert note.startswith(f"The {order} cannot come first in 'seen': dates such as '{dates[0]}'")
    assert ("mixes two orders" in note) == mixed


@pytest.mark.parametrize(
    ("order", "date"), [("day", "21/06/10"), ("month", "06/21/10"), ("year", "21/06/10"), ("month", "2010-06-21")]
)
def test_an_order_that_holds_or_has_no_bearing_gets_no_such_note(order, date):
    assert notes(order, date, date.replace("06", "07")) == []
