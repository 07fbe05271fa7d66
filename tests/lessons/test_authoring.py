import io
import zipfile
from dataclasses import replace

import pytest

from boundarylab.core.errors import InputError
from boundarylab.core.experiment.settings import Experiment
from boundarylab.core.lessons.authoring import Draft, lesson_files
from boundarylab.core.lessons.lesson import read_lessons

DRAFT = Draft('../"Gamma" \\ 😀', "Look.", "Which?\n+++", ["+++", "b = 1"], "+++", "So.", controls=["1.n_neighbors"])


def test_the_files_are_read_back_as_they_were_typed(tmp_path):
    zipfile.ZipFile(io.BytesIO(lesson_files(DRAFT, Experiment(seed=4), {})[1])).extractall(tmp_path)
    (lesson,), faults = read_lessons(tmp_path / "my-lessons")
    head = lesson.head
    assert (head.title, head.question, head.choices, faults) == (DRAFT.title, DRAFT.question, DRAFT.choices, [])
    assert (lesson.name, lesson.experiment, head.controls) == ("my-gamma", Experiment(seed=4), ["1.n_neighbors"])
    assert lesson.left_out == ["slider", "pictures", "charts", "leaderboard"]


@pytest.mark.parametrize(
    ("change", "message"),
    [({"answer": None}, "needs the right answer"), ({"introduction": "## What happened\nx"}, "Take it out")],
)
def test_an_unfinished_lesson_says_what_it_lacks(change, message):
    with pytest.raises(InputError, match=message):
        lesson_files(replace(DRAFT, **change), Experiment(), {})


def test_the_form_makes_a_lesson_of_the_board_and_next_goes_on(visit):
    visit.work.choices["lesson"] = "+new"
    visit.open("learn")
    visit.set("text_input", "draft-title", "Ours")
    visit.set("text_input", "draft-question", "Which?")
    visit.set("text_area", "draft-choices", "This\nThat")
    visit.set("text_area", "draft-explanation", "It gets {1.n_neighbors} votes.")
    assert not visit.app.get("download_button")
    visit.set("selectbox", "draft-answer", "That")
    assert visit.app.get("download_button") and "It gets 15 votes." in [text.value for text in visit.app.markdown]
    visit.work.choices.update({"lesson": "margin", "guess-margin": "Nothing"})
    visit.run()
    next(button for button in visit.app.button if button.label == "Next").click()
    visit.run()
    assert visit.work.choices["lesson"] == "kernels"
