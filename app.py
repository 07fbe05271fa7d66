"""Boundary Lab's entry point: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st
from boundarylab.pages.ui.shared import frame, server
from boundarylab.pages.ui.web import guard, routes
from starlette.middleware import Middleware

PAGES = ("compare", "data", "tune", "inspect", "decide", "triage", "learn")


def main() -> None:
    folder = Path(__file__).parent / "pages"
    pages = [st.Page(folder / f"{name}.py", title=name.title(), default=name == PAGES[0]) for name in PAGES]
    frame.show(st.navigation(pages, position="top"))


app = st.App(
    main,
    routes=routes.routes(),
    middleware=[Middleware(guard.OwnRequestsOnly)],
    lifespan=server.lifespan,
    on_script_error=frame.apologise,
)
