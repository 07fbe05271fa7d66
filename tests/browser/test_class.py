"""A challenge on the teacher's own table. The workshop's plan, with its lessons and its wall, has a test of its own."""

from urllib.parse import urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from tests.browser.screen import Board
from tests.browser.test_workshop import held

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


def test_a_challenge_on_an_upload_refuses_other_work_and_outlasts_a_restart_and_a_reload(browser, tmp_path):
    command, rng = [*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}"], np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(400, 2)).round(6), columns=["width", "height"])
    table["kind"] = np.where(table["width"] + rng.normal(size=400) > 0.4, "rare", "usual")
    with browser.new_page() as teachers_page, browser.new_page() as students_page:
        with harness.serving(command) as server:
            teacher, ana = Driver(teachers_page, server.url), Driver(students_page, server.url)
            teacher.open("/learn")
            teacher.expand("Classes and teaching")
            with teacher.rerun():
                teacher.page.get_by_role("link", name="Start or join a class").click()
            teacher.press("Start a class")
            code = teacher.page.locator(".st-key-class-code h1").inner_text().strip()
            join(ana, "/class?code=AAAAAA", NAMES[0])
            sees(ana, "No class has that code")
            join(ana, f"/class?code={code}", NAMES[0])
            ana.visit("Compare")
            ana.slide("Noise", 0.5)
            hers = held(ana)

            teacher.visit("Compare")
            teacher.upload(("ours.csv", table.to_csv(index=False)))
            expect(Board(teacher.page).legend).to_contain_text("usual")
            teacher.settle()
            to_class_page(teacher)
            teacher.select("Challenge")
            teacher.press("Start the challenge")
            sees(ana, "5 of 5 left")
            expect(Board(ana.page).legend).to_contain_text("usual")
            ana.settle()
            ana.press("Undo")
            assert held(ana) == hers
            expect(ana.page.get_by_role("button", name="Hand in")).to_have_count(0)
            ana.press("Open the challenge's board")
            ana.press("Hand in")
            sees(ana, "on the public half")
            ana.press("Hand in")
            sees(ana, "It was not counted again")
            expect(ana.page.get_by_role("button", name="Back to the challenge")).to_have_count(0)
            ana.expand("Logistic")
            ana.press("Remove", ana.page.locator(".st-key-model-0"))
            ana.press("Hand in")  # the next model has taken the place of the one that was chosen
            sees(ana, "3 of 5 left")
            teacher.select("Manage")
            secret = teacher.expand("Your secret link, to teach from another browser").locator("code").inner_text()
            logs = server.log.read_text()

        with harness.serving(command, port=urlsplit(server.url).port) as server:
            with ana.rerun():
                ana.page.reload()
            expect(Board(ana.page).legend).to_contain_text("usual")
            ana.choose("Model to hand in", "Forest")
            ana.press("Hand in")
            sees(ana, "2 of 5 left")
            with browser.new_page() as page:
                (other := Driver(page, "")).open(secret)
                sees(other, f"Class {code} · teaching")
                assert "teach=" not in page.url
            logs += server.log.read_text()
        assert "Traceback" not in logs and [teacher.errors, ana.errors] == [[], []]
