"""Past eight classes: the search box, the heat map, and the lists by class."""

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from boundarylab.core.data.sources import named_source
from boundarylab.core.experiment.settings import Experiment, lineup
from boundarylab.core.experiment.stored import to_link
from boundarylab.core.models.spec import ModelSpec
from tests.browser.screen import pixels

NAMES = ["<b>x</b>", *(f"kind_{letter}" for letter in "abcdefghijklmnopqrs")]


def table(labels, places):
    """A file of tight clouds around a circle. Each row lies in the cloud of the class at its place."""
    points = 10 * np.exp(2j * np.pi * places / len(NAMES))
    u, v = np.array([points.real, points.imag]) + np.random.default_rng(len(labels)).normal(0, 0.1, (2, len(labels)))
    return pd.DataFrame({"u": u, "v": v, "label": np.array(NAMES)[labels]}).to_csv(index=False)


def cells(rows):
    return rows.evaluate_all("rows => rows.map(row => [...row.cells].map(cell => cell.textContent))")


def test_twenty_classes_can_be_found_read_and_selected(tab):
    trained = np.repeat(np.arange(20), 12)
    y, said = np.transpose([*zip(range(1, 20), range(1, 20), strict=True)] * 9 + [(0, 7)] * 3 + [(7, 2)])
    matrix = confusion_matrix(y, said)
    precision, recall, _, rows = precision_recall_fscore_support(y, said, zero_division=np.nan)
    with tab("/data?e=" + to_link(Experiment(named_source("moons"), models=lineup([ModelSpec("lda")])))) as app:
        page = app.page
        app.upload(("clouds.csv", table(trained, trained)))
        with app.part("split"):
            app.choose("Score on", "A separate test file")
            app.upload(("scored.csv", table(y, said)), "Test file")
        app.visit("Compare")
        card, selection = page.get_by_test_id("model-card").first, page.locator(".bl-selection")
        heat, reading = card.locator(".bl-heat canvas"), card.locator(".bl-heat p")
        pairs, classes = (
            page.get_by_role("table", name=name).locator("tbody tr") for name in ("Most confused pairs", "Each class")
        )
        shown = lambda value: "undefined" if np.isnan(value) else f"{value:.3f}"  # noqa: E731
        assert cells(pairs) == [["<b>x</b>", "kind_g", "3"], ["kind_g", "kind_b", "1"]]
        assert cells(classes) == [
            [NAMES[code], str(rows[code]), str(matrix[:, code].sum()), shown(precision[code]), shown(recall[code])]
            for code in np.argsort(recall, kind="stable")
        ]

        # The lone mistake is the lower of two red patches.
        image = pixels(heat)
        red = (np.abs(image[..., :3] - [226, 70, 70]).max(axis=-1) < 20) & (image[..., 3] > 100)
        down, across = np.argwhere(red)[-1] - 3
        heat.hover(position={"x": int(across), "y": int(down)})
        expect(reading).to_have_text("1 row: true 'kind_g', predicted 'kind_b'")
        with app.rerun():
            heat.click(position={"x": int(across), "y": int(down)})
        expect(selection).to_contain_text("1 of 175 rows selected: class 'label: kind_g', and LDA said 'label: kind_b'")
        heat.press("ArrowLeft")
        expect(reading).to_have_text("0 rows: true 'kind_g', predicted 'kind_a'")
        with app.rerun():
            pairs.first.click()
        expect(selection).to_contain_text(
            "3 of 175 rows selected: class 'label: <b>x</b>', and LDA said 'label: kind_g'"
        )
        app.press("Select class kind_g")
        expect(selection).to_contain_text("10 of 175 rows selected: class 'label: kind_g'")
        app.press("Undo")
        expect(selection).to_contain_text("3 of 175 rows selected")

        assert "kind_b" not in page.locator(".bl-legend").inner_text()
        search, points = page.get_by_role("combobox", name="Find a class"), pixels(card.locator(".bl-points"))
        search.fill("Kind")
        expect(page.get_by_role("listbox", name="Classes").get_by_role("option")).to_have_count(19)
        search.press("ArrowDown")
        search.press("Enter")
        app.painted()
        expect(page.locator(".bl-found th")).to_have_text("kind_b")
        assert cells(pairs) == [["kind_g", "kind_b", "1"]]
        assert (pixels(heat) != image).any() and (pixels(card.locator(".bl-points")) != points).any()
        search.press("Escape")
        app.painted()
        assert pairs.count() == 2 and (pixels(heat) == image).all()

        app.visit("Decide")
        (grid := page.locator('[class*="st-key-matrix-"] canvas').first).wait_for()
        box = grid.bounding_box()
        with app.rerun():
            page.mouse.click(box["x"] + 20, box["y"] + box["height"] - 10)
        app.press("List its 1 row")
        expect(page.get_by_role("dialog")).to_contain_text("class 'label: kind_g', and LDA said 'label: kind_b'")
