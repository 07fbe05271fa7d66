"""What the Compare page shows before anything is opened, and how its terms explain themselves."""

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Driver
from tests.browser.screen import Board

AUC = "The chance that a random positive row scores above a random negative one."


@pytest.fixture(scope="module")
def app(tab):
    with tab() as opened:
        opened.page.set_viewport_size({"width": 1280, "height": 720})
        opened.settle()
        yield opened


def test_the_answer_the_ranked_cards_and_the_curves_are_on_the_first_screen(app, board):
    areas = board.column("roc_auc")
    expect(app.page.locator(".bl-recommendation")).to_contain_text(
        f"k-NN is recommended, with an AUC of {areas['k-NN']:.3f}:"
    )
    places = dict(zip(sorted(areas, key=areas.get, reverse=True), ("1st", "2nd", "3rd", "4th"), strict=True))
    for title, place in places.items():
        said = board.card(title).element.locator(".bl-place").inner_text().split()
        assert said == [place, "AUC", f"{areas[title]:.3f}", *["Recommended"] * (title == "k-NN")]
    for part in app.page.locator(".bl-recommendation, .bl-card, .bl-chart-body").all():
        expect(part).to_be_in_viewport(ratio=0.9)


def test_the_experts_controls_are_folded_and_a_plane_of_two_columns_claims_no_agreement(app, board):
    shown = app.page.locator(".bl-controls, .bl-top").locator("input:visible, select:visible, button:visible")
    names = shown.evaluate_all("all => all.map(each => each.ariaLabel ?? each.textContent)")
    assert names == ["Threshold", "Typed cut-off", "Costs: false alarm 1, miss 1", "View"]
    assert "t*" not in app.page.locator(".bl-board").inner_text()
    assert [card.agreement for card in board.cards] == [None] * 4


def test_the_leaderboard_opens_with_five_metrics(board):
    headings = board.leaderboard.locator("th[data-metric]:visible")
    expect(headings).to_have_text(["Cost", "Accuracy", "Precision", "Recall", "AUC"])
    board.field("All metrics").check()
    expect(headings).to_have_count(10)
    headings.get_by_text("Brier").click()
    board.field("All metrics").uncheck()
    expect(board.leaderboard.locator("[aria-sort]")).to_be_visible()


def test_a_term_is_explained_to_the_pointer_and_once_to_the_keyboard(app, board):
    page, tip = app.page, app.page.get_by_role("tooltip")
    board.cards[2].element.locator(".bl-place").get_by_text("AUC").hover()
    expect(tip).to_have_text(AUC)
    page.keyboard.press("Escape")
    expect(tip).to_have_count(0)
    page.mouse.move(0, 0)
    board.slider.focus()
    explained = []
    while not page.locator(".bl-charts:focus-within").count():
        page.keyboard.press("Tab")
        explained += tip.all_text_contents()
    assert sum(text.startswith("Of the rows flagged") for text in explained) == 1


def test_a_cards_menu_works_by_keyboard_and_training_figures_come_on_request(app, board):
    card, more = board.cards[0], app.page.get_by_role("button", name="More for Logistic")
    more.press("Enter")
    app.page.keyboard.press("Tab")
    expect(app.page.get_by_role("button", name="Pin Logistic")).to_be_focused()
    app.page.keyboard.press("Escape")
    expect(more).to_be_focused()
    expect(app.page.get_by_role("button", name="Pin Logistic")).to_have_count(0)
    figures = card.element.locator('[data-figure="recall"] td:visible')
    expect(figures).to_have_count(1)
    board.field("Training figures").check()
    expect(figures).to_have_count(2)


def test_the_folds_label_names_the_costs_in_force(app):
    app.enter("Miss", 4)
    app.enter("Review", 0.2)
    expect(app.page.get_by_role("button", name="Costs: false alarm 1, miss 4, review 0.2")).to_be_visible()


def test_on_a_phone_a_tap_explains_a_term_and_headings_stay_whole_and_in_view(browser, server, clouds):
    with browser.new_page(viewport={"width": 1280, "height": 720}, has_touch=True) as page:
        (app := Driver(page, server.url)).open()
        app.upload(("six.csv", clouds(dict.fromkeys(np.arange(6).astype(str) + "th", 30)).to_csv(index=False)))
        app.enter("Cost of a review", 0.2)
        board = Board(page)
        scrollers = board.cards[0].element.locator(".bl-scroll, .bl-review-heading")
        assert scrollers.evaluate_all("all => all.map(box => box.scrollWidth <= box.clientWidth)") == [True, True]

        page.get_by_test_id("stSidebar").hover()
        page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").click()
        page.set_viewport_size({"width": 390, "height": 780})
        app.settle()
        page.locator(".bl-recommendation .bl-term").first.tap()
        expect(page.get_by_role("tooltip")).to_have_text(AUC)
        expect(page.get_by_role("tooltip")).to_be_in_viewport(ratio=1)
        board.field("All metrics").check()
        board.leaderboard.locator("tbody td").last.scroll_into_view_if_needed()
        expect(board.leaderboard.locator("tbody th").last).to_be_in_viewport(ratio=0.9)


@pytest.mark.parametrize(("width", "is_named"), [(390, True), (1280, False)])
def test_a_page_about_one_model_names_it_where_the_sidebar_is_out_of_sight(browser, server, width, is_named):
    with browser.new_page(viewport={"width": width, "height": 780}) as page:
        Driver(page, server.url).open("/inspect")
        expect(name := page.get_by_text("Looking at k-NN.")).to_be_attached()
        expect(name).to_be_visible(visible=is_named)
