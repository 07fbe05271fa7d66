"""A cost is taken as people type it, or else refused with the cause."""

import pytest

from boundarylab.core.data.generators import Generated
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.amounts import typed_amount
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace import inbox
from boundarylab.core.workspace.workspace import Workspace

READ = {"€150": (150, "€"), "150 €": (150, "€"), "US$1,200.50": (1200.5, "US$"), "1.200,50 EUR": (1200.5, "EUR")}
READ |= {
    "CHF 1'200": (1200, "CHF"),
    "1\u202f200 kr": (1200, "kr"),
    "₹1,20,000": (120000, "₹"),
    "1.200.000": (1.2e6, ""),
}
READ |= {"1,200": (1200, ""), "0,5": (0.5, ""), "0,125": (0.125, ""), "1.125": (1.125, ""), "1e-3": (0.001, "")}


def test_a_currency_and_the_marks_between_thousands_are_read():
    assert {text: typed_amount(text) for text in READ} == READ


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("1.200", "could mean 1200 or 1.2"),
        ("€1.125", "could mean 1125 or 1.125"),
        ("1,2,3", "not in groups of three"),
        *((text, "not one number") for text in ("5k", "5 mil", "€5 USD", "5-10", "5%", "free")),
    ],
)
def test_an_amount_that_could_be_misread_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        typed_amount(text)


def test_the_first_sign_that_is_typed_names_the_currency_and_another_is_refused():
    work = Workspace(Experiment(Generated(rows=60), models=()), {}, JobCache())
    for edit in ({"falseAlarm": "€150"}, {"miss": "1,200"}, {"gain": "$5"}):
        inbox.take(work, edit)
    decision = work.experiment.decision
    assert (decision.false_alarm, decision.miss, decision.gain, work.experiment.money.currency) == (150, 1200, 0, "€")
    assert "The costs are in €" in work.refusal
