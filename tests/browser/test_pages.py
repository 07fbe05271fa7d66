"""What only a browser can do on the Tune, Inspect and Decide pages."""

import re

from playwright.sync_api import expect

from benchmarks.driver import LONGEST_WAIT
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import Builtin
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.experiment.stored import from_link, to_link
from boundarylab.core.models.spec import ModelSpec

SMALL = Generated(rows=100)


def link(page, model, source=SMALL):
    return f"/{page}?e={to_link(Experiment(source, models=lineup([ModelSpec.parse(model)])))}"


def experiment(app):
    return from_link(app.page.url.partition("e=")[2])


def click_chart(app, key, across, down):
    box = app.page.locator(f".st-key-{key} .nsewdrag").bounding_box()
    x, y = box["x"] + box["width"] * across, box["y"] + box["height"] * down
    for near in (x - 3, x):  # Plotly takes a click to be on whatever it last saw hovered, and looks only now and then
        app.page.mouse.move(near, y)
        app.page.wait_for_timeout(300)
    with app.rerun():
        app.page.mouse.click(x, y, delay=60)


def test_a_click_on_the_plane_moves_the_point_that_is_explained(tab):
    with tab(link("inspect", "knn:n_neighbors=3")) as app:
        # The upper moon is class A, and ends at the top left; the lower ends at the bottom right.
        for across, down, votes in ((0.1, 0.1, "A 3"), (0.9, 0.9, "B 3")):
            click_chart(app, "plane", across, down)
            expect(app.page.get_by_text(f"The 3 nearest training rows vote: {votes}.")).to_be_visible()


def test_boosting_can_be_stepped_and_played_to_its_last_round(tab):
    with tab(link("inspect", "adaboost:n_estimators=4")) as app:
        app.press("Step")
        expect(app.page.get_by_text("After round 2 of 4")).to_be_visible()
        app.page.get_by_role("button", name="Play").click()
        expect(app.page.get_by_text("After round 4 of 4")).to_be_visible(timeout=LONGEST_WAIT)
        expect(app.page.get_by_role("button", name="Play")).to_be_visible(timeout=LONGEST_WAIT)


def test_a_cell_of_the_heat_map_can_be_previewed_and_put_on_the_board(tab):
    with tab(link("tune", "tree")) as app:
        app.tune("Two settings")
        expect(app.page.get_by_role("button", name="Use this cell")).to_be_visible(timeout=LONGEST_WAIT)
        app.settle()
        click_chart(app, "heat", 0.07, 0.93)  # the smoothest corner
        expect(app.page.get_by_role("combobox", name="Cell")).to_have_value(re.compile("Depth = 1, Smallest leaf = 50"))
        app.press("Use this cell")
        assert str(experiment(app).models[0].spec) == "tree:max_depth=1,min_samples_leaf=50"


def test_a_cancelled_search_keeps_its_trials(tab):
    with tab(link("tune", "gradient_boosting")) as app:
        app.tune()
        expect(app.page.get_by_role("button", name="Use the best so far")).to_be_visible(timeout=LONGEST_WAIT)
        app.page.get_by_role("button", name="Cancel").click()
        expect(app.page.get_by_text(re.compile(r"Cancelled after \d+ of 60"))).to_be_visible(timeout=LONGEST_WAIT)
        expect(app.page.get_by_role("button", name="Use the best of those tried:")).to_be_visible()


def test_a_cost_typed_into_the_matrix_enters_the_experiment(tab):
    with tab(link("decide", "logistic", Builtin("iris"))) as app:
        app.expand("What each mistake costs")
        grid = app.page.locator('[class*="st-key-costs-"] canvas').first
        box = grid.bounding_box()
        app.page.mouse.dblclick(box["x"] + box["width"] - 30, box["y"] + box["height"] * 5 / 8, delay=80)
        app.page.locator(".gdg-input").fill("20")
        with app.rerun():
            app.page.keyboard.press("Enter")
        assert experiment(app).decision.matrix == ((0, 1, 1), (1, 0, 20), (1, 1, 0))


def test_a_rule_gives_each_card_its_own_threshold_until_the_slider_is_moved(app, board):
    app.visit("Decide")
    app.toggle("By hand, or another rule")
    app.choose("Choose the threshold by", "Best F1")
    app.visit("Compare")
    own = [card.settings for card in board.cards]
    assert all(text.startswith("t = ") for text in own) and len(set(own)) > 1
    app.slide("Threshold", 0.3)
    assert [card.settings for card in board.cards] == [""] * 4
    assert (experiment(app).decision.rule, experiment(app).decision.threshold) == (None, 0.3)


def test_a_picture_can_be_read_and_painted_by_keyboard(app, board):
    app.toggle("Paint")
    board.cards[0].area.focus()
    for key in ["ArrowLeft"] * 12 + ["ArrowUp"] * 12:
        app.page.keyboard.press(key)
    expect(board.cards[1].element.locator(".bl-probe")).to_have_text("P(B) 0.000")
    with app.rerun():
        app.page.keyboard.press("Space")
    ((x, y, label, _),) = experiment(app).painting.points
    assert label == "A" and x < 0 and y > 1


def test_a_share_of_positives_can_be_typed_and_taken_away_again(tab):
    with tab(link("decide", "logistic")) as app:
        app.expand("Currency, volume, review and more")
        app.enter("Share of positives in use", 0.05)
        assert experiment(app).decision.prevalence == 0.05
        app.enter("Share of positives in use", "")
        assert experiment(app).decision.prevalence is None


def test_a_cut_can_be_made_and_taken_away_in_a_panel_that_stays_open(tab):
    with tab("/data") as app:
        app.upload(("grades.csv", "hours,target\n" + "".join(f"{k}.5,{k % 3}\n" for k in range(60))))
        with app.part("target"):
            app.enter("Cut at", 1)
            assert experiment(app).task.cut == 1
            app.enter("Cut at", "")
        assert experiment(app).task.cut is None
