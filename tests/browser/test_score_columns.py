"""A column of scores on a scale of its own, as the board and the Decide page show it."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.special import expit

from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.models.spec import ModelSpec


def test_a_credit_score_is_turned_by_one_click_and_cut_on_its_own_scale(app, board):
    rng = np.random.default_rng(0)
    points = rng.normal(620, 60, 800).round()
    frame = pd.DataFrame(
        {"points": points, "default": np.where(rng.random(800) < expit((600 - points) / 30), "yes", "no")}
    )
    file = File("loans.csv", frame.to_csv(index=False).encode())
    experiment = Experiment(Upload(file.name, file.digest), TargetSpec("default", scores=("points",)))
    app.upload(("loans.json", stored.to_file(experiment, {file.digest: file}).decode()))
    expect(app.page.get_by_role("button", name="1 thing to check")).to_be_visible()

    app.visit("Decide")
    with app.things_to_check() as panel:
        expect(panel).to_contain_text("'points' runs backwards")
        app.press("Turn 'points'")
    cut = float(re.search(r"that score below ([\d.]+)", app.page.locator(".st-key-lead-page").inner_text())[1])
    assert 585 < cut < 615

    app.visit("Compare")
    assert float(app.page.get_by_label("Typed cut-off").input_value()) == cut
    flagged = frame["points"] < cut
    assert board.cards[0].matrix == pd.crosstab(frame["default"], flagged).to_numpy().tolist()


def test_the_slider_moves_only_the_cards_on_whose_scale_it_stands(app, board):
    rng = np.random.default_rng(0)
    x = rng.normal(size=300)
    frame = pd.DataFrame({"x": x, "points": (600 + 50 * x).round(), "y": (rng.random(300) < expit(2 * x)).astype(int)})
    file = File("points.csv", frame.to_csv(index=False).encode())
    task = TargetSpec("y", scores=("points",), challengers=True)
    experiment = Experiment(Upload(file.name, file.digest), task, models=lineup([ModelSpec("logistic")]))
    app.upload(("points.json", stored.to_file(experiment, {file.digest: file}).decode()))
    model, points = (card.matrix for card in board.cards)
    app.enter("Typed cut-off", 660)
    assert board.cards[0].matrix == model and board.cards[1].matrix != points
    app.enter("Typed cut-off", 0.1)
    assert board.cards[0].matrix != model and board.cards[1].matrix == points
