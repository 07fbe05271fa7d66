"""What the Decide page says of the sealed rows, in the tabs of one browser and of another."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.data.splits import Splitting
from boundarylab.core.experiment.settings import lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.pages.ui.shared import records

X, Z, NOISE = np.random.default_rng(0).uniform(-1, 1, (3, 200))
COLUMNS = {"x": X, "z": Z, "day": pd.date_range("2023-01-01", periods=200)}
TABLE = pd.DataFrame(COLUMNS | {"y": np.where(X + NOISE > 0.3, "yes", "no")}).to_csv(index=False)


@pytest.fixture
def tab(visit, entry_script, pytestconfig, monkeypatch, request):
    """A new tab of the named browser, on the Data page with the table uploaded."""

    def opened(browser, name="data.csv"):
        monkeypatch.setattr(records, "browser", lambda: f"{request.node.name} {browser}")
        new = type(visit)(entry_script, pytestconfig.rootpath)
        new.work.apply(lambda e: replace(e, models=lineup([ModelSpec("lda")])))
        new.open("data")
        new.upload(name, TABLE)
        return new

    return opened


def decide(visit, step):
    """All that a step of the Decide page says."""
    visit.work.choices["decide-step"] = step
    visit.open("decide")
    return said(visit)


def said(visit):
    kinds = ("success", "warning", "info", "markdown", "subheader")
    return " ".join(element.value for kind in kinds for element in visit.app.get(kind)).replace("\\", "")


def open_test(visit, threshold):
    visit.work.apply(lambda e: e.deciding(threshold=threshold))
    decide(visit, "test")
    visit.click("open-test")
    return said(visit)


def test_a_second_tab_makes_the_third_opening_and_another_browser_the_first(tab):
    first = tab("mine")
    assert "Opened once" in open_test(first, 0.1)
    assert "opened 2 times" in open_test(first, 0.9)
    assert "opened 3 times" in open_test(tab("mine", "copy.csv"), 0.5)
    assert "opened 3 times" in decide(first, "test")
    assert "Opened once" in open_test(tab("theirs"), 0.5)


@pytest.mark.parametrize("looked", [False, True])
def test_a_date_split_is_clean_unless_a_score_was_seen_first(tab, looked):
    visit = tab("mine")
    if looked:
        visit.open("compare")
        visit.open("data")
    visit.work.apply(lambda e: replace(e, split=Splitting(date="day")))
    assert ("40 rows have had no part" in decide(visit, "test")) != looked


def test_a_gain_reprices_an_opened_budget(tab):
    visit = tab("mine")
    visit.work.apply(lambda e: e.deciding(rule="budget"))
    decide(visit, "test")
    visit.click("open-test")
    visit.work.apply(lambda e: e.deciding(gain=30.0))
    assert "Opened once" in (text := decide(visit, "test")) and "It earns" in text
    assert "on these rows alone." in text


@pytest.mark.parametrize(
    ("split", "words"),
    [
        (Splitting("cv", date="day"), "latest rows"),
        (Splitting("train", date="day"), "scored on the rows that fitted it"),
        (Splitting("cv"), "split at random"),
    ],
)
def test_will_it_last_says_how_the_rows_were_split(tab, split, words):
    visit = tab("mine")
    visit.work.apply(lambda e: replace(e, split=split))
    text = decide(visit, "check")
    assert words in text and ("split at random" in text) == ("at random" in words)
