"""Questions that are prepared, asked again and kept, and what each member may see of them."""

import io
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from boundarylab.core.classroom import members, polls, sending, stamps
from boundarylab.core.classroom.store import FILE_NAME, Store
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.export.spreadsheet import to_csv
from boundarylab.core.lessons.lesson import BUILT_IN, read_lesson

LESSON = read_lesson(BUILT_IN / "10-gamma.md")
RELEASED = Path(__file__).parents[1] / "export" / "released" / "bec8588" / "classes.sql"
YES_NO = ["Yes", "No"]

pytestmark = pytest.mark.usefixtures("code")


def guessed(store, **choices):
    """Has each named browser guess at the current question, and gives that question's number."""
    number = polls.current(store, "teacher").number
    for browser, choice in choices.items():
        polls.guess(store, browser, number, choice)
    return number


def test_a_prepared_question_is_unseen_and_can_be_changed_until_it_is_asked(store):
    stamp = stamps.stamp(store, "ana")
    first, second = (polls.prepare(store, "teacher", text, YES_NO) for text in ("Good?", "Spare?"))
    polls.edit(store, "teacher", first, " Is it  good? ", ["Yes", "", "No", "It depends"])
    polls.delete(store, "teacher", second)
    assert stamps.stamp(store, "ana") == stamp
    polls.reveal(store, "teacher", first)
    assert polls.current(store, "ana") is None and polls.asked(store, "teacher") == []
    with pytest.raises(InputError, match="not a choice"):
        polls.guess(store, "ana", first, "Yes")
    tomorrow = Store(store.path.parent)
    assert polls.prepared(tomorrow, "teacher") == [polls.Prepared(first, "Is it good?", ("Yes", "No", "It depends"))]
    polls.present(store, "teacher", first)
    hers = polls.current(store, "ana")
    assert (hers.text, hers.revealed, polls.prepared(store, "teacher")) == ("Is it good?", False, [])
    for change in ((polls.edit, first, "Bad?", YES_NO), (polls.delete, first)):
        with pytest.raises(InputError, match="has been asked"):
            change[0](store, "teacher", *change[1:])
    assert polls.current(store, "ana") == hers


def test_another_classes_teacher_can_do_nothing_with_a_question(store):
    number = polls.prepare(store, "teacher", "Good?", YES_NO)
    members.start(store, "other")
    for step in ((polls.edit, "Bad?", YES_NO), (polls.delete,), (polls.present,), (polls.ask_again,)):
        with pytest.raises(InputError):
            step[0](store, "other", number, *step[1:])
    assert polls.prepared(store, "other") == [] and polls.prepared(store, "teacher")[0].text == "Good?"


@pytest.mark.parametrize("revealed", [True, False])
def test_students_see_the_earlier_tally_only_once_the_new_one_is_revealed(store, revealed):
    polls.ask(store, "teacher", "Good?", YES_NO)
    first = guessed(store, ana="Yes", bo="Yes")
    if revealed:
        polls.reveal(store, "teacher", first)
    polls.ask_again(store, "teacher", first)
    second, hers = guessed(store, bo="No"), polls.current(store, "ana")
    assert (hers.number, hers.tally, hers.earlier, hers.mine) == (second, None, {}, None)
    with pytest.raises(InputError, match="asked again"):
        polls.guess(store, "ana", first, "No")
    assert polls.current(store, "teacher").earlier == {1: {"Yes": 2, "No": 0}}
    polls.reveal(store, "teacher", second)
    hers = polls.current(store, "ana")
    assert (hers.earlier, hers.tally) == ({1: {"Yes": 2, "No": 0}}, {"Yes": 0, "No": 1})


def test_a_click_that_comes_twice_asks_once(store):
    for _ in range(2):
        polls.ask(store, "teacher", "Good?", YES_NO)
    first = guessed(store, ana="Yes")
    for _ in range(2):
        polls.ask_again(store, "teacher", first)
        guessed(store, ana="No")
    assert [(poll.asking, poll.tally) for poll in polls.asked(store, "teacher")] == [(2, {"Yes": 0, "No": 1})]


def test_the_list_and_the_table_number_the_askings_in_the_order_of_asking(store):
    late = polls.prepare(store, "teacher", "Late?", YES_NO)
    polls.ask(store, "teacher", "Early?", YES_NO)
    early = guessed(store, ana="Yes", bo="No")
    polls.present(store, "teacher", late)
    guessed(store, bo="Yes")
    polls.present(store, "teacher", early)  # as it was left, which is no new asking
    assert polls.current(store, "ana").mine == "Yes"
    polls.ask(store, "teacher", "Early?", YES_NO)
    guessed(store, ana="No")
    assert [(poll.text, poll.asking, poll.earlier, poll.tally) for poll in polls.asked(store, "teacher")] == [
        ("Early?", 3, {1: {"Yes": 1, "No": 1}}, {"Yes": 0, "No": 1}),
        ("Late?", 2, {}, {"Yes": 1, "No": 0}),
    ]
    assert polls.every_guess(store, "teacher")[["asking", "question", "nickname", "guess"]].values.tolist() == [
        [1, "Early?", "Ana", "Yes"],
        [1, "Early?", "Bo", "No"],
        [2, "Late?", "Bo", "Yes"],
        [3, "Early?", "Ana", "No"],
    ]


def test_sending_a_board_leaves_an_open_question_and_puts_a_revealed_one_away(store):
    polls.ask(store, "teacher", "Good?", YES_NO)
    guessed(store, ana="Yes")
    sending.to_board(store, "teacher", Experiment(), {})
    number = guessed(store, bo="No")
    assert polls.current(store, "teacher").tally == {"Yes": 1, "No": 1}
    polls.reveal(store, "teacher", number)
    sending.to_board(store, "teacher", Experiment(), {})
    assert polls.current(store, "ana") is None and polls.asked(store, "teacher")[0].number == number


def test_a_lessons_question_goes_along_to_a_board_and_its_tally_otherwise_stays_with_the_lesson(store):
    sending.to_lesson(store, "teacher", LESSON)
    number = guessed(store)
    assert polls.above_the_page(store, "ana", LESSON.name) is None
    assert polls.above_the_page(store, "ana", None).number == number
    sending.to_board(store, "teacher", Experiment(), {})
    polls.reveal(store, "teacher", number)
    assert polls.above_the_page(store, "ana", None).answer == LESSON.head.answer
    sending.to_lesson(store, "teacher", LESSON)
    assert polls.above_the_page(store, "ana", None) is None


def test_a_revealed_lesson_that_is_sent_again_stays_revealed_until_it_is_asked_again(store):
    sending.to_lesson(store, "teacher", LESSON)
    number = guessed(store, ana=LESSON.head.choices[0])
    polls.reveal(store, "teacher", number)
    revealed = polls.current(store, "ana")
    polls.ask(store, "teacher", "Good?", YES_NO)
    sending.to_lesson(store, "teacher", LESSON)
    assert polls.current(store, "ana") == revealed and revealed.answer == LESSON.head.answer
    polls.ask_again(store, "teacher", number)
    polls.put_away(store, "teacher")
    hers = polls.of_lesson(store, "ana", LESSON.name)
    assert (hers.revealed, hers.answer, hers.mine, hers.earlier) == (False, None, None, {})


def test_marks_in_a_question_or_a_choice_stay_as_they_are_in_the_csv(store):
    marks = ["2*3*4", "$5 or $10", "<b>", ":red[x]"]
    polls.ask(store, "teacher", " ".join(marks), marks)
    first = guessed(store, ana=marks[0], bo=marks[1])
    polls.ask_again(store, "teacher", first)
    guessed(store, ana=marks[2], bo=marks[3])
    table = pd.read_csv(io.BytesIO(to_csv(polls.every_guess(store, "teacher"))))
    assert table["guess"].tolist() == marks and set(table["question"]) == {"2*3*4 $5 or $10 <b> :red[x]"}


def test_the_questions_that_a_release_stored_are_listed_and_numbered_within_their_class(tmp_path):
    with closing(sqlite3.connect(tmp_path / FILE_NAME)) as db, db:
        db.executescript(RELEASED.read_text())
        db.execute("UPDATE classes SET touched = ?", [time.time()])
        db.execute("INSERT INTO classes (code, secret, touched) VALUES ('OTHERS', 's', ?)", [time.time()])
        db.execute("INSERT INTO questions VALUES (2, 'OTHERS', NULL, 'Why?', '[\"1\", \"50\"]', NULL, 1)")
        db.execute("INSERT INTO questions SELECT 3, code, lesson, text, choices, answer, 1 FROM questions WHERE id = 1")
        db.execute("INSERT INTO guesses VALUES (3, 3, '50')")
    store = Store(tmp_path)
    (poll,) = polls.asked(store, "teacher")
    assert (poll.asking, poll.earlier, poll.tally) == (2, {1: {"1": 1, "50": 1}}, {"1": 0, "50": 1})
    assert polls.prepared(store, "teacher") == []
    assert polls.every_guess(store, "teacher")[["asking", "nickname", "guess"]].values.tolist() == [
        [1, "First", "50"],
        [1, "Second", "1"],
        [2, "Second", "50"],
    ]
