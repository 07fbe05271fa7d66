import pytest

from boundarylab.core.names import short, short_names, with_short_names

ASKED = "In the last twelve months, how satisfied were you with the {} that you received from our staff, all in all?"


def test_a_long_name_keeps_its_two_ends_and_a_short_one_stays():
    assert (short("abcdefghijklmnopqrstuvwxyz", 10), short("abcdefghij", 10)) == ("abcdef…xyz", "abcdefghij")


def test_names_that_differ_in_the_middle_show_the_word_that_differs():
    shown = short_names([ASKED.format("advice"), ASKED.format("advance"), "age"])
    assert list(shown.values()) == [
        "In the last t…advice that you received…",
        "In the last t…advance that you received…",
        "age",
    ]


@pytest.mark.parametrize("most", [12, 40])
def test_no_two_short_names_are_alike_or_too_long(most):
    names = [f"{'x' * 50}{a}{'y' * 50}{b}{'z' * 50}" for a in "12" for b in "12"]
    shown = short_names([*names, short(names[0], most)], most).values()
    assert len(set(shown)) == 5 and max(map(len, shown)) <= most


def test_a_sentence_is_shortened_by_the_longest_name_first():
    shown = {"a long name": "a…e", "a long name too": "a…o", "b": "b"}
    assert with_short_names("'a long name too' leaks b.", shown) == ("'a…o' leaks b.", ["a long name too"])
