"""A long sitting in one tab: what the browser still holds after each round of an upload and some edits.

The process's own size says little, since a browser collects its garbage late. So each reading follows a collection.
"""

import tempfile
from pathlib import Path
from typing import Any

import psutil
from playwright.sync_api import Browser, CDPSession

from .driver import Driver
from .harness import chromium, serving
from .large_tables import mixed

ROUNDS, EDITS, ROWS = 10, 14, 1000
OTHER_PAGES = ("Data", "Explain", "Inspect", "Decide")
KEYS = ("ArrowLeft", "ArrowRight")  # by turns, so that no setting reaches its end


def measure(quick: bool) -> dict[str, Any]:
    rounds, edits = (2, 2) if quick else (ROUNDS, EDITS)
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser, serving() as server:
        app = Driver(browser.new_page(viewport={"width": 1440, "height": 900}), server.url)
        tools = app.page.context.new_cdp_session(app.page)
        tools.send("Performance.enable")
        app.open()
        held = {}
        for turn in range(rounds):
            mixed(ROWS + turn).to_csv(table := Path(scratch, f"table {turn}.csv"), index=False)
            one_round(app, table, edits, OTHER_PAGES[turn % len(OTHER_PAGES)], key=KEYS[turn % 2])
            held[f"after {turn + 1} uploads and {(turn + 1) * edits} edits"] = holdings(browser, tools)
    return held


def one_round(app: Driver, table: Path, edits: int, other_page: str, key: str) -> None:
    """Uploads a table, changes a model's setting and the threshold by turns, and looks at another page."""
    app.upload(table)
    knob = app.expand("Logistic").locator("input[type=range]").first
    for edit in range(edits):
        with app.rerun():
            (knob if edit % 2 else app.slider("Threshold")).press(key)
    app.visit(other_page)
    app.visit("Compare")


def holdings(browser: Browser, tools: CDPSession) -> dict[str, float]:
    """The size of the tab's process before and after a collection, and what its scripts hold after it."""
    before = _megabytes(browser)
    for _ in range(2):  # the first frees scripts' objects, and the second the elements that those held
        tools.send("HeapProfiler.collectGarbage")
    counts = {each["name"]: each["value"] for each in tools.send("Performance.getMetrics")["metrics"]}
    return {
        "process_mb": before,
        "collected_mb": _megabytes(browser),
        "script_heap_mb": counts["JSHeapUsedSize"] / 1e6,
        "buffers_mb": tools.send("Runtime.getHeapUsage")["backingStorageSize"] / 1e6,
        "nodes": counts["Nodes"],
        "listeners": counts["JSEventListeners"],
    }


def _megabytes(browser: Browser) -> float:
    processes = browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")["processInfo"]
    return max(psutil.Process(each["id"]).memory_info().rss for each in processes if each["type"] == "renderer") / 1e6
