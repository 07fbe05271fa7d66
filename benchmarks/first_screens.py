"""Counts the controls and the words on each page's first screen, at a first visit with the Telco table.

`BOUNDARYLAB_CORPUS` names the table's folder. If `BOUNDARYLAB_BASELINE` names a checkout of another version, that
version is counted too. `python -m benchmarks.first_screens PAGE...` counts some pages, and saves their screenshots.
"""

import os
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser

from .driver import Driver
from .harness import ROOT, chromium, serving
from .large_tables import mixed

PAGES = ("Compare", "Data", "Triage", "Tune", "Inspect", "Explain", "Decide", "Learn")
_IN_VIEW = (Path(__file__).parent / "in_view.js").read_text(encoding="utf-8")


def measure(quick: bool) -> dict[str, Any]:
    """The counts for this version, and for any baseline."""
    pages = PAGES[:1] if quick else PAGES
    with chromium() as browser:
        found = {"now": count(browser, ROOT, pages)}
        if baseline := os.environ.get("BOUNDARYLAB_BASELINE"):
            found["baseline"] = count(browser, Path(baseline), pages)
    return found


def count(browser: Browser, checkout: Path, pages: Sequence[str], shots: Path | None = None) -> dict[str, Any]:
    """The counts for each page of one checkout, once any work that the page starts by itself has ended."""
    found = {}
    with (
        serving(folder=checkout, environment={"PYTHONPATH": str(checkout / ".clone")}) as server,
        browser.new_page(viewport={"width": 1280, "height": 720}) as page,
    ):
        app = Driver(page, server.url)
        app.open()
        app.upload(_table())
        for title in pages:
            if title != "Compare":
                app.visit(title)
            page.mouse.move(1279, 719)
            page.wait_for_timeout(1000)
            page.locator(".st-key-progress").wait_for(state="detached", timeout=300_000)
            app.settle()
            found[title] = page.evaluate(_IN_VIEW)
            if shots:
                page.screenshot(path=shots / f"{title}.png")
    return found


def _table() -> Path | tuple[str, str]:
    if corpus := os.environ.get("BOUNDARYLAB_CORPUS"):
        return Path(corpus, "files", "Telco-Customer-Churn.csv")
    return "mixed.csv", mixed(700).to_csv(index=False)


if __name__ == "__main__":
    folder = Path(tempfile.mkdtemp(prefix="first-screens-"))
    with chromium() as opened:
        print(count(opened, ROOT, [title for title in PAGES if title in sys.argv[1:]] or PAGES, folder), folder)
