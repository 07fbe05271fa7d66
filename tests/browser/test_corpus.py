"""Real files, uploaded as they are."""

import json
import os
from pathlib import Path

import numpy as np
import pytest

pytestmark = pytest.mark.exhaustive

CORPUS = os.environ.get("BOUNDARYLAB_CORPUS")
CASES = json.loads(Path(CORPUS, "files", "expected.json").read_text(encoding="utf-8")) if CORPUS else []


@pytest.fixture(scope="module")
def app(corpus, tab):
    with tab() as opened:
        yield opened


def test_penguins_give_a_full_board(app, board, corpus):
    app.visit("Data")
    app.upload(corpus / "penguins.csv")
    app.visit("Compare")
    assert board.classes == ["Adelie", "Chinstrap", "Gentoo"]
    assert [board.lines(name) for name in ("roc", "pr", "reliability", "recall")] == [4] * 4
    assert len(board.column("accuracy")) == 4 and min(board.column("accuracy").values()) > 0.9
    for card in board.cards:
        assert np.sum(card.matrix, axis=1) == pytest.approx(np.array([152, 68, 124]) * 0.8, abs=1)
        assert set(np.unique(card.regions(fading=True))) == {-1, 0, 1, 2}
        assert card.layer("points").any() and card.layer("lines").any()


@pytest.mark.parametrize("case", CASES or [None], ids=lambda case: case and case["name"])
def test_a_real_file_gives_a_board(app, board, corpus, case):
    app.visit("Data")
    app.upload(corpus / case["name"])
    classes = case["classes"]
    if isinstance(case["target"], list):
        with app.rerun():
            app.page.get_by_role("searchbox", name="Find a column").fill(case["target"][0])
        app.set_column(case["target"][0], "Role", "target")
        classes = classes[case["target"][0]]
    if (asking := app.page.locator(".st-key-asking")).count():
        with app.rerun():
            asking.get_by_role("button").first.click()
    app.visit("Compare")

    assert app.page.get_by_role("combobox", name="Dataset").input_value() == f"{case['name']} (your data)"
    assert board.failures == []
    assert sorted(board.classes) == sorted(classes)
    models = 3 if case["name"] == "imdb_labelled.txt" else 4  # a text alone gets no booster
    assert len(board.cards) == len(board.column("cost")) == board.lines("reliability") == models
    # A positive class too rare to be among the scored rows has no curve, and the chart says so.
    if min(classes.values()) >= 3 or board.chart("roc").locator(".bl-overlay p").count() == 0:
        assert board.lines("roc") == board.lines("pr") == models
    share = 0.8 if "out-of-fold" in board.legend.text_content() else 0.2  # a small table scores every unsealed row
    scored = [classes[label] * share for label in board.classes]
    # The cars of one model stay together, and a model has up to 11 rows.
    by_model = "the same 'model'" in app.page.locator(".st-key-question").text_content()
    for card in board.cards:
        assert np.sum(card.matrix, axis=1) == pytest.approx(scored, abs=5.5 if by_model else 1.5)
        drawn = "regions" if card.area.get_attribute("aria-label") == "Decision regions" else "lines"
        assert card.layer(drawn).any()
