"""The roster and the wall in a browser, with a student who changes from a laptop to a phone."""

from contextlib import ExitStack

from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver

LAPTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
NAME = "<i>Ana</i> *2*"


def sees(app, text):
    expect(app.page.get_by_text(text).first).to_be_visible()
    app.settle()


def join(app, code):
    app.open(f"/class?code={code}")
    app.page.get_by_label("Nickname").fill(NAME)
    app.press("Join")


def test_a_seat_goes_to_a_new_phone_with_its_work_and_nothing_is_lost_by_one_click(browser, tmp_path):
    with ExitStack() as stack:
        pages = [stack.enter_context(browser.new_context(**size)).new_page() for size in (LAPTOP, LAPTOP, PHONE)]
        server = stack.enter_context(harness.serving([*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}"]))
        teacher, old, new = everyone = [Driver(page, server.url) for page in pages]
        teacher.open("/class")
        teacher.press("Start a class")
        code = teacher.page.locator(".st-key-class-code h1").inner_text().strip()
        teacher.select("Challenge")
        teacher.press("Start the challenge")
        teacher.select("Roster")
        join(old, code)
        names = teacher.page.locator(".st-key-roster li")
        expect(names).to_have_text([NAME])
        expect(old.page.get_by_test_id("model-card")).to_have_count(4)
        old.settle()
        old.choose("Model to hand in", "k-NN")
        old.press("Hand in")
        expect(names).to_have_attribute("data-handed-in", "true")

        join(new, code)
        new.press("That is me, on a new device")
        sees(teacher, f"screen show {new.page.locator('.st-key-seat-number h1').inner_text().strip()}?")
        expect(teacher.page.locator(".st-key-class-line")).to_contain_text("1 request for a seat")
        teacher.press("Give the seat")
        sees(new, "4 of 5 left")
        expect(new.page.get_by_test_id("model-card").locator("h3")).to_have_text(["k-NN"])
        sees(old, "You are no longer in the class")

        teacher.choose("Student", NAME)
        teacher.page.get_by_label("Nickname").fill("Ana")
        teacher.press("Rename")
        sees(new, f"Class {code} · Ana")
        teacher.select("Challenge")
        teacher.page.get_by_role("button", name="Close, and reveal the other half").click()
        sees(teacher, "cannot be opened again")
        expect(new.page.get_by_role("button", name="Hand in")).to_be_visible()
        teacher.press("Close it for good")
        sees(new, "The challenge has closed")

        teacher.select("Roster")
        teacher.choose("Student", "Ana")
        teacher.page.get_by_role("button", name="Take out").click()
        sees(teacher, "This deletes Ana")
        expect(names).to_have_count(1)
        teacher.press("Take out, with their work")
        sees(new, "You are no longer in the class")
        assert "Traceback" not in server.log.read_text() and [app.errors for app in everyone] == [[], [], []]
