"""Users' own files: what they show, and what survives when they are wrong."""

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import LONGEST_WAIT
from boundarylab.pages.ui.shared.assets import OUTBOX
from tests.browser.screen import Board


def three_columns(separator=","):
    """The third column alone sets the class."""
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)).round(3), columns=["a", "b", "c"])
    return frame.assign(label=np.where(frame["c"] > 0, "up", "down")).to_csv(index=False, sep=separator)


def alerts(app):
    return app.page.get_by_test_id("stAlert").all_inner_texts()


def test_data_and_settings_survive_other_pages_and_the_file_is_read_again_from_its_stored_bytes(app, board):
    app.turn("k-NN", "Neighbours k", 17)
    app.visit("Data")
    app.upload(("mine.csv", three_columns(";")))
    app.visit("Compare")
    matrices = [card.matrix for card in board.cards]

    app.visit("Data")
    assert app.page.get_by_role("button", name="Remove mine.csv").count() == 0  # the uploader has let it go
    app.choose("Separator", "Comma", app.expand("Change how it is read"))
    assert len(alerts(app)) == 1
    app.choose("Separator", "Semicolon", app.expand("Change how it is read"))
    assert alerts(app) == []
    assert app.expand("What was read").get_by_text("200 rows and 4 columns.").is_visible()

    app.visit("Compare")
    assert board.classes == ["down", "up"]
    assert board.card("k-NN").settings == "Neighbours k = 17"
    assert app.slider("Neighbours k", app.expand("k-NN")).get_attribute("aria-valuetext") == "17"
    assert [card.matrix for card in board.cards] == matrices


def test_the_offer_of_models_that_suit_an_upload_changes_the_cards_and_their_panels(app, board):
    app.turn("k-NN", "Neighbours k", 17)
    app.upload(("mine.csv", three_columns(",")))
    app.page.get_by_role("button", name="Use models that suit this table").click()
    sidebar = app.page.get_by_test_id("stSidebar")
    expect(sidebar.get_by_text("Booster", exact=True)).to_be_visible(timeout=LONGEST_WAIT)
    expect(sidebar.get_by_text("k-NN", exact=True)).to_have_count(0)
    app.settle()
    assert board.titles == ["Logistic", "Booster", "SVM", "Forest"]


@pytest.mark.exhaustive
def test_each_bad_upload_gets_one_message_and_the_work_stays(app, board):
    app.turn("k-NN", "Neighbours k", 3)
    app.slide("Threshold", 0.3)
    matrices = [card.matrix for card in board.cards]
    numbers = np.random.default_rng(0).normal(size=(300, 3)).round(4)
    bad = {
        "empty.csv": ("", "empty"),
        "one.csv": ("u,v,label\n" + "".join(f"{u},{v},same\n" for u, v, _ in numbers), "class"),
        "continuous.csv": ("u,v,target\n" + "".join(f"{u},{v},{w}\n" for u, v, w in numbers), "continuous"),
    }
    app.visit("Data")
    for name, (text, cause) in bad.items():
        app.upload((name, text))
        assert app.page.get_by_role("heading", name=name).is_visible()
        (message,) = alerts(app)
        assert cause in message.replace(name, ""), message
        assert app.page.get_by_text("the board keeps Moons").is_visible()

    app.visit("Compare")
    assert (board.threshold, board.card("k-NN").settings) == (0.3, "Neighbours k = 3")
    assert [card.matrix for card in board.cards] == matrices


@pytest.mark.exhaustive
def test_a_class_of_one_row_can_be_dropped_to_get_a_board(tab):
    rows = "".join(f"{i * 0.37:.2f},{i * 7 % 11 / 3:.2f},{label}\n" for i, label in enumerate("ab" * 10 + "c"))
    with tab("/data") as app:
        app.upload(("rare.csv", "u,v,label\n" + rows))
        with app.things_to_check() as panel:
            assert "Class 'c' has 1 row" in panel.inner_text() and "merge" in panel.inner_text()
            app.press("Drop those rows")
        assert app.page.get_by_role("button", name="to check").count() == 0
        app.visit("Compare")
        board = Board(app.page)
        assert board.classes == ["a", "b"]
        assert [np.sum(card.matrix) for card in board.cards] == [16] * 4


def test_an_upload_is_read_though_it_shares_its_request_with_a_move_of_the_threshold(app, board):
    app.page.evaluate(
        """async (address) => {
            const { outbox } = await import(new URL(`.${address}`, location.href).href);
            window.moving = setInterval(() => outbox.send({ threshold: 0.3 + (outbox.count % 20) / 100 }), 5);
        }""",
        OUTBOX,
    )
    text = "a,b,y\n" + "".join(f"{n % 7},{n % 11},{('kept', 'left')[n % 2]}\n" for n in range(60))
    with app.page.expect_response(lambda response: "upload_file" in response.url):
        file = {"name": "own.csv", "mimeType": "", "buffer": text.encode()}
        app.page.get_by_role("region", name="Your own table").locator("input[type=file]").set_input_files(file)
    app.page.wait_for_timeout(500)
    app.page.evaluate("clearInterval(window.moving)")
    expect(board.legend).to_contain_text("kept", timeout=20_000)
