"""A challenge's scores against scikit-learn's, and the hidden rows against everything that a student is given."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from boundarylab.core.classroom import challenges, following, members, sending, standings
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.submissions import Grader
from boundarylab.core.comparison.running import prepared, run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin, File, Upload, named_source
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache

pytestmark = pytest.mark.slow

MODELS = lineup([ModelSpec("logistic"), ModelSpec.parse("knn:n_neighbors=1"), ModelSpec("lda")])
MOONS = Experiment(Generated(rows=200), models=MODELS).deciding(miss=3)


def upload(frame, name="shop.csv"):
    file = File(name, frame.to_csv(index=False).encode())
    return Upload(name, file.digest), {file.digest: file}


@pytest.fixture
def shop():
    """Each customer has two rows, and each row an amount of its own."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"customer_id": [f"c{n // 2}" for n in range(400)], "amount": rng.normal(size=400).round(9)})
    frame = frame.assign(age=rng.integers(18, 80, 400), plan=rng.choice(["EU", "NA", "AS"], 400))
    return frame.assign(left=np.where(frame["amount"] + rng.normal(size=400) > 0.5, "yes", "no"))


def begin(store, experiment=MOONS, files=None, most=3, metric="cost", shared=()):
    challenges.begin(store, "teacher", prepared(experiment, files or {}, JobCache()), files or {}, metric, most, shared)
    return following.destination(store, "ana").place


def hand_in(store, browser, given, slot=0, edit=lambda experiment: experiment):
    grader = Grader(store, JobCache())
    grader.hand_in(browser, prepared(edit(given.experiment), given.files, grader.job_cache), slot)
    grader._threads.shutdown()  # waits until all is scored


def hidden_halves(store):
    with store.transaction() as db:
        blob, public = db.execute("SELECT hidden, public_rows FROM challenges ORDER BY id DESC").fetchone()
    rows = pd.read_parquet(io.BytesIO(blob))
    return rows[:public], rows[public:]


def test_the_students_own_model_and_threshold_are_scored_at_the_teachers_costs(store, code):
    given = begin(store)
    hand_in(store, "ana", given, edit=lambda e: e.deciding(miss=50, threshold=0.4))
    problem = prepared(given.experiment, {}, JobCache()).problem
    X, y = problem.rows(problem.split.train), problem.dataset.y[problem.split.train]
    model, costs = make_pipeline(StandardScaler(), LogisticRegression()).fit(X, y), []
    for half in hidden_halves(store):
        flagged, truth = model.predict_proba(half[X.columns])[:, 1] > 0.4, half["class"] == problem.dataset.classes[1]
        costs.append(((flagged & ~truth).sum() + 3 * (~flagged & truth).sum()) / len(half))
    for browser in ("ana", "teacher"):
        assert standings.leaderboard(store, browser).values.tolist() == [[1, "Ana", pytest.approx(costs[0]), 1]]
    assert "private" not in standings.every_result(store, "teacher")
    challenges.close(store, "teacher")
    (row,) = standings.leaderboard(store, "bo").itertuples()
    assert row.low < row.private == pytest.approx(costs[1]) and row.private < row.high


def test_the_best_public_submission_is_judged_and_the_close_shows_who_moved(store, code):
    given = begin(store, metric="accuracy")
    for browser, slot in (("ana", 0), ("ana", 1), ("bo", 0)):
        hand_in(store, browser, given, slot)
    with store.transaction() as db:
        db.executemany(
            "UPDATE submissions SET public = ?, private = ? WHERE id = ?",
            [(0.7, 0.99, 1), (0.9, 0.6, 2), (0.8, 0.8, 3)],
        )
    challenges.close(store, "teacher")
    table = standings.leaderboard(store, "ana")
    assert table[["nickname", "private", "moved", "submissions"]].values.tolist() == [
        ["Bo", 0.8, 1, 1],
        ["Ana", 0.6, -1, 2],
    ]
    assert standings.moral(table, "accuracy").startswith("Ana led on the public half with 0.900, and is number 2")


def test_a_repeated_surplus_or_late_submission_is_answered_and_not_counted(store, code):
    given = begin(store, most=2)
    hand_in(store, "ana", given)
    with pytest.raises(InputError, match="already"):
        hand_in(store, "ana", given, edit=lambda e: e.renaming(0, "Other").deciding(threshold=0.25))
    hand_in(store, "ana", given, 1)
    members.leave(store, "ana")
    members.join(store, "ana", code, "Anew", WrongCodes())
    with pytest.raises(InputError, match="used your 2 submissions"):
        hand_in(store, "ana", given, 2)
    with pytest.raises(InputError, match="in its data"):
        hand_in(store, "bo", given, edit=lambda e: replace(e, source=Generated(rows=5000)))
    challenges.close(store, "teacher")
    with pytest.raises(InputError, match="too late"):
        hand_in(store, "bo", given)
    assert standings.leaderboard(store, "bo")[["nickname", "submissions"]].values.tolist() == [["Anew", 2]]


def test_a_submission_that_a_restart_cuts_short_is_scored_at_the_next_start(store, code):
    given = begin(store)
    hand_in(store, "ana", given)
    scored = standings.leaderboard(store, "ana")
    with store.transaction() as db:
        db.execute("UPDATE submissions SET public = NULL, private = NULL")
    assert "being scored" in standings.own(store, "ana").account
    Grader(store, JobCache())._threads.shutdown()  # waits until all is scored
    assert standings.leaderboard(store, "ana").equals(scored)


def test_no_seed_that_a_student_has_draws_the_hidden_rows(store, code):
    given, first = begin(store), pd.concat(hidden_halves(store))
    challenges.close(store, "teacher")
    assert begin(store).experiment == given.experiment
    drawn = pd.concat([given.experiment.source.frame(given.experiment.seed), *hidden_halves(store)])
    assert len(first) == 400 and not first["x1"].isin(drawn["x1"]).any()


def test_nothing_that_a_student_is_given_holds_a_hidden_row_or_customer(store, code, shop):
    source, files = upload(shop)
    teachers = Experiment(source, models=MODELS)
    given = begin(store, teachers, files)
    hand_in(store, "ana", given, edit=lambda e: replace(e, view=FeatureView("pair", ("age", "amount"))))
    with pytest.raises(InputError, match="holds the challenge's hidden rows"):
        sending.to_board(store, "teacher", teachers, files)
    with pytest.raises(InputError, match="once the challenge has closed"):
        standings.board_of(store, "bo", 1)
    challenges.close(store, "teacher")
    (public, private), opened = hidden_halves(store), standings.board_of(store, "bo", 1)
    for handout in (given, opened, challenges.board_of(store, "bo")):
        (file,) = handout.files.values()
        rows = pd.read_parquet(io.BytesIO(file.data))
        parts = [set(part["customer_id"]) for part in (rows, public, private)]
        assert sum(map(len, parts)) == len(set.union(*parts)) == 200
        assert sorted(pd.concat([rows, public, private])["amount"]) == sorted(shop["amount"])
        assert source.digest not in repr(handout.experiment)
    assert sending.file_for(store, "bo", source.digest) is None
    assert sending.file_for(store, "bo", file.digest).data == file.data
    assert set(run(opened.experiment, opened.files, JobCache()).problem.dataset.features) == {"age", "amount"}
    assert len(standings.leaderboard(store, "bo")) == 1


def test_rows_that_students_can_open_are_never_called_hidden(store, code, shop):
    source, files = upload(shop)
    own = Experiment(source, models=MODELS)
    for experiment, shared in ((own.on(Builtin("iris")), ()), (own, files.values())):
        with pytest.raises(InputError, match="none of it can be hidden"):
            begin(store, experiment, files, shared=shared)
    sending.to_board(store, "teacher", own, files)
    with pytest.raises(InputError, match="none of it can be hidden"):
        begin(store, own, files)
    test, more = upload(shop.assign(amount=shop["amount"] + 1e-3, customer_id=shop["customer_id"] + "x")[:100], "t.csv")
    begin(store, own.tested_on(test), files | more)
    assert sum(map(len, hidden_halves(store))) == 100


@pytest.mark.parametrize("name", ["blobs:classes=3", "fraud", "spam"])
def test_any_generator_makes_a_challenge_and_a_wall(store, code, name):
    hand_in(store, "ana", begin(store, Experiment(named_source(name), models=MODELS), metric="roc_auc"))
    assert standings.leaderboard(store, "ana")["public"][0] > 0.7
    (tile,) = standings.wall(store, "teacher")
    standings.Drawing.start(store, "teacher", tile.number, JobCache()).keep(store)
    assert standings.wall(store, "teacher")[0].picture.startswith("data:image/png")


def test_the_same_rows_in_another_file_are_no_more_hidden(store, code, shop):
    (source, files), (test, more) = upload(shop), upload(shop[:120], "test.csv")
    own, (wider, others) = (
        Experiment(source, models=MODELS),
        upload(shop.assign(extra=1).rename(columns={"age": "years"})),
    )
    with pytest.raises(InputError, match="also in a table"):
        begin(store, own.tested_on(test), files | more)
    begin(store, own, files)
    with pytest.raises(InputError, match="holds the challenge's hidden rows"):
        sending.to_board(store, "teacher", own.on(wider), others)
    challenges.close(store, "teacher")
    with pytest.raises(InputError, match="also in a table"):
        begin(store, own.on(wider), others)


@pytest.mark.parametrize(
    ("labels", "task", "classes"),
    [
        (["01", "02", "03"], {"dropped": ("03",)}, ("01", "02")),
        (["0.0", "1.0"], {"class_names": (("1.0", "Left"),)}, ("0.0", "Left")),
        (["low", "medium", "high"], {}, ("low", "medium", "high")),
        (["1", "5", "9"], {"cut": 4}, ("4 or less", "over 4")),
    ],
)
def test_students_get_the_boards_classes_and_no_column_that_was_left_out(store, code, shop, labels, task, classes):
    source, files = upload(shop.assign(left=np.random.default_rng(0).choice(labels, 400)))
    given = begin(store, Experiment(source, TargetSpec("left", left_out=("age",), **task), models=MODELS), files)
    board = prepared(given.experiment, given.files, JobCache())
    assert board.classes == classes
    assert list(board.prepared.table.frame) == ["customer_id", "amount", "plan", "left"]
    hand_in(store, "ana", given)
    assert len(standings.leaderboard(store, "ana")) == 1
