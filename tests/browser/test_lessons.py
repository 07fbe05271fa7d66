from tests.browser.screen import Board


def pick(app, text):
    with app.rerun():
        app.page.get_by_text(text).first.click()


def test_a_lesson_explains_its_mistake_and_leaves_the_users_work_alone(app, board):
    app.add_model("Gaussian naive Bayes")
    own = [(card.settings, card.matrix) for card in board.cards]
    app.visit("Learn")
    pick(app, "Why k-NN needs scaling")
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
