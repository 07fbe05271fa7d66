"""What a teacher can write, and what they are told when it is wrong."""

import re

import pytest

from boundarylab.core.errors import InputError
from boundarylab.core.lessons.lesson import read_lesson, read_lessons
from boundarylab.core.lessons.worked_examples import WorkedExample
from boundarylab.core.runtime.jobs import JobCache

# With k = 3 every answer is A, with a probability of 2/3 for the As and the lone B alike.
THREE = {
    "source": {"kind": "canvas"},
    "split": {"mode": "train"},
    "painting": {"points": [[1, 1, "A", 0], [2, 1, "A", 1], [5, 5, "B", 0]]},
    "decision": {"positive": "B"},
    "spec": "knn:n_neighbors=3,scale=none",
}


def working(path):
    return WorkedExample.start(read_lesson(path), JobCache())


def explained(found):
    return found.filled(found.lesson.explanation)


def test_a_folder_loads_in_order_of_file_name_and_its_readme_is_no_lesson(write, tmp_path):
    write("2-early"), write("1-late")
    (tmp_path / "README.md").write_text("For Tuesday.")
    lessons, faults = read_lessons(tmp_path)
    assert ([lesson.name for lesson in lessons], faults) == (["late", "early"], [])


@pytest.mark.parametrize(
    ("head", "cause"),
    [
        ("colour = 'red'", "colour"),
        ("controls = ['0.k']", "0.k"),
        ("show = ['0.diagram']", "0.diagram"),
        ("show = ['other.board']", "other.board"),
        ("variants = { big = { '0.n_neighbors' = -1 } }", "n_neighbors"),
        ("variants = { wrong = {} }", "'wrong' is taken"),
        ("mistake = { label = 'Cheat', trick = 'peek' }", "mistake.trick"),
        ("controls = [", "Invalid"),
        ("later = ['roc']", "roc"),
        ("later = ['board']", "Every tab waits"),
    ],
)
def test_a_faulty_lesson_is_named_and_leaves_the_others(write, tmp_path, head, cause):
    write("bad", head), write("good")
    lessons, (fault,) = read_lessons(tmp_path)
    assert [lesson.name for lesson in lessons] == ["good"]
    assert fault.startswith("Lesson 'bad.md': ")
    assert cause in fault


@pytest.mark.parametrize(("suffix", "cause"), [(".md", "What happened"), (".json", "not a Boundary Lab experiment")])
def test_a_file_of_another_kind_is_named(write, suffix, cause):
    (path := write()).with_suffix(suffix).write_text("Hello")
    with pytest.raises(InputError, match=f"own.md.*{cause}"):
        read_lesson(path)


def test_the_second_of_two_lessons_of_one_name_is_reported(write, tmp_path):
    write("1-own", ending="The first."), write("2-own")
    (lesson,), (fault,) = read_lessons(tmp_path)
    assert lesson.explanation == "The first."
    assert "'2-own.md' is left out, since '1-own.md'" in fault


def test_a_placeholder_in_a_question_is_reported_and_the_lesson_still_opens(write, tmp_path):
    (path := write()).write_text(path.read_text().replace("a coin", "{0.recall}"))
    lessons, (fault,) = read_lessons(tmp_path)
    assert len(lessons) == 1 and "{0.recall} cannot stand in" in fault


def test_a_missing_experiment_is_named(write):
    (path := write()).with_suffix(".json").unlink()
    with pytest.raises(InputError, match=r"own\.json"):
        read_lesson(path)


def test_placeholders_become_figures_settings_and_quotes(write):
    ending = "{0.accuracy} {0.missed} {0.confidence} {one.0.n_neighbors} {one.0.recall} {threshold} {x} "
    head = "point = [1, 2]\nvariants = { one = { '0.n_neighbors' = 1 } }"
    text = explained(working(write(head=head, ending=ending + "{one.0.neighbours: row\nvotes}", **THREE)))
    assert text == "0.667 1 0.667 1 1.000 0.5 {x} The 1 nearest training row votes: A 1."


def test_a_file_beside_the_experiment_is_a_case(write):
    write("own.tiny", **THREE).unlink()
    found = working(write(head="show = ['board', 'tiny.0.neighbours']", ending="{tiny.0.accuracy}"))
    assert explained(found) == "0.667"
    assert [panel.title for panel in found.lesson.panels.values()] == ["Board", "Model: Neighbours"]


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("0.accuracy = 0.667", True),
        ("0.accuracy = 0.66", False),
        ("0.accuracy > 0.recall + 0.6", True),
        ("0.accuracy > 0.recall + 0.7", False),
        ("0.precision < 1", False),  # it is undefined
        ("0.neighbours: A 2, B 1", True),
        ("0.neighbours: B 2", False),
        ("{0.neighbours: vote: A} = 2", True),
        ("{0.neighbours: vote: A} > 2", False),
    ],
)
def test_a_claim_can_hold_or_fail(write, claim, holds):
    assert working(write(**THREE)).holds(claim) is holds


@pytest.mark.parametrize(
    ("ending", "cause"),
    [("{0.acuracy}", "acuracy"), ("{3.f1}", "'3'"), ("{0.rules: leaves}", "rules"), ("{0.neighbours: owl}", "owl")],
)
def test_a_placeholder_that_names_nothing_is_refused(write, ending, cause):
    with pytest.raises(InputError, match=cause):
        explained(working(write(ending=ending, **THREE)))


def test_the_example_in_the_docs_works(write, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "lessons.md").read_text(encoding="utf-8")
    (path := write()).write_text(re.search(r"```markdown\n(.*?)```", page, re.DOTALL)[1], encoding="utf-8")
    found = working(path)
    assert {found.holds(claim) for claim in found.lesson.head.claims} == {True}
    assert "{" not in explained(found)
