"""The example notebook in JupyterLab, and a result opened in the full app."""

import re
import shutil
import sys
from urllib.parse import urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect
from sklearn.linear_model import LogisticRegression

from benchmarks import harness
from benchmarks.driver import LONGEST_WAIT, Driver
from boundarylab.core import compare
from tests.browser.screen import Board

LAB = [sys.executable, "-m", "jupyterlab", "--ip={host}", "--port={port}", "--no-browser", "--allow-root"]
LAB += ["--IdentityProvider.token=test", "--LabApp.expose_app_in_browser=True", "--LabApp.extension_manager=readonly"]
LAB += ["--LabApp.news_url=", "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
RUN_LAST = """source => {
    const notebook = jupyterapp.shell.currentWidget.content;
    notebook.model.sharedModel.addCell({cell_type: 'code', source});
    notebook.activeCellIndex = notebook.widgets.length - 1;
    return jupyterapp.commands.execute('notebook:run-cell');
}"""


@pytest.fixture
def lab(context, tmp_path):
    shutil.copy(harness.ROOT / "docs" / "example.ipynb", tmp_path)
    folders = dict.fromkeys(("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"), str(tmp_path / "own"))
    with harness.serving(LAB, tmp_path, folders, health="/api") as server, context.new_page() as page:
        page.set_default_timeout(LONGEST_WAIT)
        page.set_viewport_size({"width": 1400, "height": 4000})
        app = Driver(page, server.url)
        page.goto(f"{server.url}/doc/tree/example.ipynb?token=test")
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
        yield app
        hosts = {urlsplit(url).netloc for url in app.requests if not url.startswith(("data:", "blob:"))}
        assert hosts == {urlsplit(server.url).netloc}


def test_the_slider_of_a_cell_is_read_back_in_python_and_leaves_a_second_board_alone(lab):
    page, boards = lab.page, lab.page.locator(".bl-board")
    expect(page.locator(".jp-OutputArea", has_text="Smallest plausible change")).to_be_visible(timeout=LONGEST_WAIT)
    page.evaluate(RUN_LAST, "second = result.board(by='mean radius')\nsecond")
    expect(page.locator('.bl-charts[aria-busy="false"]')).to_have_count(2, timeout=LONGEST_WAIT)
    expect(page.locator(".bl-gaps").last).to_contain_text("mean radius")
    first, second = Board(boards.first), Board(boards.last)
    before = second.cards[0].matrix
    assert first.cards[0].matrix == before and np.sum(before) == 228 and first.lines("roc") == 2

    lab.grab(first.slider)
    lab.drag(first.slider, 0.02)
    page.mouse.up()
    matrix = first.cards[0].matrix
    assert matrix != before == second.cards[0].matrix
    first.cards[0].element.locator(".bl-matrix td").nth(1).click()
    expect(boards.first.locator(".bl-selection")).to_contain_text(f"{matrix[0][1]} of 228 rows selected")

    page.evaluate(RUN_LAST, "print('read', board.threshold, len(board.selected), second.threshold)")
    expect(page.locator(".jp-OutputArea", has_text=re.compile("^read"))).to_contain_text(
        f"read 0.02 {matrix[0][1]} 0.5"
    )
    page.evaluate(RUN_LAST, "second.threshold = 0.02")
    expect(second.slider).to_have_attribute("aria-valuetext", "0.02")
    boards.last.locator(".bl-typed").fill("0.9")
    page.keyboard.press("Enter")
    expect(second.slider).to_have_attribute("aria-valuetext", "0.9")
    assert page.evaluate("window.Plotly") is None
    assert not page.evaluate("[...document.querySelectorAll('style')].some(own => own.textContent.includes('.bl-'))")


@pytest.mark.exhaustive
def test_a_result_opens_in_the_full_app_with_the_same_figures(context, clouds):
    result = compare(clouds({"a": 120, "b": 80}, columns=3), "y", {"Plain": "knn", "Mine": LogisticRegression()})
    served = result.open_app(browser=False)
    try:
        with context.new_page() as page:
            app, board = Driver(page, served.url), Board(page)
            app.open("")
            assert urlsplit(served.url).hostname == "127.0.0.1" and board.titles == ["Plain", "Mine"]
            assert [card.matrix for card in board.cards] == [model["confusion"] for model in result.to_dict()["models"]]
            assert [card.shows_scores for card in board.cards] == [False, True]
    finally:
        served.close()
