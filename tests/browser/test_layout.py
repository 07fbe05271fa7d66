"""The board on a projector, a laptop and a phone, in both themes, and when it is full."""

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Driver
from tests.browser.screen import Board

_TOO_WIDE = """() => [document.documentElement, document.querySelector('[data-testid=stMain]'),
    ...document.querySelectorAll('.bl-board, .bl-controls, .bl-card, .bl-chart')]
    .filter(box => box.scrollWidth > box.clientWidth + 1).map(box => box.className || box.tagName)"""
_CLIPPED = """all => all.filter(box => box.scrollWidth > box.clientWidth + 1 || box.scrollHeight > box.clientHeight + 2)
    .map(box => box.textContent)"""


def test_four_models_and_four_charts_fit_1440_by_900_without_scrolling(app):
    boxes = [panel.bounding_box() for panel in app.page.locator(".bl-card, .bl-chart").all()]
    assert len(boxes) == 8
    for box in boxes:
        assert box["width"] > 200 and box["height"] > 200
        assert 0 <= box["x"] <= 1440 - box["width"] and 0 <= box["y"] <= 900 - box["height"]


def test_no_page_scrolls_sideways_on_a_laptop_or_a_phone(app):
    for title in ("Data", "Compare"):
        app.page.set_viewport_size({"width": 1440, "height": 900})
        app.visit(title)
        for width, height in ((1280, 720), (375, 667)):
            app.page.set_viewport_size({"width": width, "height": height})
            app.page.wait_for_function("!document.getAnimations().some(each => each.playState === 'running')")
            app.settle()
            assert app.page.evaluate(_TOO_WIDE) == [], f"{title} at {width}"


def test_the_board_draws_light_on_dark_in_the_dark_theme(app, board):
    def ink():
        lines = board.cards[0].layer("lines")
        return lines[lines[..., 3] == 255, :3].mean()

    assert ink() < 60
    app.page.emulate_media(color_scheme="dark")
    app.page.wait_for_function("getComputedStyle(document.querySelector('.bl-board')).color !== 'rgb(29, 35, 48)'")
    app.settle()
    assert ink() > 200
    assert (
        app.page.locator(".bl-board").evaluate("board => getComputedStyle(board).backgroundColor") == "rgb(18, 21, 28)"
    )
    assert board.chart("roc").locator(".xtitle").evaluate("text => text.style.fill") == "rgb(232, 235, 242)"


@pytest.mark.exhaustive
def test_twelve_models_all_show_their_1500_points(app):
    app.slide("Rows", 1500, app.expand("Size, classes and seed"))
    app.expand("k-NN")
    for _ in range(8):
        app.press("Duplicate")
    board = Board(app.page)
    assert len(board.cards) == board.lines("roc") == 12
    assert app.page.get_by_role("combobox", name="Add a model").is_disabled()
    assert "900 training" in board.legend.text_content() and "300 validation" in board.legend.text_content()
    colours = board.colours
    for card in board.cards:
        points = card.layer("points")
        solid = points[points[..., 3] > 200, None, :3]
        assert (np.abs(solid - colours).max(axis=-1) < 8).sum(axis=0).min() > 150  # a pixel for each scored row
        assert np.sum(card.matrix) == 300


def test_the_tab_key_gets_from_the_first_card_to_the_leaderboard(app):
    app.page.locator(".bl-area").first.focus()
    for _ in range(80):
        app.page.keyboard.press("Tab")
        if app.page.locator(".bl-leaderboard:focus-within").count():
            return
    pytest.fail(f"The focus is held by {app.page.evaluate('document.activeElement.outerHTML')}")


def test_the_verdict_is_about_the_metric_that_the_leaderboard_is_sorted_by(app, board):
    verdict = app.page.locator(".bl-leaderboard .bl-verdict")
    expect(verdict).to_contain_text("AUC: ")
    app.enter("Miss", 4)
    expect(verdict).to_contain_text("Cost: ")
    expect(board.leaderboard.locator("[aria-sort]")).to_have_text("Cost")
    board.field("All metrics").check()
    board.leaderboard.get_by_role("button", name="Brier").click()
    expect(verdict).to_contain_text(f"Brier: {next(iter(board.column('brier')))}")


def test_long_class_names_are_whole(app, clouds):
    names = ["Billing disputes (escalated)", "Billing disputes (routine)", "Technical support"]
    app.upload(("tickets.csv", clouds(dict.fromkeys(names, 30)).to_csv(index=False)))
    headings = Board(app.page).cards[0].element.locator(".bl-matrix tbody th")
    assert [text.partition(". ")[2] for text in headings.all_inner_texts()] == names
    assert headings.evaluate_all("all => all.every(th => th.scrollWidth <= th.clientWidth)")


@pytest.mark.parametrize("width", [1280, 390])
def test_long_names_are_whole_on_cards_and_charts_and_the_pictures_stay_level(app, clouds, width):
    classes = [f"{team} escalated to the second line" for team in ("Billing", "Legal", "Shipping")]
    columns = {"x1": "Support tickets opened in the last ninety days", "x2": "Monthly revenue before any discounts"}
    table = clouds(dict.fromkeys(classes, 60), columns=3, spread=0.4).rename(columns=columns)
    app.upload(("tickets.csv", table.to_csv(index=False)))
    app.page.set_viewport_size({"width": width, "height": 720})
    app.page.wait_for_function("!document.getAnimations().some(each => each.playState === 'running')")
    app.settle()

    subtitles, ends = app.page.locator(".bl-chart .bl-settings"), app.page.locator(".bl-directions span")
    assert subtitles.first.inner_text() in [f"{name} vs rest" for name in classes]
    assert ends.first.inner_text().endswith(tuple(columns.values()))
    for names in (subtitles, ends, app.page.locator(".bl-matrix th")):
        assert names.evaluate_all(_CLIPPED) == []
    assert app.page.evaluate(_TOO_WIDE) == []
    for panels, picture in ((".bl-card", ".bl-area"), (".bl-chart", ".bl-chart-body")):
        boxes = [
            (panel.bounding_box(), panel.locator(picture).bounding_box()) for panel in app.page.locator(panels).all()
        ]
        rows = {panel["y"] for panel, _ in boxes}
        assert len({(inner["y"], inner["height"]) for _, inner in boxes}) == len(rows)

    card = app.page.locator(".bl-card").first
    card.get_by_role("button", name="Enlarge", include_hidden=True).dispatch_event("click")
    assert card.locator(".bl-scroll, .bl-matrix th").evaluate_all(_CLIPPED) == []


def test_a_phones_sidebar_makes_way_after_a_choice(browser, server):
    # In a profile of its own, since Streamlit remembers a closed sidebar.
    with browser.new_page(viewport={"width": 390, "height": 780}) as page:
        (app := Driver(page, server.url)).open()
        page.get_by_test_id("stExpandSidebarButton").click()
        expect(sidebar := page.get_by_test_id("stSidebar")).to_have_attribute("data-collapsed", "false")
        assert sidebar.bounding_box()["y"] > 780 / 2  # a picture shows above it
        app.choose("Dataset", "Iris")
        expect(sidebar).to_have_attribute("data-collapsed", "true")


def test_a_lessons_wide_table_fits_a_phone(browser, server):
    with browser.new_page(viewport={"width": 390, "height": 780}) as page:
        (app := Driver(page, server.url)).open("/learn?lesson=accuracy")
        app.toggle("It rises")
        cells = page.locator(".st-key-figures :is(th, td)")
        rights = cells.evaluate_all("all => all.map(cell => cell.getBoundingClientRect().right)")
        assert len(rights) > 30 and max(rights) <= 390


def test_a_figures_boundary_follows_a_change_of_theme(app):
    app.visit("Inspect")
    boundary = app.page.locator(".st-key-plane .js-line").first
    expect(boundary).to_have_css("stroke", "rgb(29, 35, 48)")
    app.page.emulate_media(color_scheme="dark")
    expect(boundary).to_have_css("stroke", "rgb(232, 235, 242)")


def test_the_triage_page_stays_put_when_its_run_ends(app):
    app.visit("Triage")
    cancel = app.page.get_by_role("button", name="Cancel")
    app.choose("Dataset", "Digits")
    answer = app.page.locator(".st-key-lead-page")
    expect(answer).to_contain_text("predict 'digit'")
    expect(cancel).to_be_visible()
    during = answer.bounding_box()
    cancel.click()
    expect(cancel).to_have_count(0)
    app.settle()
    assert answer.bounding_box() == during
    said, again = app.page.get_by_text("Cancelled before"), app.page.get_by_role("button", name="Try again")
    assert abs(said.bounding_box()["y"] - again.bounding_box()["y"]) < 40


def test_the_upload_box_leaves_it_to_the_dataset_list_to_name_a_file(app):
    box = app.page.get_by_role("region", name="Your own table")
    app.upload(("mine.csv", "a,b,y\n" + "".join(f"{n % 7},{n % 11},{'xy'[n % 2]}\n" for n in range(60))))
    expect(app.page.get_by_role("combobox", name="Dataset")).to_have_value("mine.csv (your data)")
    expect(box).not_to_contain_text("mine.csv")


def test_a_phone_shows_all_ten_digits_of_the_matrix_and_the_last_cell_lists_its_rows(browser, server):
    with browser.new_page(viewport={"width": 390, "height": 844}) as page:
        (app := Driver(page, server.url)).open("/data")
        app.press("Digits")
        with app.rerun():
            page.goto(page.url.replace("/data", "/decide"))
        (grid := page.locator('[class*="st-key-matrix-"] canvas').first).wait_for()
        grid.scroll_into_view_if_needed()
        box = grid.bounding_box()
        page.mouse.click(box["x"] + box["width"] - 10, box["y"] + box["height"] - 10)
        for _ in range(2):
            app.press("List its")
            expect(page.get_by_role("dialog")).to_contain_text("class 'digit: 9', and Logistic said 'digit: 9'")
            page.keyboard.press("Escape")
            expect(page.get_by_role("dialog")).to_have_count(0)
