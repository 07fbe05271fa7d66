"""Samples and the way to every row, and a long file of new rows."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import LONGEST_WAIT
from benchmarks.large_tables import mixed

pytestmark = pytest.mark.exhaustive


def test_a_sampled_board_says_so_runs_on_every_row_and_answers_a_long_file(app, board, tmp_path):
    table = mixed(25_000)
    table.to_csv(path := tmp_path / "large.csv", index=False)
    app.page.get_by_role("region", name="Your own table").locator("input[type=file]").set_input_files(path)
    early = app.page.get_by_role("img", name="The rows on two columns")
    expect(early).to_be_visible(timeout=LONGEST_WAIT)
    expect(early).to_have_count(0, timeout=LONGEST_WAIT)
    app.settle()
    notes = app.page.locator(".bl-card", has_text="Trained on a stratified sample")
    expect(notes).to_have_count(1, timeout=LONGEST_WAIT)
    assert {sum(map(sum, card.matrix)) for card in board.cards} == {5000}

    with app.things_to_check() as panel:
        app.press("Use every row", panel)
        expect(panel).to_contain_text("The models use every row.")
        expect(app.page.get_by_text("On every row:")).to_have_count(0, timeout=LONGEST_WAIT)
        app.settle()
        expect(notes).to_have_count(0)
        app.press("Go back to samples")
    expect(notes).to_have_count(1, timeout=LONGEST_WAIT)

    app.visit("Decide")
    app.select("4 Hand over")
    app.page.get_by_role("region", name="to predict").locator("input[type=file]").set_input_files(path)
    expect(app.page.get_by_text("25,000 rows, 25,000 with an answer")).to_be_visible(timeout=LONGEST_WAIT)
    app.settle()
    with app.page.expect_download() as started:
        app.page.get_by_role("button", name="Predictions").click()
    answers = pd.read_csv(started.value.path())
    assert answers["number 0"].tolist() == table["number 0"].tolist()
    assert (answers["predicted"] == table["label"]).mean() > 0.74  # one answer for all scores 0.70
