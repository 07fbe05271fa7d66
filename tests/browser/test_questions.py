"""A teacher's questions, as the teacher and a student on a phone see them."""

import json
from contextlib import ExitStack

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from boundarylab.core.classroom import challenges, members, polls, sending
from boundarylab.core.classroom.store import Store
from boundarylab.core.comparison.running import prepared
from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.browser.screen import Board
from tests.browser.test_class import PHONE, fits, join, sees, to_class_page
from tests.browser.test_workshop import download

MARKS = ["2*3*4", "$5 or $10", "<b>", ":red[x]"]
ODD = "Is it 2*3*4, $5 or $10, <b> or :red[x]?"
LESSON = f"""+++
title = "Marks"
question = "{ODD}"
choices = {json.dumps(MARKS)}
answer = "{MARKS[0]}"
+++
Two moons.

## What happened

This gives it away.
"""


@pytest.fixture
def room(browser, tmp_path):
    """A teacher's page and a student's phone, in a class on a server that has the lesson "marks"."""
    (lessons := tmp_path / "lessons").mkdir()
    (lessons / "marks.md").write_text(LESSON)
    experiment = {"models": [{"slot": 0, "title": "Model", "spec": "knn"}]}
    document = {"format": "boundarylab-experiment", "version": 1, "experiment": experiment}
    (lessons / "marks.json").write_text(json.dumps(document))
    store = Store(tmp_path)
    code = members.start(store, "teacher")
    command = [*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}", f"--lessons={lessons}"]
    with ExitStack() as stack:
        server = stack.enter_context(harness.serving(command))
        sizes = ({"viewport": {"width": 1280, "height": 720}}, PHONE)
        teacher, ana = (Driver(stack.enter_context(browser.new_context(**s)).new_page(), server.url) for s in sizes)
        teacher.open(f"/class?teach={members.teachers_secret(store, 'teacher')}")
        join(ana, f"/class?code={code}", "Ana")
        yield teacher, ana, store
        assert "Traceback" not in server.log.read_text() and teacher.errors == ana.errors == []


def listed(teacher, text):
    return teacher.page.locator("[class*=st-key-question-]", has_text=text)


def write(form, text, choices):
    form.get_by_label("Question", exact=True).fill(text)
    form.get_by_label("Choices, one on each line").fill("\n".join(choices))


def choose(student, choice):
    with student.rerun():
        student.page.locator("[class*=st-key-poll-]").get_by_text(choice, exact=True).click()
    sees(student, "Your guess is in")


def shows_tally(place, counts):
    expect(place.get_by_test_id("stProgress")).to_contain_text(
        [f"{a}: {b}" for a, b in zip(MARKS, counts, strict=True)]
    )


def test_a_question_is_prepared_asked_and_asked_again_and_stays_text(room, tmp_path):
    teacher, ana, _ = room
    teacher.select("Ask")
    new = teacher.page.locator(".st-key-new-question")
    write(new, "Draft?", ["Alone"])
    teacher.press("Keep for later")
    sees(teacher, "2 to 8 different choices")
    expect(new.get_by_label("Question", exact=True)).to_have_value("Draft?")
    for text in ("Draft?", "Spare?"):
        write(new, text, ["Yes", "No"])
        teacher.press("Keep for later")
        expect(new.get_by_label("Question", exact=True)).to_have_value("")
    teacher.press("Edit", listed(teacher, "Spare?"))
    teacher.press("Delete")
    teacher.press("Edit")
    write(listed(teacher, "Save"), ODD, MARKS)
    teacher.press("Save")
    expect(listed(teacher, ODD)).to_contain_text(" · ".join(MARKS))

    teacher.press("Ask now")
    write(new, "Half written", ["Yes"])
    sees(ana, ODD)
    choose(ana, MARKS[0])
    sees(teacher, "1 guess so far")
    expect(bars := teacher.page.locator("[data-testid=stProgress]:visible")).to_have_count(0)
    teacher.expand("Look before the reveal")
    expect(bars).to_have_count(4)
    shows_tally(teacher.page, [1, 0, 0, 0])
    expect(new.get_by_label("Question", exact=True)).to_have_value("Half written")
    teacher.press("Reveal the tally")
    shows_tally(ana.page, [1, 0, 0, 0])
    teacher.press("Put it away")
    expect(listed(teacher, ODD)).to_contain_text("Asking 1 — 2*3*4: 1 · $5 or $10: 0 · <b>: 0 · :red[x]: 0")

    teacher.press("Ask again")
    sees(ana, "Choose one.")
    choose(ana, MARKS[1])
    assert ana.page.get_by_test_id("stProgress").count() == bars.count() == 0
    teacher.press("Reveal the tally")
    for app in (teacher, ana):
        before, after = (app.page.locator(f"[class*=st-key-{side}-]") for side in ("before", "after"))
        shows_tally(before, [1, 0, 0, 0]), shows_tally(after, [0, 1, 0, 0])
        app.settle()
        assert before.bounding_box()["y"] == after.bounding_box()["y"] and fits(app)
    teacher.select("Manage")
    table = pd.read_csv(download(teacher.page, teacher.page.get_by_role("button", name="Guesses"), tmp_path))
    assert table[["asking", "question", "guess"]].values.tolist() == [[1, ODD, MARKS[0]], [2, ODD, MARKS[1]]]


def test_a_lesson_keeps_its_answer_until_it_is_revealed_whatever_comes_between(room):
    teacher, ana, store = room

    def still_waits(app):
        sees(app, "Your guess is in")
        expect(app.page.get_by_text(f"Predict: {ODD}")).to_be_visible()
        assert app.page.locator(".st-key-explanation, .stMarkdownBadge, [data-testid=stProgress]").count() == 0

    teacher.open("/learn?lesson=marks")
    teacher.page.get_by_text(f"Predict: {ODD}").wait_for()
    teacher.toggle(MARKS[1])
    sees(teacher, f"You said: {MARKS[1]}. The answer: {MARKS[0]}.")
    teacher.press("Send everyone to this lesson")
    assert teacher.page.locator(".st-key-explanation").count() == 0
    sees(ana, f"Predict: {ODD}")
    choose(ana, MARKS[3])

    sending.to_board(store, "teacher", Experiment(), {})
    expect(ana.page.locator(".st-key-class-question")).to_contain_text(ODD)
    ana.settle()
    polls.ask(store, "teacher", "Meanwhile?", ["Yes", "No"])
    sees(ana, "Meanwhile?")
    ana.open("/learn?lesson=marks")
    still_waits(ana)
    polls.put_away(store, "teacher")
    expect(ana.page.get_by_text("Meanwhile?")).to_have_count(0)
    still_waits(ana)
    with ana.page.context.new_page() as page:
        (tab := Driver(page, ana.url)).open("/learn?lesson=marks")
        still_waits(tab)

    to_class_page(teacher)
    teacher.select("Ask")
    expect(listed(teacher, ODD)).to_contain_text("not revealed")
    expect(listed(teacher, ODD).get_by_text("Asking 1")).to_be_hidden()
    teacher.press("Bring back", listed(teacher, ODD))
    teacher.press("Reveal the tally")
    sees(ana, "This gives it away")
    shows_tally(ana.page, [0, 0, 0, 1])
    expect(ana.page.locator(".stMarkdownBadge")).to_have_text(["right", "yours"])


def test_a_tally_is_revealed_from_any_page_and_reaches_a_phone_that_is_looking_elsewhere(room):
    teacher, ana, store = room
    sidebar, line = ana.page.get_by_test_id("stSidebar"), teacher.page.locator(".st-key-class-question")

    def look_away():
        ana.page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, main.scrollHeight)")
        ana.page.get_by_test_id("stExpandSidebarButton").tap()
        expect(sidebar).to_have_attribute("data-collapsed", "false")

    def is_shown(text):
        expect(sidebar).to_have_attribute("data-collapsed", "true")
        expect(ana.page.get_by_text(text)).to_be_in_viewport()
        ana.settle()

    teacher.visit("Compare")
    Board(teacher.page).button("Pin Logistic").click()
    sees(teacher, "Pinned.")
    teacher.press("Send everyone to this board")
    sees(teacher, "without its 1 pinned card")
    expect(ana.page.get_by_test_id("model-card")).to_have_count(4)
    ana.settle()
    look_away()
    polls.ask(store, "teacher", ODD, MARKS)
    is_shown(ODD)
    choose(ana, MARKS[1])
    expect(line).to_contain_text("1 guess so far")
    expect(teacher.page.get_by_test_id("stProgress")).to_have_count(0)
    look_away()
    card = teacher.page.get_by_test_id("model-card").first
    top = card.bounding_box()["y"]
    teacher.press("Reveal the tally")
    shows_tally(line, [0, 1, 0, 0])
    assert card.bounding_box()["y"] <= top
    is_shown(f"{MARKS[1]}: 1")
    teacher.press("Put it away")
    expect(line).to_have_count(0)

    look_away()
    teacher.open("/learn?lesson=marks")
    teacher.press("Send everyone to this lesson")
    is_shown(f"Predict: {ODD}")
    choose(ana, MARKS[0])
    look_away()
    teacher.press("Reveal the tally")
    is_shown(f"{MARKS[0]}: 1")
    expect(line).to_have_count(0)  # the lesson shows its own


def test_a_student_who_joins_a_challenge_during_a_lesson_is_offered_its_board(room):
    teacher, ana, store = room
    ana.press("Leave the class")
    board = Experiment(Generated("circles", rows=200), models=lineup([ModelSpec("lda")]))
    challenges.begin(store, "teacher", prepared(board, {}, JobCache()), {}, "accuracy", 3)
    teacher.open("/learn?lesson=marks")
    teacher.press("Send everyone to this lesson")
    join(ana, f"/class?code={members.seat(store, 'teacher').code}", "Bo")
    sees(ana, f"Predict: {ODD}")
    expect(ana.page.get_by_role("button", name="Hand in")).to_have_count(0)
    ana.press("Open the challenge's board")
    expect(ana.page.get_by_test_id("model-card").locator("h3")).to_have_text(["LDA"])
    ana.press("Hand in")
    sees(ana, "2 of 3 left")
