"""The board, the slider, painting, an upload and the report in Firefox, which Playwright cannot drive."""

import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

from benchmarks.driver import IDLE, LONGEST_WAIT
from boundarylab.core import compare
from boundarylab.core.data.canvas import Canvas
from tests.browser.test_workshop import SMALL, link

pytestmark = pytest.mark.exhaustive

_MATRICES = """return [...document.querySelectorAll('[data-testid="model-card"]')]
    .map(card => [...card.querySelectorAll('.bl-matrix td')].map(cell => Number(cell.textContent)))"""
_COLOURS = """const canvas = document.querySelector('.bl-card .bl-regions');
    const {data} = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    let [blue, orange] = [0, 0];
    for (let i = 0; i < data.length; i += 4) if (data[i + 3]) data[i] > data[i + 2] ? orange++ : blue++;
    return [blue, orange]"""


class Tab:
    def __init__(self, driver):
        self.driver = driver

    def until(self, holds):
        return WebDriverWait(self.driver, LONGEST_WAIT / 1000, 0.1).until(lambda _: holds())

    def find(self, selector):
        return self.until(lambda: self.driver.find_element("css selector", selector))

    def settle(self):
        self.until(lambda: self.driver.execute_script(f"return Boolean(({IDLE})())"))

    @property
    def matrices(self):
        return self.driver.execute_script(_MATRICES)

    @property
    def colours(self):
        """How many of the first card's pixels are blue, and how many orange."""
        return self.driver.execute_script(_COLOURS)

    def drag(self, selector, start, end):
        """Between two places, given as shares of the element's width and height from its centre."""
        element = self.find(selector)
        chain, size = ActionChains(self.driver), np.array([element.rect["width"], element.rect["height"]])
        chain.move_to_element_with_offset(element, *(size * start).astype(int).tolist()).click_and_hold()
        for place in np.linspace(start, end, 4)[1:]:
            chain.move_to_element_with_offset(element, *(size * place).astype(int).tolist())
        chain.release().perform()


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("firefox and geckodriver are not both on PATH")
    options = webdriver.FirefoxOptions()
    options.binary_location = str(Path(program).resolve())
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as running:
        running.set_window_size(1440, 1000)
        yield running


@pytest.fixture
def fox(firefox):
    firefox.switch_to.new_window("tab")
    yield Tab(firefox)
    firefox.close()
    firefox.switch_to.window(firefox.window_handles[0])


def expected(frame, target, **options):
    models = compare(frame, target, ["knn", "c45"], seed=SMALL.seed, **options).to_dict()["models"]
    return [np.ravel(model["confusion"]).tolist() for model in models]


def test_the_board_draws_and_follows_the_slider(fox, server):
    frame = SMALL.source.frame(SMALL.seed)
    fox.driver.get(server.url + link(SMALL))
    fox.find('.bl-charts[aria-busy="false"] .scatterlayer .trace')
    fox.settle()
    blue, orange = fox.colours
    assert fox.matrices == expected(frame, "class", evaluate="holdout")
    assert min(blue, orange) > 0.25 * (blue + orange)
    fox.drag(".bl-track input", (0, 0), (-0.3, 0))
    threshold = float(fox.find(".bl-track input").get_attribute("aria-valuetext"))
    fox.until(lambda: "threshold" in fox.find(".bl-history").get_property("textContent"))
    fox.settle()
    assert threshold < 0.3 and fox.matrices == expected(frame, "class", evaluate="holdout", threshold=threshold)
    assert fox.colours[1] / sum(fox.colours) > orange / (blue + orange) + 0.05


def test_an_upload_is_scored_as_it_is_in_python(fox, server, clouds, tmp_path):
    clouds({"stay": 90, "leave": 60}, columns=4).to_csv(path := tmp_path / "own.csv", index=False)
    fox.driver.get(server.url + link(SMALL))
    fox.find('.bl-charts[aria-busy="false"]')
    fox.find("input[type=file]").send_keys(str(path))
    fox.until(lambda: "leave" in fox.driver.execute_script("return document.querySelector('.bl-legend').textContent"))
    fox.settle()
    assert fox.matrices == expected(pd.read_csv(path), "y") and min(fox.colours) > 0


def test_two_strokes_paint_two_regions(fox, server):
    fox.driver.get(server.url + link(SMALL.on(Canvas())))
    fox.drag(".bl-pad .bl-area", (-0.3, -0.3), (-0.3, 0.3))
    fox.until(lambda: "paint" in fox.find(".bl-history").get_property("textContent"))
    fox.find(".bl-tools button:nth-of-type(2)").click()
    fox.drag(".bl-pad .bl-area", (0.3, -0.3), (0.3, 0.3))
    fox.find('.bl-charts[aria-busy="false"]')
    fox.settle()
    blue, orange = fox.colours
    assert blue == pytest.approx(orange, rel=0.3)


def test_the_report_opens_from_a_file_with_a_live_slider(fox, clouds, tmp_path):
    frame = clouds({"stay": 90, "leave": 60})
    compare(frame, "y", ["knn", "c45"], seed=SMALL.seed).report(path := tmp_path / "report.html")
    fox.driver.get(path.as_uri())
    fox.find('.bl-charts[aria-busy="false"] .scatterlayer .trace')
    assert fox.matrices == expected(frame, "y")
    fox.find(".bl-track input").send_keys(Keys.HOME)
    lowest = expected(frame, "y", threshold=float(fox.find(".bl-track input").get_attribute("aria-valuetext")))
    assert lowest != expected(frame, "y")
    fox.until(lambda: fox.matrices == lowest)
