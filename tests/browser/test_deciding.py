"""A budget on the live slider, gains in a marketer's terms, and the report that is handed over."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Driver
from boundarylab.core.evaluation.thresholds import RULES
from tests.browser.screen import Board


@pytest.fixture(scope="module")
def app(tab):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"age": rng.normal(41, 9, 1000).round(4), "sex": rng.choice(["f", "m"], 1000)})
    frame["day"] = pd.Timestamp("2023-01-01") + pd.to_timedelta(rng.integers(0, 360, 1000), "D")
    frame["bought"] = np.where(frame["age"] + rng.normal(0, 6, 1000) > 52, "yes", "no")
    with tab() as opened:
        opened.upload(("calls.csv", frame.to_csv(index=False)))
        with opened.part("split"):
            opened.choose("Score on", "Validation rows")
        yield opened


def flagged(board):
    return [int(np.sum(card.matrix, axis=0)[1]) for card in board.cards]


def test_a_budget_gives_each_model_its_own_cut_off_while_the_slider_is_held(app):
    page, board = app.page, Board(app.page)
    with app.rerun():
        board.field("What the slider sets").select_option(label="Top share")
    assert flagged(board) == [20] * 4 and len({card.settings for card in board.cards}) == 4
    expect(board.chart("gains")).to_be_visible()
    with app.rerun():
        board.field("What the slider sets").select_option(label="Top rows")
    slider, sent = page.get_by_role("slider", name="Top rows"), app.frames_sent
    app.grab(slider)
    app.drag(slider, 36)
    assert flagged(board) == [36] * 4 and app.frames_sent == sent
    with app.rerun():
        page.mouse.up()
    assert flagged(board) == [36] * 4


def test_a_contact_and_a_success_give_the_profit_on_every_page_and_in_the_report(app, browser, tmp_path):
    page, board = app.page, Board(app.page)
    app.visit("Decide")
    app.choose("Model to decide on", "Logistic")
    app.expand("Costs, to put a value on the result")
    app.choose("Give the costs as", "A contact and a success")
    app.enter("Contact", 4)  # more than a success is worth so far
    app.enter("Success", 50)
    app.select("2 Check it")
    expect(page.locator(".st-key-periods .scatterlayer .trace")).to_have_count(4)
    app.visit("Explain")
    app.select("By group")
    app.toggle("In the report")
    app.visit("Compare")
    caught = board.cards[0].matrix[1][1]
    assert board.column("profit")["Logistic"] == 50 * caught - 4 * 36
    with app.rerun():
        board.chart("profit").get_by_label("Chart", exact=True).select_option(label="Lift")
    assert board.lines("lift") == 4

    app.press("Save and share")
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text("For each of 800 drawn rows")
    with page.expect_download() as download:
        dialog.get_by_role("button", name="Report").click()
    download.value.save_as(path := tmp_path / "report.html")
    with browser.new_page(offline=True) as reading:
        reader, copy = Driver(reading, ""), Board(reading)
        reading.goto(path.as_uri())
        expect(reading.locator('.bl-charts[aria-busy="false"]')).to_be_visible()
        earned = float(f"{50 * caught - 4 * 36:.3g}")
        expect(reading.locator(".first")).to_contain_text(f"the decision earns about {earned:,.0f}.")
        expect(reading.get_by_role("heading", name="By sex")).to_be_visible()
        assert flagged(copy) == [36] * 4
        reader.grab(slider := reading.get_by_role("slider", name="Top rows"))
        reader.drag(slider, 100)
        reading.mouse.up()  # until then, only what is in view follows
        reader.painted()
        reader.painted()
        assert flagged(copy)[0] == 100 and reader.errors == []
    app.expand("Its title and notes, and what it holds")
    app.toggle("With the live board, which shows single rows")
    expect(dialog).to_contain_text("It holds no single row")


def test_escape_closes_the_dialog_after_a_download(tab):
    with tab() as app:
        app.press("Save and share")
        button = app.page.get_by_role("dialog").get_by_role("button", name="Python script")
        with app.page.expect_download():
            button.press("Enter")
        expect(button).to_be_focused()
        app.page.keyboard.press("Escape")
        expect(app.page.get_by_role("dialog")).to_have_count(0)


def test_the_decide_page_has_one_control_for_the_threshold_and_shows_only_its_inputs(tab):
    with tab() as app:
        page, answer = app.page, app.page.locator(".st-key-lead-page")
        app.visit("Decide")
        app.enter("Miss", 3)
        expect(answer).to_contain_text("above 0.25,")
        expect(page.get_by_role("slider")).to_have_count(0)
        app.toggle("By hand, or another rule")
        app.choose("Choose the threshold by", RULES["f1"])
        picked = re.search(r"above ([\d.]+)", answer.inner_text())[1]
        app.choose("Choose the threshold by", "By hand")
        expect(answer).to_contain_text(f"above {picked} (set by hand)")
        assert Board(page).threshold == pytest.approx(float(picked), abs=0.001) != 0.25
        app.slide("Threshold", 0.7)
        app.enter("Miss", 4)
        expect(answer).to_contain_text("above 0.7 (set by hand)")
        expect(page.get_by_text("They call for 0.2.")).to_be_visible()
        app.toggle("How many we can call, such as 10%")
        app.enter("Typed cut-off", 25)
        expect(answer).to_contain_text("flags the top 25%")
        with app.rerun():
            page.get_by_role("radiogroup", name="What do you know?").get_by_text("What mistakes cost").click()
        expect(answer).to_contain_text("above 0.2,")


def test_a_volume_and_a_currency_turn_the_result_into_a_total_saving(tab):
    with tab() as app:
        main = app.page.get_by_test_id("stMain")
        app.visit("Decide")
        app.expand("Currency, volume, review and more")
        expect(app.page.get_by_label("Currency", exact=True)).to_be_visible()
        app.enter("Volume", "20k orders per week")
        expect(main).to_contain_text("On 20,000 orders per week, the model makes about")
        app.enter("Miss", 3)
        app.enter("Currency", "$")
        expect(main).to_contain_text("On 20,000 orders per week, the model saves about $")
        app.enter("Volume", "20 to 30 thousand")
        expect(app.page.get_by_text("a range or a share cannot be used")).to_be_visible()
        expect(app.page.get_by_label("Volume", exact=True)).to_have_value("20,000 orders per week")
