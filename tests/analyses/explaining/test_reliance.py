import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.inspection import permutation_importance

from boundarylab.core.analyses.explaining.effects import effect_note, start_effect
from boundarylab.core.analyses.explaining.importance import importances, start_importances
from boundarylab.core.data.splits import Splitting
from boundarylab.core.runtime.jobs import JobCache


def effect(comparison, name):
    return start_effect(comparison, comparison.chosen, name, JobCache()).result()


def test_importances_agree_with_scikit_learns(study, loans):
    comparison = study(loans, "logistic")
    found, problem = importances(start_importances(comparison, comparison.chosen, JobCache())), comparison.problem
    rows, model = problem.rows(problem.split.scored), comparison.chosen.fit.result().trained.estimator
    theirs = permutation_importance(model, rows, comparison.truth, scoring="roc_auc", n_repeats=10, random_state=0)
    expected = pd.Series(theirs.importances_mean, rows.columns)[found.index]
    assert found.index[0] == "income" and found["low"].iloc[0] > 0.2
    assert ((found["low"] <= expected) & (expected <= found["high"])).all()


def test_under_cross_validation_a_column_that_was_only_memorised_is_not_important(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 3))).add_prefix("x").assign(y=rng.integers(0, 2, 500))
    comparison = study(frame, "tree:max_depth=none", split=Splitting("cv"))
    assert importances(start_importances(comparison, comparison.chosen, JobCache()))["importance"].max() < 0.08


def test_the_effect_of_a_lone_cause_is_the_models_own_curve(study):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"dose": rng.uniform(-3, 3, 2000), "other": rng.normal(size=2000)})
    comparison = study(frame.assign(y=(rng.random(2000) < expit(frame["dose"])).astype(int)), "logistic")
    found = effect(comparison, "dose")
    assert found.effects[:, 1] == pytest.approx(expit(found.values) - 0.5, abs=0.04)


def test_a_column_gets_no_credit_for_the_one_that_it_goes_with(study):
    rng = np.random.default_rng(0)
    cause = rng.normal(size=2000)
    frame = pd.DataFrame({"cause": cause, "echo": cause + rng.normal(0, 0.3, 2000), "y": (cause > 0).astype(int)})
    assert np.ptp(effect(study(frame, "tree:max_depth=1"), "echo").effects) < 1e-12


def test_no_effect_is_read_off_rows_that_cannot_exist(study):
    speed = np.random.default_rng(0).choice(["no line", "slow", "fast"], 900)
    frame = pd.DataFrame({"line": np.where(speed == "no line", "without", "with"), "speed": speed})
    comparison = study(frame.assign(y=np.where(speed == "fast", "yes", "no")), "tree")
    found = effect(comparison, "speed")
    by_level = dict(zip(found.values, found.effects[:, 1], strict=True))
    assert by_level["fast"] - by_level["slow"] == pytest.approx(1) and by_level["no line"] == pytest.approx(
        by_level["slow"]
    )
    assert effect_note(found) == "This includes the effect of 'line', which must change with it."
    assert "'line' cannot change without 'speed' changing too" in effect_note(effect(comparison, "line"))


def test_a_level_whose_own_rows_are_clear_cases_keeps_its_place_in_an_additive_model(study):
    rng = np.random.default_rng(0)
    status = rng.choice(["married", "single", "widowed"], 4000, p=[0.5, 0.3, 0.2])
    age = rng.normal(np.where(status == "single", -2.5, 1), 1.5)
    odds = 1.5 * age + pd.Series(status).map({"married": 0, "single": -2.5, "widowed": -1})
    frame = pd.DataFrame({"age": age, "status": status, "y": (rng.random(4000) < expit(odds)).astype(int)})
    married, single, widowed = effect(study(frame, "logistic"), "status").effects[:, 1]
    assert single < widowed < married
