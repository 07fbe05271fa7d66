import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import OneHotEncoder, TargetEncoder

from boundarylab.core.analyses.tuning.search import grid, search
from boundarylab.core.data.splits import Splitting
from boundarylab.core.fitting.fit import fit_fold
from boundarylab.core.models import reusing
from boundarylab.core.models.reusing import Reusing
from boundarylab.core.runtime.background import Deadline
from boundarylab.core.runtime.jobs import JobCache


@pytest.fixture(autouse=True)
def empty_store(monkeypatch):
    monkeypatch.setattr(reusing, "_STORE", reusing._Store())


@pytest.fixture
def fits(monkeypatch):
    """Grows by one whenever a one-hot encoder is fitted."""
    made, fit = [], OneHotEncoder.fit
    monkeypatch.setattr(OneHotEncoder, "fit", lambda self, X, y=None: made.append(len(X)) or fit(self, X, y))
    return made


@pytest.fixture(scope="module")
def frame(clouds):
    frame = clouds({"a": 60, "b": 60})
    frame.insert(0, "plan", np.random.default_rng(0).choice(["gold", "free", None], len(frame)))
    return frame


def searched(study, frame, spec, values):
    comparison = study(frame, spec, split=Splitting("holdout", folds=2))
    candidates = grid(comparison.experiment.models[0], values)
    return lambda: list(search(comparison, candidates, "roc_auc", JobCache(), Deadline(600)))[-1]


@pytest.mark.parametrize(
    ("spec", "values"),
    [
        ("logistic", {"l1_ratio": [0.5, 1], "scale": ["standard", "minmax"]}),
        ("logistic:rebalance=oversample,calibration=none", {"C": [0.1, 10]}),
        pytest.param("linear_svm", {"C": [0.1, 10]}, marks=pytest.mark.slow),
        pytest.param("voting", {"voting": ["hard"], "polynomial": [1, 2]}, marks=pytest.mark.slow),
    ],
)
def test_a_trial_has_the_very_scores_of_a_fit_by_itself(study, frame, spec, values):
    found = searched(study, frame, spec, values)()
    for candidate, outcome in zip(found.candidates, found.outcomes, strict=True):
        for index, fold in enumerate(outcome.held_out):
            assert np.array_equal(fold.scores, fit_fold(found.problem, candidate.spec, index).scores)


@pytest.mark.parametrize(("room", "expected"), [(2**20, 2), (0, 6)])
def test_a_search_encodes_each_fold_once_if_there_is_room(study, frame, fits, monkeypatch, room, expected):
    monkeypatch.setattr(reusing, "MOST_BYTES", room)
    start = searched(study, frame, "logistic", {"C": [0.01, 0.1, 10]})
    fits.clear()
    assert all(trial.score for trial in start().trials())
    assert len(fits) == expected


def test_other_classes_or_other_values_are_encoded_anew():
    plans, y = pd.DataFrame({"plan": ["gold", "free"] * 10}), np.array([0, 1] * 10)
    for X, classes in [(plans, y), (plans, 1 - y), (plans.shift(1, fill_value="free"), y)]:
        expected = TargetEncoder().fit(X, classes).transform(plans)
        assert np.array_equal(Reusing(TargetEncoder()).fit(X, classes).transform(plans), expected)


def test_the_rows_are_let_go_after_a_while(fits, monkeypatch):
    timers, plans = [], pd.DataFrame({"plan": ["gold", "free"]})
    monkeypatch.setattr(reusing.threading.Timer, "start", lambda timer: timers.append(timer))
    Reusing(OneHotEncoder()).fit(plans, [0, 1])
    (timer,) = timers
    timer.function()
    Reusing(OneHotEncoder()).fit(plans, [0, 1])
    assert len(fits) == 2
