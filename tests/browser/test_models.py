"""Managing the models on the board."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import Experiment, FeatureView
from boundarylab.core.experiment.stored import to_link
from tests.browser.screen import Board, Card
from tests.sweeps import sweep

OPENING = ["Logistic", "k-NN", "SVM", "Forest"]

# On every frame, notes each card that has left the page, is waiting, or has an empty layer or matrix.
_WATCH = """() => {
    const cards = [...document.querySelectorAll('[data-testid=model-card]')];
    const inked = canvas => !canvas.hidden
        && canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
    const seen = window.seen = {frames: 0, blank: [], waiting: []};
    (function look() {
        for (const card of cards) {
            const title = card.querySelector('h3').textContent, cell = card.querySelector('.bl-matrix td');
            const whole = card.isConnected && [...card.querySelectorAll('canvas')].every(inked)
                && cell.textContent && cell.checkVisibility({visibilityProperty: true});
            if (!whole) seen.blank.push(title);
            if (card.ariaBusy === 'true') seen.waiting.push(title);
        }
        if (document.querySelectorAll('.bl-graph .scatterlayer').length < 4) seen.blank.push('charts');
        seen.frames++;
        requestAnimationFrame(look);
    })();
}"""


@pytest.fixture(scope="module")
def looking(tab):
    """One session for the tests that change no model."""
    with tab() as opened:
        yield opened


def test_a_model_can_be_added_duplicated_renamed_reset_and_removed(app, board):
    assert board.titles == OPENING
    app.add_model("Decision tree (CART)")
    at_first = board.card("Tree").matrix
    app.slide("Depth", 1)
    stump = board.card("Tree").regions()
    assert (stump == stump[:1]).all() or (stump == stump[:, :1]).all()  # one cut, along an axis
    assert board.card("Tree").matrix != at_first

    app.press("Duplicate")
    assert board.titles == [*OPENING, "Tree", "Tree 2"]
    assert board.card("Tree 2").settings == "Depth = 1"
    assert board.card("Tree 2").matrix == board.card("Tree").matrix  # equal results both show
    assert (board.card("Tree 2").regions() == stump).all()

    app.press("Reset")
    assert (board.card("Tree 2").settings, board.card("Tree 2").matrix) == ("Depth = 5", at_first)
    assert board.card("Tree").settings == "Depth = 1"

    name = "<b>*Mine*</b> >5"
    app.page.get_by_role("button", name="Rename").click()
    app.enter("Name", name)
    app.page.keyboard.press("Escape")
    assert board.titles == [*OPENING, "Tree", name]
    assert sorted(board.column("cost")) == sorted(board.titles)
    assert board.lines("roc") == 6

    app.press("Remove", app.expand(name))
    assert board.titles == [*OPENING, "Tree"]
    assert sorted(board.column("cost")) == sorted(board.titles)
    assert board.lines("roc") == len(board.markers("roc")) == 5


def test_a_change_to_one_model_blanks_no_card_and_leaves_the_others_alone(app, board):
    before = {title: board.card(title).layer("regions") for title in OPENING}
    app.page.evaluate(_WATCH)
    app.turn("k-NN", "Neighbours k", 100)
    app.add_model("Quadratic discriminant analysis")
    app.press("Remove")

    seen = app.page.evaluate("window.seen")
    assert seen["frames"] > 10
    assert seen["blank"] == []
    assert set(seen["waiting"]) <= {"k-NN"}
    assert [title for title in OPENING if (board.card(title).layer("regions") != before[title]).any()] == ["k-NN"]


@pytest.mark.parametrize(
    ("title", "label", "value"),
    [("k-NN", "Neighbours k", 100), pytest.param("SVM", "C", 0.03, marks=pytest.mark.exhaustive)],
)
def test_the_board_follows_a_held_knob_and_the_work_changes_only_when_it_is_let_go(app, board, title, label, value):
    def hold(position, settings):
        app.drag(knob, position)
        expect(board.card(title).element.locator(".bl-settings")).to_have_text(settings, timeout=60_000)
        app.settle()
        (right, _), (_, also_right) = matrix = board.card(title).matrix
        assert board.column("accuracy")[title] == pytest.approx((right + also_right) / 100)
        return matrix

    knob = app.slider(label, app.expand(title))
    address, at_first, default = app.page.url, board.card(title).matrix, float(knob.get_attribute("aria-valuetext"))
    app.grab(knob)
    held = hold(value, re.compile(f"= {value}$"))
    assert held != at_first
    assert hold(default, "") == at_first
    assert hold(value, re.compile(f"= {value}$")) == held
    assert app.page.url == address
    with app.rerun():
        app.page.mouse.up()
    assert board.card(title).matrix == held and app.page.url != address


def charts_of(app):
    """Every stroke and dot of the charts, and the label that each of k-NN's dots shows under the mouse."""
    marks = app.page.locator(".bl-graph .scatterlayer path").evaluate_all(
        "all => all.map(mark => ['d', 'transform'].map(name => mark.getAttribute(name)).concat(mark.style.cssText))"
    )
    chart, labels = app.page.locator('[data-chart="reliability"]'), []
    for dot in chart.locator(".scatterlayer .trace").nth(2).locator(".point").all():
        app.page.mouse.move(0, 0)
        expect(chart.locator(".hovertext")).to_have_count(0)
        dot.hover(force=True)
        labels.append(chart.locator(".hovertext").text_content())
    return marks, labels


@pytest.mark.parametrize("classes", sweep([2, 3], 1))
def test_charts_that_followed_a_knob_equal_those_drawn_afresh(tab, classes):
    with tab(f"/?e={to_link(Experiment(Generated(classes=classes), view=FeatureView(bins=True)))}") as app:
        at_first = charts_of(app)
        for k in (2, 100):  # with fewer points on each line, and then with more
            app.turn("k-NN", "Neighbours k", k)
        followed = charts_of(app)
        app.open("/?" + app.page.url.partition("?")[2])
        assert followed == charts_of(app)
        assert followed[0] != at_first[0] and followed[1] != at_first[1]


def test_a_waiting_card_names_its_new_settings_once_it_is_dimmed(app, board):
    card, knob = board.card("k-NN"), app.slider("Neighbours k", app.expand("k-NN"))
    app.page.route("**/_board/parts/**", lambda request: None)
    card.element.evaluate("""card => new MutationObserver(() => {
        (window.seen ??= []).push([card.matches('.bl-slow'), card.querySelector('.bl-settings').textContent]);
    }).observe(card, {attributeFilter: ['aria-busy', 'class']})""")
    with app.rerun(settle=False):
        knob.press("ArrowRight")
    expect(card.element).to_have_class(re.compile("bl-slow"), timeout=60_000)
    seen = app.page.evaluate("seen")
    assert (seen[0], seen[-1]) == ([False, ""], [True, "Neighbours k = 16"])


def test_the_leaderboard_sorts_best_first_and_reverses_on_a_second_click(looking):
    board = Board(looking.page)
    areas = list(board.column("roc_auc").values())
    assert areas == sorted(areas, reverse=True) and len(set(areas)) > 2
    board.field("All metrics").check()
    for heading, metric, falling in (("AUC", "roc_auc", False), ("AUC", "roc_auc", True), ("Brier", "brier", False)):
        board.leaderboard.get_by_role("button", name=heading).click()
        values = list(board.column(metric).values())
        assert values == sorted(values, reverse=falling) and len(set(values)) > 2
        marked = board.leaderboard.locator("[aria-sort]")
        assert marked.text_content() == heading
        assert marked.get_attribute("aria-sort") == ("descending" if falling else "ascending")


def test_a_card_enlarges_with_a_sharp_picture_and_shrinks_again(looking):
    app, board = looking, Board(looking.page)
    card = board.card("SVM")
    small = card.area.bounding_box()
    card.button("Enlarge SVM").click()
    app.settle()
    large = card.area.bounding_box()
    assert large["width"] > 2 * small["width"] and large["height"] > 2 * small["height"]
    assert large["y"] >= 0 and large["y"] + large["height"] <= 900
    for layer in (card.layer("points"), card.layer("lines")):
        assert layer.shape[:2] == pytest.approx((large["height"], large["width"]), abs=1)
        assert layer.any()
    card.button("Enlarge SVM").click()
    app.settle()
    assert card.area.bounding_box()["width"] == small["width"]


def test_the_best_possible_card_draws_the_known_boundary_and_follows_the_threshold(app, board):
    app.choose("Dataset", "Equal Gaussians")
    app.toggle("Show the best possible")
    best = Card(board, app.page.get_by_test_id("best-card"))
    assert board.titles == OPENING
    assert "Best possible" in board.column("cost")

    # Between Gaussians of one covariance, the true boundary is a straight line, which logistic regression estimates.
    regions = best.regions()
    edge = np.argwhere((regions[1:, 1:] != regions[:-1, 1:]) | (regions[1:, 1:] != regions[1:, :-1]))
    assert np.linalg.svd(edge - edge.mean(axis=0), compute_uv=False)[1] / np.sqrt(len(edge)) < 1
    assert np.mean(regions == board.card("Logistic").regions()) > 0.9
    (_, false_alarms), (misses, _) = best.matrix
    assert best.headline("Error")[0] == (false_alarms + misses) / np.sum(best.matrix)

    app.slide("Threshold", 0.05)
    assert (best.regions() >= regions).all() and best.regions().sum() > regions.sum()
    app.toggle("Show the best possible")
    assert best.element.count() == 0
