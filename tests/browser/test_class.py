"""A teacher and two students, one on a phone, through a lesson and a challenge, with a restart in the middle."""

from contextlib import ExitStack
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from tests.browser.screen import Board
from tests.browser.test_workshop import download, held

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
NAMES = ("=1+1 <b>Ana</b>", "**Bo** :red[x]")


def sees(app, text):
    expect(app.page.get_by_text(text).first).to_be_visible()
    app.settle()


def fits(app):
    return app.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")


def join(app, path, name):
    app.open(path)
    app.page.get_by_label("Nickname").fill(name)
    app.press("Join")


def to_class_page(app):
    with app.rerun():
        app.page.get_by_role("link", name=" · ").click()


def test_a_workshop(browser, tmp_path):
    command, rng = [*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}"], np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 2)).round(6), columns=["width", "height"])
    table["kind"] = np.where(table["width"] + rng.normal(size=400) > 0.4, "rare", "usual")
    with ExitStack() as stack:
        sizes = ({"viewport": {"width": 1280, "height": 720}}, {"viewport": {"width": 1280, "height": 720}}, PHONE)
        pages = [stack.enter_context(browser.new_context(**size)).new_page() for size in sizes]
        with harness.serving(command) as server:
            teacher, ana, bo = everyone = [Driver(page, server.url) for page in pages]
            teacher.open("/learn?lesson=gamma")
            with teacher.rerun():
                teacher.page.get_by_role("link", name="Start or join a class").click()
            teacher.press("Start a class")
            code = teacher.page.locator(".st-key-class-code h1").inner_text().strip()
            sees(teacher, f"{server.url}/class?code={code}")
            join(ana, "/class?code=AAAAAA", NAMES[0])
            sees(ana, "No class has that code")
            for student, name in zip((ana, bo), NAMES, strict=True):
                join(student, f"/class?code={code}", name)
                sees(teacher, name)
            ana.visit("Compare")
            ana.slide("Noise", 0.5)
            hers = held(ana)

            teacher.visit("Learn")
            teacher.press("Send everyone to this lesson")
            for student in (ana, bo):
                sees(student, "With a huge γ, how does the SVM do?")
                with student.rerun():
                    student.page.locator("[class*=st-key-poll-1--]").get_by_test_id("stMarkdownContainer").last.click()
                sees(student, "Your guess is in")
            sees(teacher, "2 guesses so far")
            assert fits(bo) and bo.page.get_by_test_id("stProgress").count() == 0
            assert bo.page.locator(".st-key-explanation, .bl-leaderboard:visible").count() == 0
            teacher.press("Reveal the tally")
            sees(bo, "That gap is overfitting")
            expect(bo.page.get_by_test_id("stProgress").last).to_contain_text(": 2")

            teacher.visit("Compare")
            teacher.upload(("ours.csv", table.to_csv(index=False)))
            expect(Board(teacher.page).legend).to_contain_text("usual")
            teacher.settle()
            to_class_page(teacher)
            teacher.select("Challenge")
            teacher.press("Start the challenge")
            for student in (ana, bo):
                sees(student, "5 of 5 left")
                expect(Board(student.page).legend).to_contain_text("usual")
                student.settle()
            assert fits(bo)
            ana.press("Undo")
            assert held(ana) == hers
            ana.press("Hand in")
            sees(ana, "differs from the challenge in its data")
            ana.press("Back to the challenge")
            ana.press("Hand in")
            sees(ana, "on the public half")
            ana.press("Hand in")
            sees(ana, "It was not counted again")
            ana.expand("Logistic")
            ana.press("Remove", ana.page.locator(".st-key-model-0"))
            ana.press("Hand in")  # the next model has taken the place of the one that was chosen
            sees(ana, "3 of 5 left")
            logs = server.log.read_text()

        with harness.serving(command, port=urlsplit(server.url).port) as server:
            with bo.rerun():
                bo.page.reload()
            sees(bo, NAMES[1])
            expect(Board(bo.page).legend).to_contain_text("usual")
            bo.choose("Model to hand in", "Forest")
            bo.press("Hand in")
            sees(bo, "4 of 5 left")
            with teacher.rerun():
                teacher.page.reload()
            expect(teacher.page.locator(".st-key-standings tbody tr")).to_have_count(2)
            teacher.press("Close, and reveal")
            sees(ana, "The challenge has closed")
            to_class_page(ana)
            for text in (*NAMES, "Private half", "led on the public half"):
                sees(ana, text)
            ana.select("Wall")
            expect(ana.page.locator(".st-key-wall img")).to_have_count(2)
            with ana.rerun():
                ana.page.locator(".st-key-wall button", has_text=NAMES[1]).click()
            expect(ana.page.get_by_test_id("model-card").locator("h3")).to_have_text(["Forest"])

            teacher.select("Manage")
            secret = teacher.expand("Your secret link, to teach from another browser").locator("code").inner_text()
            with browser.new_page() as page:
                (other := Driver(page, "")).open(secret)
                sees(other, f"Class {code} · teaching")
                assert "teach=" not in page.url
            results = pd.read_csv(download(teacher.page, teacher.page.get_by_role("button", name="Results"), tmp_path))
            assert set(results["nickname"]) == {f"'{NAMES[0]}", NAMES[1]} and results["private"].between(0, 1).all()
            teacher.page.get_by_role("button", name="End the class").click()
            teacher.press("End and delete it")
            sees(bo, "You are no longer in the class")
            logs += server.log.read_text()
        assert "Traceback" not in logs and [app.errors for app in everyone] == [[], [], []]
    assert b"Ana" not in (tmp_path / "classes.sqlite").read_bytes()
