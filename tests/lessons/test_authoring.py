import io
import zipfile
from dataclasses import replace

import pytest

from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.authoring import Draft, lesson_of, lesson_zip
from boundarylab.core.lessons.lesson import read_lessons
from boundarylab.pages.ui.shared.text import simple_markdown

DRAFT = Draft('../"Gamma" \\ 😀', "Look.", "Which?\n+++", ["+++", "b = 1"], "+++", "So.", controls=["1.n_neighbors"])


def test_the_files_are_read_back_as_they_were_typed(tmp_path):
    zipfile.ZipFile(io.BytesIO(lesson_zip(DRAFT, lesson_of(DRAFT, Experiment(seed=4), {})))).extractall(tmp_path)
    (lesson,), faults = read_lessons(tmp_path / "my-lessons")
    head = lesson.head
    assert (head.title, head.question, head.choices, faults) == (DRAFT.title, DRAFT.question, DRAFT.choices, [])
    assert (lesson.name, lesson.experiment, head.controls) == ("my-gamma", Experiment(seed=4), ["1.n_neighbors"])
    assert lesson.left_out == ["slider", "pictures", "charts", "leaderboard"]
    assert head.markup == "simple"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answer": None}, "needs the right answer"),
        ({"introduction": "## What happened\nx"}, "Take it out"),
        ({"question": "Above {0.recall}?"}, "Move it to the text"),
        ({"explanation": "x" * 5001}, "5,000 characters"),
    ],
)
def test_an_unfinished_lesson_says_what_it_lacks(change, message):
    with pytest.raises(InputError, match=message):
        lesson_of(replace(DRAFT, **change), Experiment(), {})


@pytest.mark.parametrize(
    ("typed", "markdown"),
    [
        ("A **bold** and *slanted* word.\n\n- one\n2. two\n## Three",) * 2,
        ("2*3*4 and 2 * 3 * 4", r"2\*3\*4 and 2 \* 3 \* 4"),
        ("![a](/a.png) <img src=a>", r"!\[a\](/a.png) \<img src=a\>"),
        ("- **![a][b]**\n\n[b]: /a.png", "- **!\\[a\\]\\[b\\]**\n\n\\[b\\]: /a.png"),
        ("```mermaid\n    $x$", "\\`\\`\\`mermaid\n\\$x\\$"),
    ],
)
def test_a_forms_text_keeps_only_its_stresses_lists_and_headings(typed, markdown):
    assert simple_markdown(typed) == markdown


def test_the_form_makes_a_lesson_of_the_board_and_next_goes_on(visit):
    visit.work.choices["lesson"] = "+new"
    visit.open("learn")
    visit.set("text_input", "draft-title", "Ours")
    visit.set("text_input", "draft-question", "Which?")
    visit.set("text_area", "draft-choices", "This\nThat")
    visit.set("text_area", "draft-explanation", "It gets {1.n_neighbors} votes.")
    assert not visit.app.get("download_button")
    visit.set("selectbox", "draft-answer", "That")
    assert visit.app.get("download_button")
    assert any("start a class" in link.proto.label for link in visit.app.get("page_link"))
    visit.set("button_group", "form-tab", "Preview")
    assert "It gets 15 votes." not in [text.value for text in visit.app.markdown]
    visit.set("radio", "guess-+new", "This")
    assert "It gets 15 votes." in [text.value for text in visit.app.markdown]
    visit.work.choices.update({"lesson": "margin", "guess-margin": "Nothing"})
    visit.run()
    next(button for button in visit.app.button if button.label == "Next").click()
    visit.run()
    assert visit.work.choices["lesson"] == "kernels"
