"""The question is asked, read and changed above the board, by pointer and keyboard."""

from playwright.sync_api import expect

from tests.comparison.test_question import two_likely_targets

LONG = "_".join(["measurement"] * 11)


def test_the_question_is_asked_and_then_changed_without_leaving_the_board(app, board):
    page, sentence = app.page, app.page.locator(".st-key-question")
    page.set_viewport_size({"width": 1280, "height": 720})
    app.upload(("two.csv", two_likely_targets().rename(columns={"spend": LONG}).to_csv(index=False)))
    assert page.get_by_role("heading", name="What do you want to predict?").is_visible() and not board.cards
    app.press("outcome")
    expect(sentence).to_contain_text("Predicting whether outcome", use_inner_text=True)
    assert sentence.bounding_box()["height"] < 60
    mounted = page.locator(".bl-board").element_handle()

    sentence.get_by_role("button", name="6 columns").focus()
    page.keyboard.press("Enter")
    page.get_by_role("checkbox", name="age", exact=True).focus()
    with app.rerun():
        page.keyboard.press("Space")
    expect(page.get_by_role("checkbox", name="age", exact=True)).to_be_focused()
    page.keyboard.press("Escape")
    expect(sentence.get_by_role("button", name="5 columns")).to_be_focused()

    with app.part("target"):
        app.choose("Target", "measurement_measurement_me…t_measurement")
        app.press("Cut it at its median")
    assert "over" in board.classes[1] and mounted.evaluate("board => board.isConnected")
    with app.things_to_check():
        app.press("Use 'age'")
    expect(sentence).to_contain_text("6 columns")

    page.set_viewport_size({"width": 375, "height": 700})
    app.settle()
    assert sentence.evaluate("line => line.scrollWidth <= line.clientWidth + 1")
