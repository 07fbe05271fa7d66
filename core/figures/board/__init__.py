"""The board that runs in the browser: its payload, and the ES modules and CSS that draw it."""

from pathlib import Path

import plotly

ASSETS = Path(__file__).parent
PLOTLY_JS = Path(plotly.__file__).parent / "package_data" / "plotly.min.js"
