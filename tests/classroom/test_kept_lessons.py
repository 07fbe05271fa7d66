"""A teacher's own lessons: who sees them, and what they may give away."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from boundarylab.core.classroom import challenges, following, kept_lessons, members, polls, sending
from boundarylab.core.classroom.store import Store
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.authoring import Draft
from boundarylab.core.runtime.jobs import JobCache

DRAFT = Draft("Ours", "Look.", "Which?", ["This", "That"], "That", "So.", show=["board", "roc"], later=["roc"])
ROWS = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 2)).round(9), columns=["a", "b"])
ROWS["kind"] = np.where(ROWS["a"] > 0, "yes", "no")

pytestmark = pytest.mark.usefixtures("code")


def board(rows=ROWS):
    file = File("shop.csv", rows.to_csv(index=False).encode())
    return Experiment(Upload(file.name, file.digest), TargetSpec("kind")), {file.digest: file}


def keep(store, on=None, **changes):
    return kept_lessons.keep(store, "teacher", replace(DRAFT, **changes), *(on or (Experiment(), {})))


def begin(store):
    experiment, files = board()
    challenges.begin(store, "teacher", prepared(experiment, files, JobCache()), files, "cost", 3)


def test_a_lesson_is_the_teachers_until_it_is_sent_and_never_another_classs(store):
    name = keep(store, board())
    members.start(store, "other")
    assert [kept_lessons.titles(store, who) for who in ("teacher", "ana")] == [{name: "Ours"}, {}]
    with pytest.raises(InputError, match="no such lesson"):
        kept_lessons.opened(store, "ana", name)
    assert sending.file_for(store, "ana", *board()[1]) is None
    kept_lessons.send(store, "teacher", name)
    assert (following.destination(store, "ana").place, polls.current(store, "ana").text) == (name, "Which?")
    assert [kept_lessons.titles(store, who) for who in ("ana", "other")] == [{name: "Ours"}, {}]
    for act in (kept_lessons.opened, kept_lessons.send):
        with pytest.raises(InputError, match="no such lesson"):
            act(store, "other", name)
    kept_lessons.delete(store, "other", name)
    assert kept_lessons.titles(store, "ana") == {name: "Ours"}


def test_a_student_cannot_keep_send_change_or_delete_one(store):
    kept_lessons.send(store, "teacher", name := keep(store))
    made = (replace(DRAFT, title="Mine"), Experiment(), {})
    acts = {"keep": made, "send": (name,), "change": (name, *made), "delete": (name,)}
    for act, arguments in acts.items():
        with pytest.raises(InputError, match="Only the teacher"):
            getattr(kept_lessons, act)(store, "ana", *arguments)


def test_it_survives_a_restart_with_its_data_and_goes_with_the_class(store):
    kept_lessons.send(store, "teacher", name := keep(store, board()))
    again = Store(store.path.parent)
    kept = kept_lessons.opened(again, "ana", name)
    assert (kept.draft.later, kept.lesson.explanation, kept.lesson.head.markup) == (["roc"], "So.", "simple")
    experiment, ((digest, file),) = board()[0], board()[1].items()
    assert (kept.lesson.experiment, kept.lesson.files[digest].data) == (experiment, file.data)
    assert kept_lessons.opened(again, "bo", name).board is kept.board
    assert sending.file_for(again, "ana", digest).data == file.data
    members.end(again, "teacher")
    with again.transaction() as db:
        assert db.execute("SELECT count(*) FROM lessons").fetchone()[0] == 0


def test_new_wording_shows_at_once(store):
    kept_lessons.send(store, "teacher", name := keep(store))
    kept_lessons.change(store, "teacher", name, replace(DRAFT, explanation="Thus."), Experiment(seed=2), {})
    lesson = kept_lessons.opened(store, "ana", name).lesson
    assert (lesson.explanation, lesson.experiment.seed, polls.current(store, "ana").lesson) == ("Thus.", 2, name)


@pytest.mark.parametrize("change", [{"question": "Why?"}, {"choices": ["That", "Other"]}, {"answer": "This"}, {}])
def test_another_question_or_table_waits_until_it_is_sent(store, change):
    kept_lessons.send(store, "teacher", name := keep(store))
    kept_lessons.change(store, "teacher", name, replace(DRAFT, **change), *((Experiment(), {}) if change else board()))
    assert (kept_lessons.titles(store, "ana"), polls.current(store, "ana")) == ({}, None)


@pytest.mark.parametrize("change", [{"question": "Why?"}, {"choices": ["That", "Other"]}])
def test_revealing_a_lessons_former_question_does_not_reveal_the_lesson(store, change):
    kept_lessons.send(store, "teacher", name := keep(store))
    polls.guess(store, "ana", former := polls.current(store, "ana").number, "This")
    kept_lessons.change(store, "teacher", name, replace(DRAFT, **change), Experiment(), {})
    kept_lessons.send(store, "teacher", name)
    present = polls.current(store, "ana").number
    polls.present(store, "teacher", former)
    polls.reveal(store, "teacher", former)
    within, above = polls.of_lesson(store, "ana", name), polls.above_the_page(store, "ana", name)
    assert (within.number, within.revealed) == (present, False)
    assert (above.text, above.tally) == ("Which?", {"This": 1, "That": 0})


def test_a_deleted_lesson_leaves_its_guesses(store):
    kept_lessons.send(store, "teacher", name := keep(store))
    polls.guess(store, "ana", polls.current(store, "ana").number, "This")
    kept_lessons.delete(store, "teacher", name)
    assert (kept_lessons.titles(store, "teacher"), polls.current(store, "ana")) == ({}, None)
    assert polls.every_guess(store, "teacher")["guess"].tolist() == ["This"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"title": " Ours "}, "already has a lesson called 'Ours'"),
        ({"title": "x" * 81}, "1 to 80"),
        ({"question": "x" * 301}, "1 to 300"),
        ({"choices": ["That", "x" * 81]}, "1 to 80"),
        ({"choices": ["That", *"abcdefgh"]}, "8 choices"),
    ],
)
def test_a_lesson_keeps_to_the_classs_limits(store, change, message):
    keep(store)
    with pytest.raises(InputError, match=message):
        keep(store, **change)


def test_a_class_keeps_only_so_many_lessons_and_so_much_data(store, monkeypatch):
    monkeypatch.setattr(sending, "MOST_BOARD_BYTES", 1000)
    with pytest.raises(InputError, match="MB of data"):
        keep(store, board())
    for number in range(20):
        keep(store, title=str(number))
    with pytest.raises(InputError, match="20 lessons at most"):
        keep(store)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1]], ids=["the table", "a copy in another order"])
def test_a_lesson_with_a_challenges_hidden_rows_is_not_sent(store, rows):
    name = keep(store, board(rows))
    begin(store)
    with pytest.raises(InputError, match="hidden rows"):
        kept_lessons.send(store, "teacher", name)
    assert kept_lessons.titles(store, "ana") == {}


@pytest.mark.slow
@pytest.mark.parametrize("rows", [ROWS, ROWS[::-1]], ids=["the table", "a copy in another order"])
def test_rows_that_a_lesson_gave_away_cannot_be_hidden_even_once_it_is_deleted(store, rows):
    kept_lessons.send(store, "teacher", name := keep(store, board(rows)))
    kept_lessons.delete(store, "teacher", name)
    with pytest.raises(InputError, match="have had"):
        begin(store)
