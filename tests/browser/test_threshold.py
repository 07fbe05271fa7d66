"""The threshold moves everything at once, and all of it agrees with plain scikit-learn."""

import numpy as np
import pytest
from scipy.ndimage import distance_transform_edt
from scipy.special import logit
from sklearn.calibration import CalibratedClassifierCV
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import confusion_matrix, f1_score, recall_score
from sklearn.model_selection import StratifiedKFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from tests.browser.lattice import TRAIN_X, TRAIN_Y, X, Y, put_on_board
from tests.browser.screen import Board, number

MODELS = {
    "Logistic": make_pipeline(StandardScaler(), LogisticRegression()),
    "k-NN": make_pipeline(StandardScaler(), KNeighborsClassifier(2)),
    "SVM": CalibratedClassifierCV(
        make_pipeline(StandardScaler(), SVC()), cv=StratifiedKFold(5, shuffle=True, random_state=0), ensemble=False
    ),
    "Forest": RandomForestClassifier(random_state=0),
}


@pytest.fixture(scope="module")
def app(tab):
    with tab() as app:
        app.turn("k-NN", "Neighbours k", 2)
        put_on_board(app)
        yield app


@pytest.fixture(scope="module")
def expected(app):
    """For each model, P(yes) at the scored rows and on the lattice that the regions are drawn from."""
    card = Board(app.page).cards[0]
    (left, bottom), (right, top) = card.bounds()
    size = 401
    grid = np.dstack(np.meshgrid(np.linspace(left, right, size), np.linspace(top, bottom, size))).reshape(-1, 2)
    fitted = {title: model.fit(TRAIN_X, TRAIN_Y) for title, model in MODELS.items()}
    return {
        title: (model.predict_proba(X)[:, 1], model.predict_proba(grid)[:, 1].reshape(size, size))
        for title, model in fitted.items()
    }


def assert_board_agrees(board, expected, threshold, miss=1):
    markers = {name: board.markers(name) for name in ("roc", "pr", "cost")}
    assert board.titles == list(expected)
    for index, (title, (scores, surface)) in enumerate(expected.items()):
        card, flagged, where = board.card(title), scores > threshold, f"{title} at {threshold}"
        (tn, fp), (fn, tp) = matrix = confusion_matrix(Y, flagged).tolist()
        cost = (fp + miss * fn) / len(Y)
        assert card.matrix == matrix, where
        assert card.ringed(X).tolist() == (flagged != Y).tolist(), where
        regions = card.regions()
        nearest = [np.floor((np.arange(side) + 0.5) * 400 / side + 0.5).astype(int) for side in regions.shape]
        assert np.mean(regions != (surface > threshold)[np.ix_(*nearest)]) < 0.001, where
        assert card.headline("Recall")[0] == pytest.approx(recall_score(Y, flagged), abs=6e-4), where
        assert board.column("f1")[title] == pytest.approx(f1_score(Y, flagged), abs=6e-4), where
        assert board.column("cost")[title] == pytest.approx(cost, abs=6e-4), where
        # About a pixel, and less than one row's worth.
        assert markers["roc"][index] == pytest.approx([fp / (fp + tn), tp / (tp + fn)], abs=0.008), where
        precision = [tp / (tp + fn), tp / (tp + fp)] if tp + fp else [np.nan, np.nan]
        assert markers["pr"][index] == pytest.approx(precision, abs=0.008, nan_ok=True), where
        assert markers["cost"][index, 0] == pytest.approx(logit(threshold), abs=0.1), where
        assert markers["cost"][index, 1] == pytest.approx(cost, abs=0.008 * miss), where


def test_a_drag_moves_pixels_rings_matrices_and_markers_without_a_word_to_the_server(app, board, expected):
    scores, surface = expected["k-NN"]
    assert (scores == 0.5).sum() >= 3 and (surface == 0.5).mean() > 0.05  # so 0.49 and 0.5 must differ
    before = app.frames_sent, len(app.requests)

    app.grab(board.slider)
    for threshold in (0.0099, 0.2, 0.49, 0.5, 0.93):
        app.drag(board.slider, threshold)
        app.painted()
        assert_board_agrees(board, expected, threshold)
    assert (app.frames_sent, len(app.requests)) == before

    with app.rerun():
        app.page.mouse.up()
    assert app.frames_sent > before[0]
    app.visit("Data")
    app.visit("Compare")
    assert board.threshold == 0.93


def test_what_is_out_of_view_in_a_drag_catches_up_when_it_is_seen_or_the_slider_rests(app, board, expected):
    def costs(threshold):
        return {
            title: pytest.approx(np.mean((scores > threshold) != Y), abs=6e-4)
            for title, (scores, _) in expected.items()
        }

    app.page.set_viewport_size({"width": 1440, "height": 700})
    app.slide("Threshold", 0.7)
    assert board.column("cost") == costs(0.7)
    app.grab(board.slider)
    app.drag(board.slider, 0.1)
    board.leaderboard.evaluate("table => table.scrollIntoView({block: 'center'})")
    app.settle()
    assert board.column("cost") == costs(0.1) != costs(0.7)
    with app.rerun():
        app.page.mouse.up()
    app.page.set_viewport_size({"width": 1440, "height": 900})
    board.legend.evaluate("legend => legend.scrollIntoView({block: 'end'})")
    app.settle()
    assert_board_agrees(board, expected, 0.1)


def test_charts_that_are_out_of_view_in_a_drag_show_when_they_are_seen_or_the_slider_rests(app, board, expected):
    def shown():
        app.painted()
        app.painted()
        return board.chart("roc").locator(".main-svg").first.evaluate("picture => picture.checkVisibility()")

    app.page.set_viewport_size({"width": 1440, "height": 450})
    app.settle()
    app.grab(board.slider)
    app.drag(board.slider, 0.4)
    assert not shown()
    board.chart("roc").evaluate("chart => chart.scrollIntoView({block: 'center'})")
    assert shown()
    board.legend.evaluate("legend => legend.scrollIntoView({block: 'end'})")
    assert not shown()
    with app.rerun():
        app.page.mouse.up()
    assert shown()
    app.page.set_viewport_size({"width": 1440, "height": 900})
    app.settle()
    assert_board_agrees(board, expected, 0.4)


def test_a_card_is_drawn_again_after_the_browser_wipes_its_canvases(app, board):
    card, layers = board.cards[0], ("regions", "points", "lines")
    before = [card.layer(name) for name in layers]
    card.element.locator("canvas").evaluate_all("""all => {
        for (const canvas of all) canvas.getContext('2d').reset();
        all[0].dispatchEvent(new Event('contextrestored'));
    }""")
    assert all(drawn.any() and (card.layer(name) == drawn).all() for name, drawn in zip(layers, before, strict=True))


def logistic_boundary(threshold, points):
    line, u = MODELS["Logistic"], np.linspace(-0.5, 1.5, points)
    at_zero, at_one = (line.decision_function(np.column_stack([u, np.full_like(u, v)])) for v in (0, 1))
    return np.column_stack([u, (logit(threshold) - at_zero) / (at_one - at_zero)])


def test_the_boundary_line_runs_where_the_colour_changes(app, board, expected):
    app.slide("Threshold", 0.2)
    card = board.card("Logistic")
    on_line = {t: logistic_boundary(t, points=15) for t in (0.2, 0.5)}
    ink = card.layer("lines")[..., 3] > 0
    assert card.under(on_line[0.2], ink).all()
    assert card.under(on_line[0.5], ink).mean() < 0.4  # only where a ring crosses it


def test_the_boundary_is_one_solid_line_of_a_pixel_and_a_half(app, board, expected):
    app.slide("Threshold", 0.2)
    card = board.card("Logistic")
    ink = card.layer("lines")[..., 3] / 255
    x, y = card.places(logistic_boundary(0.2, points=61), ink)
    slope = (y[-1] - y[0]) / (x[-1] - x[0])
    rows = y.astype(int)[:, None] + np.arange(-3, 4)
    cuts = ink[rows, x.astype(int)[:, None]]
    # Medians pass over the cuts that meet a ring.
    assert np.median(cuts.sum(axis=1)) / np.hypot(1, slope) == pytest.approx(1.5, abs=0.2)
    assert np.median(cuts.max(axis=1)) > 0.8
    assert np.median(np.average(rows + 0.5, weights=cuts, axis=1) - y) == pytest.approx(0, abs=0.3)


def test_the_tint_is_coarse_only_while_the_slider_is_dragged_and_the_lines_never_are(app, board, expected):
    app.slide("Threshold", 0.3)
    card = board.card("Forest")
    tint, lines = card.layer("regions"), card.layer("lines")
    app.grab(board.slider)
    for threshold in (0.6, 0.3):
        app.drag(board.slider, threshold)
        app.painted()
    assert card.layer("regions").shape[:2] == pytest.approx(np.divide(tint.shape[:2], 2), abs=0.5)
    assert np.array_equal(card.layer("lines"), lines)
    with app.rerun():
        app.page.mouse.up()
    assert np.array_equal(card.layer("regions"), tint)


def test_arrow_keys_step_the_threshold(app, board, expected):
    app.slide("Threshold", 0.5)
    with app.rerun():
        board.slider.press("ArrowLeft")
    assert board.threshold == 0.49
    assert_board_agrees(board, expected, 0.49)
    with app.rerun():
        board.slider.press("Home")
    assert board.threshold == 0.001


def test_a_typed_threshold_between_the_stops_is_used_exactly(app, board, expected):
    # The nearest stop is 0.5, which flags none of 2-NN's ties.
    app.enter("Typed cut-off", "0,4999")
    assert board.threshold == 0.4999
    assert_board_agrees(board, expected, 0.4999)


def test_a_typed_threshold_out_of_range_is_refused_and_changes_nothing(app, board):
    before = board.threshold, [card.matrix for card in board.cards]
    field = app.page.get_by_label("Typed cut-off")
    field.fill("1.5")
    field.press("Enter")
    app.painted()
    assert field.evaluate("field => field.validationMessage") == "Type a number from 0 to 1."
    assert (board.threshold, [card.matrix for card in board.cards]) == before
    app.enter("Typed cut-off", 0.3)
    assert board.threshold == 0.3


def test_costs_mark_the_cheapest_threshold_and_one_click_applies_it(app, board, expected):
    app.slide("Threshold", 0.6)
    app.enter("Miss", 5)
    assert board.threshold == 0.6
    app.press("Use the cheapest threshold, 0.167")
    assert_board_agrees(board, expected, 1 / 6, miss=5)

    mark = app.page.locator(".bl-mark").bounding_box()
    app.grab(board.slider)
    track = board.slider.bounding_box()
    app.page.mouse.move(mark["x"] + mark["width"] / 2, track["y"] + track["height"] / 2)
    assert board.threshold == pytest.approx(1 / 6, abs=0.005)
    with app.rerun():
        app.page.mouse.up()
    app.enter("Miss", 1)


def test_a_cost_of_zero_gets_one_message_and_changes_nothing(app, board):
    before = board.column("cost")
    app.enter("False alarm", 0)
    (message,) = app.page.get_by_test_id("stAlert").all_inner_texts()
    assert "The cost of a false alarm is 0. Give a number above 0" in message
    assert board.column("cost") == before
    app.enter("False alarm", "1.0")
    assert app.page.get_by_test_id("stAlert").count() == 0


def test_hovering_one_card_shows_each_models_probability_at_that_spot(app, board, expected):
    area = board.cards[0].area
    box = area.bounding_box()
    # Near a point, the pointer would snap to its row.
    room = distance_transform_edt(board.cards[0].layer("points")[..., 3] == 0)
    middle = np.abs(np.indices(room.shape).T / room.shape - 0.5).max(axis=-1).T < 0.2
    down, across = np.divide(np.unravel_index((room * middle).argmax(), room.shape), room.shape)
    x, y = round(box["x"] + across * box["width"]), round(box["y"] + down * box["height"])
    share = np.array([(x - box["x"]) / box["width"], (y - box["y"]) / box["height"]])
    app.page.mouse.move(x, y)
    app.painted()
    for title, (_, surface) in expected.items():
        probe, own = board.card(title).element.locator(".bl-probe"), board.card(title).area.bounding_box()
        name, value = probe.text_content().rsplit(maxsplit=1)
        column, row = np.rint(share * (len(surface) - 1)).astype(int)
        assert (name, number(value)) == ("P(label: yes)", pytest.approx(surface[row, column], abs=0.01))
        spot = probe.evaluate("probe => probe.getBoundingClientRect().toJSON()")
        assert [spot["x"] - own["x"], spot["y"] - own["y"]] == pytest.approx(
            share * (own["width"], own["height"]), abs=1
        )
    app.page.mouse.move(0, 0)
    assert app.page.locator(".bl-probe:not([hidden])").count() == 0
