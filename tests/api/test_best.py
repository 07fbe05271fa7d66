"""The `best` function and the `best` command. Their searches are bounded by a number of trials."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn.naive_bayes import GaussianNB

from boundarylab.core import InputError, best, compare
from boundarylab.core.analyses.best.finding import find_best

LONG = 1e6


@pytest.fixture(autouse=True)
def few_trials(monkeypatch):
    for module in ("api.finding", "cli.best"):
        monkeypatch.setattr(f"boundarylab.core.{module}.find_best", partial(find_best, most_trials=2))


@pytest.fixture
def frame():
    """No line parts these classes, and the second model that the search tries does."""
    points = np.random.default_rng(0).normal(size=(300, 2)).round(3)
    return pd.DataFrame(points, columns=["a", "b"]).assign(y=np.where(np.hypot(*points.T) > 1.2, "out", "in"))


def test_the_found_model_comes_first_among_the_callers_own_and_its_spec_gives_it_again(frame):
    options = {"evaluate": "holdout", "folds": 2, "view": "scores", "cost_fn": 3}
    result = best(frame, "y", {"Mine": GaussianNB(), "Line": "logistic"}, seconds=LONG, **options)
    board, document = result.leaderboard(), result.to_dict()
    assert board["model"].tolist() == ["Best found (XGBoost)", "Mine", "Line"]
    assert board["roc_auc"][0] > 0.95 > 0.7 > board["roc_auc"][2] and document["threshold"] == 0.25
    again = compare(frame, "y", [result.spec], **options)
    assert again.leaderboard()["roc_auc"][0] == board["roc_auc"][0]
    assert set(document) == {*again.to_dict(), "search"} and document["search"]["conclusion"] in repr(result)


@pytest.mark.parametrize("seconds", [0, -1, "60", True, float("inf"), float("nan")])
def test_seconds_must_be_a_number_above_zero(frame, seconds):
    with pytest.raises(InputError, match="`seconds` cannot be"):
        best(frame, "y", seconds=seconds)


def test_a_full_board_is_refused_before_the_search(frame):
    with pytest.raises(InputError, match="the best needs a place"):
        best(frame, "y", ["baseline"] * 12, evaluate="holdout")


@pytest.mark.slow
def test_the_command_decides_on_the_found_model_and_its_saved_experiment_opens_with_it(frame, command, tmp_path):
    frame.to_csv(table := tmp_path / "rings.csv", index=False)
    options = ("--model", "logistic", "--folds", 2, "--view", "scores", "--save", saved := tmp_path / "rings.json")
    found = command("best", table, *options, "--seconds", LONG, "--open-test", "--json").json
    assert [model["title"] for model in found["models"]] == ["Best found (XGBoost)", "Logistic"]
    assert found["search"]["model"] == found["models"][0]["spec"]
    assert found["search"]["expected"] > 0.9 > 0.7 > found["search"]["linear"]["expected"]
    assert found["test"]["metrics"]["roc_auc"] > 0.9
    assert command("compare", "--experiment", saved, "--json").json["models"] == found["models"]
