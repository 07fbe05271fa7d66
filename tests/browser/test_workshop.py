"""Links, painting, presenting and taking results away."""

import json
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver
from boundarylab.core.data.canvas import Canvas
from boundarylab.core.data.generators import Generated
from boundarylab.core.data.sources import File, Upload
from boundarylab.core.experiment import stored
from boundarylab.core.experiment.edits import with_split
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.export.qr import qr_code
from boundarylab.core.models.spec import ModelSpec
from tests.browser.screen import Board

SMALL = Experiment(Generated(rows=120, noise=0.35), models=lineup([ModelSpec("knn"), ModelSpec("c45")]), seed=3)
SAVED = Path(__file__).parents[1] / "export" / "version_1" / "experiment.json"

expect.set_options(timeout=LONGEST_WAIT)


def link(experiment, path="/"):
    return f"{path}?e={stored.to_link(experiment)}"


def held(app):
    """The experiment in the address bar."""
    return stored.from_link(parse_qs(urlsplit(app.page.evaluate("location.href")).query)["e"][0])


def matrices(page):
    return [card.matrix for card in Board(page).cards]


def share(app, part=None):
    app.press("Save and share")
    dialog = app.page.get_by_role("dialog")
    if part:
        with app.rerun():
            dialog.get_by_text(part, exact=True).click()
    return dialog


def download(page, button, folder):
    with page.expect_download() as started:
        button.click()
    started.value.save_as(path := folder / started.value.suggested_filename)
    return path


def table(clouds, folder, name, seed=0):
    clouds({"<=50K": 50, "<b>x</b>": 30}, seed=seed).to_csv(folder / name, index=False)
    file = File.open(folder / name)
    return folder / name, SMALL.on(Upload(file.name, file.digest))


def test_the_address_bar_holds_the_experiment_on_every_page_and_through_a_reload(tab):
    with tab(link(SMALL)) as app:
        app.slide("Noise", 0.5)
        changed, shown = held(app), matrices(app.page)
        assert changed != SMALL
        for page in ("Data", "Tune", "Inspect", "Triage", "Decide"):
            app.visit(page)
            assert held(app) == changed, page
        with app.rerun():
            app.page.reload()
        assert urlsplit(app.page.url).path == "/decide"
        app.visit("Compare")
        assert (held(app), matrices(app.page)) == (changed, shown)


def test_a_damaged_link_says_so_over_a_working_board(tab):
    with tab(link(SMALL)[:-9]) as app:
        expect(app.page.get_by_text("This link is damaged or incomplete")).to_be_visible()
        assert len(matrices(app.page)) == 4


def test_a_link_to_an_upload_asks_for_the_file_and_notices_another(tab, clouds, tmp_path):
    (right, experiment), (wrong, _) = table(clouds, tmp_path, "own.csv"), table(clouds, tmp_path, "other.csv", 1)
    with tab(link(experiment)) as app:
        expect(app.page.get_by_text("Links carry no data")).to_be_visible()
        app.upload(wrong, "own")
        expect(app.page.get_by_text("is not the file that the link was made with")).to_be_visible()
        assert held(app) == experiment
        app.upload(right, "own")
        expect(app.page.get_by_text("Links carry no data")).to_be_hidden()
        expect(Board(app.page).legend).to_contain_text("<=50K")
        assert (Board(app.page).classes, held(app)) == (["<=50K", "<b>x</b>"], experiment)


@pytest.mark.exhaustive
def test_a_fresh_server_opens_a_link_to_its_file_and_the_downloads_outlive_it(browser, clouds, tmp_path, fresh_python):
    path, experiment = table(clouds, tmp_path, "class.csv")
    experiment = with_split(experiment, mode="holdout")  # so that the saved model is the one that scored the rows
    experiment = replace(experiment, chosen=0)
    with harness.serving([*harness.PRODUCT, str(path)]) as server, browser.new_page() as page:
        app = Driver(page, server.url)
        app.open(link(experiment, "/data"))
        app.visit("Compare")
        shown, titles = matrices(page), Board(page).titles
        assert titles == ["k-NN", "C4.5"]
        app.visit("Inspect")
        app.choose("Model to look at", "C4.5")
        app.press("Decide on C4.5")
        dialog = share(app)
        report, script, rows, _ = (
            download(page, dialog.get_by_role("button", name=name), tmp_path)
            for name in ("Report", "Python script", "Predictions", "Fitted model")
        )
    (tmp_path / "load.py").write_text(
        "import json, pandas, skops.io as io\n"
        "model = io.load('model-c4-5.skops', trusted=io.get_untrusted_types(file='model-c4-5.skops'))\n"
        "print(json.dumps(model.predict(pandas.read_csv('class.csv')).tolist()))"
    )
    answers, rows = np.array(json.loads(fresh_python(tmp_path / "load.py"))), pd.read_csv(rows)
    assert answers[rows["row"] - 1].tolist() == rows["C4.5: predicted"].tolist()
    path.unlink()
    printed = fresh_python(script)
    assert all(f"{title}\n{np.array(matrix)}" in printed for title, matrix in zip(titles, shown, strict=True))

    with browser.new_page(offline=True) as page:
        reader, board = Driver(page, ""), Board(page)
        page.goto(report.as_uri())
        expect(page.locator('.bl-charts[aria-busy="false"]')).to_be_visible()
        assert (matrices(page), board.classes, board.lines("roc")) == (shown, ["<=50K", "<b>x</b>"], 2)
        reader.grab(board.slider)
        reader.drag(board.slider, 0.1)
        page.mouse.up()
        reader.painted()
        flagged = rows["k-NN: P(<b>x</b>)"] > 0.1
        assert board.cards[0].matrix == pd.crosstab(rows["true class"], flagged).to_numpy().tolist() != shown[0]
        assert [url for url in reader.requests if not url.startswith(("data:", "blob:"))] == [report.as_uri()]
        assert reader.errors == []


def test_an_experiment_is_saved_and_opened_and_a_bad_file_changes_nothing(tab, tmp_path):
    with tab(link(SMALL)) as app:
        dialog = share(app, "Save or open")
        saved = download(app.page, dialog.get_by_role("button", name="Experiment file").first, tmp_path)
        assert stored.from_file(saved.read_bytes()) == (SMALL, {})
        app.upload(("cut.json", saved.read_text()[:300]), "Open an experiment file")
        expect(dialog.get_by_text("damaged or incomplete")).to_be_visible()
        assert held(app) == SMALL
        app.upload(SAVED, "Open an experiment file")
        expect(dialog).to_be_hidden()
        app.settle()
        assert Board(app.page).titles == ['"; import os', "Vote"]
        assert held(app) == stored.from_file(SAVED.read_bytes())[0]


def spot(area, x, y):
    box = area.bounding_box()
    return {"x": box["x"] + x * box["width"], "y": box["y"] + (1 - y) * box["height"]}


def test_a_canvas_is_painted_by_mouse_and_by_touch_with_undo_and_clear(tab, tmp_path):
    with tab(link(SMALL.on(Canvas()))) as app:
        page, tools = app.page, app.page.get_by_role("toolbar", name="Painting")
        area = page.locator(".bl-area:visible").first
        page.mouse.move(**spot(area, 0.2, 0.2))
        page.mouse.down()
        page.mouse.move(**spot(area, 0.2, 0.8), steps=4)
        with app.rerun(settle=False):
            page.mouse.up()
        tools.get_by_role("button", name="B", exact=True).click()
        touch = page.context.new_cdp_session(page)
        touch.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
        with app.rerun():
            for kind, ys in (("Start", [0.2]), ("Move", [0.5]), ("Move", [0.8]), ("End", [])):
                points = [spot(area, 0.8, y) for y in ys]
                touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
        card, both = Board(page).cards[0], held(app).painting
        assert card.under([(1, 5), (9, 5)], card.regions()).tolist() == [0, 1]
        data = pd.read_csv(download(page, page.get_by_role("button", name="Painted data"), tmp_path))
        sides = data.groupby(data.columns[-1])["x1"]
        assert sides.mean().tolist() == pytest.approx([2, 8], abs=0.3)
        assert sides.size().tolist() == pytest.approx([18, 18], abs=1)

        tools.get_by_role("button", name="Eraser").click()
        address = page.evaluate("location.href")
        with app.rerun():
            page.mouse.click(**spot(area, 0.2, 0.5))
            page.wait_for_function("was => location.href !== was", arg=address)  # a rerun may be an earlier click
        erased = held(app).painting
        assert set(erased.points) < set(both.points)
        with app.rerun(settle=False):
            tools.get_by_role("button", name="Clear").click()
        expect(page.get_by_text("Paint a few points")).to_be_visible()
        app.press("Undo")
        assert held(app).painting == erased
        app.press("Undo")
        assert held(app).painting == both


def test_pictures_are_saved_and_a_matrix_cell_lists_its_rows(tab, tmp_path):
    with tab(link(SMALL)) as app:
        board = Board(app.page)
        card = board.cards[0]
        for holder, name in ((card.element, "k-NN.png"), (board.chart("roc"), "ROC.png")):
            holder.hover()
            save = app.unfold(holder.get_by_role("button", name="as PNG", include_hidden=True))
            path = download(app.page, save, tmp_path)
            image = np.asarray(Image.open(path).convert("RGBA")).astype(int)
            assert path.name == name
            assert (image[..., 3] == 255).all()
            assert (np.ptp(image[..., :3], axis=2) > 60).mean() > 0.002, "it has no colour"
        with app.rerun():
            card.element.locator(".bl-matrix td").first.click()
        app.press("List")
        expect(app.page.get_by_role("dialog")).to_contain_text(f"{card.matrix[0][0]} of {np.sum(card.matrix)} rows")


def test_the_presenter_view_keeps_a_pinned_control_and_its_code_follows(tab):
    with tab(link(replace(SMALL, pinned=("0.n_neighbors",)))) as app:
        app.press("Present")
        app.press("Start", app.page.get_by_role("dialog"))
        expect(app.page.get_by_test_id("stSidebar")).to_be_hidden()
        app.settle()
        with app.rerun():
            app.page.locator(".st-key-chosen-controls").get_by_role("slider").press("Home")
        assert held(app).models[0].spec["n_neighbors"] == 1
        app.page.get_by_role("button", name="QR code").click()
        expect(app.page.get_by_alt_text("The link as a QR code")).to_have_attribute(
            "src", qr_code(app.url + link(held(app)))
        )
        app.page.keyboard.press("Escape")
        app.press("Leave")
        expect(app.page.get_by_test_id("stSidebar")).to_be_visible()
