"""Who is in a class, what they may do, and their guesses."""

import pytest

from boundarylab.core.classroom import challenges, limits, members, polls, roster, seats, sending, standings
from boundarylab.core.classroom import store as storage
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.store import Store
from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.lesson import BUILT_IN, read_lesson

LESSON = read_lesson(BUILT_IN / "10-gamma.md")
TEACHING = [
    (members.end,),
    (members.students,),
    (roster.roster,),
    (roster.rename, 3, "Cy"),
    (roster.take_out, 3),
    (seats.requests,),
    (seats.give, 1000),
    (seats.refuse, 1000),
    (members.teachers_secret,),
    (polls.ask, "Why?", ["a", "b"]),
    (polls.prepare, "Why?", ["a", "b"]),
    (polls.edit, 1, "Why?", ["a", "b"]),
    (polls.delete, 1),
    (polls.present, 1),
    (polls.ask_again, 1),
    (polls.prepared,),
    (polls.asked,),
    (polls.reveal, 1),
    (polls.put_away,),
    (polls.every_guess,),
    (sending.to_lesson, LESSON),
    (sending.to_board, Experiment(), {}),
    (challenges.begin, None, {}, "cost", 3),
    (challenges.close,),
    (standings.every_result,),
]


@pytest.mark.parametrize("step", TEACHING, ids=lambda step: step[0].__name__)
def test_neither_a_student_nor_a_stranger_can_act_as_the_teacher(store, code, step):
    before = store.path.read_bytes()
    for browser, refusal in (("ana", "Only the teacher"), ("stranger", "not in a class"), ("", "not in a class")):
        with pytest.raises(InputError, match=refusal):
            step[0](store, browser, *step[1:])
    assert store.path.read_bytes() == before


def test_only_the_secret_link_makes_another_browser_a_teacher_and_only_of_its_own_class(store, code):
    with pytest.raises(InputError, match="No class has this teacher's link"):
        members.take_over(store, "phone", code)
    members.take_over(store, "phone", members.teachers_secret(store, "teacher"))
    polls.ask(store, "phone", "Why?", ["a", "b"])
    members.start(store, "other")
    polls.reveal(store, "other", polls.current(store, "ana").number)
    assert members.students(store, "phone") == ["Ana", "Bo"] and not polls.current(store, "ana").revealed


def test_a_class_outlives_the_server_and_ending_it_leaves_nothing_in_the_file(store, code):
    polls.ask(store, "teacher", "Which pudding?", ["rice", "plum"])
    again = Store(store.path.parent)
    assert members.seat(again, "ana").nickname == "Ana" and b"Which pudding?" in store.path.read_bytes()
    members.end(again, "teacher")
    assert members.seat(again, "ana") is None
    assert [path.name for path in store.path.parent.iterdir()] == ["classes.sqlite"]
    assert b"pudding" not in store.path.read_bytes() and code.encode() not in store.path.read_bytes()


def test_no_file_is_made_until_a_class_starts_and_a_forgotten_class_goes(store, monkeypatch):
    assert members.seat(store, "anyone") is None and not store.path.parent.exists()
    members.start(store, "teacher")
    monkeypatch.setattr(storage, "KEPT_DAYS", -1)
    assert members.seat(Store(store.path.parent), "teacher") is None


@pytest.mark.parametrize(
    ("name", "message"), [(" a\u200bNA ", "already"), ("\u200b", "1 to 24"), ("x" * 25, "1 to 24")]
)
def test_a_nickname_must_be_ones_own_and_short(store, code, name, message):
    with pytest.raises(InputError, match=message):
        members.join(store, "new", code, name, WrongCodes())


def test_the_limits_on_students_and_classes_hold(store, code, monkeypatch):
    monkeypatch.setattr(members, "MOST_STUDENTS", 2)
    monkeypatch.setattr(members, "MOST_CLASSES", 1)
    with pytest.raises(InputError, match="full"):
        members.join(store, "new", code, "Cy", WrongCodes())
    with pytest.raises(InputError, match="One must end first"):
        members.start(store, "new")


def test_guessing_codes_is_slowed_by_browser_and_by_address(store, code):
    now = [0]
    wrong = WrongCodes(lambda: now[0])
    for browser in ["one"] * 5 + [f"fresh {n}" for n in range(limits.WRONG_CODES_BY_ADDRESS - 5)]:
        with pytest.raises(InputError, match="No class has that code"):
            members.join(store, browser, "000000", "Cy", wrong, "school")
    for browser, address in (("one", "home"), ("another", "school")):
        with pytest.raises(InputError, match="Wait a minute"):
            members.join(store, browser, code, "Cy", wrong, address)
    now[0] = 61
    members.join(store, "one", f" {code[:3].lower()}-{code[3:]} ", "Cy", wrong, "school")
    assert members.seat(store, "one").code == code


def test_a_tally_is_hidden_from_students_until_it_is_revealed_and_counts_each_once(store, code):
    sending.to_lesson(store, "teacher", LESSON)
    number, (first, second, *_) = polls.current(store, "ana").number, LESSON.head.choices
    for browser, choice in (("ana", first), ("ana", second), ("bo", second)):
        polls.guess(store, browser, number, choice)
    hers = polls.current(store, "ana")
    assert (hers.tally, hers.answer, hers.mine) == (None, None, second)
    assert list(polls.current(store, "teacher").tally.values())[:2] == [0, 2]
    polls.reveal(store, "teacher", number)
    with pytest.raises(InputError, match="too late"):
        polls.guess(store, "bo", number, first)
    assert (polls.current(store, "bo").tally[second], polls.current(store, "bo").answer) == (2, LESSON.head.answer)
    assert polls.every_guess(store, "teacher")[["nickname", "guess"]].values.tolist() == [
        ["Ana", second],
        ["Bo", second],
    ]
