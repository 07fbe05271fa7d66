"""Three or more classes, and labels that other tools mangle."""

import numpy as np
import pandas as pd
import pytest

from tests.browser.screen import Board

AWKWARD = ['"; import os', "*a*", "<=50K", "<b>x</b>", "=1+1", ">50K"]


@pytest.fixture(scope="module")
def app(tab):
    """One session: each upload starts its data afresh."""
    with tab() as opened:
        yield opened


def blobs(labels, names=("u", "v", "label"), each=20):
    """Tight clouds around a circle, as a file, and their centres."""
    angles = 2 * np.pi * (np.arange(len(labels)) + 0.3) / len(labels)
    centres = 10 * np.column_stack([np.cos(angles), np.sin(angles)])
    points = np.repeat(centres, each, axis=0) + np.random.default_rng(0).normal(0, 0.3, (each * len(labels), 2))
    frame = pd.DataFrame(dict(zip(names, [*points.round(3).T, np.repeat(labels, each)], strict=True)))
    return ("blobs.csv", frame.to_csv(index=False)), centres


def show(app, file):
    app.upload(file)
    return Board(app.page)


def test_three_classes_get_a_full_matrix_until_one_is_set_against_the_rest(app):
    file, centres = blobs([1, 2, 50])
    board = show(app, file)
    assert board.classes == ["1", "2", "50"]
    assert not board.slider.is_visible()
    assert [board.lines(name) for name in ("roc", "pr", "reliability", "recall")] == [4] * 4
    for card in board.cards:
        assert card.matrix == [[16, 0, 0], [0, 16, 0], [0, 0, 16]]
        assert card.under(centres, card.regions()).tolist() == [0, 1, 2]
    widths = [cell.bounding_box()["width"] for cell in board.cards[0].element.locator(".bl-matrix td").all()]
    assert np.ptp(widths) <= 1
    colour = board.colours[1]

    with app.part("positive"):
        app.choose("Positive class", "2")
        app.toggle("This class against the rest")
    assert board.classes == ["not 2", "2"]
    assert (board.colours[1] == colour).all()
    assert board.lines("cost") == 4
    for card in board.cards:
        assert card.matrix == [[32, 0], [0, 16]]
        assert card.under(centres, card.regions()).tolist() == [0, 1, 0]
    app.slide("Threshold", 0.001)
    assert board.card("Logistic").matrix == [[0, 32], [0, 16]]


@pytest.mark.parametrize("labels", [[-1, 40], list(range(1, 13))], ids=["minus one and forty", "twelve"])
def test_each_region_has_the_colour_of_its_points(app, labels):
    file, centres = blobs(labels)
    board = show(app, file)
    colours = board.colours
    assert board.classes == [str(label) for label in labels]
    assert np.linalg.norm(colours[:, None] - colours, axis=-1)[np.triu_indices(len(labels), 1)].min() > 40

    card = board.card("Forest")
    points = card.layer("points")
    assert card.under(centres, card.regions()).tolist() == list(range(len(labels)))
    for code, (x, y) in enumerate(np.column_stack(card.places(centres, points)).astype(int)):
        near = points[max(0, y - 8) : y + 8, max(0, x - 8) : x + 8].reshape(-1, 4)
        counts = (np.abs(near[near[:, 3] > 200, None, :3] - colours).max(axis=-1) < 8).sum(axis=0)
        assert counts[code] > counts.sum() / 2


def test_awkward_labels_and_column_names_show_as_typed(app):
    file, _ = blobs(AWKWARD, names=("mass [kg]", "<i>age</i><30", "label"))
    app.visit("Data")
    app.upload(file)
    facts = app.expand("Rows and classes").inner_text()
    assert [label for label in AWKWARD if f"{label} (20)" not in facts] == []

    app.visit("Compare")
    board = Board(app.page)
    card = board.cards[0].element
    assert board.failures == []
    assert board.classes == AWKWARD
    numbered = [f"{number}. {label}" for number, label in enumerate(AWKWARD, 1)]
    assert card.locator(".bl-matrix th[scope=row]").all_text_contents() == numbered
    assert card.locator(".bl-axis b").all_text_contents() == ["mass [kg]", "<i>age</i><30"]
    assert board.chart("recall").locator(".xtick text").all_text_contents() == AWKWARD

    with app.part("positive"):
        app.choose("Positive class", "<b>x</b>")
    assert board.chart("roc").locator(".bl-settings").text_content().startswith("label: <b>x</b> vs rest")
    with app.part("positive"):
        app.toggle("This class against the rest")
    assert board.classes == ["not <b>x</b>", "<b>x</b>"]
    board.cards[0].area.hover()
    assert card.locator(".bl-probe").text_content().startswith("P(label: <b>x</b>) ")


def test_a_class_missing_from_the_scored_rows_keeps_an_empty_row_of_the_matrix(app):
    file, _ = blobs(["high", "low", "mid"])
    app.visit("Data")
    app.upload(file)
    with app.part("split"):
        app.choose("Score on", "A separate test file")
        app.upload(("scored.csv", "\n".join(line for line in file[1].splitlines() if "mid" not in line)), "Test file")
    app.visit("Compare")
    board = Board(app.page)
    assert board.classes == ["low", "mid", "high"]
    assert [card.matrix for card in board.cards] == [[[20, 0, 0], [0, 0, 0], [0, 0, 20]]] * 4
