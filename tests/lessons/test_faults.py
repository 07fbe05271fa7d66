"""A host's own lessons on the Learn page: what visitors read, and who is told of a fault."""

import json

import pytest

from boundarylab.pages.ui.sections import lesson_words
from boundarylab.pages.ui.shared import keeping


@pytest.fixture
def learn(visit, tmp_path, monkeypatch):
    """Opens a lesson of the folder, and gives all that the page says, without Markdown's escapes."""
    monkeypatch.setenv("BOUNDARYLAB_SERVE", json.dumps({"lessons": [str(tmp_path)], "no_projects": True}))
    lesson_words._log_once.cache_clear()

    def opened(name="own", guess="No", private=False):
        monkeypatch.setattr(keeping, "is_private", lambda: private)
        visit.work.choices.update({"lesson": name, f"guess-{name}": guess})
        visit.open("learn")
        app = visit.app
        return " ".join(each.value for each in (*app.markdown, *app.warning, *app.error, *app.info)).replace("\\", "")

    return opened


@pytest.mark.parametrize("private", [False, True])
def test_faults_reach_the_terminal_once_and_the_page_only_on_a_private_server(learn, write, caplog, tmp_path, private):
    write("own", "claims = ['0.accuracy < 0.5']"), write("trees"), write("typo", ending="{0.acuracy}")
    write("lone").with_suffix(".json").unlink()
    said = learn(private=private) + learn("typo", private=private)
    assert "It scores 0.9" in said
    for fault in (str(tmp_path / "lone.json"), "says otherwise", "replaces the built-in", "acuracy"):
        assert (fault in said, caplog.text.count(fault)) == (private, 1)
    assert ("explanation cannot be shown" in said) is not private


def test_a_hosts_lessons_come_first(learn, write, visit):
    write()
    assert "[Not quite]" in learn(name=None) + learn()
    assert visit.widget("selectbox", "lesson").options[0] == "1. Our own"


@pytest.mark.parametrize(("typed", "read"), [("{0.n_neighbors}", "15"), ("{0.acuracy}", "…"), ("{0.5}", "{0.5}")])
def test_a_placeholder_in_the_introduction_is_filled_in_or_left_as_a_gap(learn, write, typed, read):
    (path := write()).write_text(path.read_text().replace("Two moons.", f"It asks {typed} rows."))
    assert f"It asks {read} rows." in learn(guess=None)


def test_a_question_and_its_choices_stay_text(learn, write, visit):
    (path := write()).write_text(path.read_text().replace("a coin", "2*3*4").replace('"Yes"', '"5*6*7"'))
    learn(guess=None)
    assert visit.widget("radio", "guess-own").options == [r"5\*6\*7", "No"]
    learn()
    shown = " ".join(text.value for text in visit.app.markdown)
    assert r"2\*3\*4" in shown and r"5\*6\*7" in shown


def test_the_figures_of_a_variant_with_no_control_and_of_a_case_with_no_tab_are_shown(learn, write, visit):
    points = [[1, 1, "A", 0], [2, 1, "A", 1], [5, 5, "B", 0]]
    three = {"source": {"kind": "canvas"}, "split": {"mode": "train"}, "painting": {"points": points}}
    write("own.tiny", spec="knn:n_neighbors=3", **three).unlink()
    head = "variants = { one = { '0.n_neighbors' = 1 } }"
    write(head=head, ending="{one.0.training_accuracy} {tiny.0.accuracy}")
    learn()
    own, other = (table.value.to_numpy().tolist() for table in visit.app.table)
    assert [row[0] for row in own] == ["Now", "At the start", "Neighbours k = 1"]
    assert (own[2][1], other[0][1]) == ("1.000", "0.667")
