from contextlib import ExitStack
from urllib.parse import urlsplit

from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import Driver
from tests.browser.screen import Board

PHONE = {"viewport": {"width": 390, "height": 780}, "is_mobile": True, "has_touch": True}
TYPED = "A **bold** start. ![picture](/picture.png) <img src='/picture.png'> [link](/link) $2*3*4$"


def pick(app, text):
    with app.rerun():
        app.page.get_by_text(text).first.click()


def test_a_lesson_explains_its_mistake_and_leaves_the_users_work_alone(app, board):
    app.add_model("Gaussian naive Bayes")
    own = [(card.settings, card.matrix) for card in board.cards]
    app.visit("Learn")
    app.choose_lesson("Why k-NN needs scaling")
    explanation = app.page.locator(".st-key-explanation")
    assert explanation.count() == 0

    pick(app, "It rises")
    assert app.page.get_by_text("Not quite").is_visible()
    scaled = board.card("k-NN").headline("Accuracy")[0]
    pick(app, "Switch scaling off")
    unscaled = board.card("k-NN").headline("Accuracy")[0]
    assert unscaled < scaled - 0.1
    assert f"accuracy is {scaled:.3f}" in explanation.inner_text()
    assert f"falls to {unscaled:.3f}" in explanation.inner_text()

    app.visit("Compare")
    assert [(card.settings, card.matrix) for card in board.cards] == own


def test_a_lessons_figures_follow_the_boards_threshold(tab):
    with tab("/learn?lesson=accuracy") as app:
        pick(app, "It dips")
        now = app.page.locator(".st-key-figures tbody tr").first
        expect(now).to_contain_text("0.920")
        app.enter("Typed cut-off", 1)
        expect(now).to_contain_text("0.990")


def test_a_teacher_makes_sends_changes_and_deletes_a_lesson_across_a_restart(browser, tmp_path):
    def sees(app, text):
        expect(app.page.get_by_text(text).first).to_be_visible(timeout=60_000)
        app.settle()

    def write(label, text):
        with teacher.rerun():
            teacher.page.get_by_role("textbox", name=label, exact=True).fill(text)
            teacher.page.keyboard.press("Tab")

    command = [*harness.PRODUCT, "--no-projects", f"--classes={tmp_path}"]
    with ExitStack() as stack:
        pages = [stack.enter_context(browser.new_context(**size)).new_page() for size in ({}, PHONE)]
        with harness.serving(command) as server:
            teacher, ana = (Driver(page, server.url) for page in pages)
            teacher.open("/learn?lesson=%2Bnew")
            write("Title", "Our moons")
            with teacher.rerun():
                teacher.page.get_by_role("link", name="start a class and come back").click()
            teacher.press("Start a class")
            ana.open(f"/class?code={teacher.page.locator('.st-key-class-code h1').inner_text().strip()}")
            ana.page.get_by_label("Nickname").fill("Ana")
            ana.press("Join")

            teacher.visit("Learn")
            write("Introduction", TYPED)
            write("Question", "Is 2*3*4 large?")
            write("Choices, one on each line", "2*3*4 is\nIt is not")
            teacher.choose("Right answer", "It is not")
            write("What happened", "It scores {0.brier}.")
            teacher.select("Preview")
            pick(teacher, "2*3*4 is")
            sees(teacher, "It scores 0.")
            teacher.press("Keep with the class")
            sees(teacher, "Only you can see this lesson")
            teacher.press("Send everyone to this lesson")
            sees(ana, "Is 2*3*4 large?")
            sees(ana, TYPED.replace("**", ""))
            assert ana.page.get_by_text("It scores").count() == 0
            assert not [url for url in ana.requests if "picture.png" in url]

        with harness.serving(command, port=urlsplit(server.url).port):
            teacher.open("/learn?lesson=class/1")
            ana.open("/learn?lesson=class/1")
            teacher.press("Reveal the tally")
            sees(ana, "It scores 0.")
            expect(ana.page.locator(".st-key-figures")).to_contain_text("Brier")
            assert ana.page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
            teacher.press("Change")
            write("What happened", "Now it reads otherwise.")
            teacher.press("Save the change")
            sees(ana, "Now it reads otherwise.")
            sees(teacher, "The lesson is changed.")
            teacher.press("Change")
            sees(teacher, "takes it away from students")
            expect(teacher.page.get_by_text("The lesson is changed.")).to_have_count(0)
            expect(teacher.page.get_by_text("Start or join a class")).to_have_count(0)
            teacher.press("Cancel")
            teacher.page.get_by_role("button", name="Delete").first.click()
            teacher.press("Delete the lesson")
            sees(ana, "This lesson is not open to you now")


def test_a_gallery_cell_opens_on_the_board(tab):
    with tab("/learn?lesson=gallery") as app:
        cell = app.page.locator(".st-key-picture-circles-qda button:visible")
        assert "data:image" in cell.evaluate("cell => getComputedStyle(cell).backgroundImage")
        with app.rerun():
            cell.click()
        board = Board(app.page)
        app.page.get_by_test_id("model-card").wait_for()
        app.settle()
        assert board.titles == ["QDA"]
        assert app.page.get_by_role("combobox", name="Dataset", exact=True).input_value() == "Circles"
