"""In a challenge, a student's steps make features for every hidden row, and can neither skip one nor see its class."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boundarylab.core.classroom import standings
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.steps import Step
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.runtime.jobs import JobCache
from tests.classroom.test_challenges import MODELS, MOONS, begin, hand_in, hidden_halves, upload

pytestmark = pytest.mark.slow


def adding(*steps):
    return lambda e: replace(e, task=replace(e.task, steps=(*e.task.steps, *steps), features=None))


def uploaded(*steps, **task):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(500, 2)).round(6), columns=["x1", "x2"]).assign(fee=rng.integers(1, 9, 500))
    source, files = upload(frame.assign(kind=np.where(frame["x1"] * frame["x2"] > 0, "same", "other")))
    return Experiment(source, TargetSpec("kind", steps=steps, **task), models=MODELS), files


@pytest.mark.parametrize("made", [True, False], ids=["generated", "uploaded"])
def test_the_teachers_filter_chooses_the_hidden_rows_and_a_students_only_those_they_learn_from(store, code, made):
    teachers = (Step("x1 > -0.7"), Step("x2 + 1", "x2"))
    start = (adding(*teachers)(MOONS), {}) if made else uploaded(*teachers, left_out=("fee",))
    given = begin(store, *start, metric="accuracy")
    edit = lambda e: adding(Step("x1 * x2", "both"), Step("x1 < 0.9"))(e).deciding(threshold=0.5)  # noqa: E731
    hand_in(store, "ana", given, edit=edit)

    problem = prepared(edit(given.experiment), given.files, JobCache()).problem
    X, y = problem.rows(problem.split.train), problem.dataset.y[problem.split.train]
    public = hidden_halves(store)[0]
    assert list(X) == ["x1", "x2", "both"] and X["x1"].max() < 0.9 < public["x1"].max() and public["x1"].min() > -0.7
    public = public.assign(x2=public["x2"] + made).eval("both = x1 * x2")  # an upload is handed out already shaped
    said = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y).predict(public[X.columns])
    right = np.array(problem.dataset.classes)[said] == public[problem.dataset.target]
    assert standings.leaderboard(store, "ana")["public"].tolist() == [pytest.approx(right.mean())]


@pytest.mark.parametrize(
    ("step", "difference"),
    [(Step("where(x1 > 0, 'same', 'other')", "kind"), "classes"), (Step("fee * 2", "x1"), "columns")],
)
def test_a_student_cannot_remake_the_target_or_use_a_column_that_is_no_feature(store, code, step, difference):
    experiment, files = uploaded(left_out=("fee",))
    given = begin(store, experiment.deciding(miss_column="fee"), files)
    with pytest.raises(InputError, match=f"in its {difference}"):
        hand_in(store, "ana", given, edit=lambda e: replace(e, task=replace(e.task, steps=(step,))))


@pytest.mark.parametrize("change", [{"review_cost": 0.1}, {"one_threshold": False}])
def test_a_challenge_is_played_at_one_threshold_with_no_review(store, code, change):
    experiment, files = uploaded(left_out=("fee",))
    given = begin(store, experiment.deciding(miss_column="fee", review_cost=0.2), files)
    with pytest.raises(InputError, match="at one threshold"):
        hand_in(store, "ana", given, edit=lambda e: e.deciding(**change))
    hand_in(store, "ana", given)
    assert standings.leaderboard(store, "ana")["public"].notna().tolist() == [True]


def test_a_student_cannot_take_the_teachers_steps_away(store, code):
    given = begin(store, adding(Step("x1 > 0"))(MOONS))
    with pytest.raises(InputError, match="in its steps"):
        hand_in(store, "ana", given, edit=lambda e: replace(e, task=replace(e.task, steps=())))


def test_a_column_that_a_student_makes_from_the_target_wins_nothing(store, code):
    given = begin(store, *uploaded(), metric="accuracy")
    hand_in(store, "ana", given, edit=adding(Step("kind == 'same'", "answer")))
    assert standings.leaderboard(store, "ana")["public"].iloc[0] < 0.75
