"""The Explain page and the one selection, against pandas on the board's own predictions."""

import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.screen import Board


@pytest.fixture(scope="module")
def table():
    rng, rows = np.random.default_rng(0), 1500
    frame = pd.DataFrame(
        {"loan id": [f"L{n:04}" for n in rng.permutation(rows)], "sex": rng.choice(["<b>f", "m"], rows)}
    )
    frame["income"] = (rng.normal(50, 10, rows) + 8 * (frame["sex"] == "m")).round(1)
    frame["plan"] = rng.choice(["basic", "plus", "gold", "family"], rows)
    flipped = rng.random(rows) < np.where(frame["plan"] == "gold", 0.4, 0.05)
    return frame.assign(default=np.where((frame["income"] < 48) != flipped, "yes", "no"))


@pytest.fixture(scope="module")
def app(tab, table):
    with tab() as opened:
        opened.upload(("loans.csv", table.to_csv(index=False)))
        opened.visit("Explain")
        opened.select("By group")
        yield opened


def listed(app, tmp_path):
    app.press("List")
    dialog = app.page.get_by_role("dialog")
    with app.page.expect_download() as download:
        dialog.get_by_role("button", name="Download the rows").click()
    download.value.save_as(path := tmp_path / "rows.csv")
    dialog.get_by_role("button", name="Close").click()
    return pd.read_csv(path)


def test_a_group_follows_the_held_slider_and_narrows_the_board(app, table, tmp_path):
    page, board = app.page, Board(app.page)
    expect(page.locator(".bl-cards")).to_be_hidden()
    with app.rerun():
        page.locator(".bl-groups button", has_text="<b>f").click()
    expect(page.locator(".bl-cards")).to_be_visible()
    rows = listed(app, tmp_path)
    assert set(rows["sex"]) == {"<b>f"} and rows["loan id"].tolist() == table["loan id"][rows["row"] - 1].tolist()

    def flagged(threshold):
        return f"{100 * (rows['Forest: P(yes)'] > threshold).mean() + 1e-9:.1f}%"

    dots, words = page.locator(".bl-groups canvas").first, page.locator(".bl-gap")
    assert f"Forest: Share flagged {flagged(0.5)}" in dots.get_attribute("aria-label")
    before, sent = (dots.screenshot(), words.text_content()), app.frames_sent
    assert before[1].startswith("Forest ") and "where sex is <b>f" in before[1]  # it is the recommended model
    assert "Logistic" not in dots.get_attribute("aria-label") and "Precision" not in dots.get_attribute("aria-label")
    assert words.bounding_box()["y"] < dots.bounding_box()["y"] < board.slider.bounding_box()["y"]
    app.grab(board.slider)
    app.drag(board.slider, 0.3)
    assert dots.screenshot() != before[0] and words.text_content() != before[1] and app.frames_sent == sent
    with app.rerun():
        page.mouse.up()
    assert f"Forest: Share flagged {flagged(0.3)}" in dots.get_attribute("aria-label")
    for more in ("Every model", "Further metrics"):
        page.get_by_label(more).check()
    expect(dots).to_have_attribute("aria-label", re.compile("Logistic: Share flagged.* Precision"))

    app.toggle("Count only these")
    app.visit("Compare")
    expect(board.caveats).to_contain_text(f"count only the {len(rows)} selected rows")
    assert board.cards[0].matrix == pd.crosstab(rows["default"], rows["Logistic: P(yes)"] > 0.3).to_numpy().tolist()
    app.press("Clear selection")
    assert np.sum(board.cards[0].matrix) == 300


def test_drawing_round_points_lights_them_up_in_every_card_until_undo(app):
    app.visit("Explain")
    app.visit("Compare")
    page, cards = app.page, Board(app.page).cards
    Board(page).field("Mark mistakes").uncheck()  # or the other points would be faint already
    page.keyboard.press("Escape")
    app.settle()
    box, before = cards[0].area.bounding_box(), cards[3].layer("points")[..., 3]
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + 1)
    page.mouse.down()
    for x, y in ((1.1, -0.1), (1.1, 1.1), (0.5, 1.1)):
        page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"], steps=3)
    with app.rerun():
        page.mouse.up()
    after, middle = cards[3].layer("points")[..., 3], before.shape[1] // 2
    assert after[:, : middle - 8].sum() < before[:, : middle - 8].sum() / 2
    assert after[:, middle + 8 :].max() == 255
    app.press("Undo")
    assert (cards[3].layer("points")[..., 3] == before).all()


def test_a_segment_is_selected_and_one_of_its_rows_is_explained_and_changed(app, tmp_path):
    page = app.page
    app.visit("Explain")
    app.select("Where it fails")
    app.expand("Select these rows, or put them in the report")
    app.press("Select", page.get_by_test_id("stHorizontalBlock").filter(has_text="plan is gold").first)
    rows = listed(app, tmp_path)
    assert set(rows["plan"]) == {"gold"}

    row = rows.loc[rows["income"].idxmax()]
    app.select("Why this row")
    app.enter("Find a row", row["loan id"])
    answer, result = page.locator(".st-key-lead-page"), page.locator(".st-key-what-if-result")
    expect(page.get_by_text(f"loan id {row['loan id']}")).to_be_visible()
    probability = re.match(r"Forest answers .* of ([\d.]+) for", answer.inner_text())[1]
    assert float(probability) == pytest.approx(row["Forest: P(yes)"], abs=6e-4)
    app.toggle("Every model")
    answers = page.locator(".st-key-row-answers tbody tr").first.locator("td")
    assert answers.nth(1).text_content() == "default: no"
    assert float(answers.nth(2).text_content()) == pytest.approx(row["Logistic: P(yes)"], abs=6e-4)
    app.enter("income", 30)
    assert answers.nth(1).text_content() == "default: yes"
    expect(result).to_contain_text(f"Before your changes it was {probability}.")
    expect(result).to_be_in_viewport(ratio=1)
    app.press("Undo")
    assert answers.nth(1).text_content() == "default: no"

    app.select("What it relies on")
    expect(answer).to_contain_text("relies most on 'income'")
    expect(page.locator(".st-key-importance .ytick").first).to_have_text("income")
    app.expand("How a column moves the answer")
    expect(page.locator(".st-key-effect .scatterlayer .trace")).to_have_count(4)
    app.toggle("Every model")
    expect(page.locator(".st-key-effect .scatterlayer .trace")).to_have_count(1)
