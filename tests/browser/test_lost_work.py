"""Sequences of ordinary steps, none of which may lose anything."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect

from benchmarks.driver import Driver
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.experiment.settings import Experiment, FeatureView, lineup
from boundarylab.core.experiment.stored import from_link, to_link
from boundarylab.core.models.spec import ModelSpec
from tests.browser.screen import Board
from tests.workspace.conftest import customers

SMALL = Experiment(Generated(rows=200), models=lineup([ModelSpec("lda"), ModelSpec("knn")]))
TABLE = ("customers.csv", customers().to_csv(index=False))


def link(experiment=SMALL, page=""):
    return f"/{page}?e={to_link(experiment)}"


def held(app):
    """A change of page empties the address for a moment."""
    return from_link(app.page.wait_for_function("new URLSearchParams(location.search).get('e')").json_value())


def datasets(app):
    app.page.get_by_role("combobox", name="Dataset", exact=True).click()
    titles = app.page.get_by_role("option").all_inner_texts()
    app.page.keyboard.press("Escape")
    return titles


def dab(app, label, *places):
    app.page.get_by_role("toolbar", name="Painting").get_by_role("button", name=label, exact=True).click()
    area = app.page.locator(".bl-area:visible").first
    (x, y), box = places[0], area.bounding_box()
    app.page.mouse.move(box["x"] + x * box["width"], box["y"] + y * box["height"])
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + places[-1][0] * box["width"], box["y"] + places[-1][1] * box["height"])
    with app.rerun():
        app.page.mouse.up()


@pytest.fixture
def uploaded(tab):
    with tab(link(page="data")) as app:
        app.upload(TABLE)
        yield app


@pytest.fixture
def stranger(browser, server):
    """A tab of another browser, with a touch screen."""
    with browser.new_context(has_touch=True, viewport={"width": 1280, "height": 800}) as other:
        yield Driver(other.new_page(), server.url)


def test_a_typed_cost_and_a_tap_on_t_star_both_hold(stranger):
    stranger.open(link())
    miss = Board(stranger.page).field("Miss")
    miss.tap()
    miss.fill("100")
    with stranger.rerun():
        stranger.page.get_by_role("button", name="Use the cheapest").tap()
    assert (miss.input_value(), Board(stranger.page).threshold) == ("100", 0.0099)
    assert (held(stranger).decision.miss, held(stranger).decision.threshold) == (100, None)


def test_an_undo_straight_after_an_arrow_key_takes_back_that_step(tab):
    with tab(link()) as app:
        app.enter("Miss", 4)
        Board(app.page).slider.press("ArrowRight")
        app.page.keyboard.press("Control+z")
        expect(app.page.get_by_role("button", name="Redo")).to_have_attribute("title", re.compile("^Redo: threshold"))
        assert (held(app).decision.miss, held(app).decision.threshold) == (4, 0.5)


def test_a_cost_that_was_typed_twice_follows_an_undo(tab):
    with tab(link()) as app:
        app.enter("Miss", 7)
        miss = app.page.get_by_label("Miss", exact=True)
        miss.select_text()
        miss.press("7")
        miss.press("Enter")
        app.press("Undo")
        expect(miss).to_have_value("1")


def test_a_cost_that_is_no_number_gives_way_to_the_one_in_force(tab):
    with tab(link()) as app:
        miss = Board(app.page).field("Miss")
        miss.fill("5k")
        miss.press("Enter")
        expect(app.page.locator(".bl-controls input:invalid")).to_have_value("5k")
        app.enter("Gain per catch", 2)
        expect(miss).to_have_value("1")
        expect(app.page.locator(".bl-controls input:invalid")).to_have_count(0)


def test_undo_and_redo_name_their_step_and_take_a_drag_as_one_on_any_page_and_by_keyboard(tab):
    with tab(link()) as app:
        undo, redo = (app.page.get_by_role("button", name=name, exact=True) for name in ("Undo", "Redo"))
        expect(undo).to_be_disabled()
        app.turn("k-NN", "Neighbours k", 3)
        app.slide("Threshold", 0.3)
        assert "threshold cheapest → 0.3" in undo.get_attribute("title")
        app.press("Undo")
        assert Board(app.page).threshold == 0.5 and "Neighbours k 15 → 3" in undo.get_attribute("title")
        with app.rerun():
            app.page.keyboard.press("Control+z")
        assert app.slider("Neighbours k").get_attribute("aria-valuetext") == "15" and held(app) == SMALL
        app.visit("Decide")
        assert "Neighbours k 15 → 3" in redo.get_attribute("title")
        with app.rerun():
            redo.dblclick()
        assert held(app) == SMALL.setting(1, {"n_neighbors": 3}).deciding(threshold=0.3)


def test_a_reload_comes_back_to_the_upload_and_its_history_and_nobody_else_does(uploaded, stranger):
    app = uploaded
    app.visit("Compare")
    app.turn("k-NN", "Neighbours k", 3)
    with app.rerun():
        app.page.reload()
    assert Board(app.page).classes == ["no", "yes"] and Board(app.page).card("k-NN").settings == "Neighbours k = 3"
    secret = app.page.evaluate("sessionStorage['boundarylab-secret']")
    assert len(secret) > 40 and not any(secret in url for url in [app.page.url, *app.requests])

    stranger.open(link(held(app)))
    expect(stranger.page.get_by_text("Links carry no data")).to_be_visible()
    assert stranger.page.locator(".bl-board").count() == 0
    expect(stranger.page.get_by_role("button", name="Undo")).to_be_disabled()
    assert stranger.page.get_by_role("button", name="Save and share").count() == 0
    stranger.visit("Data")
    stranger.upload(("renamed.csv", TABLE[1]))
    assert held(stranger) == held(app)

    app.press("Undo")
    assert Board(app.page).card("k-NN").settings == ""


def test_the_usual_upload_box_knows_a_file_by_its_checksum(uploaded, stranger):
    uploaded.visit("Decide")
    uploaded.enter("Miss", 6)
    stranger.open(link(held(uploaded), "data"))
    stranger.press("Go on without it")
    stranger.upload(TABLE)
    assert held(stranger) == held(uploaded)


def test_a_left_out_column_and_the_view_outlast_another_kind_and_target_and_a_wrong_kind_is_refused(uploaded):
    app = uploaded
    app.visit("Compare")
    Board(app.page).choose(app, "Picture", "Slice on two columns")
    Board(app.page).choose(app, "Across", "age")
    view = held(app).view
    app.visit("Data")
    with app.rerun():
        app.page.get_by_label("Predict from spend").click()
    before = held(app)
    app.set_column("plan", "Kind", "number")
    expect(app.page.get_by_test_id("stAlert")).to_contain_text("plan")
    expect(app.page.get_by_label("Kind of plan")).to_have_value("category")
    assert held(app) == before

    app.set_column("plan", "Kind", "id")
    for name in ("spend", "plan", "refund"):
        expect(app.page.get_by_label(f"Predict from {name}")).not_to_be_checked()
    app.set_column("plan", "Role", "target")
    assert (held(app).task.left_out, held(app).view) == (("spend",), view) and view != FeatureView()


def test_the_gallery_and_triage_can_be_undone_and_the_upload_stays_listed(uploaded):
    app = uploaded
    app.visit("Compare")
    app.turn("k-NN", "Neighbours k", 3)
    mine = held(app)
    app.visit("Learn")
    app.press("Open in Compare")
    assert held(app).source != mine.source and "customers.csv (your data)" in datasets(app)
    app.press("Undo")
    assert held(app) == mine
    app.visit("Triage")
    app.press("Open in Compare")
    assert held(app).models != mine.models
    app.press("Undo")
    assert held(app).models == mine.models
    app.visit("Data")
    app.press("Iris", app.expand("Generators and real datasets"))
    app.choose("Dataset", "customers.csv (your data)")
    assert held(app) == mine


def test_a_painting_outlasts_other_data_and_fewer_classes(tab):
    with tab(link(SMALL.on(Canvas(classes=3)))) as app:
        for label, x in zip("ABC", (0.2, 0.5, 0.8), strict=True):
            dab(app, label, (x, 0.3), (x, 0.7))
        painting = held(app).painting
        app.choose("Dataset", "Iris")
        app.choose("Dataset", "Blank canvas")
        app.expand("Size, classes and seed")
        app.slide("Classes", 2)
        expect(app.page.get_by_text("Kept out of sight")).to_be_visible()
        assert Board(app.page).classes == ["A", "B"] and held(app).painting == painting
        app.press("Undo")
        assert Board(app.page).classes == ["A", "B", "C"] and held(app).painting == painting


def test_a_search_outlasts_a_new_cost_and_is_out_of_date_after_new_scaling(tab):
    with tab(link(Experiment(SMALL.source, models=lineup([ModelSpec("knn")])), "tune")) as app:
        app.tune("Automatic search")
        best = app.page.get_by_role("button", name="Use the best")
        app.page.get_by_text("On new rows, expect").wait_for()
        app.page.get_by_role("button", name="Cancel").wait_for(state="detached")
        found = best.inner_text()
        app.visit("Decide")
        app.enter("Miss", 6)
        app.visit("Tune")
        assert best.inner_text() == found
        app.visit("Inspect")
        app.choose("Scaling", "none", app.expand("Its settings"))
        app.visit("Tune")
        expect(app.page.get_by_text("out of date")).to_contain_text("Scaling")
        expect(best).to_be_disabled()


def test_the_cost_matrix_keeps_its_cursor_and_drops_a_refused_or_undone_cell(tab):
    def type_in(row, column, text):
        grid = app.page.get_by_test_id("stDataFrame").first
        box = grid.bounding_box()
        app.page.mouse.click(box["x"] + box["width"] * (column + 1.6) / 4, box["y"] + box["height"] * (row + 1.5) / 4)
        app.page.wait_for_timeout(300)
        app.page.keyboard.press("Enter")
        app.page.locator(".gdg-input").fill(text)
        app.page.wait_for_timeout(300)
        with app.rerun():
            app.page.keyboard.press("Enter")

    with tab(link(SMALL.on(Generated.of("blobs", classes=3, rows=90)), "decide")) as app:
        app.expand("What each mistake costs")
        type_in(0, 1, "0")
        expect(app.page.get_by_test_id("stAlert")).to_contain_text("cost matrix")
        type_in(1, 2, "50")
        assert held(app).decision.matrix == ((0, 1, 1), (1, 0, 50), (1, 1, 0))
        app.page.keyboard.press("ArrowLeft")  # Enter has moved the cursor down, and the grid has kept it
        app.page.keyboard.press("Enter")
        app.page.locator(".gdg-input").fill("7")
        app.page.wait_for_timeout(300)
        with app.rerun():
            app.page.keyboard.press("Enter")
        assert held(app).decision.matrix == ((0, 1, 1), (1, 0, 50), (1, 7, 0))
        app.press("Undo")
        type_in(0, 2, "3")
        assert held(app).decision.matrix == ((0, 1, 3), (1, 0, 50), (1, 1, 0))


def test_a_lessons_control_stays_through_a_visit_to_its_other_tab(tab):
    with tab("/learn?lesson=trees") as app:
        tabs = app.page.get_by_role("radiogroup", name="Panel").get_by_role("radio").all_inner_texts()
        slider = app.page.locator('[class*="st-key-control-"] input[type=range]').first
        start = slider.get_attribute("aria-valuetext")
        with app.rerun():
            slider.press("ArrowRight")
        moved = slider.get_attribute("aria-valuetext")
        app.select(tabs[-1])
        app.select(tabs[0])
        assert slider.get_attribute("aria-valuetext") == moved != start


def test_runs_are_sorted_starred_named_restored_and_downloaded(tab, tmp_path):
    with tab(link()) as app:
        for k in (1, 2, 3, 5, 8, 30, 100):
            app.turn("k-NN", "Neighbours k", k)
        runs = app.page.locator(".bl-runs")
        runs.scroll_into_view_if_needed()
        rows = runs.locator("tbody tr")
        expect(rows).to_have_count(9)
        expect(runs).to_contain_text("the best of 9 tries on these rows")
        assert rows.first.locator("img").evaluate("image => image.naturalWidth") > 40
        runs.get_by_role("button", name="AUC").click()
        aucs = [float(text) for text in rows.locator(".bl-figure:nth-child(5)").all_inner_texts()]
        assert aucs == sorted(aucs, reverse=True) and len(set(aucs)) > 3

        app.press("Star run 5")
        app.enter("Name of run 5", "=<b>three</b>")
        app.press("Restore", rows.filter(has_text="2 → 3"))
        assert Board(app.page).card("k-NN").settings == "Neighbours k = 3"
        with app.page.expect_download() as download:
            runs.get_by_role("link", name="Download").click()
        frame = pd.read_csv(download.value.path()).set_index("run")
        assert frame.loc[5, ["starred", "name", "settings"]].tolist() == [True, "'=<b>three</b>", "n_neighbors=3"]
        assert frame.loc[5, "roc_auc"] == pytest.approx(Board(app.page).column("roc_auc")["k-NN"], abs=6e-4)

        app.expand("Size, classes and seed")
        app.enter("Seed", 1)
        runs.scroll_into_view_if_needed()
        expect(rows.filter(has_text="Not comparable")).to_have_count(9)


def test_a_pinned_card_stays_while_a_column_goes_and_the_live_one_shows_the_difference(uploaded):
    app, board = uploaded, Board(uploaded.page)
    app.visit("Compare")
    before = board.card("LDA").matrix
    with app.rerun():
        board.button("Pin LDA").click()
    with app.part("columns") as ticks, app.rerun():
        ticks.get_by_text("calls", exact=True).click()
    live, pinned = board.card("LDA"), app.page.get_by_test_id("pinned-card")
    assert type(live)(board, pinned).matrix == before != live.matrix
    expect(pinned).to_contain_text("leave out calls")
    text = live.element.locator(".bl-difference").inner_text()
    mended, spoilt = map(int, re.search(r"(\d+) now right, (\d+) now wrong", text).groups())
    assert mended - spoilt == sum(live.matrix[i][i] - before[i][i] for i in (0, 1))
    assert re.search(r"AUC −0\.\d+ \(−0\.\d+ to −0\.\d+\), worse", text)
    for layer in ("points", "lines"):  # the ghost, and the flipped rows
        assert (abs(live.layer(layer)[..., :3] - (192, 38, 211)).sum(axis=2) < 12).sum() > 30
    app.press("Unpin LDA")
    assert pinned.count() == 0 and not live.element.locator(".bl-difference").is_visible()


def test_new_rows_outlast_a_reload_and_another_tab_and_their_removal_is_undone(uploaded):
    app, answered = uploaded, uploaded.page.get_by_text("7 rows, 7 with an answer")
    app.visit("Decide")
    app.select("4 Hand over")
    app.upload(("next.csv", customers(7).drop(columns="churn").to_csv(index=False)), "to predict")
    expect(answered).to_be_visible()
    app.select("2 Check it")
    app.select("4 Hand over")
    expect(answered).to_be_visible()
    app.page.reload()
    expect(answered).to_be_visible(timeout=30_000)
    app.press("Remove", app.page.get_by_test_id("stMain"))
    expect(answered).to_have_count(0)
    app.press("Undo")
    expect(answered).to_be_visible()
