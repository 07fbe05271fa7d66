"""Follows docs/workshop.md from the day before to its last minute, with a teacher, a laptop and a phone.

The server restarts in the middle of the challenge, and no page is reloaded.
"""

import re
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

import pandas as pd
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from boundarylab.core.lessons.lesson import BUILT_IN, read_lessons
from tests.browser.screen import Board
from tests.browser.test_class import NAMES, PHONE, fits, join, sees, to_class_page
from tests.browser.test_lost_work import held
from tests.browser.test_restart import SECRET
from tests.browser.test_workshop import download

PLAN = (harness.ROOT / "docs" / "workshop.md").read_text(encoding="utf-8")
ROWS = {int(minute): text for minute, text in re.findall(r"^\| (\d+) \| (.*?) \|", PLAN, re.MULTILINE)}
FIRST, SECOND = re.findall(r'^- "(.*?)"', PLAN, re.MULTILINE)
LESSONS = {lesson.head.title: lesson for lesson in read_lessons(BUILT_IN)[0]}
LAPTOP = {"viewport": {"width": 1280, "height": 720}}


class Workshop:
    def __init__(self, pages):
        self.teacher, self.ana, self.bo = self.everyone = [Driver(page, "") for page in pages]
        self.students, self.minutes, self.port = self.everyone[1:], [], 0

    @contextmanager
    def served(self, folder):
        """Starts the server, at the address that it had before."""
        with harness.serving([*harness.PRODUCT, "--no-projects", f"--classes={folder}"], port=self.port) as server:
            self.port = urlsplit(server.url).port
            for app in self.everyone:
                app.url = server.url
            yield
            assert "Traceback" not in (log := server.log.read_text()), log

    def at(self, minute, *words):
        """Gives the plan's row for a minute, which must hold these words."""
        self.minutes.append(minute)
        assert [each for each in words if each not in ROWS[minute]] == []
        assert fits(self.bo)
        return ROWS[minute]

    def open_part(self, part):
        if urlsplit(self.teacher.page.url).path != "/class":
            to_class_page(self.teacher)
        if not self.teacher.page.get_by_role("radio", name=part, exact=True).is_checked():
            self.teacher.select(part)

    def ask(self, question, button):
        self.open_part("Ask")
        self.teacher.press(button, self.teacher.page.locator("[class*=st-key-question-]").filter(has_text=question))

    def guess_and_reveal(self, question, *guesses, within=".st-key-class-question"):
        for student, guess in zip(self.students, guesses, strict=True):
            sees(student, question)
            expect(student.page.get_by_text(question).first).to_be_in_viewport()
            with student.rerun(settle=False):
                student.page.locator("[class*=st-key-poll-]").get_by_text(guess, exact=True).click()
            sees(student, "Your guess is in")
            answers = student.page.locator(within).locator('.st-key-explanation, [data-testid="stProgress"]')
            expect(answers).to_have_count(0)
        sees(self.teacher, "2 guesses so far")
        self.teacher.press("Reveal the tally")
        for student in self.students:
            for guess in guesses:
                sees(student, f"{guess}: {guesses.count(guess)}")

    def lesson(self, minute):
        head = LESSONS[re.match(r"Lesson: (.*?)\.", self.at(minute))[1]].head
        if urlsplit(self.teacher.page.url).path != "/learn":
            self.teacher.visit("Learn")
        self.teacher.choose_lesson(head.title)
        self.teacher.press("Send everyone to this lesson")
        self.guess_and_reveal(head.question, head.answer, head.answer, within="body")
        for student in self.students:
            expect(student.page.locator(".st-key-explanation")).to_be_visible()
        before = drawn(self.bo)
        with self.bo.rerun():
            if head.mistake:
                self.bo.page.locator("[class*=st-key-mistake-]").get_by_text(head.mistake.label).tap()
            else:
                self.bo.page.get_by_test_id("stMain").get_by_role("slider").first.press("End")
        assert drawn(self.bo) != before


def drawn(app):
    """The words on a page's cards."""
    return app.page.get_by_test_id("model-card").all_inner_texts()


def hand_in(student, model, left):
    student.choose("Model to hand in", model)
    student.press("Hand in")
    sees(student, re.compile(f"{left} of 8 left.*on the public half"))


def the_day_before(room):
    teacher, phone = room.teacher, room.bo
    teacher.open("/class")
    teacher.press("Start a class")
    code = teacher.page.locator(".st-key-class-code h1").inner_text().strip()
    room.open_part("Ask")
    for question, choices in ((FIRST, "Yes\nNo\nIt depends"), (SECOND, "Yes\nNo")):
        teacher.page.get_by_label("Question", exact=True).fill(question)
        teacher.page.get_by_label("Choices, one on each line").fill(choices)
        teacher.press("Keep for later")
    join(phone, f"/class?code={code}", "Trial")
    room.open_part("Roster")
    teacher.choose("Student", "Trial")
    teacher.page.get_by_role("button", name="Take out").click()
    teacher.press("Take out, with their work")
    sees(phone, "You are no longer in the class")
    for app in (teacher, phone):
        app.page.goto("about:blank")


def the_first_hour(room):
    teacher, ana, bo = room.everyone
    teacher.open("/class")
    link = urlsplit(teacher.page.locator("code").first.inner_text())
    for student, name in zip(room.students, NAMES, strict=True):
        join(student, f"{link.path}?{link.query}", name)
    room.at(0, "**Invite**", "**Roster**", "**Ask now**")
    room.open_part("Roster")
    expect(teacher.page.locator(".st-key-roster li")).to_have_text(sorted(NAMES))
    room.ask(FIRST, "Ask now")
    room.guess_and_reveal(FIRST, "Yes", "Yes")

    room.at(7, "**Send everyone to this board**")
    teacher.visit("Compare")
    teacher.press("Send everyone to this board")
    for student in room.students:
        expect(student.page.get_by_test_id("model-card")).to_have_count(4)
        student.settle()
    bo.page.get_by_test_id("stExpandSidebarButton").tap()
    for student, key in ((ana, "End"), (bo, "Home")):
        knob = student.slider("Neighbours k", student.expand("k-NN"))
        with student.rerun():
            knob.press(key)
    assert held(bo).entry(1).spec["n_neighbors"] == 1 and held(ana).entry(1).spec["n_neighbors"] >= 50

    for minute in (17, 27, 37):  # the phone is still in the sidebar, which the first lesson closes
        room.lesson(minute)
    room.ask(FIRST, "Ask again")
    room.guess_and_reveal(FIRST, "It depends", "It depends")
    for app in room.everyone:
        expect(app.page.locator("[class*=st-key-before-]")).to_contain_text("Yes: 2")
        expect(app.page.locator("[class*=st-key-after-]")).to_contain_text("It depends: 2")
    room.lesson(47)

    room.at(55, "200 rows", "noise 0.4", "a miss cost 4", "Cost, with 8 submissions")
    teacher.visit("Compare")
    teacher.slide("Noise", 0.4)
    teacher.slide("Rows", 200, teacher.expand("Size, classes and seed"))
    teacher.enter("Miss", 4)
    room.open_part("Challenge")
    teacher.page.get_by_role("combobox", name="Judged by").click()
    teacher.page.get_by_role("option", name="Cost", exact=True).click()
    teacher.page.get_by_label("Submissions for each student").fill("8")
    teacher.press("Start the challenge")
    for student in room.students:
        sees(student, "8 of 8 left, judged by Cost")
        expect(student.page.get_by_label("Miss", exact=True)).to_have_value("4")
        assert (held(student).source.rows, held(student).source.noise) == (200, 0.4)
    with ana.rerun():
        Board(ana.page).slider.press("ArrowRight")
    hand_in(ana, "k-NN", left=7)
    bo.choose("Model to hand in", "Forest")


def the_end(room, folder):
    teacher, ana, bo = room.everyone
    expect(bo.page.get_by_role("combobox", name="Model to hand in")).to_have_value("Forest")
    hand_in(bo, "Forest", left=7)
    expect(teacher.page.locator(".st-key-standings tbody tr")).to_have_count(2)

    room.at(75, "**Wall**", "**Ask now**")
    room.open_part("Wall")
    expect(teacher.page.locator(".st-key-wall img")).to_have_count(2)
    room.ask(SECOND, "Ask now")
    room.guess_and_reveal(SECOND, "Yes", "No")
    teacher.press("Put it away")
    room.open_part("Challenge")
    teacher.page.get_by_role("button", name="Close, and reveal").click()
    teacher.press("Close it for good")
    sees(bo, "The challenge has closed")
    to_class_page(bo)
    for text in (*NAMES, "Private half", "led on the public half"):
        sees(bo, text)
    edges = bo.page.locator(".st-key-standings td").evaluate_all("all => all.map(c => c.getBoundingClientRect().right)")
    assert max(edges) <= PHONE["viewport"]["width"]

    room.at(82, "**Open in Compare**", "**View**", "**Resamples**")
    room.open_part("Wall")
    for name in NAMES:
        with teacher.rerun():
            teacher.page.locator(".st-key-wall").get_by_test_id("stCheckbox").filter(has_text=name).click()
    teacher.press("Open in Compare")
    expect(teacher.page.get_by_test_id("model-card")).to_have_count(2)
    assert sorted(title.partition("'s ")[0] for title in Board(teacher.page).titles) == sorted(NAMES)
    Board(teacher.page).field("Resamples").check()
    sees(teacher, "Noise, bias and variance along")  # the plan does not wait for that chart's many fits
    assert held(teacher).view.resamples and Board(teacher.page).failures == []

    room.at(88, "**Manage**")
    room.open_part("Manage")
    results, guesses = (
        pd.read_csv(download(teacher.page, teacher.page.get_by_role("button", name=name), folder))
        for name in ("Results as CSV", "Guesses as CSV")
    )
    models = dict(zip(results["nickname"], results["model"].str.lower(), strict=True))
    assert models.keys() == {f"'{NAMES[0]}", NAMES[1]} and "forest" in models[NAMES[1]]
    assert guesses["asking"].value_counts().tolist() == [2] * 7  # four lessons, and two questions, one of them twice
    teacher.page.get_by_role("button", name="End the class").click()
    teacher.press("End and delete it")
    for student in (ana, bo):
        sees(student, "You are no longer in the class")


def test_the_plan_can_be_followed_to_its_end(browser, tmp_path):
    with ExitStack() as stack:
        contexts = [stack.enter_context(browser.new_context(**screen)) for screen in (LAPTOP, LAPTOP, PHONE)]
        room = Workshop([context.new_page() for context in contexts])
        with room.served(tmp_path):
            the_day_before(room)
        with room.served(tmp_path):
            the_first_hour(room)
            before = [app.page.evaluate(f"[{SECRET}, performance.timeOrigin]") for app in room.everyone]
        with room.served(tmp_path):
            for app, (secret, _) in zip(room.everyone, before, strict=True):
                app.page.wait_for_function(f"old => {SECRET} !== old", arg=secret)
                app.settle()
            the_end(room, tmp_path)
        assert [app.page.evaluate("performance.timeOrigin") for app in room.everyone] == [when for _, when in before]
    assert room.minutes == list(ROWS) and [app.errors for app in room.everyone] == [[], [], []]
    assert b"Ana" not in (tmp_path / "classes.sqlite").read_bytes()
