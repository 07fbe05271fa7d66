"""Follows docs/walkthrough.md in the real app, saves its pictures, and prints the sentences that it quotes.

`python -m benchmarks.animation TELCO.csv` runs it.
"""

import io
import tempfile
from pathlib import Path

from PIL import Image
from playwright.sync_api import FloatRect, Locator, Page

from .driver import Driver
from .harness import ROOT, chromium, serving

WIDTH, TALL_ENOUGH = 1280, 1100
MARGIN = 12
AMOUNTS = {"Contact": 10, "Success": 60}
VOLUME = {"Volume": "5,000 customers a month", "Currency": "€"}


def record_walkthrough(table: Path) -> None:
    """Takes the Telco churn table from its upload to its report. The board's picture is also the README's."""
    with serving() as server, chromium() as browser:
        app = Driver(browser.new_page(viewport={"width": WIDTH, "height": TALL_ENOUGH}), server.url)
        app.open()
        app.upload(table)
        _compare(app)
        _decide(app)
        _report(app)


def _compare(app: Driver) -> None:
    with app.things_to_check() as findings:
        _say("Things to check", findings)
    _say("Compare", app.page.locator(".st-key-question, .bl-top, .bl-cards"))
    _save(app.page, "map.png", _down_to(app.page.locator(".bl-cards")))


def _decide(app: Driver) -> None:
    app.visit("Decide")
    app.toggle("What a contact costs and a success is worth")
    for label, amount in AMOUNTS.items():
        app.enter(label, amount)
    volume = app.expand("Currency, volume, review and more")
    for label, text in VOLUME.items():
        app.enter(label, text)
    _step(app, "threshold", last=volume)
    app.press("Next: check it")
    _step(app, "check", last=app.page.get_by_role("button", name="Next: final test"))
    app.press("Next: final test")
    app.press("Open the sealed test")
    _say("test", app.page.get_by_test_id("stMain"))
    app.press("Next: hand over")
    _say("hand over", app.page.get_by_test_id("stMain"))


def _step(app: Driver, name: str, last: Locator) -> None:
    """Prints and saves one step of the Decide page, from its tabs down to `last`."""
    main = app.page.get_by_test_id("stMain")
    app.page.locator(".js-plotly-plot .main-svg").first.wait_for()
    _say(name, main)
    top, left = _box(app.page.get_by_role("radio", name="2 Check it"))["y"] - MARGIN, _box(main)["x"]
    height = _down_to(last)["height"] - top
    _save(app.page, f"walkthrough-{name}.png", {"x": left, "y": top, "width": WIDTH - left, "height": height})


def _report(app: Driver) -> None:
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Report on").click()
    with tempfile.TemporaryDirectory() as folder:
        download.value.save_as(path := Path(folder, download.value.suggested_filename))
        app.page.goto(path.as_uri())
        _say(path.name, first := app.page.locator(".first"))
        box = _box(first)
        sheet = FloatRect(x=box["x"] - MARGIN, y=0, width=box["width"] + 2 * MARGIN, height=box["y"] + box["height"])
        _save(app.page, "walkthrough-report.png", sheet)


def _say(title: str, part: Locator) -> None:
    """Prints the text of each element that `part` finds."""
    print(f"\n{title}:", *(" ".join(text.split()) for text in part.all_inner_texts()), sep="\n")


def _box(part: Locator) -> FloatRect:
    box = part.bounding_box()
    assert box is not None
    return box


def _down_to(last: Locator) -> FloatRect:
    """The whole width of the page, from its top to just under `last`."""
    box = _box(last)
    return {"x": 0, "y": 0, "width": WIDTH, "height": box["y"] + box["height"] + MARGIN / 2}


def _save(page: Page, name: str, clip: FloatRect) -> None:
    """Saves a part of the page with no pointer or caret on it, in 256 colours, which keeps the file small."""
    page.mouse.move(WIDTH - 1, TALL_ENOUGH - 1)
    page.evaluate("document.activeElement.blur()")
    page.wait_for_timeout(500)  # for a highlight to fade
    shot = Image.open(io.BytesIO(page.screenshot(clip=clip, full_page=True))).convert("RGB")
    shot.quantize(256, Image.Quantize.FASTOCTREE).save(ROOT / "docs" / name, optimize=True)
