"""Streamlit's own page, with the opening board in it. A first visit shows that board while Streamlit starts."""

import html
import re
from functools import cache
from pathlib import Path
from string import Template

import streamlit as st

from core.figures.board import ASSETS, import_map
from core.figures.board.payload import to_json

from .files import PREFIX, VERSION
from .server import opening_experiment, shared_files
from .state import Work

INDEX = Path(st.__file__).with_name("static") / "index.html"
_SCRIPT = re.compile(r'<script type="module" crossorigin src="([^"]+)"></script>')
_COLOURS = {"text-color": "textColor", "background-color": "backgroundColor", "primary-color": "primaryColor"}


@cache
def _work() -> Work:
    """It holds only what every visitor may see."""
    return Work.of(opening_experiment(), shared_files())


def _colours(theme: str) -> str:
    return "".join(f"--st-{name}: {st.get_option(f'theme.{theme}.{option}')};" for name, option in _COLOURS.items())


@cache
def page() -> str:
    name = f"{PREFIX}/files/{VERSION}".removeprefix("/")  # mount.js looks for the modules under it too
    opening = Template(Path(__file__).with_name("opening.html").read_text(encoding="utf-8")).substitute(
        modules=name,
        parts=f".{PREFIX}/parts/{_work().token}",
        manifest=html.escape(to_json(_work().board.manifest).decode()),
        styles=(ASSETS / "board.css").read_text(encoding="utf-8"),
        light=_colours("light"),
        dark=_colours("dark"),
        size=st.get_option("theme.baseFontSize"),
    )
    index = INDEX.read_text(encoding="utf-8")
    # Streamlit's script holds the page up for half a second, so it is only fetched here, and opening.html starts it.
    index = _SCRIPT.sub(r'<link rel="modulepreload" crossorigin data-held href="\1">', index)
    modules = f'<script type="importmap">{import_map(name)}</script>'
    return index.replace("<title>", modules + "<title>", 1).replace("</body>", opening + "</body>")
