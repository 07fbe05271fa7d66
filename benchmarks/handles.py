"""The board benchmark's steps of the slider by themselves: milliseconds for one threshold, and for each of two."""

from typing import Any

from .board import handle_steps
from .harness import chromium, serving


def measure(quick: bool) -> dict[str, Any]:
    with chromium() as browser, serving() as server:
        return handle_steps(browser, server.url, repeats=1 if quick else 5)
