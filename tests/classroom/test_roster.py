"""The roster, and what a teacher can do to a seat."""

import pytest

from boundarylab.core.classroom import members, polls, roster, seats
from boundarylab.core.classroom.limits import WrongCodes
from boundarylab.core.classroom.store import Store
from boundarylab.core.errors import InputError


def listed(store):
    return [(each.nickname, each.present, each.guessed) for each in roster.roster(store, "teacher").students]


def ask(store, browser, code, nickname="ana"):
    seats.ask_for(store, browser, code, nickname, WrongCodes())
    return seats.own_request(store, browser).number


def guessed(store, browser, choice):
    polls.guess(store, browser, polls.current(store, browser).number, choice)


def test_the_roster_says_who_has_guessed_the_present_question_and_never_what(store, code):
    members.join(store, "al", code, "al", WrongCodes())
    polls.ask(store, "teacher", "Which pudding?", ["rice", "plum"])
    guessed(store, "ana", "plum")
    members.leave(store, "bo")
    assert listed(store) == [("al", True, False), ("Ana", True, True), ("Bo", False, False)]
    assert "plum" not in repr(roster.roster(store, "teacher"))
    polls.ask(store, "teacher", "Which pie?", ["pork", "pear"])
    assert listed(store)[1] == ("Ana", True, False)


def test_a_new_nickname_must_be_free_and_only_ones_own_students_can_be_changed(store, code):
    ana, teacher = (members.seat(store, browser).person for browser in ("ana", "teacher"))
    for name, refusal in (("BO", "already"), (" ", "1 to 24")):
        with pytest.raises(InputError, match=refusal):
            roster.rename(store, "teacher", ana, name)
    members.start(store, "other")
    for browser, person in (("other", ana), ("teacher", teacher)):
        with pytest.raises(InputError, match="no longer in the class"):
            roster.rename(store, browser, person, "Cy")
        roster.take_out(store, browser, person)
    roster.rename(store, "teacher", ana, "ANA")
    assert members.seat(store, "ana").nickname == "ANA" and members.seat(store, "teacher").teaches


def test_a_seat_moves_with_its_guess_only_when_the_teacher_gives_it_and_only_to_that_device(store, code):
    polls.ask(store, "teacher", "Which pudding?", ["rice", "plum"])
    guessed(store, "ana", "plum")
    with pytest.raises(members.NicknameTakenError):
        members.join(store, "phone", code, "ana", WrongCodes())
    others, hers = ask(store, "joker", code), ask(store, "phone", code)
    members.start(store, "other")
    with pytest.raises(InputError, match="no longer asks"):
        seats.give(store, "other", hers)
    seats.refuse(store, "other", hers)
    assert members.seat(store, "phone") is None and members.seat(store, "ana").nickname == "Ana"
    store = Store(store.path.parent)
    assert seats.requests(store, "teacher") == [seats.Request(others, "Ana"), seats.Request(hers, "Ana")]
    seats.give(store, "teacher", hers)
    assert polls.current(store, "phone").mine == "plum" and seats.requests(store, "teacher") == []
    assert members.seat(store, "ana") is None and members.seat(store, "joker") is None
    with pytest.raises(members.NicknameTakenError):
        members.join(store, "ana", code, "Ana", WrongCodes())


def test_a_request_ends_when_it_is_refused_or_withdrawn_or_its_device_joins(store, code):
    numbers = [ask(store, browser, code) for browser in ("one", "two", "three")]
    seats.refuse(store, "teacher", numbers[0])
    seats.withdraw(store, "two")
    members.join(store, "three", code, "Cy", WrongCodes())
    for number in numbers:
        with pytest.raises(InputError, match="no longer asks"):
            seats.give(store, "teacher", number)
    assert members.seat(store, "ana").nickname == "Ana"


def test_requests_need_the_code_and_a_free_browser_and_cannot_fill_the_roster(store, code):
    for browser, typed, name, refusal in (
        ("new", "000000", "Ana", "No class has that code"),
        ("new", code, "Cy", "Nobody in this class"),
        ("bo", code, "Ana", "Leave it first"),
        ("", code, "Ana", "cookie"),
    ):
        with pytest.raises(InputError, match=refusal):
            ask(store, browser, typed, name)
    numbers = [ask(store, f"device {n}", code) for n in range(5)]
    assert [request.number for request in seats.requests(store, "teacher")] == numbers[-3:]


def test_a_student_who_first_joined_afresh_on_the_new_device_can_still_have_their_seat(store, code):
    members.join(store, "phone", code, "Ana 2", WrongCodes())
    members.leave(store, "phone")
    members.leave(store, "ana")
    seats.give(store, "teacher", ask(store, "phone", code))
    assert members.seat(store, "phone").nickname == "Ana"
    assert listed(store) == [("Ana", True, False), ("Ana 2", False, False), ("Bo", True, False)]
