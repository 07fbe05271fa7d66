"""The board that runs in the browser: its payload, and the ES modules and CSS that draw it."""

import base64
import json
from pathlib import Path

import plotly

ASSETS = Path(__file__).parent
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"


def import_map(name: str) -> str:
    """All the modules in one piece of JSON. A page that holds it imports `name/board.js` with no request."""
    return json.dumps({"imports": {f"{name}/{path.name}": _module(path, name) for path in ASSETS.glob("*.js")}})


def _module(path: Path, name: str) -> str:
    """A module in an address has no folder, so its imports go by name through the import map."""
    source = path.read_text(encoding="utf-8").replace('from "./', f'from "{name}/')
    return "data:text/javascript;base64," + base64.b64encode(source.encode()).decode()
