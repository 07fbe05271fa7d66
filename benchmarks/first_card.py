"""The wait for a 7,000-row table's first card and full board: the first part of `tables`, by itself."""

import tempfile
from pathlib import Path
from typing import Any

from .harness import chromium
from .large_tables import mixed
from .tables import speed


def measure(quick: bool) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        mixed(700 if quick else 7000).to_csv(path := Path(scratch, "mixed.csv"), index=False)
        return speed(browser, path, repeats=1 if quick else 3)
