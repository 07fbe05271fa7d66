"""The button that finds the best model. Its search is bounded by a number of trials, and not by the clock."""

import threading
from dataclasses import replace

import pytest

from boundarylab.core.analyses.best.finding import find_best
from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.pages.ui.sections import best


@pytest.fixture
def gate(monkeypatch):
    """The search waits at its start until this is set. It tries a line, and then a model that can follow the moons."""
    opened = threading.Event()

    def held(comparison, deadline):
        opened.wait(60)
        deadline.seconds = 1e6
        yield from find_best(comparison, deadline, most_trials=2)

    monkeypatch.setattr(best, "find_best", held)
    yield opened
    opened.set()


def start(visit, *names, chosen=None):
    """The moons are this file's own, since a search starts with the models that any board has fitted already."""
    models = lineup([ModelSpec(name) for name in names])
    visit.work.apply(lambda e: replace(e, source=Generated(rows=311), models=models, chosen=chosen))
    visit.run()
    visit.click("find-best")
    return visit.work.searches["best"][1]


def test_the_card_comes_after_a_change_of_page_leaves_the_decision_alone_and_stays_undone(visit, gate):
    run = start(visit, "baseline", "lda", chosen=1)
    visit.open("data")
    gate.set()
    run.wait()
    visit.open("compare")
    assert "xgboost" in visit.models["Best found (XGBoost)"] and visit.work.experiment.chosen == 1
    visit.work.undo()
    visit.run()
    assert "Best found (XGBoost)" not in visit.models
    visit.click("add-best")
    visit.click("decide-best")
    assert visit.work.comparison.chosen.title == "Best found (XGBoost)"


def test_on_a_full_board_the_user_picks_the_card_that_makes_room(visit, gate):
    run = start(visit, *["baseline"] * 12)
    gate.set()
    run.wait()
    visit.run()
    assert "Best found (XGBoost)" not in visit.models
    visit.click("best-for-2")
    assert len(visit.models) == 12 and "Best found (XGBoost)" in visit.models and "Baseline 3" not in visit.models


def test_a_new_split_stops_the_search_and_says_so(visit, gate):
    run = start(visit, "baseline")
    visit.work.apply(lambda e: replace(e, split=e.split.changed(folds=3)))
    visit.run()
    assert run.deadline.cancelled.is_set() and not visit.widget("button", "find-best").disabled
    assert any("search for the best has stopped" in each.value for each in visit.app.markdown)
