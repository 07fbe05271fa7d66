"""The wall, its models side by side, and what becomes of a submission when its student or the disk fails it."""

import sqlite3
from dataclasses import replace

import pytest

from boundarylab.core.classroom import (
    challenges,
    following,
    members,
    roster,
    seats,
    sending,
    side_by_side,
    standings,
    submissions,
)
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.store import Store
from boundarylab.core.comparison.running import prepared, run
from boundarylab.core.data.generators import Generated
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.edits import leaving_out
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from boundarylab.core.workspace.boards import start_pins
from boundarylab.core.workspace.workspace import Workspace

pytestmark = pytest.mark.slow

MOONS = Experiment(Generated(rows=200), models=lineup([ModelSpec("logistic"), ModelSpec("lda")])).deciding(miss=3)


@pytest.fixture
def start(store, code):
    challenges.begin(store, "teacher", prepared(MOONS, {}, JobCache()), {}, "cost", 3)
    return challenges.board_of(store, "ana").experiment


def hand_in(store, browser, experiment, slot=0):
    grader = submissions.Grader(store, JobCache())
    grader.hand_in(browser, prepared(experiment, {}, grader.job_cache), slot)
    grader._threads.shutdown()  # waits until all is scored


def tiles_of(store, *names):
    tiles = {tile.nickname: tile for tile in standings.wall(store, "teacher")}
    return [tiles[name] for name in names]


def test_a_tile_has_its_rank_and_score_and_nothing_of_the_private_half_before_the_close(store, start):
    for browser in ("ana", "bo"):
        hand_in(store, browser, start)
    with store.transaction() as db:
        db.executemany(
            "UPDATE submissions SET public = ?, private = ? WHERE id = ?", [(0.2, 0.987, 1), (0.3, 0.123, 2)]
        )
    tiles = standings.wall(store, "teacher")
    assert [(t.rank, t.nickname, t.score) for t in tiles] == [(1, "Ana", "Cost 0.200"), (2, "Bo", "Cost 0.300")]
    assert "987" not in repr(tiles) and "123" not in repr(tiles)
    with pytest.raises(InputError, match="once the challenge has closed"):
        side_by_side.open_models(store, "bo", tiles, Workspace(start, {}, JobCache(), run))
    challenges.close(store, "teacher")
    assert [(t.rank, t.nickname, t.score, t.earlier) for t in standings.wall(store, "bo")] == [
        (1, "Bo", "Cost 0.123", "Was number 2, with 0.300"),
        (2, "Ana", "Cost 0.987", "Was number 1, with 0.200"),
    ]


def test_models_open_side_by_side_as_they_were_handed_in_or_say_what_differs(store, code, start):
    for browser in ("cy", "di"):
        members.join(store, browser, code, browser.title(), WrongCodes())
    hand_in(store, "ana", start.deciding(miss=50, threshold=0.3))
    hand_in(store, "bo", start.deciding(threshold=0.3), slot=1)
    hand_in(store, "cy", start.deciding(threshold=0.6))
    hand_in(store, "di", leaving_out(["x1"], start).deciding(threshold=0.45))
    work = Workspace(Experiment(seed=5), {}, JobCache(), run)
    side_by_side.open_models(store, "teacher", tiles_of(store, "Ana", "Bo", "Cy", "Di"), work)
    board, (pinned,) = work.comparison, start_pins(work.state, {}, work.job_cache)
    assert [(e.title, e.spec.classifier.name) for e in work.experiment.models] == [
        ("Ana's Logistic", "logistic"),
        ("Bo's LDA", "lda"),
        ("Cy's Logistic (chose 0.6)", "logistic"),
    ]
    assert (board.threshold, work.experiment.decision.miss, len(board.problem.dataset.features.columns)) == (0.3, 3, 2)
    assert (pinned.model.title, pinned.comparison.threshold) == ("Di's Logistic", 0.45)
    (card,) = work.board.manifest["pins"]
    assert card["apart"] and "x1" in card["since"] and "Di" not in card["since"]
    assert list(pinned.comparison.problem.dataset.features) == ["x2"]
    said = work.notices[-1].text
    assert "Cy chose the threshold 0.6, but is shown at Ana's, 0.3." in said and "Di chose other columns" in said
    side_by_side.open_models(store, "teacher", tiles_of(store, "Cy"), work)
    assert [e.title for e in work.experiment.models] == ["Cy's Logistic"]
    assert (work.comparison.threshold, work.state.pins) == (0.6, ())
    work.undo()
    work.undo()
    assert work.experiment == Experiment(seed=5)
    with pytest.raises(InputError, match="Tick 1 to 12"):
        side_by_side.open_models(store, "teacher", [], work)


def test_models_of_three_classes_open_side_by_side_with_no_threshold(store, code):
    blobs = replace(MOONS, source=Generated("blobs", classes=3))
    challenges.begin(store, "teacher", prepared(blobs, {}, JobCache()), {}, "accuracy", 3)
    for slot, browser in enumerate(("ana", "bo")):
        hand_in(store, browser, challenges.board_of(store, browser).experiment, slot)
    work = Workspace(MOONS, {}, JobCache(), run)
    side_by_side.open_models(store, "teacher", tiles_of(store, "Bo", "Ana"), work)
    assert [model.title for model in work.comparison.models] == ["Bo's LDA", "Ana's Logistic"]
    assert len(work.comparison.classes) == 3


def test_a_long_nickname_gives_way_to_the_model_and_its_threshold(store, code, start):
    members.join(store, "max", code, name := "Maximiliana Featherstone", WrongCodes())
    hand_in(store, "ana", start.deciding(threshold=0.3))
    hand_in(store, "max", start.deciding(threshold=0.6))
    work = Workspace(MOONS, {}, JobCache(), run)
    side_by_side.open_models(store, "teacher", tiles_of(store, "Ana", name), work)
    assert work.experiment.models[1].title == "Maximiliana Feat…'s Logistic (chose 0.6)"


def test_a_student_who_handed_in_and_left_can_be_taken_off_the_wall(store, start):
    hand_in(store, "ana", start)
    members.leave(store, "ana")
    ana, bo = roster.roster(store, "teacher").students
    assert (ana.present, ana.handed_in, bo.handed_in, len(standings.wall(store, "teacher"))) == (False, True, False, 1)
    roster.take_out(store, "teacher", ana.person)
    assert standings.wall(store, "teacher") == [] and standings.leaderboard(store, "bo").empty


def test_a_seat_comes_back_with_its_attempts_and_the_model_that_was_last_handed_in(store, code, start):
    hand_in(store, "ana", start)
    hand_in(store, "ana", start.deciding(threshold=0.7), slot=1)
    seats.ask_for(store, "phone", code, "Ana", WrongCodes())
    seats.give(store, "teacher", seats.own_request(store, "phone").number)
    assert standings.own(store, "phone").used == 2
    hers, his = (following.destination(store, browser).place.experiment for browser in ("phone", "bo"))
    assert (hers.models, hers.decision.threshold, his) == (start.models[1:], 0.7, start)
    sending.to_board(store, "teacher", Experiment(seed=7), {})
    assert following.destination(store, "phone").place.experiment.seed == 7
    assert following.last_handed_in(store, "phone").experiment == hers and not following.last_handed_in(store, "bo")
    with pytest.raises(InputError, match="not in a class"):
        hand_in(store, "ana", replace(start, models=start.models[1:]), slot=1)


def test_a_score_that_meets_a_full_disk_is_written_once_there_is_room(store, start, monkeypatch):
    refusals = []

    class FullDisk(sqlite3.Connection):
        def execute(self, query, values=()):
            if query.startswith("UPDATE submissions") and len(refusals) < 3:
                refusals.append(query)
                raise sqlite3.OperationalError("database or disk is full")
            return super().execute(query, values)

    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *given, **more: connect(*given, **more, factory=FullDisk))
    monkeypatch.setattr(submissions, "RETRY_SECONDS", 0)
    hand_in(Store(store.path.parent), "ana", start)
    own = standings.own(store, "ana")
    assert (len(refusals), own.used) == (3, 1) and own.account.endswith("on the public half.")
