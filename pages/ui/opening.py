"""Streamlit's own page, with the opening board in it. A first visit shows that board while Streamlit starts."""

import html
from functools import cache
from pathlib import Path
from string import Template

import streamlit as st

from core.figures.board import ASSETS
from core.figures.board.payload import to_json

from .files import MODULES, PREFIX, VERSION
from .server import opening_experiment, shared_files
from .state import Work

INDEX = Path(st.__file__).with_name("static") / "index.html"
_COLOURS = {"text-color": "textColor", "background-color": "backgroundColor", "primary-color": "primaryColor"}


@cache
def _work() -> Work:
    """It holds only what every visitor may see."""
    return Work.of(opening_experiment(), shared_files())


def _colours(theme: str) -> str:
    return "".join(f"--st-{name}: {st.get_option(f'theme.{theme}.{option}')};" for name, option in _COLOURS.items())


@cache
def page() -> str:
    files = f".{PREFIX}/files/{VERSION}"
    opening = Template(Path(__file__).with_name("opening.html").read_text(encoding="utf-8")).substitute(
        files=files,
        preloads="".join(f'<link rel="modulepreload" href="{files}/{name}">' for name in MODULES),
        parts=f".{PREFIX}/parts/{_work().token}",
        manifest=html.escape(to_json(_work().board.manifest).decode()),
        styles=(ASSETS / "board.css").read_text(encoding="utf-8"),
        light=_colours("light"),
        dark=_colours("dark"),
        size=st.get_option("theme.baseFontSize"),
    )
    return INDEX.read_text(encoding="utf-8").replace("</body>", opening + "</body>")
