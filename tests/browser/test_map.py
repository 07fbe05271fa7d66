"""The pictures of a wide table, read from the screen."""

import io
import re
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect
from scipy import ndimage

from boundarylab.core.comparison.running import run
from boundarylab.core.data.dataset import TargetSpec
from boundarylab.core.data.sources import Upload
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.experiment.stored import from_link
from boundarylab.core.models.spec import ModelSpec
from boundarylab.core.runtime.jobs import JobCache
from tests.browser.screen import number
from tests.browser.test_workshop import held


@pytest.fixture(scope="module")
def customers():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(600, 4)).round(3), columns=["tenure", "price", "age", "height"])
    frame["<b>plan</b>"] = rng.choice(["monthly", "<i>yearly</i>"], 600)
    risk = -1.5 * frame["tenure"] + 2 * (frame["<b>plan</b>"] == "monthly") - 1.5
    return frame.assign(churn=np.where(risk + rng.logistic(size=600) > 0, "yes", "no"))


@pytest.fixture(scope="module")
def comparison(customers):
    """The same experiment in this process, for the places of the rows and the models' answers."""
    models = lineup([ModelSpec(name) for name in ("logistic", "booster", "svm", "random_forest")])
    return run(Experiment(Upload("own", "own"), TargetSpec("churn"), models=models), {"own": customers}, JobCache())


@pytest.fixture(scope="module")
def session(tab, customers):
    with tab("/data") as opened:
        opened.upload(("customers.csv", customers.to_csv(index=False)))
        opened.visit("Compare")
        yield opened


@pytest.fixture
def app(session):
    """One session for all these tests, whose edits are undone after each."""
    start = held(session)
    yield session
    while held(session) != start:
        session.press("Undo")


def under(image, places):
    return image[((1 - places[:, 1]) * len(image)).astype(int), (places[:, 0] * image.shape[1]).astype(int)]


def point_at(card, place):
    box = card.area.bounding_box()
    card.board.page.mouse.move(box["x"] + place[0] * box["width"], box["y"] + (1 - place[1]) * box["height"])


def loneliest(places, among):
    gaps = np.sort(np.linalg.norm(places[:, None] - among, axis=2), axis=1)[:, 1]
    return int(gaps.argmax())


def test_a_row_whose_values_failed_to_come_is_asked_for_again(app, board, comparison):
    """It comes first, since a session that has the values does not ask for them."""
    picture, rows = comparison.pictures.layout.result(), comparison.problem.split.scored
    spot = picture.at(rows)[loneliest(picture.at(rows), picture.points)]
    app.page.route("**/_board/parts/**", lambda request: request.abort())
    with app.page.expect_event("requestfailed"):
        point_at(board.cards[0], spot)
    app.page.unroute("**/_board/parts/**")
    app.page.mouse.move(0, 0)
    point_at(board.cards[0], spot)
    app.page.get_by_role("tooltip").locator(".bl-cells dd").first.wait_for(timeout=20_000)


def test_the_pixels_under_the_points_give_the_agreement_that_each_card_shows(app, board, comparison):
    places = comparison.pictures.layout.result().at(comparison.problem.split.scored)
    for threshold in (0.5, 0.2):
        if threshold != board.threshold:
            app.slide("Threshold", threshold)
        for card, model_run in zip(board.cards, comparison.models, strict=True):
            assert (under(card.layer("points"), places)[:, 3] >= 60).all(), "a point lies at each place"
            colours = under(card.layer("regions"), places)
            assert colours[:, 3].all()
            on_yes = ((colours[:, None, :3] - board.colours) ** 2).sum(axis=2).argmin(axis=1) == 1
            said = model_run.fit.result().scores[:, 1] > threshold
            assert said.sum() == np.sum(card.matrix, axis=0)[1]
            # A row on the boundary can fall to either side of a pixel's edge.
            assert card.agreement == pytest.approx((on_yes[said].mean() + 1 - on_yes[~said].mean()) / 2, abs=0.025)
            assert card.agreement > 0.8 and not card.shows_scores
    assert (board.cards[0].layer("regions")[..., 3] == 0).any(), "the colours fade out"
    assert "lower tenure" in board.cards[0].element.locator(".bl-x small").last.text_content()
    assert not board.cards[0].element.locator(".bl-x").is_visible()
    expect(board.legend.locator(".bl-directions").get_by_text("→ lower tenure")).to_be_visible()


@contextmanager
def at_full_strength(board):
    """Draws every point solid, as it is while mistakes are not marked."""
    board.field("Mark mistakes").uncheck()
    board.page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
    yield
    board.field("Mark mistakes").check()


def test_mistakes_stand_out_and_are_ringed_where_another_model_is_right(app, board, comparison):
    places = comparison.pictures.layout.result().at(comparison.problem.split.scored)
    app.slide("Threshold", 0.3)
    wrong = np.array([(model.fit.result().scores[:, 1] > 0.3) != comparison.truth for model in comparison.models])
    around = np.arange(3, 9, 0.25)[:, None] * np.exp(2j * np.pi * np.arange(24) / 24)
    seen = set()
    for card, mistakes in zip(board.cards, wrong, strict=True):
        assert np.median(under(card.layer("points"), places)[:, 3]) < 128, "the rows recede"
        lines = card.layer("lines")
        centres = places[:, 0] * lines.shape[1] + 1j * (1 - places[:, 1]) * len(lines)
        ink = np.pad((lines[..., 3] > 60) & (lines[..., :3].max(axis=2) < 170), 10)
        for point, centre in enumerate(centres):
            pixel = lines[int(centre.imag), int(centre.real)]
            others = np.delete(centres, point)[np.delete(mistakes, point)]
            if np.abs(others - centre).min() < 13 or ink[int(centre.imag) + 10, int(centre.real) + 10]:
                continue  # another mark, or the boundary, lies over it
            spots = centre.real.round() + 1j * centre.imag.round() + around + (10 + 10j)
            ringed = ink[spots.imag.astype(int), spots.real.astype(int)].mean(axis=1).max() > 0.6
            expected = (mistakes[point], mistakes[point] and not wrong[:, point].all())
            assert (pixel[3] == 255, ringed) == expected
            seen.add(expected)
    assert len(seen) == 3


def test_points_stay_put_while_a_knob_turns_and_the_regions_move(app, board):
    card = board.card("Booster")
    points, regions = card.layer("points"), card.layer("regions")
    app.turn("Booster", "Leaves", 3)
    assert np.array_equal(card.layer("points"), points)
    assert not np.array_equal(card.layer("regions"), regions)


def test_pointing_at_a_point_shows_its_row_and_every_models_score(app, board, comparison, customers):
    picture, split = comparison.pictures.layout.result(), comparison.problem.split
    for rows, kind in ((split.scored, "validation"), (split.train, "training")):
        row = rows[loneliest(picture.at(rows), picture.points)]
        point_at(board.cards[0], picture.at(np.array([row]))[0])
        tip = app.page.get_by_role("tooltip")
        tip.get_by_text(f"Row {row + 1}, {kind}").wait_for()
        tip.locator(".bl-answers dd").nth(3).wait_for()
        cells = dict(zip(*(tip.locator(f".bl-cells {tag}").all_text_contents() for tag in ("dt", "dd")), strict=True))
        assert cells == {name: str(value) for name, value in customers.iloc[row, :-1].items()}
        shown = [
            number(text.removeprefix("P(churn: yes) ")) for text in tip.locator(".bl-answers dd").all_text_contents()
        ]
        models = [model_run.fit.result().trained.estimator for model_run in comparison.models]
        exact = [model.predict_proba(customers.iloc[[row], :-1])[0, 1] for model in models]
        assert shown == pytest.approx(exact, abs=0.0006)


def test_points_take_the_colours_of_a_column_and_keep_them_in_the_link(app, board, comparison, customers):
    board.choose(app, "Colour by", "<b>plan</b>")
    keys = board.legend.locator(".bl-colours span:has(i)")
    assert keys.all_text_contents() == ["<i>yearly</i>", "monthly"]
    styles = keys.locator("i").evaluate_all("all => all.map(key => getComputedStyle(key).color)")
    colours = np.array([re.findall(r"\d+", style) for style in styles], dtype=int)
    scored = comparison.problem.split.scored
    seen = under(board.cards[0].layer("points"), comparison.pictures.layout.result().at(scored))[:, None, :3]
    monthly = ((seen - colours) ** 2).sum(axis=2).argmin(axis=1) == 1
    assert np.mean(monthly == (customers["<b>plan</b>"][scored] == "monthly")) > 0.9
    assert from_link(app.page.url.partition("e=")[2]).view.colour == "<b>plan</b>"


def test_a_category_is_an_axis_and_the_models_can_be_refitted_on_two_columns(app, board):
    board.choose(app, "Picture", "Refit on two columns")
    board.choose(app, "Across", "<b>plan</b>")
    board.choose(app, "Up", "height")
    assert "fitted on '<b>plan</b>' and 'height' alone" in board.legend.locator(".bl-caption").text_content()
    assert board.cards[0].element.locator(".bl-x span").all_text_contents() == ["<i>yearly</i>", "monthly"]
    assert board.cards[0].agreement is None
    board.choose(app, "Picture", "Score distributions")
    assert all(card.shows_scores for card in board.cards)
    board.choose(app, "Picture", "Map")
    assert board.cards[0].agreement > 0.85


def test_a_saved_picture_is_the_map_on_the_card(app, board):
    card = board.cards[0]
    with at_full_strength(board), app.page.expect_download() as download:
        points, lines = card.layer("points"), card.layer("lines")
        card.button("Save as PNG").click()
    saved = np.asarray(Image.open(io.BytesIO(download.value.path().read_bytes())).convert("RGB")).astype(int)
    rows, columns = np.nonzero(ndimage.binary_erosion(points[..., 3] == 255) & (lines[..., 3] == 0))
    assert len(rows) > 100
    assert np.median(np.abs(saved[2 * (rows + 28) + 1, 2 * (columns + 44) + 1] - points[rows, columns, :3])) < 20


def test_an_untrue_slice_gives_way_to_the_scores_and_can_be_held_elsewhere(app, board, customers):
    """It comes last, since Undo does not take back "Show picture"."""
    matrices = [card.matrix for card in board.cards]
    board.choose(app, "Picture", "Slice on two columns")
    board.choose(app, "Across", "age")
    board.choose(app, "Up", "height")
    card = board.card("Logistic")
    assert card.agreement < 0.75 and card.shows_scores
    assert "Bars show a model's scores" in board.legend.inner_text() and "A slice" not in board.legend.inner_text()
    card.element.get_by_role("button", name="Show picture").click()
    assert not card.shows_scores

    place = app.page.locator(".bl-held")
    place.locator("summary").click()
    for tenure, everywhere in ((-9, 1), (9, 0)):
        app.enter("tenure", tenure)
        assert f"tenure = {tenure}" in place.locator("summary").text_content()
        assert (card.regions() == everywhere).all()

    with at_full_strength(board):
        solid = ndimage.binary_erosion(card.layer("points")[..., 3] == 255, iterations=1)
    y, x = np.argwhere(solid)[0] / solid.shape
    point_at(card, (x, 1 - y))
    named = app.page.get_by_role("tooltip").get_by_text(re.compile(r"^Row \d"))
    row = int(re.search(r"\d+", named.text_content())[0]) - 1
    with app.rerun():
        app.page.mouse.down()
        app.page.mouse.up()
    assert f"row {row + 1}: tenure = {customers['tenure'][row]}, " in place.locator("summary").text_content()
    assert not card.shows_scores
    assert [each.matrix for each in board.cards] == matrices
